// The GPU with everything that its ports need: a clock, a reset, memory, a console and a host.
#pragma once

#include "keeper.h"
#include "memory.h"

class Testbench {
public:
    Testbench(const Settings& settings, const char* waves);

    void reset();
    void tick();
    // Runs until the GPU is idle, `cycles` have passed, the guard suspects a store, or enough output waits to
    // be worth handing over.
    void run(uint32_t cycles);
    uint32_t read_register(uint32_t address);
    void write_register(uint32_t address, uint32_t value);
    // Takes the payload of Request::KEEP.
    void keep(const std::vector<uint32_t>& words);
    // Those of the latest run, once a DRAM has done all that the run asked of it.
    Events events();

    bool busy() const { return busy_.get(); }
    // The busy cycles of the latest run.
    uint64_t cycle() const { return cycle_; }
    Storage& storage() { return memory_.storage; }
    Guard& guard() { return guard_; }
    std::vector<uint32_t>& records() { return probes_.records; }

    // A word for each byte: core, warp, lane and value.
    std::vector<uint32_t> console;

private:
    const Settings settings_;
    uint64_t cycle_ = 0;
    Design design_;
    Probes probes_;
    Guard guard_;
    Keeper keeper_;
    Memory memory_;
    Jitter console_pressure_;
    Port reset_, busy_;
    Port control_address_, control_write_, control_write_data_, control_read_data_;
    Port console_valid_, console_ready_, console_byte_, console_core_, console_warp_, console_lane_;
};
