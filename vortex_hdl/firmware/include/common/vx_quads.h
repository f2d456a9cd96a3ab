/* What the matrix interfaces of OpenCL, CUDA and Vortex 3.0 need of opencl/launch/matrix.cl.
 *
 * A *quad* is four consecutive items of a group, which multiply two rows by two columns. Item n of them has
 * the sum for row n / 2 and column n % 2. A row or a column is two words. An item has one of each as its
 * *own*. The unit takes the *other* from a neighbour's register, and software has the item load that too.
 */
#pragma once

#ifdef __CUDA__
#define __VX_OF_QUADS extern "C" __attribute__((device))
#elif defined(__cplusplus)
#define __VX_OF_QUADS extern "C"
#else
#define __VX_OF_QUADS
#endif

enum { __VX_F16, __VX_BF16, __VX_I8, __VX_U8, __VX_I8_U8 };

/* Which of the two words is an item's own. */
#define __VX_OWN_WORD(rank) (((rank) ^ (rank) >> 1) & 1)

/* The item's position in its group. */
__VX_OF_QUADS __attribute__((const)) unsigned __matrix_rank(void);

/* Whether this launch uses the unit. compiler/lowering/matrix.py makes it a constant. */
__VX_OF_QUADS __attribute__((const)) unsigned __matrix_in_hardware(void);

/* An integer sum passes as the float with its bits, since the unit keeps sums in the float registers. */
__VX_OF_QUADS float __matrix_multiply_add(
    unsigned format, unsigned in_hardware, unsigned own_a, unsigned other_a, unsigned own_b, unsigned other_b,
    float sum
);

/* Of four bytes by four. It needs no quad. */
__VX_OF_QUADS __attribute__((const)) unsigned __matrix_dot(unsigned format, unsigned a, unsigned b);
