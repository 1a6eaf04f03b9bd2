/* The instruction sets of this build, fastest first, and which of them the processor and the OS support. */
#pragma once

#include <stdbool.h>

#if defined(__x86_64__)
#define FOR_EACH_ISA(X, arg) X(avx512, arg) X(avx2, arg) X(ssse3, arg) X(portable, arg)
#elif defined(__aarch64__)
#define FOR_EACH_ISA(X, arg) X(neon, arg) X(portable, arg)
#else
#define FOR_EACH_ISA(X, arg) X(portable, arg)
#endif

#define ISA_ENUMERATOR(isa, prefix) prefix##isa,
enum { FOR_EACH_ISA(ISA_ENUMERATOR, ISA_) ISA_COUNT };

/* DISPATCH_TABLE(type, name) defines name[isa], pointing to what each kernel file defined as `type KERNEL(name)`. */
#define ISA_POINTER(isa, name) &name##_##isa,
#define ISA_DECLARATION(isa, declarator) extern declarator##_##isa;
#define DISPATCH_TABLE(type, name)                                                                                     \
    FOR_EACH_ISA(ISA_DECLARATION, type name)                                                                           \
    static type *const name[ISA_COUNT] = {FOR_EACH_ISA(ISA_POINTER, name)}

static inline const char *isa_name(int isa) {
#define ISA_STRING(isa, unused) #isa,
    static const char *const names[] = {FOR_EACH_ISA(ISA_STRING, )};
    return names[isa];
}

/* The compiler's run-time library asks CPUID, and XGETBV for the OS's consent, once at load. */
static inline bool isa_supported(int isa) {
#ifdef LUFFA_EMULATE_AVX512
    if (isa == ISA_avx512) isa = ISA_avx2;
#endif
#if defined(__x86_64__)
    if (isa == ISA_avx512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512bw");
    if (isa == ISA_avx2) return __builtin_cpu_supports("avx2");
    if (isa == ISA_ssse3) return __builtin_cpu_supports("ssse3");
#endif
    return isa < ISA_COUNT;
}
