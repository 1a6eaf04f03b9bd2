/* Which patterns can follow which. P can become P' when the code words inside (P, P') together cover it. */
#pragma once

#include <stdlib.h>

#include "search.h"
#include "vector.h"

#define ALL (~(Pattern)0)

/* A code word. A basis is kept so that each row has an input position of its own. */
typedef Pattern Row __attribute__((vector_size(2 * sizeof(Pattern))));
enum { IN, OUT };

/* Where at least one, and at least two, of some columns are set. */
typedef struct {
    Pattern once, twice;
} Cover;

/* One direction of MixWord, tabulated by bytes. */
typedef struct {
    const Pattern *columns;
    Pattern part;
    Pattern images[8][256];
    Cover covers[8][256];
} Layer;

/* Room for lists of patterns, and whether to give up. */
typedef struct {
    Stack stack;
    Task *task;
    size_t branches; /* a measure of the work done */
} Workspace;

INLINE int min(int a, int b) { return a < b ? a : b; }
INLINE int max(int a, int b) { return a > b ? a : b; }
INLINE int weight(Pattern pattern) { return __builtin_popcountll(pattern); }
INLINE int lowest(Pattern pattern) { return __builtin_ctzll(pattern); }
INLINE bool halted(const Task *task) { return *task->stop || task->out_of_memory; }
INLINE Pattern all_positions(const Code *code) { return ((1ull << code->word_bits) - 1) * 0x100000001; }

/* Rotate both words by 0..word_bits. */
INLINE Pattern rotate(const Code *code, Pattern pattern, int n) {
    Pattern low = ((1ull << n) - 1) * 0x100000001;
    return (pattern << n & ~low & all_positions(code)) | (pattern >> (code->word_bits - n) & low);
}

static void push(Task *task, Stack *stack, Pattern pattern) {
    if (stack->size == stack->capacity) {
        size_t capacity = 2 * stack->capacity + 64;
        Pattern *items = capacity <= task->memory ? realloc(stack->items, capacity * sizeof *items) : NULL;
        if (!items) {
            task->out_of_memory = true;
            return;
        }
        stack->items = items, stack->capacity = capacity;
    }
    stack->items[stack->size++] = pattern;
}

INLINE Cover combine(Cover a, Cover b) { return (Cover){a.once | b.once, a.twice | b.twice | (a.once & b.once)}; }

INLINE Pattern image(const Layer *layer, Pattern word) {
    Pattern sum = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) sum ^= layer->images[i][word >> 8 * i & 255];
    return sum;
}

INLINE Cover cover(const Layer *layer, Pattern pattern) {
    Cover total = {0, 0};
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) total = combine(total, layer->covers[i][pattern >> 8 * i & 255]);
    return total;
}

/* The outputs that depend on exactly one active input, and so are active in every successor. */
INLINE Pattern certain(Cover reached) { return reached.once & ~reached.twice; }

static void tabulate(Layer *layer, const Code *code, int direction) {
    layer->columns = code->columns[direction];
    layer->part = code->parts[direction];
    for (int i = 0; i < 8; i++) {
        layer->images[i][0] = 0, layer->covers[i][0] = (Cover){0, 0};
        for (int byte = 1; byte < 256; byte++) {
            Pattern column = layer->columns[8 * i + lowest(byte)];
            layer->images[i][byte] = layer->images[i][byte & (byte - 1)] ^ column;
            layer->covers[i][byte] = combine(layer->covers[i][byte & (byte - 1)], (Cover){column, 0});
        }
    }
}

/* Write a basis of the code words inside (inputs, outputs), and their union. Return its size. */
static int span(const Pattern *columns, Pattern inputs, Pattern outputs, Row *rows, Row *covered) {
    int count = 0, kept = 0;
    for (; inputs; inputs &= inputs - 1) rows[count++] = (Row){inputs & -inputs, columns[lowest(inputs)]};
    *covered = (Row){0, 0};
    for (int i = 0; i < count; i++) {
        Row row = rows[i];
        if (row[OUT] & ~outputs) {
            int position = lowest(row[OUT] & ~outputs);
            for (int k = i + 1; k < count; k++) rows[k] ^= row & -(rows[k][OUT] >> position & 1);
        } else {
            rows[kept++] = row;
            *covered |= row;
        }
    }
    return kept;
}

/* Give each row a nonzero crumb value, so that the sum leaves no position of `wanted` zero. */
static bool assign(const Row *rows, int count, Row wanted, const Row sums[PLANES]) {
    if (count == 0) return true;
    Row settled = wanted;
    for (int i = 1; i < count; i++) settled &= ~rows[i];
    for (int crumb = 1; crumb < 1 << PLANES; crumb++) {
        Row next[PLANES], zero = settled;
        for (int k = 0; k < PLANES; k++) {
            next[k] = crumb >> k & 1 ? sums[k] ^ rows[0] : sums[k];
            zero &= ~next[k];
        }
        if (!(zero[IN] | zero[OUT]) && assign(rows + 1, count - 1, wanted, next)) return true;
    }
    return false;
}

/* Decide a transition exactly, one half at a time. */
static bool follows(const Code *code, Pattern before, Pattern after) {
    Row transition = {before, after}, part = {code->parts[FORWARD], code->parts[BACKWARD]};
    Row rows[2][POSITIONS], covered, halves[2] = {transition & part, transition & ~part};
    int counts[2];
    for (int i = 0; i < 2; i++) {
        counts[i] = span(code->columns[FORWARD], halves[i][IN], halves[i][OUT], rows[i], &covered);
        if (covered[IN] != halves[i][IN] || covered[OUT] != halves[i][OUT]) return false;
    }
    const Row none[PLANES] = {{0}};
    return assign(rows[0], counts[0], halves[0], none) && assign(rows[1], counts[1], halves[1], none);
}

/* Push, once each, the outputs of the subspaces of `rows` that cover all inputs and `active`, and at most `slack` more.
 * Each open output is either zero, which costs the basis a row, or active. */
static void branch(Workspace *space, const Row *rows, int count, Row covered, Pattern active, int slack) {
    for (Pattern open; (open = covered[OUT] & ~active);) {
        int position = lowest(open), pivot = 0;
        space->branches++;
        for (int i = 0; i < count; i++) pivot = rows[i][OUT] >> position & 1 ? i : pivot;
        Row next[POSITIONS], once = {0, 0}, twice = {0, 0};
        for (int i = 0; i < count; i++) {
            next[i] = rows[i] ^ (rows[pivot] & -(rows[i][OUT] >> position & 1));
            twice |= once & next[i];
            once |= next[i];
        }
        next[pivot] = next[count - 1];
        Pattern forced = once[OUT] & ~twice[OUT] & ~active;
        if ((once[IN] == covered[IN]) & !(active & ~once[OUT]) & (weight(forced) <= slack)) {
            if (halted(space->task)) return;
            branch(space, next, count - 1, once, active | forced, slack - weight(forced));
        }
        /* The outputs that vanished with this one are equal to it, so they are active with it. */
        Pattern equal = open & ~once[OUT];
        active |= equal;
        if ((slack -= weight(equal)) < 0) return;
    }
    push(space->task, &space->stack, active);
}

/* What a successor must lie inside, must contain, and may weigh. */
typedef struct {
    Pattern allowed, required;
    int weight;
} Limits;

/* Push the successors of a pattern that lies in one half of the code. */
static void push_successors(Workspace *space, const Layer *layer, Pattern pattern, Limits limits) {
    Row rows[POSITIONS], covered;
    int count = span(layer->columns, pattern, limits.allowed, rows, &covered);
    Cover reached = {0, 0};
    for (int i = 0; i < count; i++) reached = combine(reached, (Cover){rows[i][OUT], 0});
    Pattern active = limits.required | certain(reached);
    if (covered[IN] == pattern && !(active & ~covered[OUT]) && weight(active) <= limits.weight)
        branch(space, rows, count, covered, active, limits.weight - weight(active));
}

/* A stretch of the stack. */
typedef struct {
    size_t start, end;
} Range;

static int by_weight(const void *a, const void *b) {
    Pattern x = *(const Pattern *)a, y = *(const Pattern *)b;
    return weight(x) != weight(y) ? weight(x) - weight(y) : (x > y) - (x < y);
}

static Range sorted_successors(Workspace *space, const Layer *layer, Pattern half, Limits limits, int most) {
    size_t start = space->stack.size;
    push_successors(space, layer, half, (Limits){limits.allowed, limits.required, most});
    size_t count = space->stack.size - start;
    if (count > 1) qsort(space->stack.items + start, count, sizeof(Pattern), by_weight);
    return (Range){start, start + count};
}

/* The successors of any pattern: unions of one successor of each half. */
typedef struct {
    size_t base, next;
    Range first, second;
    int weight;
} Successors;

static Successors successors(Workspace *space, const Layer *layer, Pattern pattern, Limits limits) {
    Pattern small = pattern & layer->part, large = pattern ^ small;
    if (weight(small) > weight(large)) large = small, small = pattern ^ large;
    Cover reached = cover(layer, large);
    Limits of_small = limits, of_large = limits;
    of_small.required &= ~reached.once, of_large.required &= reached.once;

    /* The cost explodes with the room, and one half or the other keeps within its share of it. So the small half gets
     * only a share at first, and more only if the large half turns out to leave more. */
    int room = limits.weight, share = (room + weight(large) - weight(small)) / 2;
    share = min(share, room - weight(certain(reached) | of_large.required));
    Successors list = {.base = space->stack.size, .weight = room};
    Range first = sorted_successors(space, layer, small, of_small, share);
    int used = first.start < first.end ? weight(space->stack.items[first.start]) : share + 1;
    list.second = sorted_successors(space, layer, large, of_large, room - used);
    if (list.second.start == list.second.end) return list;
    room -= weight(space->stack.items[list.second.start]);
    list.first = room > share ? sorted_successors(space, layer, small, of_small, room) : first;
    list.next = list.second.start;
    return list;
}

/* Give the next successor. After the last one, release the lists. */
INLINE bool next_successor(Workspace *space, Successors *list, Pattern *successor) {
    const Pattern *items = space->stack.items;
    for (; list->first.start < list->first.end && !halted(space->task); list->first.start++) {
        if (list->next < list->second.end) {
            *successor = items[list->first.start] | items[list->next++];
            if (weight(*successor) <= list->weight) return true;
        }
        list->next = list->second.start;
    }
    space->stack.size = list->base;
    return false;
}
