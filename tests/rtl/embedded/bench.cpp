// Clocks the user's design until both of its GPUs are done, and prints what they left.
#include <cinttypes>
#include <cstdio>

#include "Vuser.h"

int main() {
    Vuser user;
    for (int cycle = 0; cycle < 40000 && !user.done; cycle++) {
        user.rst = cycle < 2;
        for (int level : {0, 1}) {
            user.clk = level;
            user.eval();
        }
    }
    std::printf("%d %016" PRIx64 " %016" PRIx64 "\n", user.done, user.exit_codes, user.totals);
}
