// Prints results that a float cannot hold. Compiled as C and as C++.

#include <math.h>
#include <stdio.h>

static volatile double large = 123456789.5, three = 3, tenth = 0.1;
static volatile float x = 2.5f;
static volatile int two = 2, odd = 16777217;
static volatile long long most = (1ll << 53) - 1;

int main(void) {
    double results[] = {
        floor(large), (double)(int)pow(three, 17), pow(3, 15 + two), sqrt(two), exp(0.5 * x), fmax(x, odd),
        (double)llrint(most), (double)log10l(1e15L * (three - 2)), fmin(tenth, x),
    };
    for (unsigned i = 0; i < sizeof results / sizeof *results; i++) printf("%a\n", results[i]);
    return 0;
}
