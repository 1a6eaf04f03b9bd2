/* Buffering, padding and finalization, the same for every layout. */
#include <string.h>

#include "dispatch.h"
#include "hashing.h"

DISPATCH_TABLE(const struct layout, table_layout);
DISPATCH_TABLE(const struct layout, lanes_layout);
DISPATCH_TABLE(const struct batch_kernel, batch_kernel);
extern const struct layout perfect_shuffle_64, perfect_shuffle_128;

int list_layouts(int isa, const struct layout *layouts[MAX_LAYOUTS]) {
    int count = 0;
    if (table_layout[isa]->name) layouts[count++] = table_layout[isa];
    layouts[count++] = lanes_layout[isa];
    if (isa == ISA_portable) layouts[count++] = &perfect_shuffle_64;
#ifdef __x86_64__
    if (isa == ISA_ssse3) layouts[count++] = &perfect_shuffle_128;
#endif
    return count;
}

bool stream_start(struct plan *plan, struct stream *stream) {
    *stream = (struct stream){0};
    return plan->layout->prepare(plan, stream->state);
}

static void absorb(const struct plan *plan, struct stream *stream, const uint8_t *blocks, size_t bytes) {
    plan->layout->absorb(plan, stream->state, blocks, bytes / BLOCK_BYTES);
    stream->multi_block = true; /* the padding is yet to come */
}

bool stream_update(const struct plan *plan, struct stream *stream, const uint8_t *data, size_t length,
                   struct watch *watch) {
    while (length) {
        size_t taken = BLOCK_BYTES - stream->pending_bytes;
        if (stream->pending_bytes || length < BLOCK_BYTES) {
            if (taken > length) taken = length;
            memcpy(stream->pending + stream->pending_bytes, data, taken);
            stream->pending_bytes = (stream->pending_bytes + taken) % BLOCK_BYTES;
            if (!stream->pending_bytes) absorb(plan, stream, stream->pending, BLOCK_BYTES);
        } else {
            taken = length < WATCH_BYTES ? length - length % BLOCK_BYTES : WATCH_BYTES;
            absorb(plan, stream, data, taken);
            if (watch && !watch->go_on(watch)) return false;
        }
        data += taken, length -= taken;
    }
    return true;
}

void stream_digest(const struct plan *plan, const struct stream *stream, uint8_t last_byte, uint8_t *digest) {
    uint8_t state[STATE_BYTES], blocks[2 * BLOCK_BYTES] = {0}, output[MAX_DIGEST_BYTES];
    memcpy(state, stream->state, sizeof state);
    memcpy(blocks, stream->pending, stream->pending_bytes);
    blocks[stream->pending_bytes] = last_byte;
    plan->layout->absorb(plan, state, blocks, 1 + blank_rounds(&plan->variant, stream->multi_block));
    plan->layout->output(plan, state, output);
    if (plan->digest_bytes > BLOCK_BYTES) {
        plan->layout->absorb(plan, state, blocks + BLOCK_BYTES, 1);
        plan->layout->output(plan, state, output + BLOCK_BYTES);
    }
    memcpy(digest, output, plan->digest_bytes);
}

bool hash_many(const struct plan *plan, const struct stream *start, const uint8_t *messages, size_t length,
               size_t count, uint8_t *digests, struct watch *watch) {
    const struct batch_kernel *kernel = batch_kernel[plan->isa];
    size_t done = kernel->can_hash(&plan->variant) ? count - count % kernel->group : 0;
    if (done && !kernel->hash(plan, messages, length, done, digests, watch)) return false;
    for (; done < count; done++) {
        struct stream stream = *start;
        if (!stream_update(plan, &stream, messages + done * length, length, length > WATCH_BYTES ? watch : NULL))
            return false;
        stream_digest(plan, &stream, 0x80, digests + done * plan->digest_bytes);
        if (done % 16 == 0 && !watch->go_on(watch)) return false;
    }
    return true;
}

void permute_many(int isa, const struct variant *v, int j, bool inverse, uint8_t *blocks, size_t count) {
    const struct batch_kernel *kernel = batch_kernel[isa];
    size_t rest = count % kernel->group;
    kernel->permute(v, j, inverse, blocks, count - rest);
    if (rest) {
        uint8_t padded[16 * BLOCK_BYTES] = {0}, *last = blocks + (count - rest) * BLOCK_BYTES;
        memcpy(padded, last, rest * BLOCK_BYTES);
        kernel->permute(v, j, inverse, padded, kernel->group);
        memcpy(last, padded, rest * BLOCK_BYTES);
    }
}
