#pragma once

#include <arm_neon.h>

#define LANES 4
typedef uint32_t vec __attribute__((vector_size(4 * LANES)));

/* With + for |, the second shift and the join are one shift-and-accumulate. */
#define ROTATE_LEFT(x, n) (((x) << (n)) + ((x) >> 1 >> (31 - (n))))

INLINE vec look_up(vec table, vec index) { return (vec)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)index); }
INLINE vec zip_low(vec a, vec b) { return (vec)vzip1q_u32((uint32x4_t)a, (uint32x4_t)b); }
INLINE vec zip_high(vec a, vec b) { return (vec)vzip2q_u32((uint32x4_t)a, (uint32x4_t)b); }

INLINE vec load_quads(const uint8_t *p, size_t stride) {
    (void)stride;
    return (vec)vld1q_u8(p);
}
