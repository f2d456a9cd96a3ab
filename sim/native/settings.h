// What the host asks of a simulation. backends/options.py describes the fields.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dram_part.h"

struct Settings {
    struct Range {
        uint32_t first, last;
    };

    uint32_t memory_latency;
    uint32_t memory_bandwidth;
    std::optional<uint32_t> jitter_seed;
    std::optional<uint32_t> state_seed;
    // A bit for each kind of probe record to report.
    uint32_t observe;
    // With one, the latency and the bandwidth do not apply.
    std::optional<DramPart> dram;
    std::vector<Range> unmapped;
};
