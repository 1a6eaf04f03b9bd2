/* The two ways to hold a cube's points in vectors. kernel.c chooses between them. */
#pragma once

#include "cubes.h"
#include "vector.h"

static inline bool is_summed(const struct cube_job *job, unsigned step, unsigned order) {
    return order < job->orders_summed[step] || step + 1 == job->variant.steps;
}

cube_kernel KERNEL(bit_sliced_sums);

/* Whole words take 46 operations for a step where single bits take 26, but they stay in registers. That wins only with
 * native rotations, three-input logic and 32 registers. */
#if defined(TERNARY) && defined(ROTATE_LEFT)
#define HAS_WORD_SLICING

enum { WORD_SLICED_MIN_DIMENSION = 12 };

/* Adds to sums[step][8] the sum over the first `dimension` directions, at the steps that are summed for `order`. */
void KERNEL(add_word_sliced_sums)(const struct cube_job *job, const uint32_t base[8], unsigned dimension,
                                  unsigned order, uint32_t *sums);
#endif
