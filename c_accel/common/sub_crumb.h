/* The S-box on four vectors of bits. */
#pragma once

#include "vector.h"

/* Luffa's two boxes have circuits of their own; any other is evaluated from its algebraic normal form. */
enum circuit { CIRCUIT_ANY, CIRCUIT_V1, CIRCUIT_V2 };

/* Bit i of normal_form[u] says whether output i has the monomial x^u. */
INLINE void substitute_any(vec x[4], const uint8_t normal_form[16]) {
    vec monomial[16] = {splat(~0u)}, y[4] = {0};
    for (int i = 0; i < 4; i++)
        for (int u = 0; u < 1 << i; u++) monomial[u + (1 << i)] = monomial[u] & x[i];
    for (int u = 0; u < 16; u++)
        for (int i = 0; i < 4; i++)
            if (normal_form[u] >> i & 1) y[i] ^= monomial[u];
    for (int i = 0; i < 4; i++) x[i] = y[i];
}

INLINE void substitute(vec x[4], enum circuit circuit, const uint8_t normal_form[16]) {
    (void)circuit;
    substitute_any(x, normal_form);
}
