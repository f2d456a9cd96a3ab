// Each function gives on the device what the host's C library gives.
#include <cuda_fp16.h>

#include <cmath>

#include "check.cuh"

const int RESULTS = 16;

template <class T> __host__ __device__ void evaluate(T x, T *results) {
    int exponent;
    T whole, all[RESULTS] = {
        sin(x), std::exp(x), log(x), sqrt(x), rsqrt(x), pow(x, T(1.5)), T(pow(x, 3)), atan2(x, T(2)),
        fma(x, x, x), frexp(x, &exponent), modf(x, &whole), T(lround(x)), max(x, T(1)), std::abs(-x),
        T(std::isnan(x)), ldexp(x, 3),
    };
    memcpy(results, all, sizeof all);
}

template <class T> __global__ void evaluate_there(T x, T *results) { evaluate(x, results); }

template <class T> void compare(T x, T tolerance) {
    T *there = managed<T>(RESULTS), here[RESULTS];
    evaluate_there<<<1, 1>>>(x, there);
    evaluate(x, here);
    EXPECT(cudaSuccess, cudaDeviceSynchronize());
    for (int index = 0; index < RESULTS; index++)
        EXPECT(index, fabs(there[index] - here[index]) <= tolerance * fabs(here[index]) ? index : -1);
}

__global__ void intrinsics(int one, int word_bits, float half_way, __half tenth) {
    CHECK(__popc(0xF0 * one) == 4 && __clz(one - 1) == 32 && __ffsll((long long)one << 40) == 41);
    CHECK(__brev(one) == 1u << 31 && __byte_perm(0x03020100, 0x07060504 * one, 0x4172) == 0x04010702);
    CHECK(__mul24(-3, 0x1000005 * one) == -15 && __umul64hi(~0ull, 16 * one) == 15 &&
          __umulhi(~0u, 2 * one) == 1);
    CHECK(__float2int_rn(half_way) == 2 && __float2int_ru(half_way) == 3 && __float2uint_rz(-half_way) == 0);
    CHECK(__int2float_ru(0x1000001 * one) == 0x1000002 && __float_as_int(half_way) == 0x40200000);
    CHECK(__saturatef(half_way) == 1 && fabsf(__expf(half_way) - 12.1825f) < 1e-3f);
    // Fused, this would keep the product's last bit.
    float nearly = 1 + one * 0x1p-12f;
    CHECK(__fadd_rn(__fmul_rn(nearly, nearly), -1) == 0x1p-11f);
    CHECK(__half_as_ushort(tenth) == 0x2E66 && __half_as_ushort(tenth * __float2half(3)) == 0x34CC);
    __half2 pair = __hfma2(__floats2half2_rn(half_way, 2), __float2half2_rn(2), __float2half2_rn(one));
    CHECK(__low2float(pair) == 6 && __high2float(pair) == 5 && __hlt(hsqrt(pair.x), pair.y));
    CHECK(__half_as_ushort(__float2half_ru(.1f * one)) == 0x2E67 && __half2int_rd(__hneg(tenth)) == -1);
    CHECK(__half2float(__int2half_rz(-70000 * one)) == -65504 && __half2float(__int2half_rd(-2049)) == -2050);
    CHECK(__half2float(__hadd_sat(pair.x, tenth)) == 1 && __half2short_rn(__float2half(6e4f * one)) == 32767);
    CHECK(__low2float(__hgt2(pair, __high2half2(pair))) == 1 && !__hbgt2(pair, __high2half2(pair)));
    // C leaves these undefined. NVIDIA's hardware gives them, where nvcc cannot reason about the shift.
    volatile unsigned up = 5u << word_bits, down = 5u >> word_bits, signs = -5 >> word_bits;
    CHECK(up == 0 && down == 0 && signs == ~0u && 5ll << word_bits == 5ll << 32);
    CHECK(clock64() > 0);
    float tiny = one * 0x1p-30f, third = __fdiv_rd(one, 3);
    CHECK(__fadd_ru(1, tiny) == 1 + 0x1p-23f && __fsub_rz(1, tiny) == 1 - 0x1p-24f);
    CHECK(__frcp_ru(3 * one) == nextafterf(third, 1) && __fmaf_rd(third, 3, -1) == -0x1p-24f);
    CHECK(__fmul_rd(-third, 3) == 0x1p-24f - 1 && __fsqrt_ru(2 * one) > __fsqrt_rz(2 * one));
    CHECK(sqrt(4 * one) == 2 && pow(2 * one, 3) == 8 && pow(half_way, 2.) == 6.25);
}

// The inverses undo the error functions, from the middle far into the tail.
template <class T> __global__ void inverses(T tolerance, T furthest) {
    T x = furthest * threadIdx.x * threadIdx.x / 49, small = ldexp(T(.9), -3 * int(threadIdx.x));
    CHECK(fabs(erfcinv(erfc(x)) - x) <= tolerance * max(x, T(1)));
    CHECK(fabs(erfinv(erf(-small)) + small) <= tolerance * small);
    CHECK(isinf(erfinv(T(1))) && isnan(erfinv(1 + small * 64 + x)));
    CHECK(fabs(normcdfinv(T(.975)) - 1.959964f) < 1e-5f);
}

int main() {
    compare(2.6f, 1e-6f);
    compare(.7, 1e-15);
    RUN(intrinsics<<<1, 1>>>(1, 32, 2.5f, __float2half(.1f)));
    RUN(inverses<<<1, 8>>>(1e-6f, 9.f));
    RUN(inverses<<<1, 8>>>(2e-15, 26.));
    return verdict();
}
