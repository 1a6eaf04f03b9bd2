/* Word-sliced cube sums: a point in each lane, and whole states in registers.
 *
 * Split the directions into two groups that meet in no S-box of the first few steps, the head H. Then
 *
 *   H(x ^ a ^ b) = H(x ^ a) ^ H(x ^ b) ^ H(x)      for any a spanned by one group and b by the other,
 *
 * so a table of H(x ^ b) ^ H(x) replaces the head by eight XORs a point. MixWord keeps even and odd bit positions
 * apart, which gives the bits of a word a head of two steps. An empty head suits any directions. */
#include "slicings.h"

#ifdef HAS_WORD_SLICING
#include "step.h"

enum { LANE_BITS = 4, TABLE_BITS = 8, MAX_HEAD = 3 };
_Static_assert(LANES == 1 << LANE_BITS, "the lanes hold a cube");

struct group {
    unsigned count;
    const uint32_t *directions[CUBE_MAX_DIMENSION];
};

struct split {
    unsigned head; /* in steps */
    struct group walked, tabled;
};

/* The S-boxes that a direction can change in each step, one bit for each. */
static void find_reach(const uint8_t sigma[4], const uint32_t a[8], uint64_t reach[MAX_HEAD]) {
    uint32_t left = a[0] | a[1] | a[2] | a[3], right = a[4] | a[5] | a[6] | a[7];
    for (int r = 0; r < MAX_HEAD; r++) {
        reach[r] = (uint64_t)left << 32 | right;
        right |= left, left = rotl32(left, sigma[0]) | right;
        right = rotl32(right, sigma[1]) | left;
        left = rotl32(left, sigma[2]) | right, right = rotl32(right, sigma[3]);
    }
}

/* Add to a set of directions, one bit for each, all that share an S-box of the head with it, directly or not. */
static uint32_t closure(uint64_t (*reach)[MAX_HEAD], unsigned dimension, unsigned head, uint32_t set) {
    uint64_t boxes[MAX_HEAD] = {0};
    for (uint32_t before = 0; before != set;) {
        before = set;
        for (unsigned v = 0; v < dimension; v++)
            for (unsigned r = 0; r < head; r++) boxes[r] |= set >> v & 1 ? reach[v][r] : 0;
        for (unsigned v = 0; v < dimension; v++)
            for (unsigned r = 0; r < head; r++) set |= reach[v][r] & boxes[r] ? 1u << v : 0;
    }
    return set;
}

/* Look for a long head at which each group can fill the lanes. The last step is never part of it. */
static struct split find_split(const struct cube_job *job, unsigned dimension) {
    uint64_t reach[CUBE_MAX_DIMENSION][MAX_HEAD];
    for (unsigned v = 0; v < dimension; v++) find_reach(job->variant.rotations, job->directions[v], reach[v]);
    for (unsigned head = job->variant.steps > MAX_HEAD ? MAX_HEAD : job->variant.steps - 1;; head--) {
        struct split split = {.head = head};
        const int wanted = head ? LANE_BITS : TABLE_BITS;
        uint32_t tabled = 0;
        for (unsigned v = 0; __builtin_popcount(tabled) < wanted; v++)
            tabled = closure(reach, dimension, head, tabled | 1u << v);
        for (unsigned v = 0; v < dimension; v++) {
            struct group *group = tabled >> v & 1 ? &split.tabled : &split.walked;
            group->directions[group->count++] = job->directions[v];
        }
        if (split.walked.count >= LANE_BITS) return split;
    }
}
_Static_assert(WORD_SLICED_MIN_DIMENSION >= TABLE_BITS + LANE_BITS, "the empty head must always do");

INLINE void move(vec a[8], const uint32_t direction[8]) {
    UNROLLED for (int k = 0; k < 8; k++) a[k] ^= splat(direction[k]);
}

/* Put into the lanes of `a` the cube that the group's first directions span from `base`. */
static void fill_lanes(vec a[8], const vec base[8], const struct group *group) {
    const vec lane = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (int k = 0; k < 8; k++) {
        a[k] = base[k];
        for (int v = 0; v < LANE_BITS; v++) a[k] ^= -(lane >> v & 1) & group->directions[v][k];
    }
}

/* What stays the same throughout one sum. */
struct pass {
    const struct cube_job *job;
    struct split split;
    uint64_t summed;        /* a bit for each step */
    uint32_t last_constant; /* what enters a4 before the last SubCrumb, rotated as `run_tails` needs it */
    unsigned entries;
    uint32_t table[1 << TABLE_BITS][8];
    vec totals[MAX_STEPS][8];
};

INLINE void head_in_shape(struct shape shape, const struct pass *pass, const vec in[8], vec out[8]) {
    vec a[8];
    UNROLLED for (int k = 0; k < 8; k++) a[k] = in[k];
    for (unsigned r = 0; r < pass->split.head; r++) {
        const uint32_t *constants = shape.variant->constants[r][pass->job->j];
        step(shape, a, splat(constants[0]), splat(constants[1]));
    }
    UNROLLED for (int k = 0; k < 8; k++) out[k] = a[k];
}

static void run_head(const struct pass *pass, const vec in[8], vec out[8]) {
    WITH_SHAPE(&pass->job->variant, head_in_shape, pass, in, out);
}

INLINE void add_to(vec total[8], vec a[2][8]) {
    UNROLLED for (int k = 0; k < 8; k++) total[k] = xor3(total[k], a[0][k], a[1][k]);
}

/* From the output of step r's SubCrumb to that of the next. */
INLINE void advance(struct shape shape, struct pass *pass, unsigned r, uint32_t constant4, vec a[2][8]) {
    if (pass->summed >> r & 1) add_to(pass->totals[r], a);
    UNROLLED for (int i = 0; i < 2; i++) {
        mix_words(shape, a[i]);
        a[i][0] ^= splat(shape.variant->constants[r][pass->job->j][0]), a[i][4] ^= splat(constant4);
        sub_crumb(shape, a[i], false);
    }
}

INLINE void tails_in_shape(struct shape shape, struct pass *pass, const vec start[8]) {
    const unsigned head = pass->split.head, last = shape.variant->steps - 1;
    struct shape unrotated = shape;
    unrotated.rotations[3] = 0;
    for (unsigned entry = 0; entry < pass->entries; entry += 2) {
        vec a[2][8]; /* two states hide each other's latency; more would not fit the registers */
        UNROLLED for (int i = 0; i < 2; i++) {
            UNROLLED for (int k = 0; k < 8; k++) a[i][k] = start[k] ^ splat(pass->table[entry + i][k]);
            sub_crumb(shape, a[i], false);
        }
        for (unsigned r = head; r + 1 < last; r++)
            advance(shape, pass, r, shape.variant->constants[r][pass->job->j][1], a);
        if (head < last) advance(unrotated, pass, last - 1, pass->last_constant, a);
        add_to(pass->totals[last], a);
    }
}

/* Add up the steps after the head, for `start` plus each entry of the table. SubCrumb commutes with rotations, so the
 * σ4 before the last one is left to the caller, who applies it once. Inlined, this would spill registers. */
__attribute__((noinline)) static void run_tails(struct pass *pass, const vec start[8]) {
    WITH_SHAPE(&pass->job->variant, tails_in_shape, pass, start);
}

/* Every walk is in Gray code. Tabled directions that the table has no room for move its origin x. */
static void walk(struct pass *pass, const uint32_t base[8]) {
    const struct group *tabled = &pass->split.tabled, *walked = &pass->split.walked;
    const unsigned table_bits = tabled->count < TABLE_BITS ? tabled->count : TABLE_BITS;
    pass->entries = 1u << table_bits;
    vec x[8], head_of_x[8], points[8], heads[8];
    for (int k = 0; k < 8; k++) x[k] = splat(base[k]);
    for (uint32_t origin = 0; origin < 1u << (tabled->count - table_bits); origin++) {
        if (origin) move(x, tabled->directions[table_bits + __builtin_ctz(origin)]);
        run_head(pass, x, head_of_x);
        fill_lanes(points, x, tabled);
        for (uint32_t i = 0; i < pass->entries / LANES; i++) {
            if (i) move(points, tabled->directions[LANE_BITS + __builtin_ctz(i)]);
            run_head(pass, points, heads);
            for (int k = 0; k < 8; k++)
                for (int lane = 0; lane < LANES; lane++)
                    pass->table[LANES * i + lane][k] = heads[k][lane] ^ head_of_x[k][0];
        }
        fill_lanes(points, x, walked);
        for (uint32_t i = 0; i < 1u << (walked->count - LANE_BITS); i++) {
            if (i) move(points, walked->directions[LANE_BITS + __builtin_ctz(i)]);
            run_head(pass, points, heads);
            run_tails(pass, heads);
        }
    }
}

void KERNEL(add_word_sliced_sums)(const struct cube_job *job, const uint32_t base[8], unsigned dimension,
                                  unsigned order, uint32_t *sums) {
    struct pass pass = {.job = job, .split = find_split(job, dimension)};
    const unsigned last = job->variant.steps - 1, owed = pass.split.head < last ? job->variant.rotations[3] : 0;
    if (last) pass.last_constant = rotl32(job->variant.constants[last - 1][job->j][1], -owed);
    for (unsigned r = 0; r < last; r++) pass.summed |= (uint64_t)is_summed(job, r, order) << r;
    walk(&pass, base);
    for (int k = 4; k < 8; k++) pass.totals[last][k] = rotate_left(pass.totals[last][k], owed);
    /* The head's own sums are zero: each of its S-boxes ignores a whole group, so every output comes in pairs. */
    for (unsigned r = pass.split.head; r <= last; r++)
        for (int k = 0; k < 8; k++)
            for (int lane = 0; lane < LANES; lane++) sums[8 * r + k] ^= pass.totals[r][k][lane];
}
#endif
