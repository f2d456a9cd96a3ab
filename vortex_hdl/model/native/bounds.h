// The memory that a launch may use. Python knows it, and is asked once about each part.
#pragma once
#include <map>

#include "word.h"

class Bounds {
public:
    using Find = decltype(Settings::find_span);

    explicit Bounds(Find find) : find_(find) {}

    // Without a way to ask, everything is within bounds.
    explicit operator bool() const { return find_; }

    bool holds(Word address, Word size) { return latest_.holds(address, size) || look_up(address, size); }

private:
    bool look_up(Word address, Word size) {
        const auto next = known_.lower_bound(address);
        Span span = next == known_.end() ? latest_ : next->second;
        if (!span.holds(address, size)) {
            if (!find_(address, size, &span.first, &span.last)) return false;
            known_[span.last] = span;
        }
        latest_ = span;
        return true;
    }

    Find find_;
    // By their last addresses.
    std::map<Word, Span> known_;
    Span latest_{1, 0};
};
