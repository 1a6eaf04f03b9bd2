/* The step and its inverse on a word-sliced block: a[k] holds word k of as many blocks as the vector has room for. */
#pragma once

#include "sub_crumb.h"

/* The parts of a variant that are worth knowing at compile time. */
struct shape {
    enum circuit circuit;
    bool shuffle;
    int rotations[4];
    const struct variant *variant;
};

INLINE struct shape standard_shape(const struct variant *v, enum circuit circuit, bool shuffle) {
    return (struct shape){circuit, shuffle, {2, 14, 10, 1}, v};
}

INLINE struct shape any_shape(const struct variant *v) {
    const uint8_t *sigma = v->rotations;
    return (struct shape){v->circuit, v->shuffle, {sigma[0], sigma[1], sigma[2], sigma[3]}, v};
}

INLINE bool has_standard_shape(const struct variant *v, enum circuit circuit, bool shuffle) {
    return v->circuit == circuit && v->shuffle == shuffle && !memcmp(v->rotations, (uint8_t[]){2, 14, 10, 1}, 4);
}

/* Calls function(shape, ...), compiled once for v2, once for v1, and once for everything else. */
#define WITH_SHAPE(v, function, ...)                                                                                   \
    (has_standard_shape(v, CIRCUIT_V2, true)    ? function(standard_shape(v, CIRCUIT_V2, true), __VA_ARGS__)           \
     : has_standard_shape(v, CIRCUIT_V1, false) ? function(standard_shape(v, CIRCUIT_V1, false), __VA_ARGS__)          \
                                                : function(any_shape(v), __VA_ARGS__))

INLINE void sub_crumb(struct shape shape, vec a[8], bool inverse) {
    vec x[4] = {a[4], a[5], a[6], a[7]};
    if (shape.shuffle) x[0] = a[5], x[1] = a[6], x[2] = a[7], x[3] = a[4];
    if (inverse) {
        substitute_inverse(a, shape.circuit, shape.variant->inverse_form);
        substitute_inverse(x, shape.circuit, shape.variant->inverse_form);
    } else {
        substitute(a, shape.circuit, shape.variant->normal_form);
        substitute(x, shape.circuit, shape.variant->normal_form);
    }
    a[4] = x[0], a[5] = x[1], a[6] = x[2], a[7] = x[3];
    if (shape.shuffle) a[5] = x[0], a[6] = x[1], a[7] = x[2], a[4] = x[3];
}

INLINE void mix_words(struct shape shape, vec a[8]) {
    const int *sigma = shape.rotations;
    UNROLLED for (int k = 0; k < 4; k++) {
        vec right = a[k + 4] ^ a[k], left = rotate_left(a[k], sigma[0]) ^ right;
        right = rotate_left(right, sigma[1]) ^ left;
        a[k] = rotate_left(left, sigma[2]) ^ right, a[k + 4] = rotate_left(right, sigma[3]);
    }
}

INLINE void mix_words_inverse(struct shape shape, vec a[8]) {
    const int *sigma = shape.rotations;
    UNROLLED for (int k = 0; k < 4; k++) {
        vec right = rotate_left(a[k + 4], -sigma[3]), left = rotate_left(a[k] ^ right, -sigma[2]);
        right = rotate_left(right ^ left, -sigma[1]);
        a[k] = rotate_left(left ^ right, -sigma[0]), a[k + 4] = right ^ a[k];
    }
}

INLINE void step(struct shape shape, vec a[8], vec constant0, vec constant4) {
    sub_crumb(shape, a, false);
    mix_words(shape, a);
    a[0] ^= constant0, a[4] ^= constant4;
}

INLINE void step_inverse(struct shape shape, vec a[8], vec constant0, vec constant4) {
    a[0] ^= constant0, a[4] ^= constant4;
    mix_words_inverse(shape, a);
    sub_crumb(shape, a, true);
}

/* Multiplies a block by x modulo x^8 + x^4 + x^3 + x + 1. */
INLINE void times_two(vec a[8]) {
    vec top = a[7];
    a[7] = a[6], a[6] = a[5], a[5] = a[4], a[4] = a[3] ^ top;
    a[3] = a[2] ^ top, a[2] = a[1], a[1] = a[0] ^ top, a[0] = top;
}
