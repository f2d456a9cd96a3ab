// Seeded random delays. Without a seed there are none.
#pragma once

#include <cstdint>
#include <optional>

class Jitter {
public:
    explicit Jitter(std::optional<uint32_t> seed, uint64_t stream)
        : enabled_(seed.has_value()), state_(stream << 32 | seed.value_or(0)) {}

    // Whether to hold back this time. The odds change now and then, from never to nearly always, since
    // queues fill and drain only in long stalls and long bursts.
    bool stall() {
        if (!enabled_) return false;
        static constexpr unsigned SIXTEENTHS[] = {0, 0, 2, 8, 15};
        if (below(48) == 0) odds_ = SIXTEENTHS[below(5)];
        return below(16) < odds_;
    }

    uint32_t delay(uint32_t most) { return stall() ? below(most + 1) : 0; }

private:
    // A linear congruential generator, of which only the high half is used.
    uint32_t below(uint32_t bound) {
        state_ = state_ * 6364136223846793005u + 1442695040888963407u;
        return (state_ >> 32) * bound >> 32;
    }

    bool enabled_;
    uint64_t state_;
    unsigned odds_ = 8;
};
