// The relational functions of TYPE. OpenCL's operators already give 1 for scalars and -1 for vectors.

#include "overloads.h"

#define T(n) VECTOR(TYPE, n)
#define S(n) VECTOR(SIGNED(TYPE), n)
#define U(n) VECTOR(UNSIGNED(TYPE), n)

#define SELECTIONS(n, ...)                                                                     \
    BUILTIN T(n) select(T(n) a, T(n) b, S(n) c) { return c ? b : a; }                          \
    BUILTIN T(n) select(T(n) a, T(n) b, U(n) c) { return c ? b : a; }                          \
    BUILTIN T(n) bitselect(T(n) a, T(n) b, T(n) c) {                                           \
        U(n) first = __builtin_astype(a, U(n)), second = __builtin_astype(b, U(n));            \
        U(n) chosen = first ^ ((first ^ second) & __builtin_astype(c, U(n)));                  \
        return __builtin_astype(chosen, T(n));                                                 \
    }
EACH_WIDTH(SELECTIONS)

#if IS_SIGNED(TYPE)
BUILTIN int any(TYPE x) { return x < 0; }
BUILTIN int all(TYPE x) { return x < 0; }
#define REDUCTIONS(n, a, na, b, nb, ...)                                                       \
    BUILTIN int any(T(n) x) { return any(x.a) | any(x.b); }                                    \
    BUILTIN int all(T(n) x) { return all(x.a) & all(x.b); }
EACH_SPLIT(REDUCTIONS)
#endif

#if IS_FLOAT(TYPE)
#define SIZE __builtin_elementwise_abs(x)
#define COMPARISONS(n, R)                                                                      \
    BUILTIN R isequal(T(n) x, T(n) y) { return x == y; }                                       \
    BUILTIN R isnotequal(T(n) x, T(n) y) { return x != y; }                                    \
    BUILTIN R isgreater(T(n) x, T(n) y) { return x > y; }                                      \
    BUILTIN R isgreaterequal(T(n) x, T(n) y) { return x >= y; }                                \
    BUILTIN R isless(T(n) x, T(n) y) { return x < y; }                                         \
    BUILTIN R islessequal(T(n) x, T(n) y) { return x <= y; }                                   \
    BUILTIN R islessgreater(T(n) x, T(n) y) { return (x < y) | (x > y); }                      \
    BUILTIN R isordered(T(n) x, T(n) y) { return (x == x) & (y == y); }                        \
    BUILTIN R isunordered(T(n) x, T(n) y) { return (x != x) | (y != y); }                      \
    BUILTIN R isfinite(T(n) x) { return SIZE < (TYPE)INFINITY; }                               \
    BUILTIN R isinf(T(n) x) { return SIZE == (TYPE)INFINITY; }                                 \
    BUILTIN R isnan(T(n) x) { return x != x; }                                                 \
    BUILTIN R isnormal(T(n) x) { return (SIZE >= (TYPE)LIMIT(TYPE, MIN)) & (SIZE < (TYPE)INFINITY); } \
    BUILTIN R signbit(T(n) x) { return __builtin_astype(x, S(n)) < (S(n))0; }
#define FOR_VECTORS(n, ...) COMPARISONS(n, S(n))
COMPARISONS(, int)
EACH_VECTOR(FOR_VECTORS)
#endif
