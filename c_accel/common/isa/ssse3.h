#pragma once

#include <tmmintrin.h>

#define LANES 4
typedef uint32_t vec __attribute__((vector_size(4 * LANES)));

#define AND_NOT(a, b) ((vec)_mm_andnot_si128((__m128i)(b), (__m128i)(a)))

INLINE vec look_up(vec table, vec index) { return (vec)_mm_shuffle_epi8((__m128i)table, (__m128i)index); }
INLINE vec zip_low(vec a, vec b) { return (vec)_mm_unpacklo_epi32((__m128i)a, (__m128i)b); }
INLINE vec zip_high(vec a, vec b) { return (vec)_mm_unpackhi_epi32((__m128i)a, (__m128i)b); }

INLINE vec load_quads(const uint8_t *p, size_t stride) {
    (void)stride;
    return (vec)_mm_loadu_si128((const void *)p);
}
