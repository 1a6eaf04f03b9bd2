/* One message, with the bits of SLOTS sub-permutations interleaved: bit i of slot s is bit SLOTS * i + s of the vector.
 * Rotating the whole vector by SLOTS * n then rotates every slot by n. This is our reconstruction, from the abstract
 * alone, of Oliveira and López, "Improving the performance of Luffa Hash Algorithm" (2010).
 *
 * The including file defines SLOTS, FIRST_SLOT (its bits), `spread` (a word into every slot) and `first_word`. */
#pragma once

#include "hashing.h"

enum { V2_ONLY = true };

INLINE vec from_words(const uint32_t words[SLOTS]) {
    vec x = {0};
    UNROLLED for (int s = 0; s < SLOTS; s++) {
        /* Masks are worked out at compile time. Anything else may be secret, and must not be branched on. */
        bool is_mask = __builtin_constant_p(words[s]) && (!words[s] || !~words[s]);
        x |= (is_mask ? words[s] ? ~(vec){0} : (vec){0} : spread(words[s])) & FIRST_SLOT << s;
    }
    return x;
}

INLINE vec pick(vec x, const int from[SLOTS]) {
    vec picked = {0};
    UNROLLED for (int shift = 1 - SLOTS; shift < SLOTS; shift++) {
        vec mask = {0};
        UNROLLED for (int s = 0; s < SLOTS; s++) {
            if (from[s] >= 0 && s - from[s] == shift) mask |= FIRST_SLOT << s;
        }
        picked |= (shift < 0 ? x >> -shift : x << shift) & mask;
    }
    return picked;
}

struct message {
    vec word[8];
};

INLINE struct message load_message(const uint8_t *block) {
    struct message message;
    UNROLLED for (int k = 0; k < 8; k++) message.word[k] = spread(load_word(block + 4 * k));
    return message;
}

INLINE vec pick_words(const struct message *message, const int from[SLOTS]) {
    vec words = {0};
    UNROLLED for (int s = 0; s < SLOTS; s++) {
        if (from[s] >= 0) words |= message->word[from[s]] & FIRST_SLOT << s;
    }
    return words;
}

#include "slots.h"
