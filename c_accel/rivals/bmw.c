/* Blue Midnight Wish-256 with its round-2 tweak. It needs no tables. */
#include "rivals.h"

INLINE uint32_t shift(uint32_t x, int n) { return n >= 0 ? x << n : x >> -n; }

INLINE uint32_t s(int i, uint32_t x) {
    static const int n[4][4] = {{-1, 3, 4, 19}, {-1, 2, 8, 23}, {-2, 1, 12, 25}, {-2, 2, 15, 29}};
    return i >= 4 ? x >> (i - 3) ^ x : shift(x, n[i][0]) ^ shift(x, n[i][1]) ^ rotl32(x, n[i][2]) ^ rotl32(x, n[i][3]);
}

INLINE void f0(uint32_t q[16], const uint32_t h[16], const uint32_t m[16]) {
    uint32_t d[16];
    UNROLLED for (int i = 0; i < 16; i++) d[i] = m[i] ^ h[i];
    const uint32_t w[16] = {
        d[5] + d[10] + d[13] + d[14] - d[7], d[6] + d[11] + d[14] - d[8] - d[15], d[0] + d[7] + d[9] + d[15] - d[12],
        d[0] + d[8] + d[13] - d[1] - d[10],  d[1] + d[2] + d[9] - d[11] - d[14],  d[3] + d[10] + d[15] - d[2] - d[12],
        d[4] + d[13] - d[0] - d[3] - d[11],  d[1] - d[4] - d[5] - d[12] - d[14],  d[2] + d[13] - d[5] - d[6] - d[15],
        d[0] + d[6] + d[14] - d[3] - d[7],   d[8] + d[15] - d[1] - d[4] - d[7],   d[8] + d[9] - d[0] - d[2] - d[5],
        d[1] + d[3] + d[10] - d[6] - d[9],   d[2] + d[4] + d[7] + d[10] + d[11],  d[3] + d[8] - d[5] - d[11] - d[12],
        d[12] + d[13] - d[4] - d[6] - d[9]};
    UNROLLED for (int j = 0; j < 16; j++) q[j] = s(j % 5, w[j]) + h[(j + 1) % 16];
}

INLINE void f1(uint32_t q[32], const uint32_t h[16], const uint32_t m[16]) {
    static const int rotations[7] = {3, 7, 13, 16, 19, 23, 27};
    uint32_t r[16];
    UNROLLED for (int i = 0; i < 16; i++) r[i] = rotl32(m[i], i + 1);
    UNROLLED for (int j = 0; j < 16; j++) {
        uint32_t sum = (r[j] + r[(j + 3) % 16] - r[(j + 10) % 16] + (j + 16) * 0x05555555u) ^ h[(j + 7) % 16];
        UNROLLED for (int i = 0; i < 16; i++) {
            uint32_t x = q[j + i];
            sum += j < 2 ? s((i + 1) % 4, x) : i >= 14 ? s(i - 10, x) : i % 2 ? rotl32(x, rotations[i / 2]) : x;
        }
        q[j + 16] = sum;
    }
}

INLINE void f2(uint32_t n[16], const uint32_t q[32], const uint32_t m[16]) {
    static const int a[8] = {5, -7, -5, -1, -3, 6, -4, -11}, b[8] = {-5, 8, 5, 5, 0, -6, 6, 2},
                     c[8] = {8, -6, 6, 4, -3, -4, -7, -2};
    uint32_t x = q[16] ^ q[17] ^ q[18] ^ q[19] ^ q[20] ^ q[21] ^ q[22] ^ q[23];
    uint32_t y = x ^ q[24] ^ q[25] ^ q[26] ^ q[27] ^ q[28] ^ q[29] ^ q[30] ^ q[31];
    UNROLLED for (int i = 0; i < 8; i++) {
        n[i] = (shift(y, a[i]) ^ shift(q[16 + i], b[i]) ^ m[i]) + (x ^ q[24 + i] ^ q[i]);
    }
    UNROLLED for (int i = 0; i < 8; i++) {
        n[8 + i] = rotl32(n[(i + 4) % 8], 9 + i) + (y ^ q[24 + i] ^ m[8 + i]) +
                   (shift(x, c[i]) ^ q[16 + (i + 7) % 8] ^ q[8 + i]);
    }
}

static void absorb(const uint8_t *tables, uint8_t *state, const uint8_t *blocks, size_t count, int bits) {
    (void)tables, (void)bits;
    uint32_t h[16], m[16], q[32];
    for (int i = 0; i < 16; i++) h[i] = load32(state + 4 * i);
    for (; count; count--, blocks += 64) {
        UNROLLED for (int i = 0; i < 16; i++) m[i] = load32(blocks + 4 * i);
        f0(q, h, m);
        f1(q, h, m);
        f2(h, q, m);
    }
    for (int i = 0; i < 16; i++) store32(state + 4 * i, h[i]);
}

static void finish(const uint8_t *tables, uint8_t *state, int bits) {
    uint8_t message[64];
    memcpy(message, state, sizeof message);
    for (int i = 0; i < 16; i++) store32(state + 4 * i, 0xaaaaaaa0 + i);
    absorb(tables, state, message, 1, bits);
}

const Kernel bmw_portable = {0, absorb, finish};
