/* Çalık's arrangement of Fugue, three columns to a 128-bit register. No branch or address depends on the data.
 *
 * SMIX's last output stays in a register of its own, `head`. Group g holds columns 3g..3g+2 in lanes 1..3, and anything
 * in lane 0. After ROR3 and CMIX, SMIX's input is then just `head` XOR the last group, with its columns in the order
 * 3, 0, 1, 2, for which the tables allow.
 *
 * A form defines `struct Tables`, includes this, and defines the four functions declared below. */
#pragma once

#include <tmmintrin.h>

#include "fugue.h"

typedef __m128i Vector;
typedef struct Tables Tables;

/* Returns SMIX(x) ^ addend, for x with its columns in the order 3, 0, 1, 2. */
INLINE Vector smix(const Tables *t, Vector x, Vector addend);
/* The order of bytes in which `smix` takes and gives its values. It is its own inverse. */
INLINE Vector arrange(Vector x);
/* The linear change of basis in which a form keeps the state, and its inverse. */
INLINE Vector to_basis(const Tables *t, Vector x);
INLINE Vector from_basis(const Tables *t, Vector x);

#define shuffle _mm_shuffle_epi8

INLINE Vector load(const uint8_t *p) { return _mm_loadu_si128((const Vector *)p); }

/* XOR that the compiler may not regroup: it would turn each tree into one long chain. */
INLINE Vector add(Vector a, Vector b) {
    Vector sum = a ^ b;
    __asm__("" : "+x"(sum));
    return sum;
}

/* Moves one column to another lane and clears the rest. */
INLINE Vector move(Vector x, int from, int to) {
    int index = 0x03020100 + 0x04040404 * from;
    return shuffle(
        x, _mm_setr_epi32(to == 0 ? index : -1, to == 1 ? index : -1, to == 2 ? index : -1, to == 3 ? index : -1));
}

INLINE void absorb_words(const Tables *t, uint8_t *state, const uint8_t *words, size_t count, int k) {
    enum { SLACK = 96 };
    const int groups = column_count(k) / 3;
    const Vector last_three = _mm_setr_epi32(0, -1, -1, -1);
    Vector window[SLACK + MAX_COLUMNS / 3], *group = window + SLACK, head = to_basis(t, load(state));
    for (int g = 1; g < groups; g++) group[g] = to_basis(t, load(state + 12 * g - 4));
    Vector x = arrange(head); /* only x is on the critical path */
    for (; count; count--, words += 4) {
        if (group < window + k) group = memcpy(window + SLACK, group, groups * sizeof *group);
        /* TIX */
        Vector word = to_basis(t, _mm_cvtsi32_si128((int)load32(words)));
        Vector entering = word ^ move(group[groups - k], 1, 1);
        x = add(x & arrange(last_three), arrange(entering ^ (group[groups - 1] & last_three)));
        group[2 * k - 1] ^= move(head, 0, 2);
        group[2] ^= _mm_slli_si128(word, 12);
        UNROLLED for (int i = 1; i < k - 1; i++) group[i] ^= move(group[groups - k + i], 1, 2);
        head = (head & last_three) ^ entering;
        UNROLLED for (int step = 1; step <= k; step++) {
            group--; /* ROR3 slides the state down its window */
            group[groups / 2] ^= head;
            Vector next = step < k ? arrange(group[groups - 1] & last_three) : _mm_setzero_si128();
            x = smix(t, x, next);
            __m128 mixed = _mm_castsi128_ps(arrange(x ^ next));
            group[1] = _mm_castps_si128(_mm_shuffle_ps(mixed, _mm_castsi128_ps(head), _MM_SHUFFLE(2, 1, 3, 3)));
            head = _mm_castps_si128(mixed);
        }
    }
    for (int g = groups - 1; g >= 0; g--) /* downwards, so that each lane 0 is overwritten */
        _mm_storeu_si128((Vector *)(g ? state + 12 * g - 4 : state), from_basis(t, g ? group[g] : head));
}

static void absorb(const uint8_t *tables, uint8_t *state, const uint8_t *words, size_t count, int bits) {
    Tables aligned;
    WITH_CONSTANT_K(bits, absorb_words, memcpy(&aligned, tables, sizeof aligned), state, words, count);
}

static void smix_bytes(const uint8_t *tables, uint8_t *state) {
    const Tables *t = (const Tables *)tables;
    Vector x = arrange(to_basis(t, _mm_shuffle_epi32(load(state), _MM_SHUFFLE(2, 1, 0, 3))));
    _mm_storeu_si128((Vector *)state, from_basis(t, arrange(smix(t, x, _mm_setzero_si128()))));
}

static void finish(const uint8_t *tables, uint8_t *state, int bits) {
    Tables aligned;
    fugue_final_rounds(smix_bytes, memcpy(&aligned, tables, sizeof aligned), state, bits);
}
