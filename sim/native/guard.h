// Watches the cores' stores as they issue, for those outside the ranges that the host has allowed.
#pragma once

#include <map>
#include <vector>

#include "design.h"
#include "protocol.h"

// A store reaches memory some cycles after it issues. The testbench pauses in between, and the host says
// whether the address belongs to a buffer after all. sim/testbench/store_guard.py does the same.
class Guard {
public:
    explicit Guard(const Design& design);

    // Takes the payload of Request::GUARD.
    void instruct(const std::vector<uint32_t>& words);

    void sample() {
        if (!watching_) return;
        for (const Core& core : cores_)
            if (core.stores.get()) check(core);
    }

    // Whether memory must ignore the GPU's writes.
    bool frozen() const { return frozen_; }

    // SUSPECT_WORDS for each lane's store that is outside the ranges.
    std::vector<uint32_t> suspects;

private:
    struct Core {
        uint32_t index;
        Port stores, warp, mask, size, pc;
        std::vector<Port> addresses;
    };

    void check(const Core& core);

    std::vector<Core> cores_;
    // The first address of each range, by its last.
    std::map<uint32_t, uint32_t> allowed_;
    bool watching_ = false, frozen_ = false;
};
