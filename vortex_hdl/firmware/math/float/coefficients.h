// Written by float_coefficients.py. Change that, and run it again.

#pragma once

// NAME is the nearest float. NAME_LOW and NAME_LOWEST are what it leaves out.
#define LN2 (0x1.62e43p-1f)
#define LN2_LOW (-0x1.05c61p-29f)
#define LN10 (0x1.26bb1cp+1f)
#define LN10_LOW (-0x1.12aabap-25f)
#define LOG2_E (0x1.715476p+0f)
#define LOG2_E_LOW (0x1.4ae0cp-26f)
#define LOG10_E (0x1.bcb7b2p-2f)
#define LOG10_E_LOW (-0x1.5b235ep-27f)
#define LOG10_2 (0x1.344136p-2f)
#define LOG10_2_LOW (-0x1.ec10cp-27f)
#define HALF_PI (0x1.921fb6p+0f)
#define HALF_PI_LOW (-0x1.777a5cp-25f)
#define HALF_PI_LOWEST (-0x1.ee59dap-50f)
#define INVERSE_PI (0x1.45f306p-2f)
#define INVERSE_PI_LOW (0x1.b9391p-27f)
#define THIRD (0x1.555556p-2f)
#define THIRD_LOW (-0x1.555556p-27f)
#define LOG_PI (0x1.250d04p+0f)
#define HALF_LOG_2PI (0x1.d67f1cp-1f)

// 2 / pi in base 2^32, starting with its integer part.
#define TWO_OVER_PI_WORDS \
    0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab

// exp(x) - 1 = x + x^2 P(x)
// P on [-0.348, 0.348], for a relative error of 2^-31.1.
static inline float exp_polynomial(float x) {
    float sum = 0x1.9e69ecp-13f;
    sum = fused(sum, x, 0x1.6d3d0ap-10f);
    sum = fused(sum, x, 0x1.1112dep-7f);
    sum = fused(sum, x, 0x1.5554f6p-5f);
    sum = fused(sum, x, 0x1.555554p-3f);
    sum = fused(sum, x, 0x1.p-1f);
    return sum;
}

// exp(x) = 1 + x + x^2 / 2 + x^3 P(x)
// P on [-0.694, 0.694], for a relative error of 2^-25.4.
static inline float long_exp_polynomial(float x) {
    float sum = 0x1.9798a4p-13f;
    sum = fused(sum, x, 0x1.70eedp-10f);
    sum = fused(sum, x, 0x1.113188p-7f);
    sum = fused(sum, x, 0x1.554e8ap-5f);
    sum = fused(sum, x, 0x1.5554fcp-3f);
    return sum;
}

// 2^x = 1 + x P(x)
// P on [-0.5, 0.5], for a relative error of 2^-28.3.
static inline float exp2_polynomial(float x) {
    float sum = 0x1.416b5p-13f;
    sum = fused(sum, x, 0x1.5f082ep-10f);
    sum = fused(sum, x, 0x1.3b2dep-7f);
    sum = fused(sum, x, 0x1.c6af7cp-5f);
    sum = fused(sum, x, 0x1.ebfbdcp-3f);
    sum = fused(sum, x, 0x1.62e43p-1f);
    return sum;
}

// (exp(2 x) - 1) / 2 = x + x^2 + x^3 P(x)
// P on [-0.174, 0.174], for a relative error of 2^-26.1.
static inline float tanh_polynomial(float x) {
    float sum = 0x1.6c5c72p-5f;
    sum = fused(sum, x, 0x1.1225eap-3f);
    sum = fused(sum, x, 0x1.5555b6p-2f);
    sum = fused(sum, x, 0x1.5554b4p-1f);
    return sum;
}

// log(1 + x) = x - x^2 / 2 - x^3 P(x)
// P on [-0.293, 0.4143], for a relative error of 2^-24.9.
static inline float short_log_polynomial(float x) {
    float sum = -0x1.6467e4p-4f;
    sum = fused(sum, x, 0x1.243c4ep-3f);
    sum = fused(sum, x, -0x1.31773cp-3f);
    sum = fused(sum, x, 0x1.538152p-3f);
    sum = fused(sum, x, -0x1.98d796p-3f);
    sum = fused(sum, x, 0x1.000384p-2f);
    sum = fused(sum, x, -0x1.5556dap-2f);
    return sum;
}

// log(1 + x) = x + x^2 P(x)
// P on [-0.293, 0.4143], for a relative error of 2^-27.8.
static inline float log_polynomial(float x) {
    float sum = -0x1.383ebcp-4f;
    sum = fused(sum, x, 0x1.087e6p-3f);
    sum = fused(sum, x, -0x1.0f4f0ep-3f);
    sum = fused(sum, x, 0x1.226b2ap-3f);
    sum = fused(sum, x, -0x1.542402p-3f);
    sum = fused(sum, x, 0x1.99a428p-3f);
    sum = fused(sum, x, -0x1.000438p-2f);
    sum = fused(sum, x, 0x1.55555p-2f);
    sum = fused(sum, x, -0x1.fffff8p-2f);
    return sum;
}

// atanh(x) = x + x^3 / 3 + x^5 P(x^2)
// P on [0, 0.02945], for a relative error of 2^-36.8.
static inline float atanh_polynomial(float x) {
    float sum = 0x1.dfa1b2p-4f;
    sum = fused(sum, x, 0x1.24527ep-3f);
    sum = fused(sum, x, 0x1.999ap-3f);
    return sum;
}

// sin(x) = x + x^3 P(x^2)
// P on [0, 0.64], for a relative error of 2^-27.7.
static inline float sin_polynomial(float x) {
    float sum = -0x1.990f92p-13f;
    sum = fused(sum, x, 0x1.1106aep-7f);
    sum = fused(sum, x, -0x1.555544p-3f);
    return sum;
}

// cos(x) = 1 + x^2 P(x^2)
// P on [0, 0.64], for a relative error of 2^-32.6.
static inline float cos_polynomial(float x) {
    float sum = 0x1.999116p-16f;
    sum = fused(sum, x, -0x1.6c0af4p-10f);
    sum = fused(sum, x, 0x1.555548p-5f);
    sum = fused(sum, x, -0x1.p-1f);
    return sum;
}

// asin(x) = x + x^3 P(x^2)
// P on [0, 0.25], for a relative error of 2^-27.6.
static inline float asin_polynomial(float x) {
    float sum = 0x1.595c6p-5f;
    sum = fused(sum, x, 0x1.8c3e5p-6f);
    sum = fused(sum, x, 0x1.747bb8p-5f);
    sum = fused(sum, x, 0x1.330204p-4f);
    sum = fused(sum, x, 0x1.5555c8p-3f);
    return sum;
}

// atan(x) = x + x^3 P(x^2)
// P on [0, 1], for a relative error of 2^-25.8.
static inline float atan_polynomial(float x) {
    float sum = 0x1.7ec704p-9f;
    sum = fused(sum, x, -0x1.0c262ap-6f);
    sum = fused(sum, x, 0x1.61f8bcp-5f);
    sum = fused(sum, x, -0x1.355464p-4f);
    sum = fused(sum, x, 0x1.b4dffep-4f);
    sum = fused(sum, x, -0x1.230ab2p-3f);
    sum = fused(sum, x, 0x1.9978eep-3f);
    sum = fused(sum, x, -0x1.5554dcp-2f);
    return sum;
}

// erf(x) = x + x P(x^2)
// P on [0, 1], for a relative error of 2^-29.4.
static inline float erf_polynomial(float x) {
    float sum = 0x1.4771fcp-14f;
    sum = fused(sum, x, -0x1.a3515ep-11f);
    sum = fused(sum, x, 0x1.53f224p-8f);
    sum = fused(sum, x, -0x1.b7f71ap-6f);
    sum = fused(sum, x, 0x1.ce2ce6p-4f);
    sum = fused(sum, x, -0x1.81273ep-2f);
    sum = fused(sum, x, 0x1.06eba8p-3f);
    return sum;
}

// erfc(x) = exp(-x^2) P(q) / (x + 2), where q = (x - 2) / (x + 2)
// P on [-0.6, 0.68], for a relative error of 2^-22.8.
static inline float erfc_polynomial(float x) {
    float sum = -0x1.01ec3ap-10f;
    sum = fused(sum, x, 0x1.5d953cp-9f);
    sum = fused(sum, x, 0x1.ae8348p-8f);
    sum = fused(sum, x, -0x1.5ef14ep-6f);
    sum = fused(sum, x, -0x1.2aa24cp-5f);
    sum = fused(sum, x, 0x1.1e2c32p-2f);
    sum = fused(sum, x, -0x1.5fd384p-1f);
    sum = fused(sum, x, 0x1.058674p+0f);
    return sum;
}

// lgamma(2 + x) = x P(x)
// P on [-0.5, 0.5], for a relative error of 2^-25.9.
static inline float lgamma_polynomial(float x) {
    float sum = -0x1.aa8902p-15f;
    sum = fused(sum, x, -0x1.e9ef08p-12f);
    sum = fused(sum, x, 0x1.346f7p-11f);
    sum = fused(sum, x, -0x1.1ae014p-10f);
    sum = fused(sum, x, 0x1.793ddcp-9f);
    sum = fused(sum, x, -0x1.e52796p-8f);
    sum = fused(sum, x, 0x1.5134bcp-6f);
    sum = fused(sum, x, -0x1.13df1cp-4f);
    sum = fused(sum, x, 0x1.4a34ccp-2f);
    sum = fused(sum, x, 0x1.b0ee6p-2f);
    return sum;
}
