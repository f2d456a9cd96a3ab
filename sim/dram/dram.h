// The timing of DRAM behind the GPU's memory port. It holds no data: those move when a request is accepted.
#pragma once

#include <deque>

#include "channel.h"

// Cuts requests into bursts, deals those to the channels, and answers the reads in order. `tick` is a cycle
// of the GPU, and so is the unit of the latencies.
class Dram {
public:
    explicit Dram(const DramPart& part) : part_(part), channels_(part.channels, Channel(part, events)) {}
    Dram(const Dram&) = delete;

    void tick() {
        ++gpu_cycle_;
        for (phase_ += part_.memory_khz; phase_ >= part_.gpu_khz; phase_ -= part_.gpu_khz) {
            while (!arriving_.empty() && channels_[arriving_[0].channel].add(arriving_[0]))
                arriving_.pop_front();
            for (Channel& channel : channels_) channel.tick(now_);
            ++now_;
        }
        for (; answers_ < reads_.size(); ++answers_) {
            Read& read = reads_[answers_];
            if (read.unissued_bursts || read.done > now_) break;
            read.latency = gpu_cycle_ - read.accepted;
        }
    }

    // Whether a request may be made in this cycle.
    bool ready() const { return arriving_.empty(); }

    // A read of the next bytes of a burst that has yet to be answered needs none of its own.
    void read(uint32_t address, uint32_t bytes) {
        const bool continues = !reads_.empty() && address == next_address_ && address % part_.burst_bytes;
        Read& read = reads_.emplace_back();
        read.accepted = gpu_cycle_;
        next_address_ = address + bytes;
        for (uint32_t offset = 0; offset < bytes && !continues; offset += part_.burst_bytes) {
            arriving_.push_back(locate(address + offset, &read));
            ++read.unissued_bursts;
        }
    }

    // `mask` has a bit for each byte from `address` on.
    void write(uint32_t address, uint64_t mask) {
        const uint32_t step = std::min(part_.burst_bytes, 64u);
        for (uint32_t offset = 0; offset < 64; offset += step)
            if (mask >> offset << (64 - step)) arriving_.push_back(locate(address + offset, nullptr));
    }

    // Whether the oldest read has its data.
    bool answering() const { return answers_; }

    // Forgets that read, and returns its latency.
    uint64_t take_answer() {
        const uint64_t latency = reads_.front().latency;
        reads_.pop_front(), --answers_;
        return latency;
    }

    bool writing() const {
        const auto has_writes = [](const Channel& channel) { return channel.writing(); };
        if (!ready() && !arriving_[0].read) return true;
        return std::any_of(channels_.begin(), channels_.end(), has_writes);
    }

    // Sends off the writes that wait for a batch. Returns whether any work is left.
    bool flush() {
        bool busy = !ready() || answers_ < reads_.size();
        for (Channel& channel : channels_) channel.flush(), busy |= !channel.empty();
        return busy;
    }

    DramEvents events;

private:
    struct Read : DramRead {
        uint64_t accepted, latency;
    };

    Burst locate(uint32_t address, DramRead* read) const {
        const uint64_t number = address / part_.burst_bytes;
        const auto field = [&](uint32_t shift, uint32_t count) { return uint32_t(number >> shift) % count; };
        const uint32_t rank = field(part_.rank_shift, part_.ranks);
        const uint32_t group = rank * part_.bank_groups + field(part_.group_shift, part_.bank_groups);
        const uint32_t bank = group * part_.banks_per_group + field(part_.bank_shift, part_.banks_per_group);
        const uint32_t channel = field(part_.channel_shift, part_.channels), row = number >> part_.row_shift;
        return {uint32_t(number), channel, rank, row, group, bank, read};
    }

    const DramPart part_;
    std::vector<Channel> channels_;
    // The bursts of the latest request that no channel has taken yet.
    std::deque<Burst> arriving_;
    // The first `answers_` of them have their data.
    std::deque<Read> reads_;
    size_t answers_ = 0;
    uint32_t next_address_ = 0;
    // The memory's cycle, and how far the GPU's clock is into the next.
    uint64_t now_ = 0, phase_ = 0;
    uint64_t gpu_cycle_ = 0;
};
