// Drives the port through which the caches stay warm. sim/testbench/cache_keeper.py does the same.
#pragma once

#include <set>
#include <unordered_set>

#include "design.h"

// The host knows which lines it has changed. But the GPU may itself store to a line of code, which no
// instruction cache would notice, so those stores are noted here.
class Keeper {
public:
    explicit Keeper(const Design& design)
        : keep_(design.port("keeper_keep")),
          valid_(design.port("keeper_eviction_valid")),
          ready_(design.port("keeper_eviction_ready")),
          address_(design.port("keeper_eviction_payload")),
          fetches_(design.port("memory_probe_fetches")),
          fetched_address_(design.port("memory_probe_fetched_address")),
          request_valid_(design.port("memory_request_valid")),
          request_write_(design.port("memory_request_write")),
          request_address_(design.port("memory_request_address")) {}

    void sample() {
        if (!watching_) return;
        if (fetches_.get()) code_.insert(fetched_address_.get() / LONGEST_LINE);
        if (!request_valid_.get() || !request_write_.get()) return;
        if (code_.count(request_address_.get() / LONGEST_LINE)) stale_.insert(request_address_.get());
    }

    // The next run starts with empty caches.
    void empty() {
        keep_.set(0), valid_.set(0);
        code_.clear(), stale_.clear();
    }

    // Takes the payload of Request::KEEP. `tick` lets a cycle pass.
    template <typename Words, typename Tick>
    void instruct(const Words& words, Tick tick) {
        watching_ = true;
        if (!words.at(0)) return empty();
        keep_.set(1);
        stale_.insert(words.begin() + 1, words.end());
        for (const uint32_t address : stale_) {
            address_.set(address), valid_.set(1);
            while (!ready_.get()) tick();
            tick();
        }
        valid_.set(0);
        stale_.clear();
    }

private:
    static constexpr uint32_t LONGEST_LINE = 64;

    Port keep_, valid_, ready_, address_;
    Port fetches_, fetched_address_, request_valid_, request_write_, request_address_;
    bool watching_ = false;
    std::unordered_set<uint32_t> code_;
    std::set<uint32_t> stale_;
};
