// Turns the cores' probe ports into the records that observe/probes.py reads.
#pragma once

#include <vector>

#include "design.h"
#include "protocol.h"

class Probes {
public:
    // `observe` has a bit for each Probe. `cycle` is the testbench's count.
    Probes(const Design& design, uint32_t observe, const uint64_t& cycle);

    void sample(bool busy) {
        for (const Core& core : cores_) sample(core, busy);
    }

    void transfer(bool write, uint32_t address, uint64_t mask, const uint8_t* data, unsigned bytes);

    std::vector<uint32_t> records;

private:
    using Lanes = std::vector<Port>;

    struct RegisterFile {
        Port valid, warp, number, mask, last;
        Lanes data;
    };

    struct Slot {
        Port valid, warp, pc, mask, stall, stall_pc;
    };

    struct Core {
        uint32_t index;
        std::vector<Slot> slots;
        // Of each slice, the integer file and then the float one.
        std::vector<RegisterFile> files;
        Port access_valid, access_warp, access_mask;
        Lanes access_addresses, access_data;
        Port pass_valid, pass_last, pass_kind;
    };

    bool observes(Probe kind) const { return observe_ >> uint32_t(kind) & 1; }
    Core find_core(const Design& design, uint32_t index) const;
    void sample(const Core& core, bool busy);
    void sample(const Core& core, const Slot& slot, bool busy);
    void begin(Probe kind, uint32_t core, uint32_t warp, uint32_t detail);
    void add(const Port& port) { records.push_back(port.get()); }
    void add(const Lanes& lanes);

    const uint32_t observe_;
    const uint64_t& cycle_;
    std::vector<Core> cores_;
};
