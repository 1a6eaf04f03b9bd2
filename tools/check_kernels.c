/* Runs the records of tools/write_vectors.py, from standard input, through every hashing kernel that this processor
 * has. It needs no Python, so it also runs under an emulator. Under valgrind the messages count as undefined, so that
 * memcheck reports any branch or address that depends on them; --leak adds such an address, to show that it would. */
#include <stdio.h>
#include <string.h>

#include "dispatch.h"
#include "hashing.h"

#ifdef WITH_VALGRIND
#include <valgrind/memcheck.h>
#define SECRET(data) (void)VALGRIND_MAKE_MEM_UNDEFINED(data, sizeof(data))
#define PUBLIC(data) (void)VALGRIND_MAKE_MEM_DEFINED(data, sizeof(data))
#else
#define SECRET(data) (void)0
#define PUBLIC(data) (void)0
#endif

enum { LONGEST = 256, BATCH = 17 };

static struct {
    struct variant variant;
    uint32_t bits, width, bit_length, block[8], permuted[8]; /* by the last Q_j */
    uint8_t iv[MAX_WIDTH * BLOCK_BYTES], digest[MAX_DIGEST_BYTES], message[LONGEST];
} record;
static struct plan plan;
static volatile uint8_t leaky_table[256];
static bool leak;

static bool go_on(struct watch *watch) { return watch; }

static bool hashes_to(struct stream stream, const uint8_t *message, const uint8_t *expected) {
    uint8_t digest[MAX_DIGEST_BYTES];
    unsigned whole = record.bit_length / 8, spare = record.bit_length % 8;
    stream_update(&plan, &stream, message, whole / 3, NULL);
    stream_update(&plan, &stream, message + whole / 3, whole - whole / 3, NULL);
    stream_digest(&plan, &stream, (spare ? message[whole] & 0xff00 >> spare : 0) | 0x80 >> spare, digest);
    if (leak) leaky_table[digest[0]]++;
    PUBLIC(digest);
    return !memcmp(digest, expected, plan.digest_bytes);
}

/* The first message is the record's; the others differ from it, and must agree with the stream. */
static bool batch_agrees(struct stream start) {
    uint8_t messages[BATCH * LONGEST], digests[BATCH * MAX_DIGEST_BYTES];
    size_t length = record.bit_length / 8;
    for (size_t i = 0; i < BATCH * length; i++) messages[i] = record.message[i % length] + i / length * i;
    hash_many(&plan, &start, messages, length, BATCH, digests, &(struct watch){go_on});
    PUBLIC(digests);
    bool agrees = !memcmp(digests, record.digest, plan.digest_bytes);
    for (int i = 1; i < BATCH; i++) agrees &= hashes_to(start, messages + i * length, digests + i * plan.digest_bytes);
    return agrees;
}

static bool permutes(int place) {
    uint32_t blocks[BATCH][8] = {0};
    memcpy(blocks[place], record.block, BLOCK_BYTES);
    bool agrees = true;
    for (int inverse = 0; inverse < 2; inverse++) {
        SECRET(blocks);
        permute_many(plan.isa, &plan.variant, plan.width - 1, inverse, (uint8_t *)blocks, BATCH);
        PUBLIC(blocks);
        agrees &= !memcmp(blocks[place], inverse ? record.block : record.permuted, BLOCK_BYTES);
    }
    return agrees;
}

int main(int argc, char **argv) {
    int passed[ISA_COUNT][MAX_LAYOUTS] = {0}, failed = 0, records = 0;
    const struct layout *layouts[MAX_LAYOUTS];
    leak = argc > 1 && !strcmp(argv[1], "--leak");
    for (; fread(&record, sizeof record, 1, stdin); records++) {
        SECRET(record.message), SECRET(record.iv);
        plan.variant = record.variant, plan.width = record.width, plan.digest_bytes = record.bits / 8;
        memcpy(plan.iv, record.iv, sizeof plan.iv);
        for (plan.isa = 0; plan.isa < ISA_COUNT; plan.isa++)
            for (int i = 0; isa_supported(plan.isa) && i < list_layouts(plan.isa, layouts); i++) {
                struct stream start;
                plan.layout = layouts[i];
                if (!stream_start(&plan, &start)) continue;
                bool agrees = hashes_to(start, record.message, record.digest);
                if (i == 0 && record.bit_length % 8 == 0) agrees &= batch_agrees(start) && permutes(records % BATCH);
                if (!agrees) printf("record %d FAILED on %s, %s\n", records, isa_name(plan.isa), layouts[i]->name);
                passed[plan.isa][i] += agrees, failed += !agrees;
            }
    }
    for (int isa = 0; isa < ISA_COUNT; isa++)
        for (int i = 0; isa_supported(isa) && i < list_layouts(isa, layouts); i++)
            printf("%s, %s: %d passed\n", isa_name(isa), layouts[i]->name, passed[isa][i]);
    return failed || !records;
}
