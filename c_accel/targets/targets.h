/* Sums of Q_j, its inverse, the round or the one-block hash over parallel cubes. */
#pragma once

#include <stddef.h>

#include "variant.h"

enum target_kind { TARGET_PERMUTATION, TARGET_INVERSE, TARGET_ROUND, TARGET_HASH };
enum { TARGET_MAX_DIMENSION = 31 };

struct target {
    struct variant variant;
    int kind, j, width, output_words, dimension;
    uint32_t state[MAX_WIDTH][8], directions[TARGET_MAX_DIMENSION][8];
};

/* Writes `output_words` words to `sums` for each of `count` bases. */
typedef void target_kernel(const struct target *target, const uint32_t (*bases)[8], size_t count, uint32_t *sums);
