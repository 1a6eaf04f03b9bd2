/* The S-box on four vectors of bits. The circuits come from tools/find_circuit.c: 12 two-input gates, or 6 to 7 with
 * three inputs. */
#pragma once

#include "variant.h"
#include "vector.h"

#ifdef TERNARY

INLINE void substitute_v1(vec x[4]) {
    vec t0 = TERNARY(x[2], x[1], x[0], 0x87);
    vec t1 = TERNARY(t0, x[3], x[1], 0x74);
    vec t2 = TERNARY(x[3], x[1], x[0], 0x69);
    vec t3 = TERNARY(t0, t2, x[1], 0xe8);
    vec t4 = TERNARY(t0, x[3], x[1], 0xd1);
    vec t5 = TERNARY(x[2], x[1], x[0], 0x1a);
    vec t6 = TERNARY(t5, t2, x[1], 0xd2);
    x[0] = t1, x[1] = t3, x[2] = t4, x[3] = t6;
}

INLINE void substitute_v2(vec x[4]) {
    vec t0 = TERNARY(x[2], x[0], x[3], 0x1e);
    vec t1 = TERNARY(x[3], x[1], x[0], 0xe1);
    vec t2 = TERNARY(x[1], t0, t1, 0x87);
    vec t3 = TERNARY(t2, t0, x[0], 0x5c);
    vec t4 = TERNARY(t1, x[0], t3, 0x96);
    vec t5 = TERNARY(t0, x[0], t2, 0x96);
    x[0] = t3, x[1] = t4, x[2] = t5, x[3] = t2;
}

INLINE void substitute_v1_inverse(vec x[4]) {
    vec t0 = TERNARY(x[2], x[2], x[1], 0x46);
    vec t1 = TERNARY(x[3], x[0], t0, 0x1e);
    vec t2 = TERNARY(x[2], t1, x[0], 0x69);
    vec t3 = TERNARY(x[2], x[1], x[0], 0x4d);
    vec t4 = TERNARY(t2, t1, t3, 0xc9);
    vec t5 = TERNARY(t1, t0, t2, 0x63);
    x[0] = t2, x[1] = t3, x[2] = t4, x[3] = t5;
}

INLINE void substitute_v2_inverse(vec x[4]) {
    vec t0 = TERNARY(x[3], x[2], x[0], 0x56);
    vec t1 = TERNARY(x[1], x[3], x[2], 0xe1);
    vec t2 = TERNARY(x[2], x[0], x[3], 0x93);
    vec t3 = TERNARY(x[3], t1, t2, 0x1e);
    vec t4 = TERNARY(t1, t0, t3, 0x1e);
    vec t5 = TERNARY(t2, t0, t4, 0xe1);
    x[0] = t0, x[1] = t3, x[2] = t5, x[3] = t4;
}

#else

INLINE void substitute_v1(vec x[4]) {
    vec t0 = ~x[1];
    vec t1 = and_not(x[1], x[0]);
    vec t2 = t1 ^ x[2];
    vec t3 = x[3] & t2;
    vec t4 = t0 ^ t3;
    vec t5 = t4 ^ t2;
    vec t6 = x[0] | t2;
    vec t7 = x[3] ^ t6;
    vec t8 = t4 ^ t7;
    vec t9 = and_not(x[1], t7);
    vec t10 = t2 ^ x[0];
    vec t11 = t9 ^ t10;
    x[0] = t5, x[1] = t8, x[2] = t4, x[3] = t11;
}

INLINE void substitute_v2(vec x[4]) {
    vec t0 = and_not(x[3], x[0]);
    vec t1 = x[2] ^ t0;
    vec t2 = ~x[1];
    vec t3 = and_not(t2, x[0]);
    vec t4 = t3 ^ x[3];
    vec t5 = x[2] ^ x[3];
    vec t6 = t4 & t5;
    vec t7 = t6 ^ t2;
    vec t8 = t1 | t7;
    vec t9 = t8 ^ x[0];
    vec t10 = t4 ^ t8;
    vec t11 = t1 ^ t7;
    x[0] = t9, x[1] = t10, x[2] = t11, x[3] = t7;
}

INLINE void substitute_v1_inverse(vec x[4]) {
    vec t0 = ~x[1];
    vec t1 = t0 ^ x[3];
    vec t2 = x[2] ^ x[1];
    vec t3 = t2 & x[0];
    vec t4 = t1 ^ t3;
    vec t5 = x[2] ^ x[0];
    vec t6 = t2 | t5;
    vec t7 = t6 ^ t0;
    vec t8 = and_not(t7, t4);
    vec t9 = t5 ^ t8;
    vec t10 = t4 | t5;
    vec t11 = t2 ^ t10;
    x[0] = t4, x[1] = t7, x[2] = t9, x[3] = t11;
}

INLINE void substitute_v2_inverse(vec x[4]) {
    vec t0 = x[2] | x[3];
    vec t1 = x[0] ^ t0;
    vec t2 = x[1] ^ t0;
    vec t3 = x[2] & x[3];
    vec t4 = t3 ^ x[0];
    vec t5 = t2 & t4;
    vec t6 = x[3] ^ t5;
    vec t7 = ~t6;
    vec t8 = and_not(t6, t1);
    vec t9 = t8 ^ t2;
    vec t10 = t1 | t9;
    vec t11 = t4 ^ t10;
    x[0] = t1, x[1] = t7, x[2] = t11, x[3] = t9;
}

#endif

/* Bit i of normal_form[u] says whether output i has the monomial x^u. */
INLINE void substitute_any(vec x[4], const uint8_t normal_form[16]) {
    vec monomial[16] = {~(vec){0}}, y[4] = {0};
    UNROLLED for (int i = 0; i < 4; i++) {
        UNROLLED for (int u = 0; u < 1 << i; u++) monomial[u + (1 << i)] = monomial[u] & x[i];
    }
    for (int u = 0; u < 16; u++) {
        UNROLLED for (int i = 0; i < 4; i++) y[i] ^= monomial[u] & ((vec){0} - (normal_form[u] >> i & 1u));
    }
    UNROLLED for (int i = 0; i < 4; i++) x[i] = y[i];
}

/* Only CIRCUIT_ANY reads the normal form. */
INLINE void substitute(vec x[4], enum circuit circuit, const uint8_t normal_form[16]) {
    if (circuit == CIRCUIT_V2) substitute_v2(x);
    if (circuit == CIRCUIT_V1) substitute_v1(x);
    if (circuit == CIRCUIT_ANY) substitute_any(x, normal_form);
}

/* Undoes `substitute`, given the same circuit and the normal form of the inverse box. */
INLINE void substitute_inverse(vec x[4], enum circuit circuit, const uint8_t inverse_form[16]) {
    if (circuit == CIRCUIT_V2) substitute_v2_inverse(x);
    if (circuit == CIRCUIT_V1) substitute_v1_inverse(x);
    if (circuit == CIRCUIT_ANY) substitute_any(x, inverse_form);
}
