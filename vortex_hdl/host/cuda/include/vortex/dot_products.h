/* Dot products of bytes, on the matrix unit if there is one. */
#pragma once
#include "../vector_types.h"
#include "vx_quads.h"

#define __VX_DOT_PRODUCT(T, Bytes, format)                                                                   \
    __VX_OWN T __dp4a(T a, T b, T sum) { return sum + __matrix_dot(format, a, b); }                          \
    __VX_OWN T __dp4a(Bytes a, Bytes b, T sum) {                                                             \
        return __dp4a(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum);                              \
    }
__VX_DOT_PRODUCT(int, char4, __VX_I8)
__VX_DOT_PRODUCT(unsigned, uchar4, __VX_U8)
