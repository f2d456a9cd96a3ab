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

__global__ void intrinsics(int one, float half_way, __half tenth) {
    CHECK(__popc(0xF0 * one) == 4 && __clz(one - 1) == 32 && __ffsll((long long)one << 40) == 41);
    CHECK(__brev(one) == 1u << 31 && __byte_perm(0x03020100, 0x07060504 * one, 0x4172) == 0x04010702);
    CHECK(__mul24(-3, 0x1000005 * one) == -15 && __umul64hi(~0ull, 16 * one) == 15 && __umulhi(~0u, 2 * one) == 1);
    CHECK(__float2int_rn(half_way) == 2 && __float2int_ru(half_way) == 3 && __float2uint_rz(-half_way) == 0);
    CHECK(__int2float_ru(0x1000001 * one) == 0x1000002 && __float_as_int(half_way) == 0x40200000);
    CHECK(__saturatef(half_way) == 1 && fabsf(__expf(half_way) - 12.1825f) < 1e-3f);
    // Fused, this would keep the product's last bit.
    float nearly = 1 + one * 0x1p-12f;
    CHECK(__fadd_rn(__fmul_rn(nearly, nearly), -1) == 0x1p-11f);
    CHECK(__half_as_ushort(tenth) == 0x2E66 && __half_as_ushort(tenth * __float2half(3)) == 0x34CC);
    __half2 pair = __hfma2(__floats2half2_rn(half_way, 2), __float2half2_rn(2), __float2half2_rn(one));
    CHECK(__low2float(pair) == 6 && __high2float(pair) == 5 && __hlt(hsqrt(pair.x), pair.y));
    CHECK(5u << 32 * one == 0 && 5u >> 33 * one == 0 && -5 >> 32 * one == -1 && 5ll << 32 * one == 5ll << 32);
    CHECK(clock64() > 0);
}

int main() {
    compare(2.6f, 1e-6f);
    compare(.7, 1e-15);
    RUN(intrinsics<<<1, 1>>>(1, 2.5f, __float2half(.1f)));
    return verdict();
}
