/* One message, with word k of several sub-permutations side by side in one vector, so that one `step` serves them all.
 *
 * The including file says how the words share a vector. It defines SLOTS, how many fit, and these:
 *
 *   vec from_words(const uint32_t words[SLOTS])
 *   uint32_t first_word(vec x)
 *   vec pick(vec x, const int from[SLOTS])           slot s gets slot from[s] of x
 *   struct message load_message(const uint8_t *block)
 *   vec pick_words(const struct message *m, const int from[SLOTS])    slot s gets word from[s] of the block
 *
 * An entry of `from` may also be ZERO or ANYTHING, and all are known at compile time. V2_ONLY refuses other shapes. */
#pragma once

#include "hashing.h"
#include "step.h"

enum { MAX_GROUPS = (MAX_WIDTH + SLOTS - 1) / SLOTS };
_Static_assert(sizeof(vec[MAX_GROUPS][8]) <= STATE_BYTES, "the stream has room for the state");
_Static_assert(sizeof(vec[MAX_GROUPS][MAX_STEPS][2]) <= TABLE_BYTES, "the plan has room for the constants");

/* Block j is in slot j % SLOTS of group j / SLOTS. */
INLINE int groups(int w) { return (w + SLOTS - 1) / SLOTS; }

INLINE vec slot_mask(int slots) {
    uint32_t words[SLOTS];
    UNROLLED for (int s = 0; s < SLOTS; s++) words[s] = -(slots >> s & 1);
    return from_words(words);
}

/* Gives each block j of group `to` what block (j + distance) % w has in group `source`, if it is there. */
INLINE vec neighbours(vec x, int source, int to, int w, int distance) {
    int from[SLOTS];
    bool any = false;
    UNROLLED for (int s = 0; s < SLOTS; s++) {
        int j = to * SLOTS + s, next = (j + distance) % w;
        from[s] = j >= w ? ANYTHING : next / SLOTS == source ? next % SLOTS : ZERO;
        any |= from[s] >= 0;
    }
    return any ? pick(x, from) : (vec){0};
}

/* Word k of H_0 + ... + H_{w-1}, in every slot that is in use. */
INLINE vec sum_of_blocks(vec a[][8], int k, int w) {
    int n = w < SLOTS ? w : SLOTS;
    vec x = a[0][k];
    UNROLLED for (int g = 1; g < groups(w); g++) x ^= a[g][k] & slot_mask((1 << (w - g * SLOTS)) - 1);
    if (n == 1) return x;
    if (n == 3) return xor3(x, neighbours(x, 0, 0, n, 1), neighbours(x, 0, 0, n, 2));
    vec pairs = x ^ neighbours(x, 0, 0, n, 1);
    if (n == 2) return pairs;
    if (n == 4) return pairs ^ neighbours(pairs, 0, 0, n, 2);
    return xor3(pairs, neighbours(pairs, 0, 0, n, 2), neighbours(x, 0, 0, n, 4));
}

/* H_j <- 2 H_j + H_{j+distance}. */
INLINE void double_and_add_neighbour(vec a[][8], int w, int distance) {
    vec old[MAX_GROUPS][8];
    memcpy(old, a, groups(w) * sizeof old[0]);
    UNROLLED for (int g = 0; g < groups(w); g++) {
        times_two(a[g]);
        UNROLLED for (int source = 0; source < groups(w); source++) {
            UNROLLED for (int k = 0; k < 8; k++) a[g][k] ^= neighbours(old[source][k], source, g, w, distance);
        }
    }
}

/* Adds x^j M to block j: the product's words up to 7 + j, then the top ones reduced by x^8 = x^4 + x^3 + x + 1. */
INLINE void add_message(vec a[8], int g, int w, const struct message *message) {
    UNROLLED for (int k = 0; k < 7 + w; k++) {
        int from[SLOTS];
        UNROLLED for (int s = 0; s < SLOTS; s++) {
            int j = g * SLOTS + s;
            from[s] = j >= w ? ANYTHING : k - j >= 0 && k - j < 8 ? k - j : ZERO;
        }
        vec word = pick_words(message, from);
        a[k % 8] ^= word;
        if (k >= 8) a[k - 7] ^= word, a[k - 5] ^= word, a[k - 4] ^= word;
    }
}

INLINE vec rotate_by_block_number(vec x, int g, int w) {
#ifdef ROTATE_EACH
    (void)g, (void)w;
    return ROTATE_EACH(x, ((vec){0, 1, 2, 3, 4}));
#else
    UNROLLED for (int bit = 0; bit < 3; bit++) {
        if (1 << bit < SLOTS && 1 << bit < w - g * SLOTS)
            x ^= (x ^ rotate_left(x, 1 << bit)) & slot_mask((int[]){0xaa, 0xcc, 0xf0}[bit]);
    }
    return rotate_left(x, g * SLOTS);
#endif
}

INLINE void run_steps(struct shape shape, vec group[8], const uint8_t *constants) {
    vec a[8];
    UNROLLED for (int k = 0; k < 8; k++) a[k] = group[k];
    for (int r = 0; r < shape.variant->steps; r++, constants += 2 * sizeof(vec))
        step(shape, a, load_vector(constants), load_vector(constants + sizeof(vec)));
    UNROLLED for (int k = 0; k < 8; k++) group[k] = a[k];
}

static __attribute__((noinline)) void run_any_steps(const struct variant *v, vec group[8], const uint8_t *constants) {
    WITH_SHAPE(v, run_steps, group, constants);
}

INLINE void absorb_width(const struct plan *plan, int w, void *state, const uint8_t *blocks, size_t count) {
    const struct variant *v = &plan->variant;
    bool is_v2 = V2_ONLY || has_standard_shape(v, CIRCUIT_V2, true);
    vec a[MAX_GROUPS][8], sum[8];
    UNROLLED for (int i = 0; i < 8 * groups(w); i++) a[i / 8][i % 8] = load_vector((uint8_t *)state + i * sizeof(vec));
    for (; count; count--, blocks += BLOCK_BYTES) {
        UNROLLED for (int k = 0; k < 8; k++) sum[k] = sum_of_blocks(a, k, w);
        times_two(sum);
        UNROLLED for (int g = 0; g < groups(w); g++) { UNROLLED for (int k = 0; k < 8; k++) a[g][k] ^= sum[k]; }
        if (w == 5) double_and_add_neighbour(a, w, 1);
        if (w >= 4) double_and_add_neighbour(a, w, w - 1);
        struct message message = load_message(blocks);
        UNROLLED for (int g = 0; g < groups(w); g++) {
            add_message(a[g], g, w, &message);
            UNROLLED for (int k = 4; k < 8; k++) a[g][k] = v->tweak ? rotate_by_block_number(a[g][k], g, w) : a[g][k];
        }
        for (int g = 0; g < groups(w); g++) {
            const uint8_t *constants = plan->tables + g * sizeof(vec[MAX_STEPS][2]);
            if (is_v2) {
                run_steps(standard_shape(v, CIRCUIT_V2, true), a[g], constants);
            } else { /* through a copy, so that v2's state can stay in registers */
                UNROLLED for (int k = 0; k < 8; k++) sum[k] = a[g][k];
                run_any_steps(v, sum, constants);
                UNROLLED for (int k = 0; k < 8; k++) a[g][k] = sum[k];
            }
        }
    }
    UNROLLED for (int i = 0; i < 8 * groups(w); i++)
        memcpy((uint8_t *)state + i * sizeof(vec), &a[i / 8][i % 8], sizeof(vec));
}

static void absorb(const struct plan *plan, void *state, const uint8_t *blocks, size_t count) {
    if (plan->width == 3) absorb_width(plan, 3, state, blocks, count);
    if (plan->width == 4) absorb_width(plan, 4, state, blocks, count);
    if (plan->width == 5) absorb_width(plan, 5, state, blocks, count);
}

/* Stores group g of the words that lie `stride` apart, one for each of MAX_WIDTH blocks. */
static __attribute__((noinline)) void store_group(uint8_t *to, const uint32_t *first, size_t stride, int g, int w) {
    uint32_t words[SLOTS] = {0};
    for (int j = g * SLOTS; j < w && j < (g + 1) * SLOTS; j++) words[j % SLOTS] = first[j * stride];
    vec x = from_words(words);
    memcpy(to, &x, sizeof x);
}

static bool prepare(struct plan *plan, void *state) {
    const struct variant *v = &plan->variant;
    if (V2_ONLY && !has_standard_shape(v, CIRCUIT_V2, true)) return false;
    uint32_t iv[8 * MAX_WIDTH], constants[2 * MAX_WIDTH];
    for (int i = 0; i < 8 * MAX_WIDTH; i++) iv[i] = load_word(plan->iv + 4 * i);
    for (int g = 0; g < groups(plan->width); g++) {
        for (int k = 0; k < 8; k++)
            store_group((uint8_t *)state + (8 * g + k) * sizeof(vec), iv + k, 8, g, plan->width);
        for (int i = 0; i < 2 * v->steps; i++) {
            memcpy(constants, v->constants[i / 2], sizeof constants);
            store_group(plan->tables + (2 * MAX_STEPS * g + i) * sizeof(vec), constants + i % 2, 2, g, plan->width);
        }
    }
    return true;
}

static void output(const struct plan *plan, const void *state, uint8_t block[BLOCK_BYTES]) {
    vec a[MAX_GROUPS][8];
    memcpy(a, state, sizeof a);
    for (int k = 0, w = plan->width; k < 8; k++) {
        vec sum = w == 3 ? sum_of_blocks(a, k, 3) : w == 4 ? sum_of_blocks(a, k, 4) : sum_of_blocks(a, k, 5);
        store_word(block + 4 * k, first_word(sum));
    }
}
