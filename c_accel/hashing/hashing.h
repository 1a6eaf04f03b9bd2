/* Hashing without Python: one message as a stream, and many at once. Blocks are 32 bytes of big-endian words. */
#pragma once

#include <stddef.h>

#include "variant.h"

enum { MAX_LAYOUTS = 3, MAX_DIGEST_BYTES = 64, STATE_BYTES = 256, TABLE_BYTES = 25 * 1024 };

/* All that stays the same from one message to the next. */
struct plan {
    _Alignas(32) uint8_t tables[TABLE_BYTES]; /* the layout's form of the constants */
    struct variant variant;
    const struct layout *layout;
    int isa, width, digest_bytes;
    uint8_t iv[MAX_WIDTH * BLOCK_BYTES];
};

/* One way to hold a single state in registers. A state keeps its layout's form from the IV to the digest. */
struct layout {
    const char *name;
    /* Fills the plan's tables and turns its IV into a state, or returns false if it cannot serve the variant. */
    bool (*prepare)(struct plan *plan, void *state);
    void (*absorb)(const struct plan *plan, void *state, const uint8_t *blocks, size_t count);
    /* The XOR of the state's blocks. */
    void (*output)(const struct plan *plan, const void *state, uint8_t block[BLOCK_BYTES]);
};

struct stream {
    uint8_t state[STATE_BYTES], pending[BLOCK_BYTES];
    uint8_t pending_bytes;
    bool multi_block;
};

/* Long work asks this now and then whether to go on. */
struct watch {
    bool (*go_on)(struct watch *self);
};
enum { WATCH_BYTES = 1 << 16 };

/* What a layout may be asked to put in a slot, besides a word: see slots.h. */
enum { ZERO = -1, ANYTHING = -2 };

/* Kernels that put unrelated work in each lane. `count` is a multiple of `group`, which is at most 16. */
struct batch_kernel {
    size_t group;
    bool (*can_hash)(const struct variant *v);
    bool (*hash)(const struct plan *plan, const uint8_t *messages, size_t length, size_t count, uint8_t *digests,
                 struct watch *watch);
    /* In place, on blocks of eight words in the machine's byte order. */
    void (*permute)(const struct variant *v, int j, bool inverse, uint8_t *blocks, size_t count);
};

/* Lists the layouts of a back end, and returns how many there are. */
int list_layouts(int isa, const struct layout *layouts[MAX_LAYOUTS]);

/* Completes a plan whose other fields are set, and starts its stream. False if the layout cannot serve it. */
bool stream_start(struct plan *plan, struct stream *stream);
/* These return false if the watch stopped them. */
bool stream_update(const struct plan *plan, struct stream *stream, const uint8_t *data, size_t length,
                   struct watch *watch);
bool hash_many(const struct plan *plan, const struct stream *start, const uint8_t *messages, size_t length,
               size_t count, uint8_t *digests, struct watch *watch);
/* `last_byte` holds the message's last 0 to 7 bits, then the padding's 1 bit. */
void stream_digest(const struct plan *plan, const struct stream *stream, uint8_t last_byte, uint8_t *digest);

void permute_many(int isa, const struct variant *v, int j, bool inverse, uint8_t *blocks, size_t count);

static inline uint32_t load_word(const uint8_t *p) {
    return (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
}

static inline void store_word(uint8_t *p, uint32_t word) {
    p[0] = word >> 24, p[1] = word >> 16, p[2] = word >> 8, p[3] = word;
}
