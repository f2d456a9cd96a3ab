// shuffle and shuffle2 of TYPE, which permute the elements of one work-item's vectors.

#include "overloads.h"

#define SHUFFLES(m, n)                                                                         \
    BUILTIN VECTOR(TYPE, n) shuffle(VECTOR(TYPE, m) x, VECTOR(UNSIGNED(TYPE), n) mask) {       \
        VECTOR(TYPE, n) result;                                                                \
        _Pragma("unroll") for (int i = 0; i < n; i++) result[i] = x[(uint)mask[i] % m];        \
        return result;                                                                         \
    }                                                                                          \
    BUILTIN VECTOR(TYPE, n) shuffle2(VECTOR(TYPE, m) x, VECTOR(TYPE, m) y, VECTOR(UNSIGNED(TYPE), n) mask) { \
        return (mask & (UNSIGNED(TYPE))m) == (UNSIGNED(TYPE))0 ? shuffle(x, mask) : shuffle(y, mask);        \
    }
#define FROM(m) SHUFFLES(m, 2) SHUFFLES(m, 4) SHUFFLES(m, 8) SHUFFLES(m, 16)

FROM(2)
FROM(4)
FROM(8)
FROM(16)
