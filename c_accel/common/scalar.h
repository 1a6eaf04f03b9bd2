/* What every kernel can use, whether or not it is built for an instruction set. */
#pragma once

#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

INLINE uint32_t rotl32(uint32_t x, unsigned n) { return x << n % 32 | x >> -n % 32; }
INLINE uint64_t rotl64(uint64_t x, unsigned n) { return x << n % 64 | x >> -n % 64; }
