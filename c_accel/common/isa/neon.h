#pragma once

#include <arm_neon.h>

#define LANES 4
typedef uint32_t vec __attribute__((vector_size(4 * LANES)));
