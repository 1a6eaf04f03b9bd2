/* Keccak-f[1600] at a rate of 136 bytes. The tables are the 24 round constants. */
#include "rivals.h"

enum { ROUNDS = 24, RATE = 136 };

INLINE void keccak_round(uint64_t out[25], const uint64_t a[25], uint64_t constant) {
    /* The rotation of lane x + 5y: the triangular numbers modulo 64, along the orbit of π. */
    static const uint8_t rho[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                    25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};
    uint64_t parity[5], effect[5], b[5];
    UNROLLED for (int x = 0; x < 5; x++) parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
    UNROLLED for (int x = 0; x < 5; x++) effect[x] = parity[(x + 4) % 5] ^ rotl64(parity[(x + 1) % 5], 1);
    UNROLLED for (int y = 0; y < 5; y++) {
        UNROLLED for (int x = 0; x < 5; x++) {
            int from = (x + 3 * y) % 5 + 5 * x;
            b[x] = rotl64(a[from] ^ effect[from % 5], rho[from]);
        }
        UNROLLED for (int x = 0; x < 5; x++) out[x + 5 * y] = b[x] ^ (~b[(x + 1) % 5] & b[(x + 2) % 5]);
    }
    out[0] ^= constant;
}

static void absorb(const uint8_t *tables, uint8_t *state, const uint8_t *blocks, size_t count, int bits) {
    (void)bits;
    uint64_t a[25], other[25];
    for (int i = 0; i < 25; i++) a[i] = load64(state + 8 * i);
    for (; count; count--, blocks += RATE) {
        for (int i = 0; i < RATE / 8; i++) a[i] ^= load64(blocks + 8 * i);
        for (int round = 0; round < ROUNDS; round += 2) {
            keccak_round(other, a, load64(tables + 8 * round));
            keccak_round(a, other, load64(tables + 8 * round + 8));
        }
    }
    for (int i = 0; i < 50; i++) store32(state + 4 * i, a[i / 2] >> 32 * (i % 2));
}

const Kernel keccak_portable = {8 * ROUNDS, absorb, NULL};
