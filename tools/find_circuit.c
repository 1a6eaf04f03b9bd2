/* Looks for a small circuit for a 4-bit S-box, and prints it as c_accel/common/sub_crumb.h wants it.
 *
 *   cc -O2 tools/find_circuit.c -o find_circuit && ./find_circuit de015a76b39cf824 3 200000 1
 *
 * The arguments are the table, the inputs to a gate (2: and, or, xor, and-not; 3: any function), the number of moves
 * and a seed. A move rewires one gate so that the outputs stay the same, using the freedom of the rows where its value
 * does not matter; a few spare random gates give it something new to use. What it finds is not proved minimal. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INPUTS = 5, MAX_SIGNALS = 96, SPARE_GATES = 6, AND = 0xc0, OR = 0xfc, XOR = 0x3c, AND_NOT = 0x30 };
static const int TWO_INPUT[] = {AND, OR, XOR, AND_NOT};

/* Signals 0 to 3 are x0..x3 and signal 4 is all ones. A value is a truth table over the 16 inputs. */
struct gate {
    int in[3], table;
};
struct circuit {
    int size, out[4];
    struct gate gate[MAX_SIGNALS];
    uint16_t value[MAX_SIGNALS];
};
static int arity;

static uint16_t minterm(const uint16_t *value, const int in[3], int row) {
    return (value[in[0]] ^ -!(row & 4)) & (value[in[1]] ^ -!(row & 2)) & (value[in[2]] ^ -!(row & 1));
}

static uint16_t evaluate(const uint16_t *value, struct gate gate) {
    uint16_t result = 0;
    for (int row = 0; row < 8; row++) result |= minterm(value, gate.in, row) & -(gate.table >> row & 1);
    return result;
}

static int append(struct circuit *c, struct gate gate) {
    c->gate[c->size] = gate, c->value[c->size] = evaluate(c->value, gate);
    return c->size++;
}

/* Copies a signal and all that it needs, in order; a signal whose value is already there is shared. */
static int copy(struct circuit *to, const struct circuit *from, int signal, int *copied) {
    if (signal < INPUTS) return signal;
    if (copied[signal]) return copied[signal];
    struct gate gate = from->gate[signal];
    for (int i = 0; i < 3; i++) gate.in[i] = copy(to, from, gate.in[i], copied);
    uint16_t value = evaluate(to->value, gate);
    for (int s = 0; s < to->size; s++)
        if (to->value[s] == value) return copied[signal] = s;
    return copied[signal] = append(to, gate);
}

static struct circuit pruned(const struct circuit *from) {
    struct circuit to = {.size = INPUTS, .value = {0xaaaa, 0xcccc, 0xf0f0, 0xff00, 0xffff}};
    int copied[MAX_SIGNALS] = {0};
    for (int i = 0; i < 4; i++) to.out[i] = copy(&to, from, from->out[i], copied);
    return to;
}

static int depth(const struct circuit *c, int signal) {
    int deepest = -1;
    for (int i = 0; signal >= INPUTS && i < arity; i++) {
        int below = depth(c, c->gate[signal].in[i]);
        if (below > deepest) deepest = below;
    }
    return deepest + 1;
}

/* Fewest gates first, then the least total depth of the outputs. */
static int cost(const struct circuit *c) {
    int total = 1000 * c->size;
    for (int i = 0; i < 4; i++) total += depth(c, c->out[i]);
    return total;
}

static struct circuit from_normal_form(const char *hex) {
    struct circuit c = pruned(&(struct circuit){0});
    int form[16], monomial[16] = {4};
    for (int x = 0; x < 16; x++) form[x] = (int)strtol((char[]){hex[x], 0}, NULL, 16);
    for (int i = 0; i < 4; i++)
        for (int u = 0; u < 16; u++) {
            if (u >> i & 1) form[u] ^= form[u ^ 1 << i];
            if (u >> i == 1) monomial[u] = append(&c, (struct gate){{monomial[u ^ 1 << i], i, i}, AND});
        }
    for (int i = 0; i < 4; i++)
        for (int u = 0, terms = 0; u < 16; u++)
            if (form[u] >> i & 1)
                c.out[i] = terms++ ? append(&c, (struct gate){{c.out[i], monomial[u], monomial[u]}, XOR}) : monomial[u];
    return pruned(&c);
}

static struct gate random_gate(const int *usable, int count) {
    int a = usable[rand() % count], b = usable[rand() % count], c = usable[rand() % count];
    return arity == 2 ? (struct gate){{a, b, b}, TWO_INPUT[rand() % 4]} : (struct gate){{a, b, c}, rand() % 256};
}

/* Chooses the table, if there is one, with which a gate gives `wanted` on the rows in `care`. */
static bool fit(struct gate *gate, const uint16_t *value, uint16_t wanted, uint16_t care) {
    uint16_t a = value[gate->in[0]], b = value[gate->in[1]], results[] = {a & b, a | b, a ^ b, a & ~b};
    for (int i = 0; arity == 2 && i < 4; i++)
        if (!((results[i] ^ wanted) & care)) return gate->table = TWO_INPUT[i], true;
    for (int row = 0; arity == 3 && row < 8; row++) {
        uint16_t rows = minterm(value, gate->in, row) & care;
        if (rows & wanted && rows & ~wanted) return false;
        gate->table |= (rows ? !!(rows & wanted) : rand() & 1) << row;
    }
    return arity == 3;
}

static struct circuit rewired(struct circuit c) {
    int chosen = INPUTS + rand() % (c.size - INPUTS), usable[MAX_SIGNALS], count = 0, matches = 0;
    bool depends[MAX_SIGNALS] = {0};
    uint16_t flipped[MAX_SIGNALS], care = 0;
    for (int s = 0; s < c.size; s++) {
        const int *in = c.gate[s].in;
        depends[s] = s == chosen || (s > chosen && (depends[in[0]] || depends[in[1]] || depends[in[2]]));
        flipped[s] = s == chosen ? ~c.value[s] : depends[s] ? evaluate(flipped, c.gate[s]) : c.value[s];
        if (!depends[s]) usable[count++] = s;
    }
    for (int i = 0; i < 4; i++) care |= flipped[c.out[i]] ^ c.value[c.out[i]];
    for (int i = 0; i < SPARE_GATES; i++) usable[count] = append(&c, random_gate(usable, count)), count++;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < (arity == 2 ? count : i + 1); j++)
            for (int k = arity == 2 ? j : 0; k <= j; k++) {
                struct gate gate = {{usable[i], usable[j], usable[k]}, 0};
                if (fit(&gate, c.value, c.value[chosen], care) && rand() % ++matches == 0) c.gate[chosen] = gate;
            }
    return pruned(&c);
}

/* A three-input instruction overwrites its first operand, so one that is not needed afterwards should come first. */
static struct gate in_place(const struct circuit *c, int signal) {
    bool needed[MAX_SIGNALS] = {0};
    for (int i = 0; i < 4; i++) needed[c->out[i]] = true;
    for (int s = signal + 1; s < c->size; s++)
        for (int i = 0; i < 3; i++) needed[c->gate[s].in[i]] = true;
    struct gate gate = c->gate[signal];
    for (int turns = 0; turns < 3 && needed[gate.in[0]]; turns++) {
        struct gate turned = {{gate.in[1], gate.in[2], gate.in[0]}, 0};
        for (int row = 0; row < 8; row++) turned.table |= (gate.table >> row & 1) << (row * 9 >> 2 & 7);
        gate = turned;
    }
    return gate;
}

static void print(const struct circuit *c) {
    char name[MAX_SIGNALS][16] = {"x[0]", "x[1]", "x[2]", "x[3]", "splat(~0u)"};
    printf("/* %d gates, output depths", c->size - INPUTS);
    for (int i = 0; i < 4; i++) printf(" %d", depth(c, c->out[i]));
    puts(" */");
    for (int s = INPUTS; s < c->size; s++) {
        struct gate gate = arity == 3 ? in_place(c, s) : c->gate[s];
        int table = gate.table;
        const char *a = name[gate.in[0]], *b = name[gate.in[1]], *third = name[gate.in[2]];
        sprintf(name[s], "t%d", s - INPUTS);
        if (arity == 3)
            printf("vec %s = TERNARY(%s, %s, %s, 0x%02x);\n", name[s], a, b, third, table);
        else if (table == AND_NOT)
            printf("vec %s = and_not(%s, %s);\n", name[s], a, b);
        else
            printf("vec %s = %s %c %s;\n", name[s], a, table == AND ? '&' : table == OR ? '|' : '^', b);
    }
    for (int i = 0; i < 4; i++) printf("x[%d] = %s%s", i, name[c->out[i]], i < 3 ? ", " : ";\n");
}

int main(int argc, char **argv) {
    if (argc != 5 || strspn(argv[1], "0123456789abcdef") != 16 || ((arity = atoi(argv[2])) != 2 && arity != 3))
        return fputs("usage: find_circuit SIXTEEN_HEX_DIGITS 2|3 MOVES SEED\n", stderr), 2;
    srand((unsigned)atoi(argv[4]));
    struct circuit current = from_normal_form(argv[1]), best = current;
    for (long moves = atol(argv[3]); moves > 0 && current.size > INPUTS; moves--) {
        struct circuit next = rewired(current);
        int growth = next.size - current.size, odds = arity == 2 ? 4 : 12;
        if (growth <= 0 || (next.size <= best.size + 6 && rand() % (odds * growth * growth) == 0)) current = next;
        if (current.size <= best.size && cost(&current) < cost(&best)) best = current;
    }
    print(&best);
}
