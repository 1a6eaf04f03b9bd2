/* Bit-sliced cube sums: each of the 256 state bits has a vector to itself, with one point of the cube in each
 * of its bits. Rotations become addresses and cost nothing.
 *
 * The first directions of the cube run across the vector, and the others in Gray code, one flip at a time. A flip
 * reaches only some bit positions in the early steps (1, 8 and 24 of 32 for a bit of a0), and only those are computed
 * again. MixWord and AddConstant are affine, so the caller applies the last of each once, to the sum. */
#include <stdlib.h>
#include <string.h>

#include "slicings.h"
#include "sub_crumb.h"

enum { POINT_BITS = 5 + (LANES >= 2) + (LANES >= 4) + (LANES >= 8) + (LANES >= 16) }; /* log2 of a vector's bits */

/* All eight words at one bit position. After SubCrumb, `right` holds left ^ right: MixWord's first rung. */
struct column {
    vec left[4], right[4];
};
typedef struct column layer[32];

/* The positions from which MixWord makes position i:
 *   r2[i] = left[i − σ1] ^ right[i] ^ right[i − σ2]
 *   l'[i] = left[i − σ1 − σ3] ^ right[i − σ3] ^ r2[i]        r'[i] = r2[i − σ4]
 * Over the `run` positions from i on, none of them wraps around and each r2 serves the next position's r'. */
struct taps {
    uint8_t s1, s2, s3, s1_s3, s4, run;
};

struct pass;
typedef void step_function(const struct pass *, const struct column *in, struct column *out, unsigned step,
                           uint32_t positions);

struct pass {
    const struct cube_job *job;
    step_function *store_step, *add_step;
    uint32_t all_positions;
    struct taps taps[32];
    uint32_t constants[MAX_STEPS][32][2];              /* each bit of each constant, spread over a word */
    uint32_t reach[CUBE_MAX_DIMENSION + 1][MAX_STEPS]; /* positions that a direction changes; last row: all */
    struct column *input, *outputs[MAX_STEPS], *totals[MAX_STEPS];
};

static inline uint32_t spread(uint32_t word, unsigned bit) { return 0u - (word >> bit & 1); }

static inline vec *word_of(struct column *column, int k) { return k < 4 ? &column->left[k] : &column->right[k - 4]; }

INLINE void substitute_right(vec a[4], bool shuffle, enum circuit circuit, const uint8_t *normal_form) {
    vec x[4] = {a[shuffle], a[1 + shuffle], a[2 + shuffle], a[(3 + shuffle) % 4]};
    substitute(x, circuit, normal_form);
    for (int k = 0; k < 4; k++) a[(k + shuffle) % 4] = x[k];
}

INLINE void third_rung(vec r2[4], const struct column *here, const struct column *s1, const struct column *s2) {
    for (int k = 0; k < 4; k++) r2[k] = xor3(s1->left[k], here->right[k], s2->right[k]);
}

/* The previous step's MixWord and AddConstant, then this step's SubCrumb, at the given positions. */
INLINE void run_step(const struct pass *pass, const struct column *restrict in, struct column *restrict out,
                     unsigned step, uint64_t positions, enum circuit circuit, bool shuffle, bool add) {
    vec r2[4] = {0};
    for (unsigned end = 0; positions; positions &= ~0ull << end) {
        const unsigned start = __builtin_ctzll(positions), wanted = __builtin_ctzll(~(positions >> start));
        const struct taps taps = pass->taps[start];
        if (taps.s4 != end - 1) third_rung(r2, &in[taps.s4], &in[pass->taps[taps.s4].s1], &in[pass->taps[taps.s4].s2]);
        end = start + (wanted < taps.run ? wanted : taps.run);

        const uint32_t (*constants)[2] = &pass->constants[step - 1][start];
        const struct column *here = &in[start], *s1 = &in[taps.s1], *s2 = &in[taps.s2], *s3 = &in[taps.s3],
                            *s1_s3 = &in[taps.s1_s3];
        for (size_t i = 0; i < end - start; i++) {
            struct column *target = &out[start + i];
            vec left[4], right[4] = {r2[0] ^ splat(constants[i][1]), r2[1], r2[2], r2[3]};
            substitute_right(right, shuffle, circuit, pass->job->variant.normal_form);
            for (int k = 0; add && k < 4; k++) target->right[k] ^= right[k];
            third_rung(r2, &here[i], &s1[i], &s2[i]);
            for (int k = 0; k < 4; k++) left[k] = xor3(r2[k], s1_s3[i].left[k], s3[i].right[k]);
            left[0] ^= splat(constants[i][0]);
            substitute(left, circuit, pass->job->variant.normal_form);
            for (int k = 0; k < 4; k++) {
                if (add) {
                    target->left[k] ^= left[k];
                } else {
                    target->left[k] = left[k];
                    target->right[k] = left[k] ^ right[k];
                }
            }
        }
    }
}

/* One copy of run_step for each circuit, shuffle and use, so that none of them is tested inside the loop. */
#define FOR_EACH_USE(X, circuit) X(circuit, 0, 0) X(circuit, 0, 1) X(circuit, 1, 0) X(circuit, 1, 1)
#define FOR_EACH_STEP(X) FOR_EACH_USE(X, CIRCUIT_ANY) FOR_EACH_USE(X, CIRCUIT_V1) FOR_EACH_USE(X, CIRCUIT_V2)
#define DEFINE_STEP(circuit, shuffle, add)                                                                             \
    static void step_##circuit##shuffle##add(const struct pass *pass, const struct column *in, struct column *out,     \
                                             unsigned step, uint32_t positions) {                                      \
        run_step(pass, in, out, step, positions, circuit, shuffle, add);                                               \
    }
#define LIST_STEP(circuit, shuffle, add) [circuit][shuffle][add] = step_##circuit##shuffle##add,
FOR_EACH_STEP(DEFINE_STEP)
static step_function *const STEPS[3][2][2] = {FOR_EACH_STEP(LIST_STEP)};

/* Add a block to every point, and run the first SubCrumb at the given positions. */
static void move_input(const struct pass *pass, const uint32_t block[8], uint32_t positions) {
    for (; positions; positions &= positions - 1) {
        unsigned i = __builtin_ctz(positions);
        struct column *in = &pass->input[i], *out = &pass->outputs[0][i];
        vec left[4], right[4];
        for (int k = 0; k < 4; k++) {
            left[k] = in->left[k] ^= splat(spread(block[k], i));
            right[k] = in->right[k] ^= splat(spread(block[k + 4], i));
        }
        substitute(left, pass->job->variant.circuit, pass->job->variant.normal_form);
        if (pass->job->variant.shuffle) {
            substitute_right(right, true, pass->job->variant.circuit, pass->job->variant.normal_form);
        } else {
            substitute(right, pass->job->variant.circuit, pass->job->variant.normal_form);
        }
        for (int k = 0; k < 4; k++) out->left[k] = left[k], out->right[k] = left[k] ^ right[k];
    }
}

/* Move the vector of points by `block`, and add their outputs to the totals that `order` needs. */
static void visit(const struct pass *pass, const uint32_t block[8], const uint32_t *reach, unsigned order) {
    const struct cube_job *job = pass->job;
    unsigned last = job->variant.steps - 1;
    move_input(pass, block, reach[0]);
    for (unsigned r = 0; r < last || r == 0; r++) {
        if (r) pass->store_step(pass, pass->outputs[r - 1], pass->outputs[r], r, reach[r]);
        if (!is_summed(job, r, order)) continue;
        for (unsigned i = 0; i < job->word_bits; i++)
            for (int k = 0; k < 4; k++) {
                pass->totals[r][i].left[k] ^= pass->outputs[r][i].left[k];
                pass->totals[r][i].right[k] ^= pass->outputs[r][i].left[k] ^ pass->outputs[r][i].right[k];
            }
    }
    if (last) pass->add_step(pass, pass->outputs[last - 1], pass->totals[last], last, pass->all_positions);
}

/* The vector whose bit p is bit `variable` of p. */
static vec coordinate(unsigned variable) {
    static const uint32_t WITHIN_WORD[5] = {0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0, 0xff00ff00, 0xffff0000};
    uint32_t words[LANES];
    for (unsigned lane = 0; lane < LANES; lane++)
        words[lane] = variable < 5 ? WITHIN_WORD[variable] : spread(lane, variable - 5);
    vec v;
    memcpy(&v, words, sizeof v);
    return v;
}

static uint32_t parity(vec v) {
    uint32_t words[LANES], sum = 0;
    memcpy(words, &v, sizeof v);
    for (unsigned lane = 0; lane < LANES; lane++) sum ^= words[lane];
    return __builtin_parity(sum);
}

/* Fold the totals into sums[step][8], over only those bits of the vector that lie in the cube of this order. */
static void report(const struct pass *pass, unsigned order, uint32_t *sums) {
    const struct cube_job *job = pass->job;
    vec inside = splat(~0u);
    for (unsigned variable = order; variable < POINT_BITS; variable++) inside &= ~coordinate(variable);
    memset(sums, 0, job->variant.steps * 8 * sizeof *sums);
    for (unsigned r = 0; r < job->variant.steps; r++) {
        if (!is_summed(job, r, order)) continue;
        for (unsigned i = 0; i < job->word_bits; i++)
            for (int k = 0; k < 8; k++) sums[8 * r + k] |= parity(*word_of(&pass->totals[r][i], k) & inside) << i;
    }
}

static uint32_t *sum_cube(const struct pass *pass, const uint32_t base[8], uint32_t *sums) {
    const struct cube_job *job = pass->job;
    for (unsigned r = 0; r < job->variant.steps; r++) memset(pass->totals[r], 0, sizeof(layer));
    memset(pass->input, 0, sizeof(layer));
    for (unsigned variable = 0; variable < POINT_BITS && variable < job->dimension; variable++)
        for (int k = 0; k < 8; k++)
            for (uint32_t bits = job->directions[variable][k] & pass->all_positions; bits; bits &= bits - 1)
                *word_of(&pass->input[__builtin_ctz(bits)], k) ^= coordinate(variable);
    visit(pass, base, pass->reach[CUBE_MAX_DIMENSION], job->lowest_order);

    /* The first 2^n values of a Gray code span its first n directions, so each order completes on the way. */
    uint32_t visited = 1;
    for (unsigned order = job->lowest_order; order <= job->dimension; order++, sums += job->variant.steps * 8) {
        for (; order > POINT_BITS && visited < 1u << (order - POINT_BITS); visited++) {
            unsigned variable = POINT_BITS + __builtin_ctz(visited);
            visit(pass, job->directions[variable], pass->reach[variable], order);
        }
        report(pass, order, sums);
    }
    return sums;
}

/* The positions whose MixWord output depends on any of the given input positions. */
static uint32_t diffuse(const struct pass *pass, uint32_t positions) {
    uint32_t reached = 0;
    for (unsigned i = 0; i < pass->job->word_bits; i++) {
        const struct taps *a = &pass->taps[i], *b = &pass->taps[a->s4];
        const unsigned sources[] = {i, a->s1, a->s2, a->s3, a->s1_s3, a->s4, b->s1, b->s2};
        for (int k = 0; k < 8; k++) reached |= (positions >> sources[k] & 1) << i;
    }
    return reached;
}

/* Fill in the tables, and return the first step that every flip changes throughout. */
static unsigned plan(struct pass *pass, const struct cube_job *job) {
    const unsigned n = job->word_bits;
    const uint8_t *s = job->variant.rotations;
    pass->job = job;
    pass->store_step = STEPS[job->variant.circuit][job->variant.shuffle][0];
    pass->add_step = STEPS[job->variant.circuit][job->variant.shuffle][1];
    pass->all_positions = ~0u >> (32 - n);
    for (unsigned i = 0; i < n; i++) {
        const unsigned by[] = {0, s[0], s[1], s[2], s[0] + s[2]};
        unsigned from[5], run = s[3] == 1 ? n : 1;
        for (int k = 0; k < 5; k++) {
            from[k] = (i + 2 * n - by[k]) % n;
            if (n - from[k] < run) run = n - from[k];
        }
        pass->taps[i] = (struct taps){from[1], from[2], from[3], from[4], (i + n - s[3]) % n, run};
        for (unsigned r = 0; r < job->variant.steps; r++)
            for (int side = 0; side < 2; side++)
                pass->constants[r][i][side] = spread(job->variant.constants[r][job->j][side], i);
    }
    unsigned dense = 1;
    for (unsigned r = 0; r < job->variant.steps; r++) pass->reach[CUBE_MAX_DIMENSION][r] = pass->all_positions;
    for (unsigned variable = POINT_BITS; variable < job->dimension; variable++) {
        uint32_t positions = 0;
        for (int k = 0; k < 8; k++) positions |= job->directions[variable][k] & pass->all_positions;
        for (unsigned r = 0; r < job->variant.steps; r++, positions = diffuse(pass, positions)) {
            pass->reach[variable][r] = positions;
            if (positions != pass->all_positions && dense <= r) dense = r + 1;
        }
    }
    return dense;
}

bool KERNEL(bit_sliced_sums)(const struct cube_job *job, const uint32_t *bases, size_t count, uint32_t *sums) {
    struct pass pass;
    unsigned dense = plan(&pass, job);
    layer *layers = aligned_alloc(64, (2 * job->variant.steps + 1) * sizeof(layer));
    if (!layers) return false;
    pass.input = layers[0];
    for (unsigned r = 0; r < job->variant.steps; r++) {
        pass.totals[r] = layers[1 + r];
        /* Steps computed afresh at every flip take turns in two layers, to stay in the first-level cache. */
        pass.outputs[r] = layers[1 + job->variant.steps + (r < dense ? r : dense + (r - dense) % 2)];
    }
    for (size_t i = 0; i < count; i++) sums = sum_cube(&pass, bases + 8 * i, sums);
    free(layers);
    return true;
}
