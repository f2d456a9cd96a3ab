// Whether one access must come before another, in whatever order the warps run.
//
// In a launch only OpenCL's rules count: an item's own order, its group's barriers, and its sub-group's
// meetings. In other programs the hardware's count too: `bar`, `wspawn`, and the lanes of a warp meeting.
//
// Atomics order accesses more generously than the language promises, which keeps the record of them small
// and raises no false alarm: a thread that uses a value which an atomic wrote at some time comes after all
// that was done before then by groups which have since done an atomic write.
#pragma once
#include "groups.h"

// Who made an access, and when.
struct Stamp {
    // 0 if there was no access.
    Word pc = 0;
    Word group = 0;
    uint64_t time : 35 = 0, thread : 16 = 0, index : 11 = 0, in_item : 1 = false, atomic : 1 = false;
};

// What the sanitizer keeps beside a lane.
struct Thread {
    Word id = 0;
    // Its work-item, if the group is not null.
    std::shared_ptr<Group> group;
    Word group_number = 0, index = 0;
    // ATOMIC, COPYING or PLAIN, and the PC of the hint that said so.
    Note manner = Note::PLAIN;
    Word manner_pc = 0;
    // The PCs of the calls that it is in.
    std::vector<Word> calls;
    Shadow registers[REGISTERS];

    Item& item() const { return group->items[index]; }
    Actor at(Word pc, Deed deed = {}) const {
        return {id, pc, Word(deed), group != nullptr, group_number, index};
    }
};

class Order {
public:
    Time now = 1;

    Order(const Settings& settings, bool is_launch)
        : is_launch_(is_launch), threads_(settings.threads), core_threads_(settings.warps * settings.threads),
          warps_(settings.cores * settings.warps,
                 {std::vector<Time>(is_launch ? 0 : settings.cores * settings.warps)}),
          cores_(settings.cores) {}

    Stamp stamp(const Thread& thread, Word pc, bool atomic) const {
        return {pc, thread.group_number, now, thread.id, thread.index, thread.group != nullptr, atomic};
    }

    // The cores of a C program each have a grid of their own, since one may be a launch ahead of another.
    uint64_t group_key(Word thread, Word group) const {
        return uint64_t{is_launch_ ? 0 : thread / core_threads_} << 32 | group;
    }

    bool in_other_group(const Stamp& stamp, const Thread& thread) const {
        return in_same_grid(stamp, thread) && stamp.group != thread.group_number;
    }

    // 0 within a sub-group, 1 within a group, and 2 beyond.
    unsigned distance(const Stamp& stamp, const Thread& thread) const {
        if (!in_same_grid(stamp, thread))
            return 1 + (stamp.thread / core_threads_ != thread.id / core_threads_);
        return stamp.group != thread.group_number ? 2 : stamp.index / threads_ != thread.index / threads_;
    }

    bool precedes(const Stamp& stamp, const Thread& thread) const {
        if (!stamp.pc) return true;
        if (!in_same_grid(stamp, thread))
            return in_same_warp(stamp, thread) || by_hardware(stamp, thread) || by_atomics(stamp, thread);
        const Item& item = thread.item();
        // The hardware orders two groups only while they share a warp, not because one takes the other's
        // place.
        if (stamp.group != thread.group_number)
            return by_atomics(stamp, thread) ||
                   (stamp.time >= item.began && in_same_warp(stamp, thread) && by_hardware(stamp, thread));
        const Word width = item.met_items ? item.met_items : threads_;
        return stamp.index == thread.index ||
               stamp.time < std::max(thread.group->passed, item.acquired_locally) ||
               (stamp.time < item.met && stamp.index / width == thread.index / width) ||
               by_hardware(stamp, thread) || by_atomics(stamp, thread);
    }

    // The thread has done an atomic write, which has its stamp already.
    void release(const Thread& thread, bool local) {
        ++now;
        cores_[thread.id / core_threads_].released = now;
        if (thread.group && !local) released_[group_key(thread.id, thread.group_number)] = now;
    }

    // It uses the value of that atomic write.
    void acquire(const Thread& thread, const Stamp& write, bool local) {
        Time& acquired = !thread.group ? warps_[thread.id / threads_].acquired
                         : local       ? thread.item().acquired_locally
                                       : thread.item().acquired;
        acquired = std::max<Time>(acquired, write.time + 1);
    }

    void lanes_meet(const Warp& warp) {
        if (!is_launch_) warps_[warp.global_index].knows[warp.global_index] = ++now;
    }

    // Each of the warps comes after all that any of them came after. `wspawn` waits for the whole core.
    void warps_meet(const std::vector<Warp*>& warps, Wait reason) {
        if (is_launch_) return;
        std::vector<unsigned> arrivals;
        for (const Warp* warp : warps) arrivals.push_back(warp->global_index);
        ++now;
        if (reason == Wait::WSPAWN) {
            for (const Warp& warp : warps[0]->core.warps) arrivals.push_back(warp.global_index);
            cores_[warps[0]->core.index].spawned = now;
        }
        WarpOrder joint{std::vector<Time>(warps_.size())};
        for (unsigned arrival : arrivals) {
            std::ranges::transform(joint.knows, warps_[arrival].knows, joint.knows.begin(), std::ranges::max);
            joint.knows[arrival] = now;
            joint.acquired = std::max(joint.acquired, warps_[arrival].acquired);
        }
        for (const Warp* warp : warps) warps_[warp->global_index] = joint;
    }

private:
    struct WarpOrder {
        // For each warp, the time until which its accesses precede this one's.
        std::vector<Time> knows;
        Time acquired = 0;
    };
    struct CoreOrder {
        Time spawned = 0, released = 0;
    };

    bool in_same_warp(const Stamp& stamp, const Thread& thread) const {
        return stamp.thread / threads_ == thread.id / threads_;
    }

    bool in_same_grid(const Stamp& stamp, const Thread& thread) const {
        if (!stamp.in_item || !thread.group) return false;
        const Word core = thread.id / core_threads_;
        return is_launch_ || (stamp.thread / core_threads_ == core && stamp.time >= cores_[core].spawned);
    }

    bool by_hardware(const Stamp& stamp, const Thread& thread) const {
        return !is_launch_ && stamp.time < warps_[thread.id / threads_].knows[stamp.thread / threads_];
    }

    bool by_atomics(const Stamp& stamp, const Thread& thread) const {
        Time acquired = warps_[thread.id / threads_].acquired;
        if (thread.group) acquired = std::max({acquired, thread.group->acquired, thread.item().acquired});
        if (stamp.time >= acquired) return false;
        if (!in_same_grid(stamp, thread)) return stamp.time < cores_[stamp.thread / core_threads_].released;
        const auto released = released_.find(group_key(stamp.thread, stamp.group));
        return released != released_.end() && stamp.time < released->second;
    }

    const bool is_launch_;
    const Word threads_, core_threads_;
    std::vector<WarpOrder> warps_;
    std::vector<CoreOrder> cores_;
    // When each group last did an atomic write to global memory.
    std::unordered_map<uint64_t, Time> released_;
};
