/* A group of messages for instruction sets that rotate in one operation: a message in each lane. */
#pragma once

#include "round.h"
#include "transpose.h"

enum { HALVES = 1 };

struct tables {
    char unused;
};

/* The streams are faster with one lane, and for an S-box that has no circuit. */
static bool serves(const struct variant *v) { return LANES > 1 && v->circuit != CIRCUIT_ANY; }

INLINE void prepare(struct tables *tables, const struct plan *plan) { (void)tables, (void)plan; }

INLINE vec broadcast(uint32_t word, int half) { return (void)half, splat(word); }

INLINE void load_group(vec a[HALVES][8], const uint8_t *p, size_t stride) {
    load_blocks(a[0], p, stride);
    UNROLLED for (int k = 0; k < 8; k++) a[0][k] = big_endian(a[0][k]);
}

INLINE void store_group(uint8_t *p, size_t stride, vec a[HALVES][8]) {
    UNROLLED for (int k = 0; k < 8; k++) a[0][k] = big_endian(a[0][k]);
    store_blocks(p, stride, a[0]);
}

INLINE void permute_group(const struct plan *plan, const struct tables *tables, vec state[HALVES][MAX_WIDTH][8]) {
    (void)tables, permute_all(&plan->variant, state[0], plan->width);
}
