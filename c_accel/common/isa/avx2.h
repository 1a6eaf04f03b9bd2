#pragma once

#include <immintrin.h>

#define LANES 8
typedef uint32_t vec __attribute__((vector_size(4 * LANES)));

/* Left to itself, the compiler rewrites circuits with more operations than they were given. */
#define AND_NOT(a, b) ((vec)_mm256_andnot_si256((__m256i)(b), (__m256i)(a)))

INLINE vec look_up(vec table, vec index) { return (vec)_mm256_shuffle_epi8((__m256i)table, (__m256i)index); }
INLINE vec zip_low(vec a, vec b) { return (vec)_mm256_unpacklo_epi32((__m256i)a, (__m256i)b); }
INLINE vec zip_high(vec a, vec b) { return (vec)_mm256_unpackhi_epi32((__m256i)a, (__m256i)b); }

INLINE vec load_quads(const uint8_t *p, size_t stride) {
    __m256i low = _mm256_castsi128_si256(_mm_loadu_si128((const void *)p));
    return (vec)_mm256_inserti128_si256(low, _mm_loadu_si128((const void *)(p + stride)), 1);
}
