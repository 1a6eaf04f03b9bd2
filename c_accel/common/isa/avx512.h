#pragma once

#ifdef NARROW

#include "avx2.h"

#define TERNARY(a, b, c, table) ((vec)_mm256_ternarylogic_epi32((__m256i)(a), (__m256i)(b), (__m256i)(c), table))
#define ROTATE_EACH(x, counts) ((vec)_mm256_rolv_epi32((__m256i)(x), (__m256i)(counts)))

#else

#include <immintrin.h>

#define LANES 16
typedef uint32_t vec __attribute__((vector_size(4 * LANES)));

#define TERNARY(a, b, c, table) ((vec)_mm512_ternarylogic_epi32((__m512i)(a), (__m512i)(b), (__m512i)(c), table))
#define ROTATE_EACH(x, counts) ((vec)_mm512_rolv_epi32((__m512i)(x), (__m512i)(counts)))

INLINE vec look_up(vec table, vec index) { return (vec)_mm512_shuffle_epi8((__m512i)table, (__m512i)index); }
INLINE vec zip_low(vec a, vec b) { return (vec)_mm512_unpacklo_epi32((__m512i)a, (__m512i)b); }
INLINE vec zip_high(vec a, vec b) { return (vec)_mm512_unpackhi_epi32((__m512i)a, (__m512i)b); }

INLINE vec load_quads(const uint8_t *p, size_t stride) {
    __m512i x = _mm512_castsi128_si512(_mm_loadu_si128((const void *)p));
    x = _mm512_inserti32x4(x, _mm_loadu_si128((const void *)(p + stride)), 1);
    x = _mm512_inserti32x4(x, _mm_loadu_si128((const void *)(p + 2 * stride)), 2);
    return (vec)_mm512_inserti32x4(x, _mm_loadu_si128((const void *)(p + 3 * stride)), 3);
}

#endif

/* A constant count is written so that the compiler finds the immediate form, which needs no register. */
#define ROTATE_LEFT(x, n) (__builtin_constant_p(n) ? (x) << (n) | (x) >> (-(n) & 31) : ROTATE_EACH(x, splat(n)))
