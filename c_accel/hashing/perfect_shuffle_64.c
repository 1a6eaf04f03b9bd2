/* Two sub-permutations in each 64-bit integer. */
#include <stdint.h>

typedef uint64_t vec;
#define ROTATE_LEFT(x, n) ((x) << 2 * (n) | (x) >> (-2 * (n) & 63))
#include "vector.h"

enum { SLOTS = 2 };
#define FIRST_SLOT UINT64_C(0x5555555555555555)

/* The low half of every field of 2 * bits bits. */
INLINE vec low_halves(int bits) { return UINT64_MAX / ((UINT64_C(1) << bits) + 1); }

INLINE vec spread(uint32_t word) {
    vec x = word;
    UNROLLED for (int i = 4; i >= 0; i--) x = (x | x << (1 << i)) & low_halves(1 << i);
    return 3 * x;
}

INLINE uint32_t first_word(vec x) {
    UNROLLED for (int i = 0; i < 5; i++) x &= low_halves(1 << i), x |= x >> (1 << i);
    return (uint32_t)x;
}

#include "perfect_shuffle.h"

const struct layout perfect_shuffle_64 = {"perfect-shuffle", prepare, absorb, output};
