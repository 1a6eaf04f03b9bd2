/* Between LANES blocks in memory, `stride` bytes apart, and their word-sliced form. */
#pragma once

#include "hashing.h"
#include "vector.h"

#if LANES == 1

INLINE vec big_endian(vec x) { return load_word((const uint8_t *)&x); }
INLINE void load_blocks(vec a[8], const uint8_t *p, size_t stride) { (void)stride, memcpy(a, p, BLOCK_BYTES); }
INLINE void store_blocks(uint8_t *p, size_t stride, const vec a[8]) { (void)stride, memcpy(p, a, BLOCK_BYTES); }

#else

INLINE vec big_endian(vec x) {
    vec index = {0};
    UNROLLED for (int i = 0; i < LANES; i++) index[i] = 0x00010203 + 0x04040404 * (i % 4);
    return look_up(x, index);
}

/* Transposes the 4 x 4 words of each quad. */
INLINE void transpose_quads(vec out[4], const vec in[4]) {
    vec a = zip_low(in[0], in[2]), b = zip_high(in[0], in[2]), c = zip_low(in[1], in[3]), d = zip_high(in[1], in[3]);
    out[0] = zip_low(a, c), out[1] = zip_high(a, c), out[2] = zip_low(b, d), out[3] = zip_high(b, d);
}

INLINE void load_blocks(vec a[8], const uint8_t *p, size_t stride) {
    UNROLLED for (int half = 0; half < 2; half++) {
        vec rows[4];
        UNROLLED for (int i = 0; i < 4; i++) rows[i] = load_quads(p + i * stride + 16 * half, 4 * stride);
        transpose_quads(a + 4 * half, rows);
    }
}

INLINE void store_blocks(uint8_t *p, size_t stride, const vec a[8]) {
    UNROLLED for (int half = 0; half < 2; half++) {
        vec rows[4];
        transpose_quads(rows, a + 4 * half);
        UNROLLED for (int i = 0; i < LANES; i++)
            memcpy(p + i * stride + 16 * half, (const uint8_t *)&rows[i % 4] + 16 * (i / 4), 16);
    }
}

#endif
