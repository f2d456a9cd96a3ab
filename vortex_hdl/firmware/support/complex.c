/* Complex products and quotients, and whole powers, under the names that clang calls. Infinite parts get no
   special care, so they can give NaN. */

/* The quotient scales by the divisor's larger part, so that its square cannot overflow. */
#define DEFINE(real, absolute, multiply, divide, power)                                                      \
    _Complex real multiply(real a, real b, real c, real d) {                                                 \
        return __builtin_complex(a * c - b * d, a * d + b * c);                                              \
    }                                                                                                        \
                                                                                                             \
    _Complex real divide(real a, real b, real c, real d) {                                                   \
        if (absolute(c) < absolute(d)) {                                                                     \
            real ratio = c / d, scale = c * ratio + d;                                                       \
            return __builtin_complex((a * ratio + b) / scale, (b * ratio - a) / scale);                      \
        }                                                                                                    \
        real ratio = d / c, scale = d * ratio + c;                                                           \
        return __builtin_complex((b * ratio + a) / scale, (b - a * ratio) / scale);                          \
    }                                                                                                        \
                                                                                                             \
    real power(real base, int exponent) {                                                                    \
        real result = 1;                                                                                     \
        for (int left = exponent; left; left /= 2, base *= base)                                             \
            if (left & 1)                                                                                    \
                result *= base;                                                                              \
        return exponent < 0 ? 1 / result : result;                                                           \
    }

DEFINE(float, __builtin_fabsf, __mulsc3, __divsc3, __powisf2)
DEFINE(double, __builtin_fabs, __muldc3, __divdc3, __powidf2)
