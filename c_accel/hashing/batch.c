/* Many messages or blocks at once. */
#include "vector.h"

#if LANES == 1 || defined(ROTATE_EACH)
#include "word_sliced.h"
#else
#include "byte_sliced.h"
#endif

enum { GROUP = HALVES * LANES };

struct job {
    const struct plan *plan;
    struct tables tables;
    vec iv[HALVES][MAX_WIDTH][8], state[HALVES][MAX_WIDTH][8];
};

OUTLINE void load(vec message[HALVES][8], const uint8_t *blocks, size_t stride) { load_group(message, blocks, stride); }

OUTLINE void absorb(struct job *job, vec message[HALVES][8]) {
    for (int half = 0; half < HALVES; half++) inject(job->state[half], job->plan->width, message[half]);
    permute_group(job->plan, &job->tables, job->state);
}

static void finish(struct job *job, bool multi_block, uint8_t *digests) {
    size_t size = job->plan->digest_bytes;
    vec blank[HALVES][8] = {0}, output[HALVES][8];
    uint8_t whole[GROUP * MAX_DIGEST_BYTES];
    bool cut = size % BLOCK_BYTES;
    for (size_t at = 0; at < size; at += BLOCK_BYTES) {
        if (at || blank_rounds(&job->plan->variant, multi_block)) absorb(job, blank);
        for (int half = 0; half < HALVES; half++) add_blocks(output[half], job->state[half], job->plan->width);
        store_group((cut ? whole : digests) + at, cut ? MAX_DIGEST_BYTES : size, output);
    }
    for (int i = 0; cut && i < GROUP; i++) memcpy(digests + i * size, whole + i * MAX_DIGEST_BYTES, size);
}

static bool hash(const struct plan *plan, const uint8_t *messages, size_t length, size_t count, uint8_t *digests,
                 struct watch *watch) {
    size_t rest = length % BLOCK_BYTES, rounds = 0;
    uint8_t padded[GROUP][BLOCK_BYTES] = {0};
    vec message[HALVES][8], last[HALVES][8];
    struct job job;
    job.plan = plan;
    prepare(&job.tables, plan);
    for (int half = 0; half < HALVES; half++)
        for (int i = 0; i < 8 * MAX_WIDTH; i++)
            job.iv[half][i / 8][i % 8] = broadcast(load_word(plan->iv + 4 * i), half);
    for (int i = 0; i < GROUP; i++) padded[i][rest] = 0x80;
    load(last, (const uint8_t *)padded, BLOCK_BYTES);

    for (; count; count -= GROUP, messages += GROUP * length, digests += GROUP * plan->digest_bytes) {
        memcpy(job.state, job.iv, sizeof job.state);
        if (rest) {
            for (int i = 0; i < GROUP; i++) memcpy(padded[i], messages + (i + 1) * length - rest, rest);
            load(last, (const uint8_t *)padded, BLOCK_BYTES);
        }
        for (size_t at = 0; at <= length; at += BLOCK_BYTES) {
            if (at < length - rest) load(message, messages + at, length);
            absorb(&job, at < length - rest ? message : last);
            if (++rounds % (WATCH_BYTES / BLOCK_BYTES / GROUP) == 0 && !watch->go_on(watch)) return false;
        }
        finish(&job, length >= BLOCK_BYTES, digests);
    }
    return true;
}

static void permute_blocks(const struct variant *v, int j, bool inverse, uint8_t *blocks, size_t count) {
    for (; count; count -= LANES, blocks += LANES * BLOCK_BYTES) {
        vec a[8];
        load_blocks(a, blocks, BLOCK_BYTES);
        inverse ? permute_inverse(v, a, j) : permute(v, a, j);
        store_blocks(blocks, BLOCK_BYTES, a);
    }
}

const struct batch_kernel KERNEL(batch_kernel) = {GROUP, serves, hash, permute_blocks};
