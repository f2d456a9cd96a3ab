// Powers and roots. x^y = exp(y log(x)) multiplies the logarithm's error by up to 104, so that is a pair.

#include "internal.h"

// log(x) = n log(2) + 2 atanh(s), where s = f / (2 + f). For zero or infinity, only `high` counts.
static inline pair pair_log(float x) {
    if (RARELY(!is_finite_nonzero(x))) return (pair){x == 0 ? -INFINITY : x, 0};
    log_parts parts = log_reduced(x);
    float offset = parts.fraction - 1;
    float inverse = 1 / (2 + offset);
    pair s = {offset * inverse, 0};
    s.low = fused(-s.high, offset, fused(-2, s.high, offset)) * inverse;

    pair square = pair_product(s, s);
    pair series = exact_sum(THIRD, fused(square.high, atanh_polynomial(square.high), THIRD_LOW));
    pair tail = pair_product(pair_product(square, s), series);
    pair atanh = exact_sum(s.high, tail.high);
    atanh.low += s.low + tail.low;

    pair whole = pair_times((pair){LN2 * LOG_STEP, LN2_LOW * LOG_STEP}, parts.steps);
    pair sum = exact_sum(whole.high, 2 * atanh.high);
    return (pair){sum.high, fused(2, atanh.low, sum.low + whole.low)};
}

// |x|^y, where y log(|x|) is not a NaN.
static inline float power_of_magnitude(float x, pair y) {
    return pair_exp(pair_product(pair_log(magnitude(x)), y));
}

static inline pair pair_of_int(int n) { return exact_sum(n & ~0xff, n & 0xff); }

float powf(float x, float y) {
    if (RARELY(!isfinite(y) || isnan(x) || !is_finite_nonzero(x))) {
        if (x == 1 || y == 0 || (x == -1 && isinf(y))) return 1;
        if (isnan(x) || isnan(y)) return NAN;
    }
    // Every float from 2^24 up is an even integer.
    float near = limited(y, 0x1p24f);
    int whole = (int)near;
    if (RARELY((whole != near) & (x < 0) & (x > -INFINITY))) return NAN;
    word is_odd = whole & (whole == near);
    return flipped(power_of_magnitude(x, (pair){y, 0}), bits_of(x) & is_odd << 31);
}

float powrf(float x, float y) {
    if (RARELY(!(x > 0 && x < INFINITY && isfinite(y)))) {
        if (isnan(x) || isnan(y) || x < 0 || x == 1 || y == 0) return NAN;
    }
    return power_of_magnitude(x, (pair){y, 0});
}

float pownf(float x, int n) {
    if (RARELY(n == 0 || isnan(x))) return n == 0 ? 1 : NAN;
    return flipped(power_of_magnitude(x, pair_of_int(n)), bits_of(x) & (word)n << 31);
}

float rootnf(float x, int n) {
    if (RARELY((n == 0) | isnan(x) | ((x < 0) & !(n & 1)))) return NAN;
    float degree = n, inverse = 1 / degree;
    pair y = {inverse, fused(-inverse, degree, 1) * inverse};
    return flipped(power_of_magnitude(x, y), bits_of(x) & (word)n << 31);
}

float rsqrtf(float x) { return 1 / square_root(x); }

float cbrtf(float x) {
    if (RARELY(!is_finite_nonzero(x))) return x + x;
    int exponent;
    float cube = normalized(magnitude(x), &exponent);
    int third = (int)((word)(exponent + 150) / 3) - 50;
    cube = unscaled(cube, 3 * third - exponent);

    // A float's bits are nearly its logarithm, which gives cube^(-1/3) to 4%.
    // Newton's steps on that need no division.
    float inverse = from_bits(ONE_BITS / 3 * 4 - (1 << 19) - bits_of(cube) / 3);
    for (int step = 0; step < 2; step++)
        inverse = fused(inverse * THIRD, fused(-cube * inverse, inverse * inverse, 1), inverse);
    float slope = inverse * inverse;
    float root = cube * slope;
    pair square = exact_product(root, root);
    float residual = fused(-square.low, root, fused(-square.high, root, cube));
    return with_sign(fused(residual, slope * THIRD, root) * power_of_two(third), x);
}

float hypotf(float x, float y) {
    float larger = __builtin_fmaxf(magnitude(x), magnitude(y));
    if (RARELY(larger == INFINITY)) return INFINITY;
    // Scaling keeps the larger square from overflowing or underflowing.
    int exponent = (int)(bits_of(larger) >> FRACTION_BITS) - EXPONENT_BIAS;
    exponent -= exponent >> 2;
    x *= power_of_two(-exponent);
    y *= power_of_two(-exponent);
    return square_root(fused(x, x, y * y)) * power_of_two(exponent);
}
