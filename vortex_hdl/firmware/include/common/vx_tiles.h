/* The fragments of CUDA's mma.h and Vortex's vx_tensor.h: a tile's words, dealt out to a warp's threads.
 *
 * Each thread has the sums of 4 rows and 2 columns. For 8 threads and a tile of 8 x 8, these have them:
 *
 *     0 1 4 5 0 1 4 5
 *     2 3 6 7 2 3 6 7    and so on, down the tile
 *
 * Of A and B it has its own word of each step along those rows and columns, and after these the other ones.
 * With the unit, nothing reads the others, and they cost nothing.
 */
#pragma once
#include "vx_quads.h"

#ifdef __CUDA__
#define __VX_OF_TILES static __attribute__((device, always_inline, nodebug))
#else
#define __VX_OF_TILES static __attribute__((always_inline, nodebug))
#endif
#define __VX_EACH(n, count) _Pragma("unroll") for (unsigned n = 0; n < (count); n++)

namespace __vx {

typedef unsigned __attribute__((may_alias)) TileWord;

template <unsigned BYTES> struct TileElement;
template <> struct TileElement<1> { typedef unsigned char __attribute__((may_alias)) Bits; };
template <> struct TileElement<2> { typedef unsigned short __attribute__((may_alias)) Bits; };

/* A is M x K and B is K x N, of elements of so many BYTES. `rank` is a thread's place among the THREADS. */
template <unsigned THREADS, unsigned M, unsigned N, unsigned K, unsigned BYTES> struct Tiles {
    enum : unsigned {
        ROWS = 4, COLUMNS = 2, SUMS = ROWS * COLUMNS, PER_WORD = 4 / BYTES, STEPS = K / PER_WORD / 2,
        A_WORDS = 2 * ROWS * STEPS, B_WORDS = 2 * COLUMNS * STEPS, QUADS_ACROSS = (N + 3) / 4,
    };
    static_assert(M * N == THREADS * SUMS, "");

    /* A warp of fewer than four threads is a part of a quad. */
    __VX_OF_TILES bool in_hardware() { return THREADS >= 4 && __matrix_in_hardware(); }

    __VX_OF_TILES unsigned row(unsigned rank, unsigned index) {
        return rank / 4 / QUADS_ACROSS * 2 + rank / 2 % 2 + index * (M / ROWS);
    }
    __VX_OF_TILES unsigned column(unsigned rank, unsigned index) {
        return rank / 4 % QUADS_ACROSS * 2 + rank % 2 + index * (N / COLUMNS);
    }

    /* Where a thread's sum lies in a tile in memory. */
    __VX_OF_TILES unsigned place(unsigned rank, unsigned sum, bool by_rows, unsigned stride) {
        unsigned down = row(rank, sum / COLUMNS), across = column(rank, sum % COLUMNS);
        return by_rows ? down * stride + across : across * stride + down;
    }

    /* Memory has A by rows and B by columns, whose words can be loaded whole, unless it is TRANSPOSED. */
    template <bool IS_A, bool TRANSPOSED>
    __VX_OF_TILES void load(unsigned rank, void *fragment, const void *tile, unsigned stride) {
        const unsigned lines = IS_A ? ROWS : COLUMNS, count = lines * STEPS;
        TileWord *own = (TileWord *)fragment, *other = own + count;
        __VX_EACH(n, count) own[n] = other[n] = word<IS_A, TRANSPOSED>(rank, n, 0, tile, stride);
        if (!in_hardware()) __VX_EACH(n, count) other[n] = word<IS_A, TRANSPOSED>(rank, n, 1, tile, stride);
    }

    /* The products along K join a sum in ascending order, one step at a time. */
    __VX_OF_TILES void multiply_add(unsigned format, float (&sums)[SUMS], const void *a, const void *b) {
        __VX_EACH(step, STEPS) __VX_EACH(n, SUMS) {
            const TileWord *x = (const TileWord *)a + n / COLUMNS * STEPS + step;
            const TileWord *y = (const TileWord *)b + n % COLUMNS * STEPS + step;
            sums[n] = __matrix_multiply_add(
                format, in_hardware(), x[0], x[A_WORDS / 2], y[0], y[B_WORDS / 2], sums[n]);
        }
    }

private:
    template <bool IS_A, bool TRANSPOSED>
    __VX_OF_TILES unsigned word(unsigned rank, unsigned n, bool is_other, const void *tile, unsigned stride) {
        /* The part that depends on the thread is kept apart, so that the rest can be a constant offset. */
        unsigned first = IS_A ? row(rank, 0) : column(rank, 0);
        unsigned line = n / STEPS * (IS_A ? M / ROWS : N / COLUMNS);
        unsigned start = (__VX_OWN_WORD(rank) ^ is_other) * PER_WORD, k = n % STEPS * 2 * PER_WORD;
        const typename TileElement<BYTES>::Bits *at = (const typename TileElement<BYTES>::Bits *)tile;
        if (!TRANSPOSED) return *(const TileWord *)(at + (first * stride + start) + line * stride + k);
        unsigned found = 0;
        at += start * stride + first;
        __VX_EACH(part, PER_WORD) found |= unsigned((at + (k + part) * stride)[line]) << 8 * BYTES * part;
        return found;
    }
};

}  // namespace __vx
