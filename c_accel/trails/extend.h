/* Extending a partial trail step by step, as far as the budget allows. */
#pragma once

#include "transitions.h"

typedef struct {
    Task *task;
    Workspace space;
    Layer layers[2];
    Pattern trail[LONGEST_TRAIL];
    int core;             /* the weight of the core being extended, or 0 */
    const uint16_t *need; /* the rows of task->need for that weight */
    size_t unit;          /* counts the pieces of work that shards take in turn */
} Search;

static int total_weight(const Pattern *patterns, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += weight(patterns[i]);
    return total;
}

static void record(Search *s, int total) {
    Task *task = s->task;
    if (total > task->budget) return;
    /* Four planes can cover any 30 positions that a subspace covers. Past that, the witness decides. */
    for (int i = 1; task->truncated && i < task->steps; i++)
        if (weight(s->trail[i - 1]) + weight(s->trail[i]) > 30 &&
            !follows(&s->task->code, s->trail[i - 1], s->trail[i]))
            return;
    if (task->lightest) task->found.size = 0, task->budget = total - 1;
    for (int i = 0; i < task->steps; i++) push(task, &task->found, s->trail[i]);
}

/* Extend trail[first..last], which weighs `total`, by one step at the end that has more steps to go. */
static void extend(Search *s, int first, int last, int total) {
    const Task *task = s->task;
    int to_go[2] = {task->steps - 1 - last, first};
    int direction = to_go[BACKWARD] > to_go[FORWARD];
    if (to_go[direction] == 0) {
        record(s, total);
        return;
    }
    Pattern end = s->trail[direction ? first : last], other_end = s->trail[direction ? last : first];
    int step = direction ? --first : ++last;
    const Layer *layer = &s->layers[direction];
    const uint16_t *beyond = s->need + (to_go[direction] - 1) * WEIGHTS;
    int room = task->budget - total - s->need[to_go[!direction] * WEIGHTS + weight(other_end)];
    /* No pair of steps that could be the core is lighter than the core. With an even count, every other pair could. */
    int least = task->steps % 2 || (step + direction) % 2 ? s->core - weight(end) : 0;

    Pattern next;
    if (!task->truncated) {
        int added = weight(s->trail[step] = image(layer, end));
        if ((added >= least) & (added + beyond[added] <= room)) extend(s, first, last, total + added);
        return;
    }
    int most = min(room, POSITIONS), fewest = weight(certain(cover(layer, end)));
    while (most >= fewest && most + beyond[most] > room) most--;
    if (most < fewest || most < least) return;
    Successors list = successors(&s->space, layer, end, (Limits){ALL, 0, most});
    while (next_successor(&s->space, &list, &next)) {
        int added = weight(s->trail[step] = next);
        if (added >= least && added + beyond[added] <= room) extend(s, first, last, total + added);
    }
}

static bool takes_turn(Search *s) { return s->unit++ % s->task->shards == s->task->shard; }

static void begin(Search *s, Task *task) {
    s->task = s->space.task = task, s->need = task->need;
    for (int direction = FORWARD; direction <= BACKWARD; direction++)
        tabulate(&s->layers[direction], &task->code, direction);
}
