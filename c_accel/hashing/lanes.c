/* One message, with a sub-permutation in each 32-bit lane. With one lane this is the plain C of the specification. */
#define NARROW
#include "transpose.h"

enum { SLOTS = LANES, V2_ONLY = false };

INLINE vec from_words(const uint32_t words[SLOTS]) { return load_vector(words); }

INLINE uint32_t first_word(vec x) {
    uint32_t word;
    memcpy(&word, &x, sizeof word);
    return word;
}

INLINE vec pick(vec x, const int from[SLOTS]) {
#if LANES == 1
    return from[0] < 0 ? 0 : x;
#elif LANES == 4
    vec index = {0};
    UNROLLED for (int s = 0; s < SLOTS; s++) index[s] = from[s] < 0 ? 0x80808080 : 0x03020100u + 0x04040404u * from[s];
    return look_up(x, index);
#else
    vec index = {0}, mask = {0};
    UNROLLED for (int s = 0; s < SLOTS; s++) index[s] = from[s] & 7, mask[s] = from[s] == ZERO ? 0 : ~0u;
    return (vec)_mm256_permutevar8x32_epi32((__m256i)x, (__m256i)index) & mask;
#endif
}

struct message {
    vec part[8 / LANES];
};

INLINE struct message load_message(const uint8_t *block) {
    struct message message;
    UNROLLED for (int p = 0; p < 8 / LANES; p++) message.part[p] = big_endian(load_vector(block + p * sizeof(vec)));
    return message;
}

INLINE vec pick_words(const struct message *message, const int from[SLOTS]) {
    vec words = {0};
    UNROLLED for (int p = 0; p < 8 / LANES; p++) {
        int here[SLOTS];
        bool any = false;
        UNROLLED for (int s = 0; s < SLOTS; s++) {
            here[s] = from[s] < 0 ? from[s] : from[s] / LANES == p ? from[s] % LANES : ZERO;
            any |= here[s] >= 0;
        }
        if (any) words ^= pick(message->part[p], here);
    }
    return words;
}

#include "slots.h"

const struct layout KERNEL(lanes_layout) = {LANES > 1 ? "lanes" : "plain", prepare, absorb, output};
