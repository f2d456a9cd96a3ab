/* The matrix unit, for OpenCL C. It works on any shape, with the unit or without. See docs/matrix.md.
 *
 * A *quad* is four consecutive work-items of a group. They call these functions together and with the same
 * arguments, but for each one's own sum. A *tile* is two rows of A, or two columns of B, of 8 bytes each.
 */
#pragma once
#include "../../include/common/vx_quads.h"

#define __VX_TILES static inline __attribute__((overloadable, always_inline, nodebug))
#define __VX_UNSUPPORTED __attribute__((overloadable, unavailable( \
    "the matrix unit multiplies tiles of half or bf16 into float, and of char or uchar into int")))

/* The quad's number in its group, and the row and column of the item's sum, each 0 or 1. */
__VX_TILES uint vx_quad_id(void) { return __matrix_rank() / 4; }
__VX_TILES uint vx_quad_row(void) { return __matrix_rank() / 2 % 2; }
__VX_TILES uint vx_quad_column(void) { return __matrix_rank() % 2; }

/* A float's upper 16 bits. */
typedef struct { ushort bits; } vx_bf16;

#define __VX_LOADS(Tile, T, Bits, space, side, line) \
    __VX_TILES Tile vx_load_##side(const space T *tile, uint stride) { \
        typedef const space uint __attribute__((may_alias)) Word; \
        Word *words = (Word *)((const space Bits *)tile + line * stride); \
        uint own = __VX_OWN_WORD(__matrix_rank()); \
        return (Tile){words[own], __matrix_in_hardware() ? 0 : words[own ^ 1]}; \
    } \
    __VX_TILES Tile vx_gather_##side(const space T *tile, uint stride, uint step) { \
        typedef const space Bits __attribute__((may_alias)) Element; \
        Element *elements = (Element *)tile + line * stride; \
        uint own = __VX_OWN_WORD(__matrix_rank()), count = 4 / sizeof(Bits); \
        Tile found = {0, 0}; \
        _Pragma("unroll") for (uint n = 0; n < count; n++) { \
            found.__own |= (uint)elements[(own * count + n) * step] << 32 / count * n; \
            if (!__matrix_in_hardware()) \
                found.__other |= (uint)elements[((own ^ 1) * count + n) * step] << 32 / count * n; \
        } \
        return found; \
    }

#define __VX_SIDE(Tile, T, Bits, side, line) \
    typedef struct { uint __own, __other; } Tile; \
    __VX_LOADS(Tile, T, Bits, __global, side, line) \
    __VX_LOADS(Tile, T, Bits, __local, side, line) \
    __VX_LOADS(Tile, T, Bits, __constant, side, line)

#define __VX_FORMAT(name, format, T, Bits, Sum) \
    __VX_SIDE(vx_a_##name, T, Bits, a, vx_quad_row()) \
    __VX_SIDE(vx_b_##name, T, Bits, b, vx_quad_column()) \
    __VX_TILES Sum vx_mma(vx_a_##name a, vx_b_##name b, Sum sum) { \
        return as_##Sum(__matrix_multiply_add( \
            format, __matrix_in_hardware(), a.__own, a.__other, b.__own, b.__other, as_float(sum))); \
    }

__VX_FORMAT(half, __VX_F16, half, ushort, float)
__VX_FORMAT(bf16, __VX_BF16, vx_bf16, ushort, float)
__VX_FORMAT(char, __VX_I8, char, uchar, int)
__VX_FORMAT(uchar, __VX_U8, uchar, uchar, int)

/* Any other call is an error that says what there is. So is a float sum of bytes, which C would convert. */
#define __VX_REFUSE(space) \
    __VX_UNSUPPORTED vx_a_half vx_load_a(const space void *, uint); \
    __VX_UNSUPPORTED vx_b_half vx_load_b(const space void *, uint); \
    __VX_UNSUPPORTED vx_a_half vx_gather_a(const space void *, uint, uint); \
    __VX_UNSUPPORTED vx_b_half vx_gather_b(const space void *, uint, uint);
__VX_REFUSE(__global) __VX_REFUSE(__local) __VX_REFUSE(__constant)

#define __VX_REFUSE_MIXTURES(a, first, second, third) \
    __VX_UNSUPPORTED float vx_mma(vx_a_##a, vx_b_##first, float); \
    __VX_UNSUPPORTED float vx_mma(vx_a_##a, vx_b_##second, float); \
    __VX_UNSUPPORTED float vx_mma(vx_a_##a, vx_b_##third, float);
__VX_REFUSE_MIXTURES(half, bf16, char, uchar) __VX_REFUSE_MIXTURES(bf16, half, char, uchar)
__VX_REFUSE_MIXTURES(char, half, bf16, uchar) __VX_REFUSE_MIXTURES(uchar, half, bf16, char)
__VX_UNSUPPORTED float vx_mma(vx_a_char, vx_b_char, float);
__VX_UNSUPPORTED float vx_mma(vx_a_uchar, vx_b_uchar, float);
__VX_TILES uint vx_mma(vx_a_uchar a, vx_b_uchar b, uint sum) { return vx_mma(a, b, (int)sum); }
