/* nvcuda::wmma, on the matrix unit or on the software that stands in for it. See docs/matrix.md. */
#pragma once
#pragma GCC system_header
#include "cuda_bf16.h"
#include "cuda_fp16.h"

#ifdef __CUDA__
#include <type_traits>

#include "vortex/vx_tiles.h"

/* `__matrix_rank`, under a name that keeps the compiler from folding the kernel's warps. */
extern "C" __device__ __attribute__((const)) unsigned __cuda_tile_rank();

/* Whether the warp must meet here: to order a tile's load or store with its other threads' accesses, or to
   bring its quads together. compiler/cuda/tiles.py answers. */
extern "C" __device__ bool __cuda_tile_meets(const void *tile, unsigned place);

namespace __vx {

enum { before_tile_load, before_tile_store, after_tile_store, before_product };

__VX_DEVICE void meet_at_tile(const void *tile, unsigned place) {
    if (__cuda_tile_meets(tile, place)) __syncwarp();
}

__VX_DEVICE unsigned tile_rank() { return __cuda_tile_rank() % 32; }

template <class T, class... Choices> struct IsOneOf : std::false_type {};
template <class T, class First, class... Rest> struct IsOneOf<T, First, Rest...>
    : std::integral_constant<bool, std::is_same<T, First>::value || IsOneOf<T, Rest...>::value> {};

template <class T> using TilesOf = Tiles<32, 16, 16, 16, sizeof(T) == 1 ? 1 : 2>;

template <class T> struct FormatOf {
    static const unsigned value = IsOneOf<T, __half>::value          ? __VX_F16
                                  : IsOneOf<T, __nv_bfloat16>::value ? __VX_BF16
                                  : IsOneOf<T, unsigned char>::value ? __VX_U8
                                                                     : __VX_I8;
};

/* What `satf` makes of a sum. */
__VX_DEVICE float finite(float sum, float most) { return sum != sum ? 0 : fminf(fmaxf(sum, -most), most); }

}  // namespace __vx

#define __VX_TILES_THAT_EXIST                                                                                \
    "this GPU has wmma tiles of 16 x 16 x 16 only: half into float or half, __nv_bfloat16 into float, and "  \
    "signed char or unsigned char into int"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

/* These are here so that their use gets the error below. */
namespace precision { struct tf32; }
namespace experimental { namespace precision { struct u4; struct s4; struct b1; } }

template <class Use, int m, int n, int k, class T, class Layout = void> struct fragment {
    static const bool __is_sum = std::is_same<Use, accumulator>::value;
    static const bool __is_a = std::is_same<Use, matrix_a>::value;
    static const bool __has_type = __is_sum
        ? __vx::IsOneOf<T, float, __half, int>::value
        : __vx::IsOneOf<T, __half, __nv_bfloat16, signed char, unsigned char>::value;
    static_assert(m == 16 && n == 16 && k == 16 && __has_type, __VX_TILES_THAT_EXIST);
    static_assert(__is_sum != __vx::IsOneOf<Layout, row_major, col_major>::value,
                  "matrix_a and matrix_b take row_major or col_major, and an accumulator takes neither");

    typedef typename std::conditional<__has_type, T, float>::type element_type, storage_element_type;
    enum { num_elements = __is_sum ? 8 : __is_a ? 64 : 32, num_storage_elements = num_elements };
    __align__(4) element_type x[num_elements];
};

template <class Use, int m, int n, int k, class T, class Layout>
__VX_DEVICE void fill_fragment(fragment<Use, m, n, k, T, Layout> &to,
                               const typename fragment<Use, m, n, k, T, Layout>::element_type &value) {
    __VX_EACH(index, to.num_elements) to.x[index] = value;
}

template <class Use, int m, int n, int k, class T, class Layout>
__VX_DEVICE void load_matrix_sync(fragment<Use, m, n, k, T, Layout> &to,
                                  const typename fragment<Use, m, n, k, T, Layout>::element_type *tile,
                                  unsigned stride) {
    static_assert(!std::is_same<Use, accumulator>::value, "name mem_row_major or mem_col_major");
    const bool is_a = std::is_same<Use, matrix_a>::value, by_rows = std::is_same<Layout, row_major>::value;
    __vx::meet_at_tile(tile, __vx::before_tile_load);
    __vx::TilesOf<T>::template load<is_a, is_a != by_rows>(__vx::tile_rank(), to.x, tile, stride);
}

template <int m, int n, int k, class T>
__VX_DEVICE void load_matrix_sync(fragment<accumulator, m, n, k, T> &to, const T *tile, unsigned stride,
                                  layout_t layout) {
    __vx::meet_at_tile(tile, __vx::before_tile_load);
    __VX_EACH(sum, 8)
        to.x[sum] = tile[__vx::TilesOf<T>::place(__vx::tile_rank(), sum, layout == mem_row_major, stride)];
}

template <int m, int n, int k, class T>
__VX_DEVICE void store_matrix_sync(T *tile, const fragment<accumulator, m, n, k, T> &from, unsigned stride,
                                   layout_t layout) {
    __vx::meet_at_tile(tile, __vx::before_tile_store);
    __VX_EACH(sum, 8)
        tile[__vx::TilesOf<T>::place(__vx::tile_rank(), sum, layout == mem_row_major, stride)] = from.x[sum];
    __vx::meet_at_tile(tile, __vx::after_tile_store);
}

template <int m, int n, int k, class D, class A, class LayoutA, class B, class LayoutB, class C>
__VX_DEVICE void mma_sync(fragment<accumulator, m, n, k, D> &d,
                          const fragment<matrix_a, m, n, k, A, LayoutA> &a,
                          const fragment<matrix_b, m, n, k, B, LayoutB> &b,
                          const fragment<accumulator, m, n, k, C> &c, bool satf = false) {
    typedef typename std::conditional<sizeof(A) == 1, int, float>::type Sum;
    typedef typename std::conditional<std::is_same<A, __half>::value, __half, Sum>::type Narrow;
    static_assert(std::is_same<A, B>::value && __vx::IsOneOf<C, Sum, Narrow>::value &&
                  __vx::IsOneOf<D, Sum, Narrow>::value, __VX_TILES_THAT_EXIST);
    /* Sixteen products of bytes cannot overflow, so an integer saturates in one last addition. */
    const bool adds_last = sizeof(A) == 1 && satf;
    float sums[8];
    __vx::meet_at_tile(nullptr, __vx::before_product);
    __VX_EACH(index, 8) sums[index] = adds_last ? 0 : __builtin_bit_cast(float, Sum(c.x[index]));
    __vx::TilesOf<A>::multiply_add(__vx::FormatOf<A>::value, sums, a.x, b.x);
    __VX_EACH(index, 8) {
        Sum sum = __builtin_bit_cast(Sum, sums[index]);
        if (adds_last) sum = __builtin_elementwise_add_sat(int(sum), int(c.x[index]));
        else if (satf) sum = __vx::finite(sum, sizeof(D) == 2 ? 65504 : __FLT_MAX__);
        d.x[index] = sum;
    }
}

}  // namespace wmma
}  // namespace nvcuda
#endif
