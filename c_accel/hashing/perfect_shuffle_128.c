/* Four sub-permutations in each SSSE3 register. An even rotation moves whole bytes, so it is one shuffle. */
#define ISA_HEADER "isa/ssse3.h"
#define ROTATE_LEFT(x, n) rotate_bytes((n) % 2 ? (x) << 4 | rotate_bytes(x, 4) >> 28 : (x), (n) / 2)
#define POSITIONS ((vec8){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
#define rotate_bytes(x, n) ((n) ? look_up(x, (vec)((POSITIONS - (unsigned char)(n)) & 15)) : (x))
typedef unsigned char vec8 __attribute__((vector_size(16)));
#include "vector.h"

enum { SLOTS = 4 };
#define FIRST_SLOT splat(0x11111111)

INLINE vec spread(uint32_t word) {
    vec bytes = look_up((vec){word}, (vec)(POSITIONS / 4));
    vec even = (vec)((vec8)(bytes & 0x40100401) != 0), odd = (vec)((vec8)(bytes & 0x80200802) != 0);
    return (even & 0x0f0f0f0f) | (odd & 0xf0f0f0f0);
}

INLINE uint32_t first_word(vec x) {
    __m128i even = (__m128i)(x << 7), odd = (__m128i)(x << 3);
    uint32_t low = _mm_movemask_epi8(_mm_unpacklo_epi8(even, odd)),
             high = _mm_movemask_epi8(_mm_unpackhi_epi8(even, odd));
    return high << 16 | low;
}

#include "perfect_shuffle.h"

const struct layout perfect_shuffle_128 = {"perfect-shuffle", prepare, absorb, output};
