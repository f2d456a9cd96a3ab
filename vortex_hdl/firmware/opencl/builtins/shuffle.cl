// shuffle and shuffle2 of TYPE, which permute the elements of one work-item's vectors.
//
// Indexing a vector by a variable would copy it to the stack for every element. An array is copied once, and
// not at all if the mask is a constant.

#include "overloads.h"

#define T(n) VECTOR(TYPE, n)
#define MASK(n) VECTOR(UNSIGNED(TYPE), n)

#define PICKED(m, n, count, ...)                                                               \
    union {                                                                                    \
        T(m) vectors[count];                                                                   \
        TYPE elements[count * m];                                                              \
    } pool = {{__VA_ARGS__}};                                                                  \
    T(n) result;                                                                               \
    _Pragma("unroll") for (int i = 0; i < n; i++) result[i] = pool.elements[mask[i] % (count * m)]; \
    return result;
#define SHUFFLES(m, n)                                                                         \
    BUILTIN T(n) shuffle(T(m) x, MASK(n) mask) { PICKED(m, n, 1, x) }                          \
    BUILTIN T(n) shuffle2(T(m) x, T(m) y, MASK(n) mask) { PICKED(m, n, 2, x, y) }
#define FROM(m) SHUFFLES(m, 2) SHUFFLES(m, 4) SHUFFLES(m, 8) SHUFFLES(m, 16)

FROM(2)
FROM(4)
FROM(8)
FROM(16)
