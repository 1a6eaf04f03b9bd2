/* The vector type of the instruction set that this kernel file is being compiled for.
 *
 * Each file in isa/ defines `vec`, LANES 32-bit words on which ^ & | ~ << >> work lane by lane. One with three-input
 * logic also defines TERNARY(a, b, c, table), whose table has the result for bits a, b, c at bit 4a + 2b + c; one with
 * a better rotation than two shifts defines ROTATE_LEFT(x, n). With more than one lane it has these, which work on each
 * 128-bit quad by itself:
 *
 *   look_up(table, index)   byte i is the table's byte index[i], or 0 where index[i] is 0x80
 *   zip_low, zip_high(a, b) the words a0 b0 a1 b1, or a2 b2 a3 b3
 *   load_quads(p, stride)   quad q is read from p + q * stride
 *
 * A kernel that defines NARROW first gets vectors of at most 256 bits. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "scalar.h"

#define PASTE(name, isa) name##_##isa
#define EXPAND_AND_PASTE(name, isa) PASTE(name, isa)
#define KERNEL(name) EXPAND_AND_PASTE(name, ISA)

/* Put before a short loop over registers. */
#ifdef __SANITIZE_ADDRESS__
#define UNROLLED
#elif defined(__clang__) /* given a count, it unrolls before inlining has made the bounds known */
#define UNROLLED _Pragma("clang loop unroll(full)")
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

#ifdef ISA_HEADER /* without one, the kernel has defined `vec` itself */
#include ISA_HEADER
#endif

INLINE vec splat(uint32_t word) { return (vec){0} + word; }

INLINE vec and_not(vec a, vec b) {
#ifdef AND_NOT
    return AND_NOT(a, b);
#else
    return a & ~b;
#endif
}

INLINE vec xor3(vec a, vec b, vec c) {
#ifdef TERNARY
    return TERNARY(a, b, c, 0x96);
#else
    return a ^ b ^ c;
#endif
}

/* Rotates every word by n bits, modulo 32, towards its top bit. */
INLINE vec rotate_left(vec x, int n) {
#ifdef ROTATE_LEFT
    return ROTATE_LEFT(x, n & 31);
#else
    return x << (n & 31) | x >> (-n & 31);
#endif
}

INLINE vec load_vector(const void *unaligned) {
    vec x;
    memcpy(&x, unaligned, sizeof x);
    return x;
}
