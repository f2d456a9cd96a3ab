// The native harness's design, made to write its coverage counts to $VORTEX_HDL_COVERAGE when it ends.
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "Vvortex.h"
#include "verilated_cov.cpp"

static void write_counts(VerilatedContext& context) {
    const std::string directory = std::getenv("VORTEX_HDL_COVERAGE");
    context.coveragep()->write(directory + "/" + std::to_string(getpid()) + ".dat");
}

#define final() final(), write_counts(model_->context)
#include "../../sim/native/design.cpp"
