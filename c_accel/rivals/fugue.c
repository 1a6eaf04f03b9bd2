/* Table-based Fugue in 64-bit C, and the final rounds of every form. Its look-ups depend on the data. */
#include "fugue.h"

/* A column's four bytes are spread over the even bytes of 64 bits, so that two columns can share a word and one
 * rotation moves both down a row. */
#define EVEN UINT64_C(0x00ff00ff00ff00ff)

INLINE uint64_t spread(const uint8_t *column) {
    uint64_t x = load32(column);
    x = (x | x << 16) & UINT64_C(0x0000ffff0000ffff);
    return (x | x << 8) & EVEN;
}

static void gather(uint8_t *state, const uint64_t *s, int columns) {
    for (int i = 0; i < 4 * columns; i++) state[i] = s[i / 4] >> 16 * (i % 4);
}

/* The tables hold what each byte of row 0 adds to two pairs of columns. Super-Mix commutes with moving the input along
 * its diagonal and the output down a row, so they serve the other rows too. */
enum { TABLE_SIZE = 256 * 8 };

INLINE void smix(const uint8_t *tables, uint64_t *s) {
    uint64_t pairs[2] = {0};
    UNROLLED for (int row = 0; row < 4; row++) {
        uint64_t sums[2] = {0};
        UNROLLED for (int j = 0; j < 4; j++) {
            size_t byte = s[(row + j) % 4] >> 16 * row & 255;
            UNROLLED for (int p = 0; p < 2; p++) sums[p] ^= load64(tables + (2 * j + p) * TABLE_SIZE + 8 * byte);
        }
        UNROLLED for (int p = 0; p < 2; p++) pairs[p] ^= rotl64(sums[p], 16 * row);
    }
    UNROLLED for (int j = 0; j < 4; j++) s[j] = pairs[j / 2] >> 8 * (j % 2) & EVEN;
}

/* The state slides down a window, so that ROR3 copies three columns and no more. */
INLINE void absorb_words(const uint8_t *tables, uint8_t *state, const uint8_t *words, size_t count, int k) {
    enum { SLACK = 192 };
    const int columns = column_count(k);
    uint64_t window[SLACK + MAX_COLUMNS], *s = window + SLACK;
    for (int j = 0; j < columns; j++) s[j] = spread(state + 4 * j);
    for (; count; count--, words += 4) {
        if (s < window + 3 * k) s = memcpy(window + SLACK, s, columns * sizeof *s);
        s[6 * k - 2] ^= s[0];
        s[0] = spread(words);
        s[8] ^= s[0];
        UNROLLED for (int i = 0; i < k - 1; i++) s[3 * i + 1] ^= s[columns - 3 * (k - i)];
        UNROLLED for (int step = 0; step < k; step++) {
            s -= 3;
            UNROLLED for (int i = 0; i < 3; i++) {
                s[i] = s[columns + i] ^ s[4 + i];
                s[columns / 2 + i] ^= s[4 + i];
            }
            smix(tables, s);
        }
    }
    gather(state, s, columns);
}

static void absorb(const uint8_t *tables, uint8_t *state, const uint8_t *words, size_t count, int bits) {
    WITH_CONSTANT_K(bits, absorb_words, tables, state, words, count);
}

static void smix_bytes(const uint8_t *tables, uint8_t *state) {
    uint64_t s[] = {spread(state), spread(state + 4), spread(state + 8), spread(state + 12)};
    smix(tables, s);
    gather(state, s, 4);
}

static void finish(const uint8_t *tables, uint8_t *state, int bits) {
    fugue_final_rounds(smix_bytes, tables, state, bits);
}

const Kernel fugue_portable = {8 * TABLE_SIZE, absorb, finish};

static void add_column(uint8_t *state, int to, int from) {
    store32(state + 4 * to, load32(state + 4 * to) ^ load32(state + 4 * from));
}

static void ror(uint8_t *state, int columns, int m) {
    uint8_t old[4 * MAX_COLUMNS];
    memcpy(old, state, 4 * columns);
    memcpy(state, old + 4 * (columns - m), 4 * m);
    memcpy(state + 4 * m, old, 4 * (columns - m));
}

static void fan(uint8_t *state, int e, int segments, int width) {
    add_column(state, 4, 0);
    for (int j = 1; j < segments; j++) add_column(state, j * width + (j <= e), 0);
}

void fugue_final_rounds(Smix *smix_of_form, const uint8_t *tables, uint8_t *state, int bits) {
    const int segments = steps_per_word(bits), columns = column_count(segments), width = columns / segments;
    for (int blank = segments == 2 ? 10 : segments == 3 ? 18 : 32; blank; blank--) {
        ror(state, columns, 3);
        for (int i = 0; i < 3; i++) add_column(state, i, 4 + i), add_column(state, columns / 2 + i, 4 + i);
        smix_of_form(tables, state);
    }
    for (int round = 0; round < 13; round++)
        for (int e = 0; e < segments; e++) {
            fan(state, e, segments, width);
            ror(state, columns, width - (e == segments - 1));
            smix_of_form(tables, state);
        }
    fan(state, 0, segments, width);
}
