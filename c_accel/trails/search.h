/* One shard of a trail search. analysis/trail_search/ plans the work, and docs/bounds.md gives the argument. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Active positions: the first group in the high 32 bits, the second in the low. */
typedef uint64_t Pattern;

enum { POSITIONS = 64, WEIGHTS = POSITIONS + 1, LONGEST_TRAIL = 64, LONGEST_TAIL = 3, PLANES = 4 };
enum { FORWARD, BACKWARD };

typedef struct {
    const Pattern (*columns)[POSITIONS]; /* [direction][position]: the image of one bit */
    int word_bits;
    Pattern parts[2]; /* [direction]: the inputs of the even half, if one step keeps two halves apart; else all */
} Code;

typedef struct {
    Pattern *items;
    size_t size, capacity;
} Stack;

/* One lightest trail for each first pattern, up to rotation and up to a weight; the lightest first. */
typedef struct {
    const Pattern *patterns;
    size_t count;
    int limit;
} Tails;

typedef struct {
    Code code;
    bool truncated;
    bool lightest; /* keep only the lightest trail, and not all within the budget */
    int steps, budget;
    const uint16_t *need;              /* [core weight][k][end weight]: the least that k more steps add to an end */
    const uint64_t (*starts)[WEIGHTS]; /* [weight][weight]: the steps at which a core may begin, as a mask */
    const Pattern *seeds;              /* the odd halves of cores, or the heads; the lightest first */
    size_t seed_count;                 /* of patterns */
    Tails tails[LONGEST_TAIL + 1];     /* by their number of steps, from 2 */
    size_t shard, shards;
    size_t memory; /* how many patterns a stack may hold */
    const volatile uint8_t *stop;

    Stack found; /* `steps` patterns for each trail; the caller frees it */
    bool out_of_memory;
} Task;

typedef void RunTask(Task *task);
