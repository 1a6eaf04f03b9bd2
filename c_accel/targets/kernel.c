/* Each lane walks the cube from a base of its own, in Gray-code order, so that one XOR gives the next point. */
#include "round.h"
#include "targets.h"

INLINE void evaluate(const struct target *t, const vec input[8], vec (*output)[8]) {
    const struct variant *v = &t->variant;
    if (t->kind == TARGET_PERMUTATION || t->kind == TARGET_INVERSE) {
        UNROLLED for (int k = 0; k < 8; k++) output[0][k] = input[k];
        t->kind == TARGET_INVERSE ? permute_inverse(v, output[0], t->j) : permute(v, output[0], t->j);
        return;
    }
    vec hashed[MAX_WIDTH][8], (*state)[8] = t->kind == TARGET_HASH ? hashed : output;
    for (int j = 0; j < t->width; j++) {
        UNROLLED for (int k = 0; k < 8; k++) state[j][k] = splat(t->state[j][k]);
    }
    round_function(v, state, t->width, input);
    if (t->kind == TARGET_HASH) finalize(v, state, t->width, false, output);
}

static void sum_lanes(const struct target *t, vec point[8], vec (*total)[8]) {
    vec output[MAX_WIDTH][8] = {0};
    int blocks = (t->output_words + 7) / 8;
    for (uint32_t next = 1;; next++) {
        evaluate(t, point, output);
        for (int j = 0; j < blocks; j++) {
            UNROLLED for (int k = 0; k < 8; k++) total[j][k] ^= output[j][k];
        }
        if (next >> t->dimension) return;
        const uint32_t *direction = t->directions[__builtin_ctz(next)];
        UNROLLED for (int k = 0; k < 8; k++) point[k] ^= splat(direction[k]);
    }
}

void KERNEL(target_sums)(const struct target *t, const uint32_t (*bases)[8], size_t count, uint32_t *sums) {
    for (size_t first = 0; first < count; first += LANES) {
        size_t lanes = count - first < LANES ? count - first : LANES;
        uint32_t words[MAX_WIDTH * 8][LANES] = {0};
        vec point[8], total[MAX_WIDTH][8] = {0};
        for (size_t lane = 0; lane < lanes; lane++)
            for (int k = 0; k < 8; k++) words[k][lane] = bases[first + lane][k];
        memcpy(point, words, sizeof point);
        sum_lanes(t, point, total);
        memcpy(words, total, sizeof total);
        for (size_t lane = 0; lane < lanes; lane++)
            for (int k = 0; k < t->output_words; k++) *sums++ = words[k][lane];
    }
}
