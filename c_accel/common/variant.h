/* A Variant with 32-bit words, as luffa/_packing.py lays it out. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_STEPS = 64, MAX_WIDTH = 5, BLOCK_BYTES = 32 };

/* Luffa's two boxes have circuits of their own; any other is evaluated from its algebraic normal form. */
enum circuit { CIRCUIT_ANY, CIRCUIT_V1, CIRCUIT_V2 };

enum blank_round { BLANK_ALWAYS, BLANK_MULTI_BLOCK, BLANK_NEVER };

struct variant {
    uint8_t steps, tweak, shuffle, circuit, blank_round, unused[3], rotations[4];
    uint8_t sbox[16], normal_form[16], inverse_form[16];
    /* What the r-th step to run adds to a0 and a4 in Q_j, at [r][j]: `first_step` and `constants` are applied. */
    uint32_t constants[MAX_STEPS][MAX_WIDTH][2];
};

/* Whether the kernels can use it without leaving their arrays. */
static inline bool variant_is_valid(const struct variant *v) {
    return v->steps >= 1 && v->steps <= MAX_STEPS && v->circuit <= CIRCUIT_V2;
}

/* How many blank rounds come before the first output. */
static inline int blank_rounds(const struct variant *v, bool multi_block) {
    return v->blank_round == BLANK_ALWAYS || (v->blank_round == BLANK_MULTI_BLOCK && multi_block);
}
