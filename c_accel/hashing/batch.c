/* Many messages or blocks at once, one in each lane. */
#include "round.h"
#include "transpose.h"

OUTLINE void absorb(const struct plan *plan, vec (*state)[8], const uint8_t *blocks, size_t stride) {
    vec message[8];
    load_blocks(message, blocks, stride);
    UNROLLED for (int k = 0; k < 8; k++) message[k] = big_endian(message[k]);
    round_function(&plan->variant, state, plan->width, message);
}

static bool hash(const struct plan *plan, const uint8_t *messages, size_t length, size_t count, uint8_t *digests,
                 struct watch *watch) {
    size_t rest = length % BLOCK_BYTES, rounds = 0;
    uint8_t last[LANES][BLOCK_BYTES] = {0}, words[LANES][MAX_DIGEST_BYTES];
    vec iv[MAX_WIDTH][8], state[MAX_WIDTH][8], output[2][8];
    for (int i = 0; i < 8 * MAX_WIDTH; i++) iv[i / 8][i % 8] = splat(load_word(plan->iv + 4 * i));
    for (int lane = 0; lane < LANES; lane++) last[lane][rest] = 0x80;

    for (; count; count -= LANES, messages += LANES * length) {
        memcpy(state, iv, sizeof state);
        for (int lane = 0; rest && lane < LANES; lane++)
            memcpy(last[lane], messages + (lane + 1) * length - rest, rest);
        for (size_t at = 0; at <= length; at += BLOCK_BYTES) {
            at < length - rest ? absorb(plan, state, messages + at, length) : absorb(plan, state, last[0], BLOCK_BYTES);
            if (++rounds % (WATCH_BYTES / BLOCK_BYTES / LANES) == 0 && !watch->go_on(watch)) return false;
        }
        finalize(&plan->variant, state, plan->width, length >= BLOCK_BYTES, output);
        for (int i = 0; i * BLOCK_BYTES < plan->digest_bytes; i++) {
            UNROLLED for (int k = 0; k < 8; k++) output[i][k] = big_endian(output[i][k]);
            store_blocks((uint8_t *)words + i * BLOCK_BYTES, MAX_DIGEST_BYTES, output[i]);
        }
        for (int lane = 0; lane < LANES; lane++, digests += plan->digest_bytes)
            memcpy(digests, words[lane], plan->digest_bytes);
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

const struct batch_kernel KERNEL(batch_kernel) = {LANES, hash, permute_blocks};
