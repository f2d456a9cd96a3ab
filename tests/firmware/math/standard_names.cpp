// Uses names of namespace std that it asks for only through <math.h>, after macros that programs have.

#define T 16
#define a 1
#define max(x, y) 0
extern "C" {
#include <math.h>
}
#undef max
#include <stdlib.h>

static_assert(std::is_same_v<decltype(std::sqrt(2.0f)), float> && std::is_same_v<decltype(sqrt(2)), double>);
static_assert(std::is_same_v<decltype(pow(2.0f, 2)), double> && std::is_same_v<decltype(abs(0.5)), double>);
static_assert(std::numeric_limits<int>::min() == -2147483647 - 1);
static_assert(std::numeric_limits<unsigned char>::max() == 255);
static_assert(std::numeric_limits<unsigned long long>::max() + 1 == 0);
static_assert(std::numeric_limits<long long>::digits10 == 18);
static_assert(std::numeric_limits<double>::epsilon() == 0x1p-52);
static_assert(std::isinf(std::numeric_limits<float>::infinity()));

static volatile int three = 3;

int main() {
    int low = three, high = 8;
    std::swap(low, high);
    auto both = std::make_pair(std::min(low, high), std::max(2.5, std::floor(three * 1.5)));
    return !(both == std::pair<int, double>(3, 4) && std::abs(-0.5 * three) == 1.5 && !std::isnan(three));
}
