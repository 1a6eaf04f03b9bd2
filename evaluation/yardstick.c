/* The yardstick for cube-sum speed: five plain steps of Q_0 on one state at a time. `luffa bench` compiles it for the
 * processor at hand, with vectorization off; it is no part of the package's own build. */
#include <stdint.h>

static const uint32_t CONSTANTS[5][2] = {{0x303994a6, 0xe0337818},
                                         {0xc0e65299, 0x441ba90d},
                                         {0x6cc33a12, 0x7f34d442},
                                         {0xdc56983e, 0x9389217f},
                                         {0x1e00108f, 0xe5a8bce6}};

static inline uint32_t rol(uint32_t x, int n) { return x << n | x >> (32 - n); }

/* The Boolean circuit by which the designers define v2's S-box. */
static inline void sub_crumb(uint32_t *a, int i0, int i1, int i2, int i3) {
    uint32_t x0 = a[i0], x1 = a[i1], x2 = a[i2], x3 = a[i3];
    uint32_t u = (x0 | x1) ^ x3, v = ~(x1 ^ (x0 & x3)), w = (x0 & x3) ^ x2 ^ x3;
    uint32_t z = ((x2 ^ x3) & u) ^ v, m = v | w;
    a[i0] = x0 ^ m, a[i1] = ~(m ^ u), a[i2] = z & m, a[i3] = w ^ z;
}

static inline void step(uint32_t *a, int r) {
    sub_crumb(a, 0, 1, 2, 3);
    sub_crumb(a, 5, 6, 7, 4);
    for (int k = 0; k < 4; k++) {
        uint32_t r1 = a[k] ^ a[k + 4], l1 = rol(a[k], 2) ^ r1, r2 = rol(r1, 14) ^ l1;
        a[k] = rol(l1, 10) ^ r2, a[k + 4] = rol(r2, 1);
    }
    a[0] ^= CONSTANTS[r][0], a[4] ^= CONSTANTS[r][1];
}

/* Replaces the state by the sum over the first `points` values XORed into its word 0. */
void cube_sum(uint32_t state[8], uint32_t points) {
    uint32_t base[8], sum[8] = {0};
    for (int k = 0; k < 8; k++) base[k] = state[k];
    for (uint32_t i = 0; i < points; i++) {
        uint32_t a[8];
        for (int k = 0; k < 8; k++) a[k] = base[k];
        a[0] ^= i;
        for (int r = 0; r < 5; r++) step(a, r);
        for (int k = 0; k < 8; k++) sum[k] ^= a[k];
    }
    for (int k = 0; k < 8; k++) state[k] = sum[k];
}
