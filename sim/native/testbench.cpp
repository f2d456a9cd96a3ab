#include "testbench.h"

namespace {

constexpr int RESET_CYCLES = 2;
constexpr size_t MOST_WAITING_WORDS = 1 << 20;

}  // namespace

Testbench::Testbench(const Settings& settings, const char* waves)
    : settings_(settings),
      design_(settings.state_seed, waves),
      probes_(design_, settings.observe, cycle_),
      guard_(design_),
      keeper_(design_),
      memory_(design_, settings_, probes_, guard_),
      console_pressure_(settings.jitter_seed, 3),
      reset_(design_.port("rst")),
      busy_(design_.port("busy")),
      control_address_(design_.port("control_address")),
      control_write_(design_.port("control_write")),
      control_write_data_(design_.port("control_write_data")),
      control_read_data_(design_.port("control_read_data")),
      console_valid_(design_.port("console_valid")),
      console_ready_(design_.port("console_ready")),
      console_byte_(design_.port("console_byte")),
      console_core_(design_.port("console_core")),
      console_warp_(design_.port("console_warp")),
      console_lane_(design_.port("console_lane")) {
    reset();
}

// The outputs mean nothing until the reset is over, so no handshake counts.
void Testbench::reset() {
    memory_.reset();
    memory_.drive();
    keeper_.empty();
    control_write_.set(0);
    reset_.set(1);
    for (int cycle = 0; cycle < RESET_CYCLES; ++cycle) {
        design_.settle();
        design_.clock_edge();
    }
    reset_.set(0);
    console.clear();
    records().clear();
}

void Testbench::tick() {
    memory_.drive();
    console_ready_.set(!console_pressure_.stall());
    design_.settle();

    const bool was_busy = busy();
    probes_.sample(was_busy);
    guard_.sample();
    keeper_.sample();
    memory_.sample();
    if (console_valid_.get() && console_ready_.get())
        console.push_back(console_core_.get() | console_warp_.get() << 8 | console_lane_.get() << 16 |
                          console_byte_.get() << 24);

    design_.clock_edge();
    if (was_busy) ++cycle_;
    else if (busy()) cycle_ = 0;
}

void Testbench::run(uint32_t cycles) {
    const auto has_room = [&] { return console.size() + records().size() < MOST_WAITING_WORDS; };
    for (; cycles && busy() && guard_.suspects.empty() && has_room(); --cycles) tick();
}

uint32_t Testbench::read_register(uint32_t address) {
    control_address_.set(address);
    tick();
    return control_read_data_.get();
}

void Testbench::write_register(uint32_t address, uint32_t value) {
    control_address_.set(address);
    control_write_data_.set(value);
    control_write_.set(1);
    tick();
    control_write_.set(0);
}

void Testbench::keep(const std::vector<uint32_t>& words) {
    keeper_.instruct(words, [this] { tick(); });
}

Events Testbench::events() {
    while (!busy() && memory_.flush()) tick();
    Events events = memory_.events();
    events[Event::L2_HITS] = design_.port("memory_probe_l2_hits").get();
    events[Event::L2_MISSES] = design_.port("memory_probe_l2_misses").get();
    events[Event::L2_STORES] = design_.port("memory_probe_l2_stores").get();
    return events;
}
