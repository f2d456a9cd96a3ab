// The earlier accesses to each place that a new one must be compared with.
#pragma once
#include <span>

#include "order.h"

// Of any number of accesses, two are enough: the latest, and the farthest from it of those that do not
// precede it. Whoever comes after both has met a whole group, and so comes after the rest.
struct Accesses {
    Stamp latest, farthest;

    void add(const Stamp& stamp, const Thread& thread, const Order& order) {
        if (!order.precedes(latest, thread) &&
            (order.precedes(farthest, thread) ||
             order.distance(latest, thread) >= order.distance(farthest, thread)))
            farthest = latest;
        latest = stamp;
    }
};

// A page has an entry for each word, until something accesses less than a word of it.
class History {
public:
    // The entries for an access.
    std::span<Accesses> at(Place place, Word size) {
        Page& page = pages_.at(place);
        if (size < page.grain) page.refine(size);
        return page.covering(place, size);
    }

    // The same, without making any.
    std::span<const Accesses> find(Place place, Word size) const {
        Page* page = pages_.find(place);
        return page ? page->covering(place, size) : std::span<Accesses>();
    }

private:
    struct Page {
        Word grain = 4;
        std::vector<Accesses> entries = std::vector<Accesses>(PAGE_BYTES / 4);

        std::span<Accesses> covering(Place place, Word size) {
            return {&entries[place % PAGE_BYTES / grain], std::max(size / grain, 1u)};
        }

        void refine(Word finer) {
            std::vector<Accesses> split(PAGE_BYTES / finer);
            for (Word index = 0; index < split.size(); ++index) split[index] = entries[index * finer / grain];
            grain = finer, entries = std::move(split);
        }
    };

    ByPlace<Page> pages_;
};
