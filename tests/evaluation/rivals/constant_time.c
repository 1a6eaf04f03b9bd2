/* Hashes a state and a message that Valgrind takes for undefined, so that it reports every branch and address that
 * depends on them. The argument names the kernel. */
#include <valgrind/memcheck.h>

#include "rivals.h"

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        const Kernel *kernel;
    } kernels[] = {{"aesni", &fugue_aesni},      {"shuffle", &fugue_shuffle}, {"table", &fugue_portable},
                   {"keccak", &keccak_portable}, {"bmw", &bmw_portable},      {0}};
    enum { BLOCKS = 100 };
    static uint8_t tables[1 << 14], state[200], message[136 * BLOCKS];
    int i = 0;
    while (argc == 2 && kernels[i].name && strcmp(kernels[i].name, argv[1])) i++;
    const Kernel *kernel = kernels[i].kernel;
    if (argc != 2 || !kernel) return 2;
    (void)VALGRIND_MAKE_MEM_UNDEFINED(state, sizeof state);
    (void)VALGRIND_MAKE_MEM_UNDEFINED(message, sizeof message);
    for (int bits = 256; bits <= 512; bits += 128) {
        kernel->absorb(tables, state, message, BLOCKS, bits);
        if (kernel->finish) kernel->finish(tables, state, bits);
    }
    return 0;
}
