/* Çalık's Fugue: Hamburg's S-box by byte shuffles, and Super-Mix as eleven byte permutations. */
#include <tmmintrin.h>

/* As shuffle_tables() in evaluation/rivals/_fugue_tables.py lays them out. */
struct Tables {
    __m128i into[2], back[2], inverse, a_over, times1[2], times2[2], times4[2], constant;
    __m128i of1[4], of2, of4[3], of7[3];
};

#include "fugue_vector.h"

INLINE Vector low_nibbles(Vector x) { return x & _mm_set1_epi8(15); }
INLINE Vector high_nibbles(Vector x) { return low_nibbles(_mm_srli_epi16(x, 4)); }
INLINE Vector look_up(const Vector pair[2], Vector a, Vector b) {
    return add(shuffle(pair[0], a), shuffle(pair[1], b));
}

INLINE Vector to_basis(const Tables *t, Vector x) { return look_up(t->into, low_nibbles(x), high_nibbles(x)); }
INLINE Vector from_basis(const Tables *t, Vector x) { return look_up(t->back, low_nibbles(x), high_nibbles(x)); }
INLINE Vector arrange(Vector x) { return x; }

INLINE Vector pair_of(Vector u, const Vector order[2]) { return add(shuffle(u, order[0]), shuffle(u, order[1])); }

INLINE Vector smix(const Tables *t, Vector x, Vector addend) {
    Vector i = high_nibbles(x), k = low_nibbles(x), j = add(i, k), a_over_k = shuffle(t->a_over, k);
    Vector p = add(shuffle(t->inverse, add(shuffle(t->inverse, i), a_over_k)), j);
    Vector q = add(shuffle(t->inverse, add(shuffle(t->inverse, j), a_over_k)), i);
    Vector u1 = look_up(t->times1, p, q), u4 = look_up(t->times4, p, q), u2 = look_up(t->times2, p, q);
    Vector u7 = add(add(u1, u4), u2);
    Vector ones = add(add(pair_of(u1, t->of1), addend ^ t->constant), pair_of(u1, t->of1 + 2));
    Vector evens = add(pair_of(u4, t->of4), add(shuffle(u4, t->of4[2]), shuffle(u2, t->of2)));
    return add(evens, add(pair_of(u7, t->of7), add(ones, shuffle(u7, t->of7[2]))));
}

const Kernel fugue_shuffle = {sizeof(Tables), absorb, finish};
