// The memory behind the GPU's memory port. sim/testbench/memory_port.py has the same timing.
#pragma once

#include <deque>

#include "../dram/dram.h"
#include "design.h"
#include "guard.h"
#include "jitter.h"
#include "probes.h"
#include "settings.h"
#include "storage.h"

struct Events : std::array<uint64_t, EVENT_COUNT> {
    uint64_t& operator[](Event event) { return at(size_t(event)); }
};

// A request takes effect in the cycle that accepts it. A DRAM decides when that is, and when a read is
// answered. Without one a read takes `memory_latency` cycles and uses up the bandwidth of the whole bus, and
// a write that of the words that it changes.
class Memory {
public:
    Memory(const Design& design, const Settings& settings, Probes& probes, const Guard& guard);

    // Each cycle: drives the GPU's inputs, and then acts on the handshakes.
    void drive();
    void sample();
    // Forgets the requests in flight.
    void reset();
    // Returns whether the DRAM has work left.
    bool flush() { return dram_ && dram_->flush(); }
    Events events() const;

    Storage storage;

private:
    struct Response {
        uint64_t due;
        bool error;
        std::array<uint8_t, 64> data;
    };

    void begin_run();
    void answer(Response& response, uint64_t latency, uint64_t wait);
    void accept_read(uint32_t address);
    void accept_write(uint32_t address, uint64_t mask);
    bool is_unmapped(uint32_t first, uint32_t last) const;

    const Settings& settings_;
    Probes& probes_;
    const Guard& guard_;
    Jitter back_pressure_, latency_;
    Port request_valid_, request_ready_, request_write_, request_address_, request_mask_, request_data_;
    Port response_valid_, response_ready_, response_data_, response_error_;
    Port writes_pending_, write_error_, write_error_address_, starts_;
    const unsigned bus_bytes_;

    uint64_t now_ = 0;
    // Bytes that were accepted and that the bandwidth has not yet paid for.
    uint32_t backlog_ = 0;
    uint64_t writes_land_ = 0;
    std::optional<uint32_t> failed_write_;
    std::deque<Response> responses_;
    std::optional<Dram> dram_;
    // The last so many of the responses, which wait for the DRAM.
    size_t unanswered_ = 0;
    Events events_{};
};
