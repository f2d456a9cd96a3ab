#include "design.h"

#include <stdexcept>

#include "Vvortex.h"
#if VM_TRACE_FST
#include "verilated_fst_c.h"
#endif

struct Design::Model {
    VerilatedContext context;
    std::unique_ptr<Vvortex> top;
#if VM_TRACE_FST
    VerilatedFstC waves;
#endif

    void evaluate(bool clock) {
        top->clk = clock;
        top->eval();
#if VM_TRACE_FST
        waves.dump(context.time());
        context.timeInc(5);
#endif
    }
};

Design::Design(std::optional<uint32_t> state_seed, const char* waves) : model_(new Model) {
    VerilatedContext& context = model_->context;
    context.threads(1);
    if (state_seed) {
        context.randReset(2);
        // Verilator takes a positive seed; 0 would ask for a different one each time.
        context.randSeed(*state_seed % 0x7fffffff + 1);
    }
    context.traceEverOn(waves != nullptr);
    model_->top.reset(new Vvortex(&context));
    Vvortex& top = *model_->top;

    const struct {
        const char* name;
        Port port;
    } table[] = {
#define PORT(name) {#name, {&top.name, sizeof top.name}},
#include "ports.inc"
    };
    for (const auto& row : table) ports_[row.name] = row.port;

#if VM_TRACE_FST
    top.trace(&model_->waves, 99);
    model_->waves.open(waves);
    if (!model_->waves.isOpen()) throw std::runtime_error("Cannot open the file of waves");
#endif
}

Design::~Design() {
    model_->top->final();
#if VM_TRACE_FST
    model_->waves.close();
#endif
}

void Design::settle() { model_->evaluate(false); }

void Design::clock_edge() { model_->evaluate(true); }

Port Design::port(const std::string& name) const {
    if (!has(name)) throw std::runtime_error("The design has no port " + name);
    return ports_.at(name);
}
