// One channel of DRAM and its controller. All times are cycles of the memory's clock.
//
//     add -> queue of reads  -+- admit -> a queue for each bank - schedule -> activate, transfer, precharge
//         -> queue of writes -+
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "dram_part.h"

// A read of the GPU's, which is done when the last of its bursts is.
struct DramRead {
    uint32_t unissued_bursts;
    uint64_t done;
};

// What one column command moves.
struct Burst {
    // Its address, in bursts.
    uint32_t number;
    uint32_t channel, rank, row;
    // These count across the ranks of a channel.
    uint32_t group, bank;
    // Null for a write.
    DramRead* read;
};

struct DramEvents {
    uint64_t row_hits = 0, row_misses = 0, refreshes = 0;
};

// Issues at most one command a cycle. A row stays open until another is needed or its rank is refreshed.
// Each limit of timing is kept as the first cycle in which a command may be issued.
class Channel {
public:
    Channel(const DramPart& part, DramEvents& events)
        : part_(part),
          events_(events),
          banks_(part.ranks * part.bank_groups * part.banks_per_group),
          groups_(part.ranks * part.bank_groups),
          ranks_(part.ranks),
          refresh_at_(part.t_refi / part.ranks) {}

    // Returns false if there is no room. A write joins one that waits for the same burst.
    bool add(const Burst& burst) {
        const bool batched = !burst.read && !part_.in_order;
        std::vector<Burst>& queue = batched ? writes_ : reads_;
        const auto same = [&](const Burst& other) { return other.number == burst.number; };
        if (!batched || std::none_of(queue.begin(), queue.end(), same)) {
            if (queue.size() == part_.queue_depth) return false;
            queue.push_back(burst);
            unwritten_ += !burst.read;
        }
        may_admit_ = true;
        return true;
    }

    void tick(uint64_t now) {
        if (now >= refresh_at_) refresh(now);
        if (now >= schedule_at_ && now >= command_at_) schedule(now);
        if (may_admit_) admit();
    }

    // Whether writes are under way, besides the few that wait for a batch.
    bool writing() const { return unwritten_ > few_writes(); }
    bool empty() const { return !admitted_ && reads_.empty() && writes_.empty(); }
    void flush() { batch_ = writes_.size(), may_admit_ = true; }

private:
    static constexpr uint64_t NEVER = UINT64_MAX;
    // A row that has served this many bursts may be closed for an older one, although others want it.
    static constexpr uint32_t FAIR_SHARE = 4;

    struct Bank {
        std::vector<Burst> queue;
        bool open = false;
        uint32_t row = 0, served = 0;
        uint64_t activate_at = 0, column_at = 0, precharge_at = 0;
    };

    struct Group {
        uint64_t activate_at = 0, read_at = 0, write_at = 0;
    };

    struct Rank {
        // When each of the last four activations leaves the window of tFAW, the oldest first.
        std::array<uint64_t, 4> window{};
    };

    static void delay(uint64_t& time, int64_t until) { time = std::max<int64_t>(time, until); }

    uint32_t few_writes() const { return part_.in_order ? 0 : part_.queue_depth / 4; }

    // Moves the oldest burst whose bank has room for it. Turning the data bus round is slow, so writes go in
    // batches: when their queue is full, or when it has more than a few and the banks are idle. In order,
    // the banks get one burst at a time.
    void admit() {
        may_admit_ = false;
        if (part_.in_order && admitted_) return;
        const bool worthwhile = writes_.size() > few_writes() && !admitted_;
        if (!batch_ && (worthwhile || writes_.size() == part_.queue_depth)) batch_ = writes_.size();
        std::vector<Burst>& queue = batch_ ? writes_ : reads_;
        for (auto burst = queue.begin(); burst != queue.end(); ++burst) {
            std::vector<Burst>& next = banks_[burst->bank].queue;
            if (next.size() == part_.bank_queue_depth) continue;
            next.push_back(*burst);
            queue.erase(burst);
            ++admitted_, batch_ -= batch_ > 0;
            may_admit_ = true, schedule_at_ = 0;
            return;
        }
    }

    // The banks take turns, and the first that has a command ready issues it.
    void schedule(uint64_t now) {
        schedule_at_ = NEVER;
        for (size_t count = admitted_ ? banks_.size() : 0; count; --count) {
            turn_ = (turn_ + 1) & (banks_.size() - 1);
            if (!banks_[turn_].queue.empty() && serve(banks_[turn_], now)) return;
        }
    }

    // First-ready: a burst to the open row passes older ones to other rows. Returns whether it issued.
    bool serve(Bank& bank, uint64_t now) {
        const auto reached = [&](uint64_t time) {
            schedule_at_ = std::min(schedule_at_, time);
            return time <= now;
        };
        const Burst& oldest = bank.queue.front();
        const Group& group = groups_[oldest.group];
        if (!bank.open) {
            const uint64_t neighbours = std::max(group.activate_at, ranks_[oldest.rank].window[0]);
            if (!reached(std::max(bank.activate_at, neighbours))) return false;
            activate(oldest, now);
            return true;
        }
        const auto hits = [&](const Burst& burst) { return burst.row == bank.row; };
        auto burst = std::find_if(bank.queue.begin(), bank.queue.end(), hits);
        const bool gives_way = burst == bank.queue.end() || (!hits(oldest) && bank.served >= FAIR_SHARE);
        if (gives_way && reached(bank.precharge_at)) {
            precharge(bank, now);
            return true;
        }
        for (; burst != bank.queue.end(); ++burst) {
            const uint64_t bus_free = burst->read ? group.read_at : group.write_at;
            if (!hits(*burst) || !reached(std::max(bank.column_at, bus_free))) continue;
            transfer(*burst, now);
            bank.queue.erase(burst);
            --admitted_, may_admit_ = true;
            return true;
        }
        return false;
    }

    void transfer(const Burst& burst, int64_t now) {
        Bank& bank = banks_[burst.bank];
        const int64_t length = part_.burst_cycles, end = now + (burst.read ? part_.cl : part_.cwl) + length;
        // Data from another driver may begin tRTRS after these end.
        const int64_t released = end + part_.t_rtrs;
        const uint32_t first = burst.rank * part_.bank_groups;
        for (uint32_t index = 0; index < groups_.size(); ++index) {
            Group& group = groups_[index];
            const bool near = index == burst.group, same_rank = index - first < part_.bank_groups;
            const int64_t next = now + std::max<int64_t>(length, near ? part_.t_ccd_l : part_.t_ccd_s);
            if (burst.read) {
                delay(group.read_at, same_rank ? next : released - part_.cl);
                delay(group.write_at, released - part_.cwl);
            } else {
                delay(group.write_at, same_rank ? next : now + length);
                const int64_t stored = end + (near ? part_.t_wtr_l : part_.t_wtr_s);
                delay(group.read_at, same_rank ? stored : released - part_.cl);
            }
        }
        ++(bank.served++ ? events_.row_hits : events_.row_misses);
        delay(bank.precharge_at, burst.read ? now + part_.t_rtp : end + part_.t_wr);
        if (part_.in_order) command_at_ = now + length;
        if (burst.read) {
            --burst.read->unissued_bursts;
            delay(burst.read->done, end + part_.controller_cycles);
        } else {
            --unwritten_;
        }
    }

    void activate(const Burst& burst, uint64_t now) {
        Bank& bank = banks_[burst.bank];
        bank.open = true, bank.served = 0, bank.row = burst.row;
        bank.column_at = now + part_.t_rcd, bank.precharge_at = now + part_.t_ras;
        const uint32_t first = burst.rank * part_.bank_groups;
        for (uint32_t index = first; index < first + part_.bank_groups; ++index)
            delay(groups_[index].activate_at, now + (index == burst.group ? part_.t_rrd_l : part_.t_rrd_s));
        auto& window = ranks_[burst.rank].window;
        window = {window[1], window[2], window[3], now + part_.t_faw};
    }

    void precharge(Bank& bank, uint64_t now) {
        bank.open = false;
        bank.activate_at = now + part_.t_rp;
    }

    // The ranks take turns. One closes its rows as soon as it may, and then serves nothing for tRFC.
    void refresh(uint64_t now) {
        const uint32_t count = part_.bank_groups * part_.banks_per_group;
        const auto first = banks_.begin() + refreshed_rank_ * count, last = first + count;
        uint64_t start = std::max(now, command_at_);
        for (auto bank = first; bank != last; ++bank) {
            if (bank->open) precharge(*bank, std::max({now, command_at_, bank->precharge_at}));
            delay(start, bank->activate_at);
        }
        for (auto bank = first; bank != last; ++bank) bank->activate_at = start + part_.t_rfc;
        refreshed_rank_ = (refreshed_rank_ + 1) % part_.ranks;
        refresh_at_ += part_.t_refi / part_.ranks;
        schedule_at_ = 0;
        ++events_.refreshes;
    }

    const DramPart part_;
    DramEvents& events_;
    std::vector<Bank> banks_;
    std::vector<Group> groups_;
    std::vector<Rank> ranks_;
    // Every queue has its oldest first. A controller that keeps the order has its writes among the reads.
    std::vector<Burst> reads_, writes_;
    uint32_t admitted_ = 0, unwritten_ = 0, batch_ = 0, turn_ = 0, refreshed_rank_ = 0;
    uint64_t refresh_at_, command_at_ = 0;
    // These skip steps that would find nothing to do, and so only save the simulation time.
    bool may_admit_ = false;
    uint64_t schedule_at_ = NEVER;
};
