/* Sums of Q_j's SubCrumb outputs over an affine subspace, for every step and every order in one pass. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CUBE_MAX_STEPS = 64, CUBE_MAX_DIMENSION = 32 };

/* Every field is one or more uint32_t, in the order in which luffa/_cubes.py packs them. */
struct cube_job {
    uint32_t word_bits, rotations[4], shuffle, circuit, normal_form[16];
    uint32_t steps, constants[CUBE_MAX_STEPS][2];
    uint32_t orders_summed[CUBE_MAX_STEPS]; /* step r is summed for the orders below this; the last step for all */
    uint32_t lowest_order, dimension, directions[CUBE_MAX_DIMENSION][8];
};

/* For each of `count` tweaked bases, writes sums[order − lowest_order][step][8]. Returns false if memory ran out. */
typedef bool cube_kernel(const struct cube_job *job, const uint32_t *bases, size_t count, uint32_t *sums);
