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

struct __attribute__((may_alias)) tables {
    row sbox[2], rotation[4], tweak[MAX_WIDTH], constants[MAX_STEPS][MAX_WIDTH][2];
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
INLINE row translate(row table, row x) { EACH_PART(look_up(table.part[0], x.part[p])); }
INLINE row left_crumbs(row x) { EACH_PART(x.part[p] & 0x0f0f0f0f); }
INLINE row right_crumbs(row x) { EACH_PART(x.part[p] >> 4 & 0x0f0f0f0f); }
INLINE row join_crumbs(row left, row right) { EACH_PART(left.part[p] ^ right.part[p] << 4); }

typedef uint8_t unsigned8 __attribute__((vector_size(sizeof(vec))));
INLINE row times_two(row x) {
    EACH_PART((vec)((unsigned8)x.part[p] + (unsigned8)x.part[p]) ^ ((vec)((vec8)x.part[p] < 0) & 0x1b1b1b1b));
}

/* Of the quarters a b c d, `exchange_halves` makes c d a b and `exchange_middle` makes a c b d. */
#if LANES == 8
INLINE row exchange_halves(row x) { EACH_PART(_mm256_permute2x128_si256((__m256i)x.part[0], (__m256i)x.part[0], 1)); }
INLINE row exchange_middle(row x) { EACH_PART(_mm256_permute4x64_epi64((__m256i)x.part[0], 0xd8)); }
#else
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

/* An odd rotation takes even positions to odd ones. */
INLINE row rotate(row x, row index, bool odd) { return odd ? exchange_halves(shuffle(x, index)) : shuffle(x, index); }

static row rotation_index(int n) {
    uint8_t index[32];
    for (int i = 0; i < 32; i++) index[i] = ((2 * i + (i / 16 ^ n % 2) - n) & 31) / 2;
    return load(index);
}

static row in_first_word(uint32_t word) {
    uint8_t block[BLOCK_BYTES] = {0};
    store_word(block, word);
    return from_block(block);
}

static bool prepare(struct plan *plan, void *state) {
    struct tables *t = (struct tables *)plan->tables;
    const struct variant *v = &plan->variant;
    uint8_t boxes[2][32];
    for (int i = 0; i < 32; i++) {
        int x = i % 16, shuffled = v->sbox[(x >> 1 | x << 3) & 15];
        boxes[0][i] = v->sbox[x], boxes[1][i] = v->shuffle ? (shuffled << 1 | shuffled >> 3) & 15 : v->sbox[x];
    }
    t->sbox[0] = load(boxes[0]), t->sbox[1] = load(boxes[1]);
    for (int i = 0; i < 4; i++) t->rotation[i] = rotation_index(v->rotations[i]);
    for (int j = 0; j < plan->width; j++) {
        t->tweak[j] = rotation_index(j);
        for (int r = 0; r < v->steps; r++) {
            /* a4's constant goes in before the last rotation, where it also reaches a0 and must be cancelled. */
            uint32_t early = v->constants[r][j][1], n = v->rotations[3] & 31;
            early = early >> n | early << (-n & 31);
            t->constants[r][j][0] = in_first_word(v->constants[r][j][0] ^ early);
            t->constants[r][j][1] = in_first_word(early);
        }
        row block = from_block(plan->iv + j * BLOCK_BYTES);
        memcpy((uint8_t *)state + j * BLOCK_BYTES, &block, BLOCK_BYTES);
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

/* Bit i of `odd` says whether rotation i is odd. */
INLINE void step(const struct tables *t, int odd, row *left, row *right, const row constants[2]) {
    row l = translate(t->sbox[0], *left), r = add(translate(t->sbox[1], *right), l);
    l = add(rotate(l, t->rotation[0], odd & 1), r);
    r = add3(l, constants[1], rotate(r, t->rotation[1], odd & 2));
    *left = add3(rotate(l, t->rotation[2], odd & 4), constants[0], r);
    *right = rotate(r, t->rotation[3], odd & 8);
}

INLINE void absorb_shaped(const struct plan *plan, int w, int odd, uint8_t *state, const uint8_t *blocks,
                          size_t count) {
    const struct tables *t = (const struct tables *)plan->tables;
    row h[MAX_WIDTH], left[MAX_WIDTH], right[MAX_WIDTH];
    UNROLLED for (int j = 0; j < w; j++) h[j] = load(state + j * BLOCK_BYTES);
    for (; count; count--, blocks += BLOCK_BYTES) {
        inject(h, w, from_block(blocks));
        UNROLLED for (int j = 0; j < w; j++) left[j] = left_crumbs(h[j]), right[j] = right_crumbs(h[j]);
        if (plan->variant.tweak) {
            UNROLLED for (int j = 1; j < w; j++) right[j] = rotate(right[j], t->tweak[j], j % 2);
        }
        for (int r = 0; r < plan->variant.steps; r++) {
            UNROLLED for (int j = 0; j < w; j++) step(t, odd, &left[j], &right[j], t->constants[r][j]);
        }
        UNROLLED for (int j = 0; j < w; j++) h[j] = join_crumbs(left[j], right[j]);
    }
    UNROLLED for (int j = 0; j < w; j++) memcpy(state + j * BLOCK_BYTES, &h[j], BLOCK_BYTES);
}

static void absorb(const struct plan *plan, void *state, const uint8_t *blocks, size_t count) {
    int odd = 0;
    for (int i = 0; i < 4; i++) odd |= plan->variant.rotations[i] % 2 << i;
    UNROLLED for (int w = 3; w <= MAX_WIDTH; w++) {
        if (w != plan->width) continue;
        odd == 8 ? absorb_shaped(plan, w, 8, state, blocks, count) : absorb_shaped(plan, w, odd, state, blocks, count);
    }
}

static void output(const struct plan *plan, const void *state, uint8_t block[BLOCK_BYTES]) {
    row sum = load(state);
    for (int j = 1; j < plan->width; j++) sum = add(sum, load((const uint8_t *)state + j * BLOCK_BYTES));
    to_block(block, sum);
}

const struct layout KERNEL(table_layout) = {"table", prepare, absorb, output};

#endif
