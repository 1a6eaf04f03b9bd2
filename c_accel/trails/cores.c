/* Every trail within a budget, found from its core: list the light pairs of steps up to rotation, and extend each. */
#include "extend.h"

typedef struct {
    Search search;
    int reach[2][WEIGHTS]; /* [direction][weight]: the most that the other side of a half core may weigh */
    int heaviest[WEIGHTS + 1][WEIGHTS + 1]; /* the heaviest admitted core with at least these two weights */
    int lighter_side_limit;                 /* in the direction being listed */
} Listing;

/* Drop the starts at which the next two steps of a code word already cost too much. `extend` would find the same, but
 * nearly every core ends here, and this way no branch is mispredicted. */
INLINE uint64_t look_ahead(const Search *s, const Pattern core[2], uint64_t starts) {
    int steps = s->task->steps, pair[2], end[2];
    for (int direction = FORWARD; direction <= BACKWARD; direction++) {
        Pattern next = image(&s->layers[direction], core[!direction]);
        end[direction] = weight(image(&s->layers[direction], next));
        pair[direction] = weight(next) + end[direction];
    }
    for (uint64_t rest = starts; rest; rest &= rest - 1) {
        int step = lowest(rest), ahead = steps - 2 - step, total = s->core;
        total += ahead < 2 ? s->need[ahead * WEIGHTS + weight(core[1])]
                           : pair[FORWARD] + s->need[(ahead - 2) * WEIGHTS + end[FORWARD]];
        total += step < 2 ? s->need[step * WEIGHTS + weight(core[0])]
                          : pair[BACKWARD] + s->need[(step - 2) * WEIGHTS + end[BACKWARD]];
        starts ^= (uint64_t)(total > s->task->budget) << step;
    }
    return starts;
}

INLINE void place_core(Search *s, Pattern before, Pattern after) {
    const Task *task = s->task;
    uint64_t starts = task->starts[weight(before)][weight(after)];
    if (!starts) return;
    s->core = weight(before) + weight(after);
    s->need = task->need + s->core * task->steps * WEIGHTS;
    if (!task->truncated) starts = look_ahead(s, (Pattern[]){before, after}, starts);
    for (; starts; starts &= starts - 1) {
        int step = lowest(starts);
        s->trail[step] = before, s->trail[step + 1] = after;
        extend(s, step, step + 1, s->core);
    }
}

/* Up to rotation, a core is a half in the even positions and one that is no heavier, or none, in the odd. */
static void complete_half(Listing *l, Pattern before, Pattern after) {
    Search *s = &l->search;
    const Task *task = s->task;
    int heavy = weight(before) + weight(after), room = l->heaviest[weight(before)][weight(after)] - heavy;
    place_core(s, before, after);
    for (const Pattern *light = task->seeds; light < task->seeds + task->seed_count; light += 2) {
        if (total_weight(light, 2) > min(room, heavy) || halted(task)) break;
        place_core(s, before | light[0], after | light[1]);
    }
}

/* Return -1 if a rotation that keeps the even part makes the pattern smaller, else 0 if one keeps it, else 1. */
static int compare_rotations(const Code *code, Pattern pattern) {
    int stride = code->parts[FORWARD] == all_positions(code) ? 1 : 2, order = 1;
    for (int n = stride; n < code->word_bits; n += stride) {
        Pattern rotated = rotate(code, pattern, n);
        if (rotated < pattern) return -1;
        if (rotated == pattern) order = 0;
    }
    return order;
}

/* Find the half cores whose lighter side is `pattern`, counting a tie as forward. `word` is its image. */
INLINE void visit_side(Listing *l, int direction, Pattern pattern, Pattern word, bool periodic) {
    Search *s = &l->search;
    int least = weight(pattern) + direction, most = l->reach[direction][weight(pattern)];
    if (!s->task->truncated && (weight(word) < least || weight(word) > most)) return;
    if (!pattern || (periodic && compare_rotations(&s->task->code, pattern) < 0)) return;
    Stack *stack = &s->space.stack;
    if (s->task->truncated)
        push_successors(&s->space, &s->layers[direction], pattern, (Limits){ALL, 0, most});
    else
        push(s->task, stack, word);
    while (stack->size) {
        Pattern other = stack->items[--stack->size];
        if (weight(other) >= least) complete_half(l, direction ? other : pattern, direction ? pattern : other);
    }
}

/* Visit the pattern, and every way to add positions of `rest`, which lie in the second word. */
static void choose_second_word(Listing *l, int direction, Pattern pattern, Pattern word, Pattern rest, bool periodic) {
    Search *s = &l->search;
    visit_side(l, direction, pattern, word, periodic);
    for (; rest && weight(pattern) < l->lighter_side_limit && !halted(s->task); rest &= rest - 1)
        choose_second_word(l, direction, pattern | (rest & -rest), word ^ s->layers[direction].columns[lowest(rest)],
                           rest & (rest - 1), periodic);
}

/* Likewise for the first word, which is kept only if it is the least of its rotations. */
static void choose_first_word(Listing *l, int direction, Pattern pattern, Pattern rest) {
    Search *s = &l->search;
    const Layer *layer = &s->layers[direction];
    int order = compare_rotations(&s->task->code, pattern);
    bool may_grow = weight(pattern) < l->lighter_side_limit;
    if (order >= 0) {
        if (takes_turn(s)) visit_side(l, direction, pattern, image(layer, pattern), order == 0);
        for (Pattern second = layer->part & UINT32_MAX; second && may_grow; second &= second - 1) {
            Pattern grown = pattern | (second & -second);
            if (takes_turn(s))
                choose_second_word(l, direction, grown, image(layer, grown), second & (second - 1), order == 0);
        }
    }
    for (; rest && may_grow && !halted(s->task); rest &= rest - 1) {
        choose_first_word(l, direction, pattern | (rest & -rest), rest & (rest - 1));
        if (!pattern) break; /* the least rotation of a nonzero word has its lowest position set */
    }
}

void KERNEL(search_from_cores)(Task *task) {
    Listing listing = {0}, *l = &listing;
    Search *s = &l->search;
    begin(s, task);
    for (int a = POSITIONS; a >= 0; a--)
        for (int b = POSITIONS; b >= 0; b--) {
            l->heaviest[a][b] =
                max(s->task->starts[a][b] ? a + b : 0, max(l->heaviest[a + 1][b], l->heaviest[a][b + 1]));
            if (!l->heaviest[a][b]) continue;
            l->reach[FORWARD][a] = max(l->reach[FORWARD][a], b);
            l->reach[BACKWARD][b] = max(l->reach[BACKWARD][b], a);
        }
    for (int direction = FORWARD; direction <= BACKWARD; direction++) {
        int limit = POSITIONS;
        while (limit > 0 && l->reach[direction][limit] < limit + direction) limit--;
        l->lighter_side_limit = limit;
        choose_first_word(l, direction, 0, s->layers[direction].part & ~(Pattern)UINT32_MAX);
    }
    free(s->space.stack.items);
}
