#pragma once

#include <immintrin.h>

#define LANES 16
typedef uint32_t vec __attribute__((vector_size(4 * LANES)));

#define TERNARY(a, b, c, table) ((vec)_mm512_ternarylogic_epi32((__m512i)(a), (__m512i)(b), (__m512i)(c), table))
