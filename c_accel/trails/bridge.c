/* The lightest truncated trail that begins with a given head, met from the other end by lists of light tails. */
#include <string.h>

#include "extend.h"

/* The lightest heads have nearly all the continuations, so each of them is cut into stripes for several shards. */
enum { LIGHT_HEADS = 64, STRIPES = 64 };

/* Rough costs, where trying one tail costs 1: of a branch, and of following up a successor before a tail of k steps. */
static const size_t BRANCH_COST = 6, SUCCESSOR_COST[LONGEST_TAIL + 1] = {[2] = 128, [3] = 2048};

typedef struct {
    Search search;
    int first_budget;
    Limits *before[LONGEST_TAIL + 1]; /* for each tail: what the step before it is like, and the tail's weight */
    size_t lighter[LONGEST_TAIL + 1][LONGEST_TAIL * POSITIONS + 2]; /* how many tails weigh less than this */
} Bridges;

static Limits beside(const Layer *layer, Pattern end, int total) {
    Cover reached = cover(layer, end);
    return (Limits){reached.once, certain(reached), total};
}

/* Record the trails made of the first `length` steps, one step within the limits, and the tail rotated by n. */
static void meet(Search *s, int length, const Pattern *tail, int n, Limits limits) {
    const Task *task = s->task;
    Pattern sides[2] = {s->trail[length - 1], rotate(&task->code, tail[0], n)};
    /* Each side in turn narrows the middle to the code words that fit inside it, until both agree. */
    for (int side = BACKWARD, agreed = 0; agreed < 2; side = !side) {
        Row rows[POSITIONS], covered;
        span(s->layers[side].columns, sides[side], limits.allowed, rows, &covered);
        if (covered[IN] != sides[side] || limits.required & ~covered[OUT]) return;
        agreed = covered[OUT] == limits.allowed ? agreed + 1 : 1;
        limits.allowed = covered[OUT];
    }
    for (int step = length + 1; step < task->steps; step++) s->trail[step] = rotate(&task->code, *tail++, n);
    Successors list = successors(&s->space, &s->layers[BACKWARD], sides[BACKWARD], limits);
    while (next_successor(&s->space, &list, &s->trail[length]))
        if (follows(&task->code, sides[FORWARD], s->trail[length])) record(s, total_weight(s->trail, task->steps));
}

/* Try every rotation of every tail up to the limit. */
static void meet_tails(Bridges *b, int length, int total, int limit) {
    Search *s = &b->search;
    const Code *code = &s->task->code;
    int tail_steps = s->task->steps - 1 - length, word_bits = code->word_bits;
    Limits head = beside(&s->layers[FORWARD], s->trail[length - 1], total);
    Pattern allowed[32], required[32]; /* with the head rotated back, which saves rotating each tail */
    for (int n = 0; n < word_bits; n++)
        allowed[n] = rotate(code, head.allowed, word_bits - n),
        required[n] = rotate(code, head.required, word_bits - n);

    for (size_t t = 0; t < b->lighter[tail_steps][limit + 1] && !halted(s->task); t++) {
        Limits tail = b->before[tail_steps][t];
        int room = s->task->budget - total - tail.weight;
        if (weight(tail.required) > room) continue;
        for (int n = 0; n < word_bits; n++) {
            Limits both = {allowed[n] & tail.allowed, required[n] | tail.required, room};
            if ((both.required & ~both.allowed) | (weight(both.required) > room)) continue;
            both.allowed = rotate(code, both.allowed, n), both.required = rotate(code, both.required, n);
            meet(s, length, s->task->tails[tail_steps].patterns + tail_steps * t, n, both);
        }
    }
}

/* Complete the first `length` steps. Whatever the limit, the tail is either within it, and listed, or else leaves the
 * next step little room. The limit falls until listing the successors costs as much as trying the tails. */
static void advance(Bridges *b, int length, int total, size_t stripe, size_t stripes) {
    Search *s = &b->search;
    int tail_steps = s->task->steps - 1 - length;
    if (tail_steps < 2) {
        extend(s, 0, length - 1, total);
        return;
    }
    Pattern end = s->trail[length - 1], next;
    int room = s->task->budget - total, limit = s->task->tails[tail_steps].limit;
    /* The stripes of one head must choose the same limit, so it cannot depend on what a shard has found. */
    if (stripes > 1) room = b->first_budget - total;
    Successors list;
    for (;; limit--) {
        s->space.branches = 0;
        list = successors(&s->space, &s->layers[FORWARD], end, (Limits){ALL, 0, room - limit - 1});
        size_t tails = b->lighter[tail_steps][limit + 1], top = s->space.stack.size;
        size_t cost = BRANCH_COST * s->space.branches;
        for (Successors copy = list; cost < tails && next_successor(&s->space, &copy, &next);)
            cost += SUCCESSOR_COST[tail_steps];
        s->space.stack.size = cost >= tails ? top : list.base;
        if (cost >= tails) break;
    }
    if (stripe == 0) meet_tails(b, length, total, limit);
    for (size_t i = 0; next_successor(&s->space, &list, &s->trail[length]); i++)
        if (i % stripes == stripe) advance(b, length + 1, total + weight(s->trail[length]), 0, 1);
}

static bool index_tails(Bridges *b, int steps) {
    const Tails *tails = &b->search.task->tails[steps];
    Limits *before = b->before[steps] = malloc((tails->count + 1) * sizeof *before);
    for (size_t t = 0; before && t < tails->count; t++) {
        const Pattern *tail = tails->patterns + steps * t;
        before[t] = beside(&b->search.layers[BACKWARD], tail[0], total_weight(tail, steps));
        b->lighter[steps][before[t].weight + 1]++;
    }
    for (int w = 0; w <= LONGEST_TAIL * POSITIONS; w++) b->lighter[steps][w + 1] += b->lighter[steps][w];
    return before;
}

void KERNEL(search_from_heads)(Task *task) {
    Bridges b = {.first_budget = task->budget};
    Search *s = &b.search;
    begin(s, task);
    task->out_of_memory = !index_tails(&b, 2) || !index_tails(&b, 3);
    int length = task->steps - 1 - LONGEST_TAIL;
    for (size_t i = 0; i < task->seed_count / length; i++)
        for (size_t stripe = 0, stripes = i < LIGHT_HEADS ? STRIPES : 1; stripe < stripes && !halted(task); stripe++) {
            if (!takes_turn(s)) continue;
            memcpy(s->trail, task->seeds + length * i, length * sizeof(Pattern));
            advance(&b, length, total_weight(s->trail, length), stripe, stripes);
        }
    free(b.before[2]), free(b.before[3]), free(s->space.stack.items);
}
