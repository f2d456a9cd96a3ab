// Facts about types, and the macros that extend a scalar function to vectors.
//
// A lane has no vector unit, so nothing is lost by defining a vector function by its halves. A file that uses
// TYPE is compiled once for each element type, as compiler/builtins.py lists them.

#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable, always_inline))

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define JOIN3(a, b, c) JOIN(JOIN(a, b), c)

// An empty width gives the scalar.
#define VECTOR(type, width) JOIN(type, width)

// The size in bits, and the signed and unsigned integers of that size.
#define TRAITS_char 8, char, uchar
#define TRAITS_uchar 8, char, uchar
#define TRAITS_short 16, short, ushort
#define TRAITS_ushort 16, short, ushort
#define TRAITS_int 32, int, uint
#define TRAITS_uint 32, int, uint
#define TRAITS_long 64, long, ulong
#define TRAITS_ulong 64, long, ulong
#define TRAITS_half 16, short, ushort
#define TRAITS_float 32, int, uint
#define TRAITS_double 64, long, ulong
#define PICK_BITS(bits, with_sign, without_sign) bits
#define PICK_SIGNED(bits, with_sign, without_sign) with_sign
#define PICK_UNSIGNED(bits, with_sign, without_sign) without_sign
#define PICK(picker, ...) picker(__VA_ARGS__)
#define BITS(type) PICK(PICK_BITS, JOIN(TRAITS_, type))
#define SIGNED(type) PICK(PICK_SIGNED, JOIN(TRAITS_, type))
#define UNSIGNED(type) PICK(PICK_UNSIGNED, JOIN(TRAITS_, type))

// For #if, in which any other name counts as 0.
#define FLOAT_half 1
#define FLOAT_float 1
#define FLOAT_double 1
#define SIGNED_char 1
#define SIGNED_short 1
#define SIGNED_int 1
#define SIGNED_long 1
#define IS_FLOAT(type) JOIN(FLOAT_, type)
#define IS_SIGNED(type) JOIN(SIGNED_, type)

// The type that a floating-point type is computed in, and the prefix of its limits.
#define WORK_half float
#define WORK_float float
#define WORK_double double
#define WORK(type) JOIN(WORK_, type)
#define LIMITS_half HALF
#define LIMITS_float FLT
#define LIMITS_double DBL
#define LIMIT(type, name) JOIN3(JOIN(LIMITS_, type), _, name)

#define GREATEST(type) (ULONG_MAX >> (64 - BITS(type) + ((type)-1 < 0)))
#define LEAST(type) ((type)-1 < 0 ? -(long)GREATEST(type) - 1 : 0L)

// Each width, then the selector and width of its two parts.
#define EACH_SPLIT(define, ...)                                                                        \
    define(2, s0, , s1, , __VA_ARGS__) define(3, s01, 2, s2, , __VA_ARGS__)                            \
    define(4, lo, 2, hi, 2, __VA_ARGS__) define(8, lo, 4, hi, 4, __VA_ARGS__)                          \
    define(16, lo, 8, hi, 8, __VA_ARGS__)
#define EACH_VECTOR(define, ...)                                                                       \
    define(2, __VA_ARGS__) define(3, __VA_ARGS__) define(4, __VA_ARGS__) define(8, __VA_ARGS__)        \
    define(16, __VA_ARGS__)
#define EACH_WIDTH(define, ...) define(, __VA_ARGS__) EACH_VECTOR(define, __VA_ARGS__)

#define EACH_WRITABLE_SPACE(define, ...)                                                               \
    define(private, __VA_ARGS__) define(global, __VA_ARGS__) define(local, __VA_ARGS__)                \
    define(generic, __VA_ARGS__)
#define EACH_READABLE_SPACE(define, ...) \
    EACH_WRITABLE_SPACE(define, __VA_ARGS__) define(constant, __VA_ARGS__)

#define BY_PARTS_1(n, a, na, b, nb, R, name, X)                                                        \
    BUILTIN VECTOR(R, n) name(VECTOR(X, n) x) { return (VECTOR(R, n))(name(x.a), name(x.b)); }
#define BY_PARTS_2(n, a, na, b, nb, R, name, X, Y)                                                     \
    BUILTIN VECTOR(R, n) name(VECTOR(X, n) x, VECTOR(Y, n) y) {                                        \
        return (VECTOR(R, n))(name(x.a, y.a), name(x.b, y.b));                                         \
    }
#define BY_PARTS_3(n, a, na, b, nb, name, T)                                                           \
    BUILTIN VECTOR(T, n) name(VECTOR(T, n) x, VECTOR(T, n) y, VECTOR(T, n) z) {                        \
        return (VECTOR(T, n))(name(x.a, y.a, z.a), name(x.b, y.b, z.b));                               \
    }

// A function of x, y and z, for scalars and for every width.
#define FUNCTION_1(R, name, X, value)                                                                  \
    BUILTIN R name(X x) { return value; }                                                              \
    EACH_SPLIT(BY_PARTS_1, R, name, X)
#define FUNCTION_2(R, name, X, Y, value)                                                               \
    BUILTIN R name(X x, Y y) { return value; }                                                         \
    EACH_SPLIT(BY_PARTS_2, R, name, X, Y)
#define FUNCTION_3(name, T, value)                                                                     \
    BUILTIN T name(T x, T y, T z) { return value; }                                                    \
    EACH_SPLIT(BY_PARTS_3, name, T)

// Forms in which a scalar stands for a vector of copies of it.
#define SCALAR_Y(n, name, X, Y)                                                                        \
    BUILTIN VECTOR(X, n) name(VECTOR(X, n) x, Y y) { return name(x, (VECTOR(Y, n))y); }
#define SCALAR_Y_Z(n, name, T)                                                                         \
    BUILTIN VECTOR(T, n) name(VECTOR(T, n) x, T y, T z) { return name(x, (VECTOR(T, n))y, (VECTOR(T, n))z); }
