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
#define COMPARISONS(n, ...)                                                                    \
    BUILTIN S(n) isequal(T(n) x, T(n) y) { return x == y; }                                    \
    BUILTIN S(n) isnotequal(T(n) x, T(n) y) { return x != y; }                                 \
    BUILTIN S(n) isgreater(T(n) x, T(n) y) { return x > y; }                                   \
    BUILTIN S(n) isgreaterequal(T(n) x, T(n) y) { return x >= y; }                             \
    BUILTIN S(n) isless(T(n) x, T(n) y) { return x < y; }                                      \
    BUILTIN S(n) islessequal(T(n) x, T(n) y) { return x <= y; }                                \
    BUILTIN S(n) islessgreater(T(n) x, T(n) y) { return (x < y) | (x > y); }                   \
    BUILTIN S(n) isordered(T(n) x, T(n) y) { return (x == x) & (y == y); }                     \
    BUILTIN S(n) isunordered(T(n) x, T(n) y) { return (x != x) | (y != y); }                   \
    BUILTIN S(n) isfinite(T(n) x) { return SIZE < INFINITY; }                                  \
    BUILTIN S(n) isinf(T(n) x) { return SIZE == INFINITY; }                                    \
    BUILTIN S(n) isnan(T(n) x) { return x != x; }                                              \
    BUILTIN S(n) isnormal(T(n) x) { return (SIZE >= FLT_MIN) & (SIZE < INFINITY); }            \
    BUILTIN S(n) signbit(T(n) x) { return __builtin_astype(x, S(n)) < 0; }
EACH_WIDTH(COMPARISONS)
#endif
