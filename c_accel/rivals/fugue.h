/* What the three forms of Fugue share: the parameters and the final rounds. */
#pragma once

#include "rivals.h"

enum { MAX_COLUMNS = 36 };

/* k, the number of steps for each word, fixes the other parameters. */
INLINE int steps_per_word(int bits) { return bits <= 256 ? 2 : bits / 128; }
INLINE int column_count(int k) { return k == 2 ? 30 : 36; }

/* Calls an inline function with k as a constant last argument, so that its loops and indices fold. */
#define WITH_CONSTANT_K(bits, function, ...)                                                                           \
    (steps_per_word(bits) == 2   ? function(__VA_ARGS__, 2)                                                            \
     : steps_per_word(bits) == 3 ? function(__VA_ARGS__, 3)                                                            \
                                 : function(__VA_ARGS__, 4))

/* SMIX on the first 16 bytes of a state. */
typedef void Smix(const uint8_t *tables, uint8_t *state);

void fugue_final_rounds(Smix *smix, const uint8_t *tables, uint8_t *state, int bits);
