/* The rivals' kernels. A state is bytes in the order of its specification; padding is left to the caller, and
 * constant tables come from evaluation/rivals/, which derives them. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "scalar.h"
#define UNROLLED _Pragma("GCC unroll 32")

typedef struct {
    size_t tables_size;
    /* Absorbs `count` blocks. */
    void (*absorb)(const uint8_t *tables, uint8_t *state, const uint8_t *blocks, size_t count, int bits);
    /* Applies what follows the last block, leaving the digest somewhere in the state. May be NULL. */
    void (*finish)(const uint8_t *tables, uint8_t *state, int bits);
} Kernel;

extern const Kernel bmw_portable, keccak_portable, fugue_portable, fugue_shuffle, fugue_aesni;

INLINE uint32_t load32(const uint8_t *p) { return p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)p[3] << 24; }
INLINE uint64_t load64(const uint8_t *p) { return load32(p) | (uint64_t)load32(p + 4) << 32; }

INLINE void store32(uint8_t *p, uint32_t x) {
    const uint8_t bytes[] = {x, x >> 8, x >> 16, x >> 24};
    memcpy(p, bytes, 4);
}
