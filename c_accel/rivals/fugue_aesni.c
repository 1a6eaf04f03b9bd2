/* Fugue on AES-NI. AESENC gives MixColumns along with the S-box, and Super-Mix is Y + 2·Z for two short sums of its
 * outputs, so that one doubling is the only other field arithmetic. */
#include <wmmintrin.h>

/* As aesni_tables() in evaluation/rivals/_fugue_tables.py lays them out. */
struct Tables {
    __m128i row_terms[3], columns, filler, y_plain[2], y_columns, y_rows, z_columns;
};

#include "fugue_vector.h"

INLINE Vector to_basis(const Tables *t, Vector x) { return (void)t, x; }
INLINE Vector from_basis(const Tables *t, Vector x) { return (void)t, x; }

/* Row by row, so that the sums along rows need no shuffle on their way into Z. */
INLINE Vector arrange(Vector x) {
    return shuffle(x, _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
}

INLINE Vector smix(const Tables *t, Vector x, Vector addend) {
    const Vector zero = _mm_setzero_si128();
    Vector first = _mm_aesenc_si128(shuffle(x, t->row_terms[0]), t->filler);
    Vector second = _mm_aesenc_si128(shuffle(x, t->row_terms[1]), zero);
    Vector third = _mm_aesenc_si128(shuffle(x, t->row_terms[2]), zero);
    Vector columns = _mm_aesenc_si128(shuffle(x, t->columns), zero), plain = _mm_aesenclast_si128(x, zero);
    Vector rows = add(add(first, second), third);
    Vector z = add(rows, shuffle(columns, t->z_columns));
    Vector y = add(add(shuffle(plain, t->y_plain[0]), addend), shuffle(plain, t->y_plain[1]));
    y = add(add(y, shuffle(columns, t->y_columns)), shuffle(rows, t->y_rows));
    return add(add(y, _mm_add_epi8(z, z)), _mm_cmpgt_epi8(zero, z) & _mm_set1_epi8(0x1b));
}

const Kernel fugue_aesni = {sizeof(Tables), absorb, finish};
