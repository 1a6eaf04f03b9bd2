#pragma once

#include <immintrin.h>

#define LANES 8
typedef uint32_t vec __attribute__((vector_size(4 * LANES)));
