// Prints what <math.h> gives for a few arguments. Compiled as C and as C++.

#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
#include <cmath>
using std::fmax, std::isnan, std::pow, std::sin;
#else
#include <math.h>
#endif

#define SHOW(expression) printf("%s = %a\n", #expression, (double)(expression))

static volatile float x = 2.5f, y = -0.75f, huge = 1e30f, zero = 0;
static volatile int n = 3;

int main(void) {
    float first, second;
    int whole;
    SHOW(expf(x));
    SHOW(logf(x));
    SHOW(sinf(huge));
    SHOW(atan2f(y, x));
    SHOW(tgammaf(y));
    SHOW(fmodf(huge, x));
    SHOW(sqrtf(x));
    SHOW(nearbyintf(x));
    SHOW(lrintf(x));
    SHOW(lroundf(x));
    SHOW(llrintf(y * 0x1p40f));
    SHOW(llroundf(y));
    SHOW(scalbnf(x, n));
    SHOW((sincosf(y, &first, &second), first - second));
    SHOW((lgammaf_r(y, &whole), whole));
    SHOW((lgammaf_r(-zero, &whole), whole));
    SHOW(sin(x));
    SHOW(pow(x, n));
    SHOW(fmax(y, 0));
    SHOW(!!isnan(nanf("")) + !!isinf(x / zero) + !!signbit(y) + !!isfinite(x) + !!isless(y, x));
    SHOW(fpclassify(x / huge / 1e10f) == FP_SUBNORMAL);
    return 0;
}
