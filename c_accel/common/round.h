/* Q_j, the round and the finalization on LANES unrelated states at once, one in each lane. */
#pragma once

#include "step.h"

#define OUTLINE static __attribute__((noinline, unused))

/* With 32 vector registers, several sub-permutations run side by side to hide one another's latency. */
#if defined(TERNARY) || (defined(__aarch64__) && LANES > 1)
#define SIDE_BY_SIDE 1
#else
#define SIDE_BY_SIDE 0
#endif

INLINE void tweak(vec a[8], int n) { UNROLLED for (int k = 4; k < 8; k++) a[k] = rotate_left(a[k], n); }

/* Q_j, Q_{j+1}, ... on `count` blocks, at most 3. */
INLINE void permute_shaped(struct shape shape, vec (*blocks)[8], int j, int count) {
    const struct variant *v = shape.variant;
    vec a[3][8];
    UNROLLED for (int i = 0; i < count; i++) {
        UNROLLED for (int k = 0; k < 8; k++) a[i][k] = blocks[i][k];
        if (v->tweak && j + i) tweak(a[i], j + i);
    }
    for (int r = 0; r < v->steps; r++) {
        UNROLLED for (int i = 0; i < count; i++)
            step(shape, a[i], splat(v->constants[r][j + i][0]), splat(v->constants[r][j + i][1]));
    }
    UNROLLED for (int i = 0; i < count; i++) { UNROLLED for (int k = 0; k < 8; k++) blocks[i][k] = a[i][k]; }
}

INLINE void permute_inverse_shaped(struct shape shape, vec block[8], int j) {
    const struct variant *v = shape.variant;
    vec a[8];
    UNROLLED for (int k = 0; k < 8; k++) a[k] = block[k];
    for (int r = v->steps - 1; r >= 0; r--)
        step_inverse(shape, a, splat(v->constants[r][j][0]), splat(v->constants[r][j][1]));
    if (v->tweak) tweak(a, -j);
    UNROLLED for (int k = 0; k < 8; k++) block[k] = a[k];
}

OUTLINE void permute(const struct variant *v, vec block[8], int j) {
    WITH_SHAPE(v, permute_shaped, (vec(*)[8])block, j, 1);
}

OUTLINE void permute_inverse(const struct variant *v, vec block[8], int j) {
    WITH_SHAPE(v, permute_inverse_shaped, block, j);
}

/* Q_j on block j, for j = 0..w-1. */
OUTLINE void permute_all(const struct variant *v, vec (*state)[8], int w) {
    int j = 0;
    if (SIDE_BY_SIDE && has_standard_shape(v, CIRCUIT_V2, true)) {
        struct shape shape = standard_shape(v, CIRCUIT_V2, true);
        if (w % 2) permute_shaped(shape, state, 0, j = 3);
        for (; j < w; j += 2) permute_shaped(shape, state + j, j, 2);
    }
    for (; j < w; j++) permute(v, state[j], j);
}

/* H_j <- 2 H_j + H_{j+distance}, for all j at once. */
INLINE void double_and_add_neighbour(vec (*state)[8], int w, int distance) {
    vec first[8], a[8];
    memcpy(first, state[0], sizeof first);
    UNROLLED for (int i = 0; i < w; i++) {
        int j = i * distance % w, next = (j + distance) % w;
        UNROLLED for (int k = 0; k < 8; k++) a[k] = state[j][k];
        times_two(a);
        UNROLLED for (int k = 0; k < 8; k++) state[j][k] = a[k] ^ (next ? state[next][k] : first[k]);
    }
}

INLINE void add_blocks(vec sum[8], vec (*state)[8], int w) {
    UNROLLED for (int k = 0; k < 8; k++) {
        sum[k] = state[0][k];
        UNROLLED for (int j = 1; j < w; j++) sum[k] ^= state[j][k];
    }
}

INLINE void inject_width(vec (*restrict state)[8], int w, const vec *restrict message) {
    vec a[8];
    add_blocks(a, state, w);
    times_two(a);
    UNROLLED for (int j = 0; j < w; j++) { UNROLLED for (int k = 0; k < 8; k++) state[j][k] ^= a[k]; }
    if (w == 5) double_and_add_neighbour(state, w, 1);
    if (w >= 4) double_and_add_neighbour(state, w, w - 1);
    UNROLLED for (int k = 0; k < 8; k++) a[k] = message[k];
    UNROLLED for (int j = 0; j < w; j++) {
        UNROLLED for (int k = 0; k < 8; k++) state[j][k] ^= a[k];
        times_two(a);
    }
}

/* The message injection MI, for w = 3, 4 or 5. */
OUTLINE void inject(vec (*state)[8], int w, const vec message[8]) {
    w == 3   ? inject_width(state, 3, message)
    : w == 4 ? inject_width(state, 4, message)
             : inject_width(state, 5, message);
}

INLINE void round_function(const struct variant *v, vec (*state)[8], int w, const vec message[8]) {
    inject(state, w, message);
    permute_all(v, state, w);
}

/* Runs the blank rounds, and gives Z_0 in output[0] and, for w > 3, Z_1 in output[1]. */
OUTLINE void finalize(const struct variant *v, vec (*state)[8], int w, bool multi_block, vec output[2][8]) {
    static const vec blank[8];
    for (int i = 0; i < (w > 3 ? 2 : 1); i++) {
        if (i || blank_rounds(v, multi_block)) round_function(v, state, w, blank);
        add_blocks(output[i], state, w);
    }
}
