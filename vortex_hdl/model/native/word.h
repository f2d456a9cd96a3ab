// Words, masks of lanes, and a word for each lane.
#pragma once
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tables.h"

// Marks a function that Python calls.
#define EXPORT extern "C" __attribute__((visibility("default")))

using Word = uint32_t;
// Bit n stands for lane n.
using Mask = uint32_t;

constexpr Word SIGN = 0x8000'0000;
constexpr unsigned MOST_LANES = 32;
// The host computes this many lanes at once.
constexpr unsigned VECTOR_LANES = 8;

constexpr Word low_bits(unsigned count) { return (uint64_t{1} << count) - 1; }
constexpr Word extract(Word word, Field field) { return word >> field.low & low_bits(field.width); }
constexpr Word extend_sign(Word value, unsigned bits) { return int32_t(value << (32 - bits)) >> (32 - bits); }
constexpr unsigned lowest_lane(Mask mask) { return std::countr_zero(mask); }

struct alignas(4 * VECTOR_LANES) Lanes {
    Word words[MOST_LANES];

    Word& operator[](size_t lane) { return words[lane]; }
    const Word& operator[](size_t lane) const { return words[lane]; }
};

// `for (unsigned lane : lanes_of(mask))` visits a mask's lanes, lowest first.
struct lanes_of {
    Mask rest;

    explicit lanes_of(Mask mask) : rest(mask) {}
    lanes_of begin() const { return *this; }
    lanes_of end() const { return lanes_of(0); }
    unsigned operator*() const { return lowest_lane(rest); }
    void operator++() { rest &= rest - 1; }
    bool operator==(const lanes_of&) const = default;
};

// The addresses from `first` to `last`, both included.
struct Span {
    Word first, last;

    bool holds(Word address, Word size = 1) const {
        return address >= first && uint64_t{address} + size - 1 <= last;
    }
};

// Thrown by an instruction that stops its core.
struct Trap {
    static constexpr unsigned LOWEST_ACTIVE = ~0u;

    Cause cause;
    Word value = 0;
    unsigned lane = LOWEST_ACTIVE;
    // Set for a store outside the launch's bounds, which the hardware has no Cause for.
    Word stray_bytes = 0;
};
