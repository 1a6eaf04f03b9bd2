/* A group of messages for instruction sets that shuffle bytes in one operation but need two or three to rotate.
 *
 * A quad holds one word of eight messages: a byte for each bit position, and in it a bit for each message. That takes
 * two quads, so the even positions and the odd ones have a state each. MixWord's three even rotations are then one
 * shuffle each and keep the two apart; its last hands each state's right words to the other. */
#pragma once

#include "round.h"
#include "transpose.h"

enum { HALVES = 2 };
typedef uint8_t vec8 __attribute__((vector_size(sizeof(vec))));

struct tables {
    vec constants[MAX_STEPS][MAX_WIDTH][HALVES][2], tweak[MAX_WIDTH][HALVES];
};

static bool serves(const struct variant *v) {
    return v->circuit != CIRCUIT_ANY && has_standard_shape(v, v->circuit, v->shuffle);
}

/* Position 8b + 2t + parity is in byte 4t + 3 - b of its quad, which is where the cheapest transposition leaves it. */
INLINE vec rotation_index(int n) {
    vec from = {0};
    UNROLLED for (int i = 0; i < LANES; i++) from[i] = 0x1014181c + 0x01010101u * (i % 4 - n);
    return (from << 2 & 0x0c0c0c0c) | (~from >> 2 & 0x03030303);
}

/* Rotates by 2n bits. */
INLINE vec rotate_half(vec x, int n) { return look_up(x, rotation_index(n)); }

/* The same word for every message. */
INLINE vec broadcast(uint32_t word, int half) {
    vec bit = {0};
    UNROLLED for (int i = 0; i < LANES; i++) bit[i] = 0x01010101u << 2 * (i % 4);
    return (vec)((vec8)(big_endian(splat(word >> half)) & bit) != 0);
}

static void prepare(struct tables *tables, const struct plan *plan) {
    for (int j = 0; j < plan->width; j++)
        for (int half = 0; half < HALVES; half++) {
            tables->tweak[j][half] = rotation_index((j + 1 - half) / 2);
            for (int i = 0; i < 2 * plan->variant.steps; i++)
                tables->constants[i / 2][j][half][i % 2] = broadcast(plan->variant.constants[i / 2][j][i % 2], half);
        }
}

/* Transposes the 8 x 8 bits that eight vectors have at each byte. */
INLINE void transpose_bits(vec rows[8]) {
    UNROLLED for (int stage = 0; stage < 3; stage++) {
        int distance = 1 << stage;
        UNROLLED for (int i = 0; i < 8; i++) {
            if (i & distance) continue;
            vec changed = (rows[i] >> distance ^ rows[i + distance]) & UINT32_MAX / ((1u << distance) + 1);
            rows[i + distance] ^= changed, rows[i] ^= changed << distance;
        }
    }
}

INLINE void load_group(vec a[HALVES][8], const uint8_t *p, size_t stride) {
    for (int k = 0; k < 8; k += 4) {
        vec rows[8];
        UNROLLED for (int i = 0; i < 8; i++) rows[i] = load_quads(p + i * stride + 4 * k, 8 * stride);
        transpose_bits(rows);
        transpose_quads(a[0] + k, (vec[]){rows[0], rows[2], rows[4], rows[6]});
        transpose_quads(a[1] + k, (vec[]){rows[1], rows[3], rows[5], rows[7]});
    }
}

INLINE void store_group(uint8_t *p, size_t stride, vec a[HALVES][8]) {
    for (int k = 0; k < 8; k += 4) {
        vec even[4], odd[4];
        transpose_quads(even, a[0] + k), transpose_quads(odd, a[1] + k);
        vec rows[8] = {even[0], odd[0], even[1], odd[1], even[2], odd[2], even[3], odd[3]};
        transpose_bits(rows);
        UNROLLED for (int i = 0; i < 2 * LANES; i++)
            memcpy(p + i * stride + 4 * k, (const uint8_t *)&rows[i % 8] + 16 * (i / 8), 16);
    }
}

/* One step of Q_j on the positions of one parity. Its right words come out at the other. */
INLINE void half_step(struct shape shape, vec (*restrict to)[MAX_WIDTH][8], vec (*restrict from)[MAX_WIDTH][8], int j,
                      int half, const vec constants[HALVES][2]) {
    vec a[8];
    UNROLLED for (int k = 0; k < 8; k++) a[k] = from[half][j][k];
    sub_crumb(shape, a, false);
    UNROLLED for (int k = 0; k < 4; k++) {
        vec right = a[k + 4] ^ a[k], left = rotate_half(a[k], 1) ^ right;
        right = rotate_half(right, 7) ^ left;
        left = rotate_half(left, 5) ^ right;
        if (half) right = rotate_half(right, 1);
        to[half][j][k] = k ? left : left ^ constants[half][0];
        to[!half][j][k + 4] = k ? right : right ^ constants[!half][1];
    }
}

/* A block does not fit in 16 registers. Taking the blocks in turn hides the trips through memory. */
INLINE void run_steps(struct shape shape, const struct tables *tables, vec (*state)[MAX_WIDTH][8], int w) {
    vec spare[HALVES][MAX_WIDTH][8], (*from)[MAX_WIDTH][8] = state, (*to)[MAX_WIDTH][8] = spare;
    for (int r = 0; r < shape.variant->steps; r++) {
        for (int j = 0; j < w; j++) {
            half_step(shape, to, from, j, 0, tables->constants[r][j]);
            half_step(shape, to, from, j, 1, tables->constants[r][j]);
        }
        from = to, to = to == spare ? state : spare;
    }
    if (from == spare) memcpy(state, spare, sizeof spare);
}

OUTLINE void permute_group(const struct plan *plan, const struct tables *tables, vec (*state)[MAX_WIDTH][8]) {
    for (int j = 1; plan->variant.tweak && j < plan->width; j++) {
        UNROLLED for (int k = 4; k < 8; k++) {
            vec even = look_up(state[j % 2][j][k], tables->tweak[j][0]);
            state[1][j][k] = look_up(state[1 - j % 2][j][k], tables->tweak[j][1]), state[0][j][k] = even;
        }
    }
    WITH_SHAPE(&plan->variant, run_steps, tables, state, plan->width);
}
