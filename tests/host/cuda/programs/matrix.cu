// wmma and __dp4a. All products and sums are whole numbers, so any GPU must give them exactly.
#include <cuda_bf16.h>
#include <mma.h>

#include "check.cuh"

using namespace nvcuda::wmma;

template <class Use, class T, class Layout = void> using Tile = fragment<Use, 16, 16, 16, T, Layout>;
template <class Layout> constexpr bool by_rows = std::is_same<Layout, row_major>::value;

// C = 2 A B + C, with a warp for each tile, and some warps to spare.
template <class T, class Sum, class LayoutA, class LayoutB>
__global__ void product(const T *a, const T *b, Sum *c, int size, layout_t layout) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * 16, column = threadIdx.y * 16;
    if (row >= size) return;
    Tile<matrix_a, T, LayoutA> x;
    Tile<matrix_b, T, LayoutB> y;
    Tile<accumulator, Sum> sum, before;
    fill_fragment(sum, 0);
    for (int k = 0; k < size; k += 16) {
        load_matrix_sync(x, a + (by_rows<LayoutA> ? row * size + k : k * size + row), size);
        load_matrix_sync(y, b + (by_rows<LayoutB> ? k * size + column : column * size + k), size);
        mma_sync(sum, x, y, sum);
    }
    c += layout == mem_row_major ? row * size + column : column * size + row;
    load_matrix_sync(before, c, size, layout);
    for (int n = 0; n < sum.num_elements; n++) sum.x[n] = sum.x[n] + sum.x[n] + before.x[n];
    store_matrix_sync(c, sum, size, layout);
}

template <class T, class Sum, class LayoutA, class LayoutB>
void check_product(int least, int most, layout_t layout) {
    const int size = 32;
    T *a = managed<T>(size * size), *b = managed<T>(size * size);
    Sum *c = managed<Sum>(size * size);
    for (int n = 0; n < size * size; n++) {
        a[n] = float(least + rand() % (most - least + 1)), b[n] = float(least + rand() % (most - least + 1));
        c[n] = float(n % 7);
    }
    product<T, Sum, LayoutA, LayoutB><<<1, dim3(96, 2)>>>(a, b, c, size, layout);
    EXPECT(cudaSuccess, cudaDeviceSynchronize());
    int right = 0;
    for (int n = 0; n < size * size; n++) {
        int row = layout == mem_row_major ? n / size : n % size, sum = n % 7;
        int column = layout == mem_row_major ? n % size : n / size;
        for (int k = 0; k < size; k++) {
            sum += 2 * int(float(a[by_rows<LayoutA> ? row * size + k : k * size + row])) *
                   int(float(b[by_rows<LayoutB> ? k * size + column : column * size + k]));
        }
        right += float(c[n]) == sum;
    }
    EXPECT(size * size, right);
}

__device__ int element(int warp, int n) { return (n * 7 + n / 16 + warp) % 5 - 2; }

// Threads hand tiles to each other with no __syncwarp, and the product takes the place of its factors.
__global__ void in_place() {
    __shared__ __align__(32) float room[2][256];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    half *halves = (half *)room[warp];
    for (int n = lane; n < 256; n += 32) halves[n] = element(warp, n);
    Tile<matrix_a, half, row_major> x;
    Tile<matrix_b, half, col_major> y;
    Tile<accumulator, float> sum;
    fill_fragment(sum, 0.5f);
    load_matrix_sync(x, halves, 16);
    load_matrix_sync(y, halves, 16);
    for (int n = 0; n < x.num_elements; n++) x.x[n] = -x.x[n];
    mma_sync(sum, x, y, sum);
    store_matrix_sync(room[warp], sum, 16, mem_row_major);
    int row = 15 - lane / 2, column = lane * 5 % 16, expected = 0;
    for (int k = 0; k < 16; k++) expected -= element(warp, 16 * row + k) * element(warp, 16 * column + k);
    CHECK(room[warp][16 * row + column] == expected + 0.5f);
}

// One thread is held up in a loop of warp functions, which the others skip.
__global__ void saturation(int trips) {
    Tile<matrix_a, signed char, row_major> x;
    Tile<matrix_b, signed char, col_major> y;
    Tile<accumulator, int> near, wrapped, held;
    fill_fragment(x, -128), fill_fragment(y, -128), fill_fragment(near, 0x7FFFFFF0);
    for (int n = 0; n < (threadIdx.x == 1) * trips; n++) CHECK(__ballot_sync(2, 1) == 2);
    mma_sync(wrapped, x, y, near);
    mma_sync(held, x, y, near, true);
    CHECK(unsigned(wrapped.x[3]) == 0x8003FFF0 && held.x[3] == 0x7FFFFFFF);
}

struct Dot {
    __device__ virtual int of(int a, int b) const { return __dp4a(a, b, 0); }
};
struct NegatedDot : Dot {
    __device__ int of(int a, int b) const override { return -__dp4a(a, b, 0); }
};

__global__ void dots(int a, int b) {
    CHECK(__dp4a(a, b, int(threadIdx.x)) == -128 * 127 + -1 * -1 + 2 * -3 + 5 * 7 + int(threadIdx.x));
    CHECK(__dp4a(unsigned(a), unsigned(b), ~0u) == 128 * 127 + 255 * 255 + 2 * 253 + 5 * 7 - 1);
    CHECK(__dp4a(make_char4(a, -2, 3, 4), make_char4(1, 2, 3, -4), 10) == 5 - 4 + 9 - 16 + 10);
    CHECK(__dp4a(make_uchar4(a, 200, 3, 4), make_uchar4(1, 200, 3, 4), 0u) == 5 + 40000 + 9 + 16);
    Dot plain;
    NegatedDot negated;
    const Dot *chosen = threadIdx.x % 2 ? &negated : &plain;
    CHECK(chosen->of(a, b) == (threadIdx.x % 2 ? 16226 : -16226));
}

__device__ unsigned bits(nv_bfloat16 x) { return __bfloat16_as_ushort(x); }

__global__ void bfloats(float one) {
    const float step = one / 128;
    CHECK(bits(one + step / 2) == 0x3F80 && bits(one + step * 1.5f) == 0x3F82);
    CHECK(bits(one + step * 0.51f) == 0x3F81);
    CHECK(bits(__double2bfloat16(one + step / 2 + 1e-12)) == 0x3F81);
    CHECK(bits(__double2bfloat16(-one - step * 1.5 + 1e-12)) == 0xBF81);
    CHECK(bits(__int2bfloat16_rn(0x40400001 * int(one))) == 0x4E81 && bits(3.4e38f * one) == 0x7F80);
    CHECK(bits(__float2bfloat16_rz(-1.999f * one)) == 0xBFFF);
    CHECK(bits(__float2bfloat16_rd(-1.001f * one)) == 0xBF81);
    CHECK(bits(__float2bfloat16_ru(1.001f * one)) == 0x3F81 && __hisnan(__float2bfloat16(nanf("") * one)));
    nv_bfloat16 a = 1.5f * one, b = one + step, tiny = 1e-30f * one;
    CHECK(bits(a * b) == 0x3FC2 && bits(__hfma(a, b, -tiny)) == 0x3FC1 && bits(__hfma(a, b, tiny)) == 0x3FC2);
    CHECK(float(a + a - b) == 2 - step && float(a / a) == 1 && __hgt(a, b));
    CHECK(float(__hmin(a, -b)) == -1 - step);
    CHECK(float(hsqrt(a * a)) == 1.5f && __bfloat162int_rn(a) == 2 && float(__habs(-a)) == 1.5f);
    nv_bfloat162 pair = __floats2bfloat162_rn(one, 3);
    float2 floats = __bfloat1622float2(__hfma2(pair, pair, __lowhigh2highlow(pair)) + pair);
    CHECK(floats.x == 5 && floats.y == 13);
    __shared__ nv_bfloat16 total[2];
    if (threadIdx.x < 2) total[threadIdx.x] = 0.0f;
    __syncthreads();
    atomicAdd(&total[threadIdx.x % 2], a);
    __syncthreads();
    CHECK(float(total[0]) == 24 && float(total[1]) == 24);
}

int main() {
    check_product<half, float, row_major, col_major>(-200, 200, mem_row_major);
    check_product<half, half, col_major, row_major>(-3, 3, mem_col_major);
    check_product<nv_bfloat16, float, row_major, row_major>(-200, 200, mem_col_major);
    check_product<signed char, int, col_major, col_major>(-128, 127, mem_row_major);
    check_product<unsigned char, int, row_major, col_major>(0, 255, mem_row_major);
    RUN(in_place<<<3, 64>>>());
    RUN(saturation<<<1, 32>>>(2));
    RUN(dots<<<2, 7>>>(0x80FF0205, 0x7FFFFD07));
    RUN(bfloats<<<1, 32>>>(1));
    EXPECT(0x4049, __bfloat16_as_ushort(__float2bfloat16(3.14159f)));
    return verdict();
}
