// The work-groups that are under way, and their barriers.
#pragma once
#include <unordered_map>

#include "shadow.h"

// Counts the events that can order accesses: meetings, and atomics.
using Time = uint64_t;

struct Item {
    bool at_barrier = false;
    Time began = 0;
    // When it last met its sub-group, and how many items that has if it is not the hardware's warp.
    Time met = 0;
    Word met_items = 0;
    // The latest atomic writes that it has taken a value from, in global and in local memory.
    Time acquired = 0, acquired_locally = 0;
};

struct Group {
    std::vector<Item> items;
    // When the last barrier that all items reached was complete, and what any of them had acquired by then.
    Time passed = 0, acquired = 0;

    // Each returns the mistake that has shown, if one has: `actor` is at a barrier, and `other` is not there.

    std::optional<Finding> arrive(const Actor& actor, Word site, Time& now) {
        if (ended_) return mistake(Mistake::MISSED_BARRIER, actor, first_to_end_);
        if (arrived_ && (site != site_ || items[actor.index].at_barrier))
            return mistake(Mistake::DIFFERENT_BARRIERS, actor, first_to_arrive_);
        if (!arrived_) site_ = site, first_to_arrive_ = actor;
        items[actor.index].at_barrier = true;
        if (++arrived_ < items.size()) return std::nullopt;
        arrived_ = 0;
        passed = ++now;
        for (Item& item : items) item.at_barrier = false, acquired = std::max(acquired, item.acquired);
        return std::nullopt;
    }

    // An item that slipped through an incomplete barrier does not count: the blame is for one that missed it.
    std::optional<Finding> end(const Actor& actor) {
        ++finished_;
        if (items[actor.index].at_barrier) return std::nullopt;
        if (!ended_) first_to_end_ = actor;
        ended_ = true;
        return arrived_ ? mistake(Mistake::MISSED_BARRIER, first_to_arrive_, actor) : std::nullopt;
    }

    bool is_over() const { return finished_ == items.size(); }

private:
    std::optional<Finding> mistake(Mistake kind, const Actor& actor, const Actor& other) {
        if (std::exchange(broken_, true)) return std::nullopt;
        return Finding{.mistake = Word(kind), .actor = actor, .other = other};
    }

    size_t arrived_ = 0, finished_ = 0;
    bool ended_ = false, broken_ = false;
    Word site_ = 0;
    Actor first_to_arrive_{}, first_to_end_{};
};
