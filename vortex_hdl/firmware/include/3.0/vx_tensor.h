/* Vortex 3.0's dense tiles, on the matrix unit or on the software that stands in for it. It is for __kernel
 * functions. See docs/matrix.md. */
#pragma once
#include <stddef.h>
#include <vx_intrinsics.h>

#include "../common/vx_tiles.h"
#include "tensor_cfg.h"

#define __VX_TILES_THAT_EXIST                                                                                \
    "this GPU has dense wmma tiles with 8 sums a thread only: fp16 or bf16 into fp32, and int8 or uint8 "    \
    "into int32"

namespace vortex {
namespace tensor {

enum mem_layout { row_major, col_major };
enum class frag_use_t { matrix_a, matrix_b, accumulator };

template <uint32_t NT, class It, class Ot, bool is_sparse = false, uint32_t SUMS = 8, uint32_t DEPTH = 0>
class wmma_context {
    static constexpr bool floats = It::id == fp16::id || It::id == bf16::id;
    static constexpr bool bytes = It::id == int8::id || It::id == uint8::id;
    static_assert((floats ? Ot::id == fp32::id : bytes && Ot::id == int32::id) && !is_sparse && SUMS == 8 &&
                  DEPTH == 0, __VX_TILES_THAT_EXIST);
    static_assert(NT >= 1 && NT <= 32 && !(NT & (NT - 1)), "a warp has 1, 2, 4, 8, 16 or 32 threads");
    static constexpr unsigned format =
        floats ? (It::id == fp16::id ? __VX_F16 : __VX_BF16) : (It::id == int8::id ? __VX_I8 : __VX_U8);
    using config = wmma_config_t<NT, It, Ot>;

public:
    using input_t = typename It::dtype;
    using output_t = typename Ot::dtype;
    static constexpr uint32_t tileM = config::tileM, tileN = config::tileN, tileK = config::tileK;
    static constexpr uint32_t i_ratio = config::i_ratio;

private:
    using Tiles = __vx::Tiles<NT, tileM, tileN, tileK, bytes ? 1 : 2>;
    typedef float __attribute__((may_alias)) Sum;

    /* As on Vortex, `data` has floats whatever the type is. */
    template <frag_use_t USE, class T, uint32_t WORDS> struct fragment {
        using Type = T;
        static constexpr frag_use_t Use = USE;
        static constexpr uint32_t NR = WORDS;
        float data[WORDS];
    };

    __VX_OF_TILES unsigned rank() { return __matrix_rank() % NT; }

public:
    using fragment_a = fragment<frag_use_t::matrix_a, input_t, Tiles::A_WORDS>;
    using fragment_b = fragment<frag_use_t::matrix_b, input_t, Tiles::B_WORDS>;
    using fragment_acc = fragment<frag_use_t::accumulator, output_t, Tiles::SUMS>;

    template <class Fragment, class T> __VX_OF_TILES void fill_fragment(Fragment &to, T value) {
        typename Fragment::Type word[4 / sizeof(typename Fragment::Type)];
        for (auto &element : word) element = value;
        __VX_EACH(n, Fragment::NR) to.data[n] = __builtin_bit_cast(float, word);
    }

    template <mem_layout layout = row_major, class Fragment>
    __VX_OF_TILES void load_matrix_sync(Fragment &to, const void *tile, size_t stride) {
        constexpr bool is_a = Fragment::Use == frag_use_t::matrix_a, by_rows = layout == row_major;
        if constexpr (Fragment::Use == frag_use_t::accumulator) {
            __VX_EACH(n, Tiles::SUMS)
                to.data[n] = ((const Sum *)tile)[Tiles::place(rank(), n, by_rows, stride)];
        } else {
            Tiles::template load<is_a, is_a != by_rows>(rank(), to.data, tile, stride);
        }
    }

    template <mem_layout layout = row_major>
    __VX_OF_TILES void store_matrix_sync(void *tile, const fragment_acc &from, size_t stride) {
        /* Other threads may read the tile's place just before or after, so no load may pass this. */
        __asm__ volatile("" ::: "memory");
        __VX_EACH(n, Tiles::SUMS)
            ((Sum *)tile)[Tiles::place(rank(), n, layout == row_major, stride)] = from.data[n];
        __asm__ volatile("" ::: "memory");
    }

    __VX_OF_TILES
    void mma_sync(fragment_acc &d, const fragment_a &a, const fragment_b &b, const fragment_acc &c) {
        d = c;
        Tiles::multiply_add(format, d.data, a.data, b.data);
    }
};

template <uint32_t NT, class It, class Ot, bool = false, uint32_t = 8> struct wgmma_context {
    static_assert(NT == 0, __VX_TILES_THAT_EXIST);
};

}  // namespace tensor
}  // namespace vortex
