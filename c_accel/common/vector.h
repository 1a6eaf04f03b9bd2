/* The vector type of the instruction set that this kernel file is being compiled for.
 *
 * Each file in isa/ defines `vec`, LANES 32-bit words on which ^ & | ~ << >> work lane by lane. One with three-input
 * logic also defines TERNARY(a, b, c, table), whose table has the result for bits a, b, c at bit 4a + 2b + c. */
#pragma once

#include <stdint.h>

#include ISA_HEADER

#define PASTE(name, isa) name##_##isa
#define EXPAND_AND_PASTE(name, isa) PASTE(name, isa)
#define KERNEL(name) EXPAND_AND_PASTE(name, ISA)

#define INLINE static inline __attribute__((always_inline))

INLINE vec splat(uint32_t word) { return (vec){0} + word; }

INLINE vec xor3(vec a, vec b, vec c) {
#ifdef TERNARY
    return TERNARY(a, b, c, 0x96);
#else
    return a ^ b ^ c;
#endif
}
