// What the sanitizer knows of each word, in a register or in memory.
#pragma once
#include <array>

#include "machine.h"
#include "sanitizer_tables.h"

// Ties a pointer to its variable, or an uninitialised value to the variable that it came from.
struct Tag {
    // A sum or difference of two pointers has this. It stands for no variable, and no later sum has one.
    static constexpr Word MIXED = low_bits(31);

    // An index into the table of variables, or 0.
    Word variable : 31 = 0;
    Word is_origin : 1 = false;
    // Where the variable starts; or of an origin, the PC of the load.
    Word at = 0;

    bool is_pointer() const { return variable && variable != MIXED && !is_origin; }
};

struct Shadow {
    // The bits that are uninitialised.
    Word undefined = 0;
    Tag tag;
};

// An address, with each core's local memory in a range of its own after the others.
using Place = uint64_t;
constexpr Place LOCAL_PLACES = Place{1} << 32, PLACES_OF_A_CORE = 1 << 16;

inline Place place_of(const Core& core, Word address) {
    return core.is_local(address)
               ? LOCAL_PLACES + core.index * PLACES_OF_A_CORE + (address - LOCAL_MEMORY_BASE)
               : address;
}

template <class Page>
using ByPlace = Paged<Page, Place, LOCAL_PLACES + 32 * PLACES_OF_A_CORE>;

// Lasts from run to run. Memory is uninitialised until something writes it.
class ShadowMemory {
public:
    Shadow load(Place place, Word size) const {
        Word defined = 0;
        if (const Bits* page = defined_.find(place))
            std::memcpy(&defined, &(*page)[place % PAGE_BYTES], size);
        const Word undefined = ~defined & low_bits(8 * size);
        const Tags* tags = tags_.find(place);
        const Tag tag = tags ? (*tags)[place % PAGE_BYTES / 4] : Tag{};
        return {undefined, (tag.is_origin ? undefined : !undefined && size == 4) ? tag : Tag{}};
    }

    void store(Place place, Word size, Shadow shadow) {
        const Word defined = ~shadow.undefined;
        std::memcpy(&defined_.at(place)[place % PAGE_BYTES], &defined, size);
        if (!shadow.tag.variable && !tags_.find(place)) return;
        Tag& tag = tags_.at(place)[place % PAGE_BYTES / 4];
        // Part of a word is no pointer, and the other bytes may still need their origin.
        if (size == 4 || shadow.undefined & low_bits(8 * size))
            tag = shadow.tag;
        else if (!tag.is_origin)
            tag = {};
    }

    void fill(Place place, uint64_t size, bool defined) {
        for (const Place end = place + size; place < end;) {
            const Word offset = place % PAGE_BYTES, bytes = std::min<Place>(end - place, PAGE_BYTES - offset);
            if (defined || defined_.find(place))
                std::memset(&defined_.at(place)[offset], defined ? 0xFF : 0, bytes);
            if (Tags* tags = tags_.find(place))
                std::fill(tags->begin() + offset / 4, tags->begin() + (offset + bytes + 3) / 4, Tag{});
            place += bytes;
        }
    }

    // Tags refer to the variables of one run.
    void begin_run(const RunLayout& layout) {
        tags_.clear();
        fill(LOCAL_PLACES, 32 * PLACES_OF_A_CORE, false);
        if (layout.is_launch) fill(layout.stack_top - layout.stack_size, layout.stack_size, false);
    }

private:
    using Bits = std::array<uint8_t, PAGE_BYTES>;
    using Tags = std::array<Tag, PAGE_BYTES / 4>;

    ByPlace<Bits> defined_;
    ByPlace<Tags> tags_;
};
