/* Complex products and quotients, and whole powers, under the names that clang calls.
 *
 * As C's Annex G has it, a number with an infinite part is an infinity, even if its other part is a NaN.
 */

#define ABS __builtin_elementwise_abs
#define INFINITE(a, b) (__builtin_isinf(a) || __builtin_isinf(b))
#define FINITE(a, b) (__builtin_isfinite(a) && __builtin_isfinite(b))

/* Makes an infinity the finite number of its direction, and a NaN beside other numbers a zero. */
#define KEEP_DIRECTION(a, b)                                                                                 \
    do {                                                                                                     \
        int infinite = INFINITE(a, b);                                                                       \
        a = infinite || a != a ? __builtin_elementwise_copysign((typeof(a))!!__builtin_isinf(a), a) : a;     \
        b = infinite || b != b ? __builtin_elementwise_copysign((typeof(b))!!__builtin_isinf(b), b) : b;     \
    } while (0)

#define DEFINE(real, largest, least, epsilon, multiply, divide, power)                                       \
    _Complex real multiply(real a, real b, real c, real d) {                                                 \
        real x = a * c - b * d, y = a * d + b * c, infinity = __builtin_inf();                               \
        if (x == x || y == y || !(INFINITE(a, b) || INFINITE(c, d)))                                         \
            return __builtin_complex(x, y);                                                                  \
        KEEP_DIRECTION(a, b);                                                                                \
        KEEP_DIRECTION(c, d);                                                                                \
        return __builtin_complex(infinity * (a * c - b * d), infinity * (a * d + b * c));                    \
    }                                                                                                        \
                                                                                                             \
    /* What takes a number away from the ends of the range. */                                               \
    static real headroom_##real(real a, real b) {                                                            \
        real size = ABS(a) + ABS(b);                                                                         \
        return size > largest / 2 ? (real)0.25 : size < least / epsilon ? 1 / (epsilon * epsilon) : 1;       \
    }                                                                                                        \
                                                                                                             \
    /* Divides through by the divisor's larger part, so that no square can overflow. */                      \
    static _Complex real quotient_##real(real a, real b, real c, real d) {                                   \
        real above = headroom_##real(a, b), below = headroom_##real(c, d), scale = below / above;            \
        a *= above, b *= above, c *= below, d *= below;                                                      \
        if (ABS(c) < ABS(d)) {                                                                               \
            real ratio = c / d, size = c * ratio + d;                                                        \
            return __builtin_complex((a * ratio + b) / size, (b * ratio - a) / size) * scale;                \
        }                                                                                                    \
        real ratio = d / c, size = d * ratio + c;                                                            \
        return __builtin_complex((b * ratio + a) / size, (b - a * ratio) / size) * scale;                    \
    }                                                                                                        \
                                                                                                             \
    _Complex real divide(real a, real b, real c, real d) {                                                   \
        real scale = __builtin_inf();                                                                        \
        if (c == 0 && d == 0)                                                                                \
            return __builtin_complex(a, b) * __builtin_elementwise_copysign(scale, c);                       \
        if (INFINITE(a, b) && FINITE(c, d)) {                                                                \
            KEEP_DIRECTION(a, b);                                                                            \
        } else if (FINITE(a, b) && INFINITE(c, d)) {                                                         \
            KEEP_DIRECTION(c, d);                                                                            \
            a /= 2, b /= 2, scale = 0;                                                                       \
        } else {                                                                                             \
            return quotient_##real(a, b, c, d);                                                              \
        }                                                                                                    \
        return __builtin_complex(a * c + b * d, b * c - a * d) * scale;                                      \
    }                                                                                                        \
                                                                                                             \
    real power(real base, int exponent) {                                                                    \
        real result = 1;                                                                                     \
        for (int left = exponent; left; left /= 2, base *= base)                                             \
            if (left & 1)                                                                                    \
                result *= base;                                                                              \
        return exponent < 0 ? 1 / result : result;                                                           \
    }

DEFINE(float, __FLT_MAX__, __FLT_MIN__, __FLT_EPSILON__, __mulsc3, __divsc3, __powisf2)
DEFINE(double, __DBL_MAX__, __DBL_MIN__, __DBL_EPSILON__, __muldc3, __divdc3, __powidf2)
