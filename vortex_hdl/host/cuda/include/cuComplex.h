/* Complex numbers as pairs of floats or doubles. */
#pragma once
#include <math.h>

#include "vector_types.h"

#define __VX_COMPLEX(Complex, T, f)                                                                  \
    typedef T##2 Complex;                                                                            \
    static __VX_BOTH Complex make_##Complex(T x, T y) { return make_##T##2(x, y); }                  \
    static __VX_BOTH T cuCreal##f(Complex a) { return a.x; }                                         \
    static __VX_BOTH T cuCimag##f(Complex a) { return a.y; }                                         \
    static __VX_BOTH T cuCabs##f(Complex a) { return hypot##f(a.x, a.y); }                           \
    static __VX_BOTH Complex cuConj##f(Complex a) { return make_##T##2(a.x, -a.y); }                 \
    static __VX_BOTH Complex cuCadd##f(Complex a, Complex b) { return make_##T##2(a.x + b.x, a.y + b.y); } \
    static __VX_BOTH Complex cuCsub##f(Complex a, Complex b) { return make_##T##2(a.x - b.x, a.y - b.y); } \
    static __VX_BOTH Complex cuCmul##f(Complex a, Complex b) {                                       \
        return make_##T##2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                            \
    }                                                                                                \
    static __VX_BOTH Complex cuCfma##f(Complex a, Complex b, Complex c) {                            \
        return cuCadd##f(cuCmul##f(a, b), c);                                                        \
    }                                                                                                \
    /* The divisor's square might overflow, so it is brought to a length of 1 first. */              \
    static __VX_BOTH Complex cuCdiv##f(Complex a, Complex b) {                                       \
        T length = cuCabs##f(b);                                                                     \
        Complex turned = cuCmul##f(a, make_##T##2(b.x / length, -b.y / length));                     \
        return make_##T##2(turned.x / length, turned.y / length);                                    \
    }

__VX_COMPLEX(cuFloatComplex, float, f)
__VX_COMPLEX(cuDoubleComplex, double, )

typedef cuFloatComplex cuComplex;
static __VX_BOTH cuComplex make_cuComplex(float x, float y) { return make_float2(x, y); }
static __VX_BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return make_double2(a.x, a.y); }
static __VX_BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return make_float2(a.x, a.y); }
