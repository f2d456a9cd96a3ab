// Votes and shuffles.
#pragma once
#include "word.h"

constexpr bool is_vote(ExchangeOp operation) { return operation <= ExchangeOp::BALLOT; }

constexpr Word vote(ExchangeOp operation, Mask true_lanes, Mask active) {
    switch (operation) {
    case ExchangeOp::VOTE_ALL: return true_lanes == active;
    case ExchangeOp::VOTE_ANY: return true_lanes != 0;
    case ExchangeOp::VOTE_UNI: return true_lanes == 0 || true_lanes == active;
    default: return true_lanes;
    }
}

// The lane whose value `lane` gets: the one that it asks for, if that is in range and active, or itself.
constexpr unsigned shuffle_source(ExchangeOp operation, int lane, Word control, unsigned threads,
                                  Mask active) {
    const int distance = control & (threads - 1);
    const int clamp = control >> 6 & (threads - 1), segment = control >> 12 & (threads - 1);
    const int low = lane & segment, high = low | (clamp & ~segment);
    const int source = operation == ExchangeOp::UP          ? lane - distance
                       : operation == ExchangeOp::DOWN      ? lane + distance
                       : operation == ExchangeOp::BUTTERFLY ? lane ^ distance
                                                            : low | (distance & ~segment);
    const bool in_range = operation == ExchangeOp::UP ? source >= low : source <= high;
    return in_range && active >> source & 1 ? source : lane;
}
