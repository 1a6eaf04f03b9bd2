/* Sums of Q_j's SubCrumb outputs over an affine subspace, for every step and every order in one pass. */
#pragma once

#include <stddef.h>

#include "variant.h"

enum { CUBE_MAX_DIMENSION = 32 };

struct cube_job {
    struct variant variant;
    unsigned word_bits, j, lowest_order, dimension;
    uint8_t orders_summed[MAX_STEPS]; /* step r is summed for the orders below this; the last step for all */
    const uint32_t (*directions)[8];  /* already tweaked, like the bases */
};

/* For each of `count` tweaked bases, writes sums[order − lowest_order][step][8]. Returns false if memory ran out. */
typedef bool cube_kernel(const struct cube_job *job, const uint32_t *bases, size_t count, uint32_t *sums);
