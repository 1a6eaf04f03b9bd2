/* The cube kernel: bit-sliced, but for the higher orders where words are faster. */
#include "slicings.h"

#ifdef HAS_WORD_SLICING
/* The cube of each order is that of the order before, and a copy of it moved along the new direction. */
static bool sum_by_doubling(const struct cube_job *job, const uint32_t base[8], uint32_t *sums) {
    const size_t row = 8 * job->variant.steps;
    struct cube_job core = *job;
    core.dimension = WORD_SLICED_MIN_DIMENSION;
    if (core.lowest_order > core.dimension) core.lowest_order = core.dimension;
    if (!KERNEL(bit_sliced_sums)(&core, base, 1, sums)) return false;
    sums += (core.dimension - core.lowest_order) * row;

    for (unsigned order = core.dimension + 1; order <= job->dimension; order++) {
        const unsigned reported = order > job->lowest_order ? order : job->lowest_order;
        if (order > job->lowest_order) sums = memcpy(sums + row, sums, row * sizeof *sums);
        for (unsigned r = 0; r < job->variant.steps; r++)
            if (!is_summed(job, r, reported)) memset(sums + 8 * r, 0, BLOCK_BYTES);
        uint32_t moved[8];
        for (int k = 0; k < 8; k++) moved[k] = base[k] ^ job->directions[order - 1][k];
        KERNEL(add_word_sliced_sums)(job, moved, order - 1, reported, sums);
    }
    return true;
}
#endif

cube_kernel KERNEL(cube_sums);
bool KERNEL(cube_sums)(const struct cube_job *job, const uint32_t *bases, size_t count, uint32_t *sums) {
#ifdef HAS_WORD_SLICING
    if (job->word_bits == 32 && job->dimension > WORD_SLICED_MIN_DIMENSION) {
        const size_t each = (job->dimension - job->lowest_order + 1) * job->variant.steps * 8;
        for (size_t i = 0; i < count; i++)
            if (!sum_by_doubling(job, bases + 8 * i, sums + each * i)) return false;
        return true;
    }
#endif
    return KERNEL(bit_sliced_sums)(job, bases, count, sums);
}
