/* One message, with SubCrumb by parallel table look-up.
 *
 * A block is 32 bytes, one for each bit position, whose bit k comes from word k: even positions in the first 16 bytes,
 * odd ones in the last. So a byte is an element of MI's field and its halves are the two crumbs, SubCrumb is one byte
 * shuffle for each half, and a rotation is another. The tables sit in registers: no address depends on the data. */
#define NARROW
#include "hashing.h"
#include "vector.h"

#if LANES == 1

const struct layout KERNEL(table_layout) = {0};

#else

enum { PARTS = 8 / LANES };
typedef struct {
    vec part[PARTS];
} row;
typedef int8_t vec8 __attribute__((vector_size(sizeof(vec))));
typedef uint64_t vec64 __attribute__((vector_size(sizeof(vec))));

/* During the steps, crossing between a vector's quads would be slow. So there each quad belongs to one block, and a
 * bundle has the even and the odd positions of QUADS blocks in separate vectors. A block left over stays as it
 * is, in the first vector of a lone bundle. */
enum { QUADS = LANES / 4, MAX_BUNDLES = (MAX_WIDTH + QUADS - 1) / QUADS };
typedef struct {
    vec parity[2];
} bundle;

struct __attribute__((may_alias)) tables {
    vec sbox[2];
    bundle rotation[2][4], constants[MAX_STEPS][MAX_BUNDLES][2];
    row tweak[MAX_WIDTH];
};
_Static_assert(sizeof(struct tables) <= TABLE_BYTES, "the plan has room for the tables");

#define EACH_PART(expression)                                                                                          \
    row result;                                                                                                        \
    UNROLLED for (int p = 0; p < PARTS; p++) result.part[p] = (vec)(expression);                                       \
    return result

INLINE row load(const void *bytes) { EACH_PART(load_vector((const uint8_t *)bytes + p * sizeof(vec))); }
INLINE row add(row a, row b) { EACH_PART(a.part[p] ^ b.part[p]); }
INLINE row add3(row a, row b, row c) { EACH_PART(xor3(a.part[p], b.part[p], c.part[p])); }
INLINE row shuffle(row x, row index) { EACH_PART(look_up(x.part[p], index.part[p])); }
INLINE row shuffle_halves(row x, const uint8_t index[16]) { EACH_PART(look_up(x.part[p], load_quads(index, 0))); }
INLINE row left_crumbs(row x) { EACH_PART(x.part[p] & 0x0f0f0f0f); }
INLINE row right_crumbs(row x) { EACH_PART(x.part[p] >> 4 & 0x0f0f0f0f); }

typedef uint8_t unsigned8 __attribute__((vector_size(sizeof(vec))));
INLINE row times_two(row x) {
    EACH_PART((vec)((unsigned8)x.part[p] + (unsigned8)x.part[p]) ^ ((vec)((vec8)x.part[p] < 0) & 0x1b1b1b1b));
}

/* Of the quarters a b c d, `exchange_halves` makes c d a b and `exchange_middle` makes a c b d. */
#if LANES == 8
INLINE row exchange_halves(row x) { EACH_PART(_mm256_permute2x128_si256((__m256i)x.part[0], (__m256i)x.part[0], 1)); }
INLINE row exchange_middle(row x) { EACH_PART(_mm256_permute4x64_epi64((__m256i)x.part[0], 0xd8)); }
INLINE vec quads(vec a, vec b, bool high) {
    return (vec)(high ? _mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x31)
                      : _mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x20));
}
INLINE bundle bind(row first, row last) {
    return (bundle){{quads(first.part[0], last.part[0], false), quads(first.part[0], last.part[0], true)}};
}
INLINE row unbind(bundle x, int quad) { EACH_PART(quads(x.parity[0], x.parity[1], quad)); }
#else
INLINE bundle bind(row first, row last) { return (void)last, (bundle){{first.part[0], first.part[1]}}; }
INLINE row unbind(bundle x, int quad) { EACH_PART(((void)quad, x.parity[p])); }
INLINE row exchange_halves(row x) { EACH_PART(x.part[1 - p]); }
INLINE row exchange_middle(row x) { EACH_PART(((vec64){((vec64)x.part[0])[p], ((vec64)x.part[1])[p]})); }
#endif

INLINE vec64 exchange_bits(vec64 x, int distance, uint64_t mask) {
    vec64 changed = (x ^ x >> distance) & mask;
    return x ^ changed ^ changed << distance;
}

/* Transposes the 8 x 8 bits of each quarter. */
INLINE row transpose_bits(row x) {
    EACH_PART(
        exchange_bits(exchange_bits(exchange_bits((vec64)x.part[p], 7, 0x00aa00aa00aa00aa), 14, 0x0000cccc0000cccc), 28,
                      0x00000000f0f0f0f0));
}

static const uint8_t MIDDLE_WORDS[16] = {0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 12, 13, 14, 15};

INLINE row from_block(const uint8_t block[BLOCK_BYTES]) {
    static const uint8_t by_weight[16] = {3, 7, 11, 15, 2, 6, 10, 14, 1, 5, 9, 13, 0, 4, 8, 12};
    static const uint8_t by_parity[16] = {0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15};
    row x = shuffle_halves(exchange_middle(shuffle_halves(load(block), by_weight)), MIDDLE_WORDS);
    return exchange_middle(shuffle_halves(transpose_bits(x), by_parity));
}

INLINE void to_block(uint8_t block[BLOCK_BYTES], row x) {
    static const uint8_t by_position[16] = {0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15};
    static const uint8_t by_word[16] = {12, 8, 4, 0, 13, 9, 5, 1, 14, 10, 6, 2, 15, 11, 7, 3};
    x = transpose_bits(shuffle_halves(exchange_middle(x), by_position));
    x = shuffle_halves(exchange_middle(shuffle_halves(x, MIDDLE_WORDS)), by_word);
    memcpy(block, &x, BLOCK_BYTES);
}

INLINE bool is_lone(int b, int w) { return QUADS * (b + 1) > w; }

/* Bundle b of w blocks. */
INLINE bundle bundle_of(const row *blocks, int b, int w) {
    return is_lone(b, w) ? (bundle){{blocks[w - 1].part[0]}} : bind(blocks[QUADS * b], blocks[QUADS * (b + 1) - 1]);
}

/* A rotation by n is this shuffle, then for odd n an exchange of the even and odd positions. */
static row rotation_index(int n) {
    uint8_t index[32];
    for (int i = 0; i < 32; i++) index[i] = ((2 * i + (i / 16 ^ n % 2) - n) & 31) / 2;
    return load(index);
}

/* a4's constant goes in before the last rotation, where it also reaches a0 and must be cancelled. */
static row constant(const struct variant *v, int r, int j, bool right) {
    uint32_t word = v->constants[r][j][1], n = v->rotations[3] & 31;
    uint8_t block[BLOCK_BYTES] = {0};
    store_word(block, (word >> n | word << (-n & 31)) ^ (right ? 0 : v->constants[r][j][0]));
    return from_block(block);
}

static bool prepare(struct plan *plan, void *state) {
    struct tables *t = (struct tables *)plan->tables;
    const struct variant *v = &plan->variant;
    uint8_t shuffled[16];
    for (int x = 0; x < 16; x++) shuffled[x] = v->sbox[x * 0x11 >> 1 & 15] * 0x11 >> 3 & 15;
    t->sbox[0] = load_quads(v->sbox, 0), t->sbox[1] = load_quads(v->shuffle ? shuffled : v->sbox, 0);
    for (int i = 0; i < 4; i++) {
        row index = rotation_index(v->rotations[i]);
        t->rotation[false][i] = bind(index, index), t->rotation[true][i].parity[0] = index.part[0];
    }
    for (int i = 0; i < 2 * v->steps; i++) {
        row constants[MAX_WIDTH];
        for (int j = 0; j < plan->width; j++) constants[j] = constant(v, i / 2, j, i % 2);
        for (int b = 0; b * QUADS < plan->width; b++)
            t->constants[i / 2][b][i % 2] = bundle_of(constants, b, plan->width);
    }
    for (int j = 0; j < plan->width; j++) {
        row block = from_block(plan->iv + j * BLOCK_BYTES);
        memcpy((uint8_t *)state + j * BLOCK_BYTES, &block, BLOCK_BYTES);
        t->tweak[j] = rotation_index(j);
    }
    return true;
}

INLINE void inject(row h[MAX_WIDTH], int w, row message) {
    row sum = add3(h[0], h[1], h[2]), old[MAX_WIDTH];
    if (w > 3) sum = w == 4 ? add(sum, h[3]) : add3(sum, h[3], h[4]);
    sum = times_two(sum);
    UNROLLED for (int j = 0; j < w; j++) h[j] = add(h[j], sum);
    UNROLLED for (int layer = 5; layer >= 4; layer--) {
        if (w < layer) continue;
        UNROLLED for (int j = 0; j < w; j++) old[j] = h[j];
        UNROLLED for (int j = 0; j < w; j++) h[j] = add(times_two(old[j]), old[(j + (layer == 5 ? 1 : w - 1)) % w]);
    }
    UNROLLED for (int j = 0; j < w; j++) h[j] = add(h[j], message), message = times_two(message);
}

/* `odd` has a bit for each odd rotation. STANDARD adds that σ4 is 1, which takes the even positions to the odd ones as
 * they stand. */
enum { STANDARD = 16 | 8 };

/* Vector p of x after rotation i. */
INLINE vec rotated(const struct tables *t, int odd, bool lone, int i, bundle x, int p) {
    const vec *index = t->rotation[lone][i].parity;
    if (!(odd >> i & 1)) return look_up(x.parity[p], index[0]);
    if (lone) return exchange_halves((row){{look_up(x.parity[0], index[0])}}).part[0];
    return odd == STANDARD && p ? x.parity[0] : look_up(x.parity[!p], index[!p]);
}

#define EACH_PARITY(result, expression)                                                                                \
    bundle result = {0};                                                                                               \
    UNROLLED for (int p = 0; p < 2 - lone; p++) result.parity[p] = expression

INLINE void step(const struct tables *t, int odd, bool lone, bundle *left, bundle *right, const bundle constants[2]) {
    EACH_PARITY(l0, look_up(t->sbox[0], left->parity[p]));
    EACH_PARITY(r1, look_up(t->sbox[1], right->parity[p]) ^ l0.parity[p]);
    EACH_PARITY(l1, rotated(t, odd, lone, 0, l0, p) ^ r1.parity[p]);
    EACH_PARITY(r2, xor3(rotated(t, odd, lone, 1, r1, p), constants[1].parity[p], l1.parity[p]));
    EACH_PARITY(l2, xor3(rotated(t, odd, lone, 2, l1, p), constants[0].parity[p], r2.parity[p]));
    EACH_PARITY(r3, rotated(t, odd, lone, 3, r2, p));
    *left = l2, *right = r3;
}

INLINE void absorb_shaped(const struct plan *plan, int w, int odd, uint8_t *state, const uint8_t *blocks,
                          size_t count) {
    const struct tables *t = (const struct tables *)plan->tables;
    int bundles = (w + QUADS - 1) / QUADS;
    row h[MAX_WIDTH], l[MAX_WIDTH], r[MAX_WIDTH];
    bundle left[MAX_BUNDLES], right[MAX_BUNDLES];
    UNROLLED for (int j = 0; j < w; j++) h[j] = load(state + j * BLOCK_BYTES);
    for (; count; count--, blocks += BLOCK_BYTES) {
        inject(h, w, from_block(blocks));
        UNROLLED for (int j = 0; j < w; j++) l[j] = left_crumbs(h[j]), r[j] = right_crumbs(h[j]);
        if (plan->variant.tweak) {
            UNROLLED for (int j = 1; j < w; j++) r[j] = shuffle(r[j], t->tweak[j]);
            UNROLLED for (int j = 1; j < w; j += 2) r[j] = exchange_halves(r[j]);
        }
        UNROLLED for (int b = 0; b < bundles; b++) left[b] = bundle_of(l, b, w), right[b] = bundle_of(r, b, w);
        for (int i = 0; i < plan->variant.steps; i++) {
            UNROLLED for (int b = MAX_BUNDLES - 1; b >= 0; b--) {
                if (b < bundles) step(t, odd, is_lone(b, w), &left[b], &right[b], t->constants[i][b]);
            }
        }
        UNROLLED for (int j = 0; j < w; j++) {
            bool lone = is_lone(j / QUADS, w);
            EACH_PARITY(joined, left[j / QUADS].parity[p] ^ right[j / QUADS].parity[p] << 4);
            h[j] = lone ? (row){{joined.parity[0]}} : unbind(joined, j % QUADS);
        }
    }
    UNROLLED for (int j = 0; j < w; j++) memcpy(state + j * BLOCK_BYTES, &h[j], BLOCK_BYTES);
}

INLINE void absorb_width(const struct plan *plan, int w, void *state, const uint8_t *blocks, size_t count) {
    const uint8_t *sigma = plan->variant.rotations;
    int odd = sigma[0] % 2 | sigma[1] % 2 << 1 | sigma[2] % 2 << 2 | sigma[3] % 2 << 3;
    if (odd == 8 && sigma[3] == 1)
        absorb_shaped(plan, w, STANDARD, state, blocks, count);
    else
        absorb_shaped(plan, w, odd, state, blocks, count);
}

static void absorb(const struct plan *plan, void *state, const uint8_t *blocks, size_t count) {
    if (plan->width == 3) absorb_width(plan, 3, state, blocks, count);
    if (plan->width == 4) absorb_width(plan, 4, state, blocks, count);
    if (plan->width == 5) absorb_width(plan, 5, state, blocks, count);
}

static void output(const struct plan *plan, const void *state, uint8_t block[BLOCK_BYTES]) {
    row sum = load(state);
    for (int j = 1; j < plan->width; j++) sum = add(sum, load((const uint8_t *)state + j * BLOCK_BYTES));
    to_block(block, sum);
}

const struct layout KERNEL(table_layout) = {"table", prepare, absorb, output};

#endif
