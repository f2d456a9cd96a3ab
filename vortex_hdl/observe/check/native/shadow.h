// The parts of memory whose contents the model cannot know, and those that a run has written.
//
// Local memory is undefined at reset, and a change of launch permutes what old stacks held. So both are
// unknown until the run stores there.
#pragma once
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "check_tables.h"
#include "machine.h"

constexpr Word byte_enables(Word address, Word size) { return low_bits(size) << (address & 3); }

// The hardware keeps a block of stacks as a row for each word, and programs see a row for each stack.
inline Word transposed(const Layout& layout, Word address, Word row_words) {
    if (address < layout.bottom || address >= layout.top) return address;
    const Word block = layout.stacks * layout.stride, offset = (address - layout.bottom) % block,
               word = offset / 4;
    return address - offset + (word % row_words * (block / 4 / row_words) + word / row_words) * 4 +
           offset % 4;
}
inline Word physical(const Layout& layout, Word address) {
    return transposed(layout, address, layout.stride / 4);
}
inline Word logical(const Layout& layout, Word address) { return transposed(layout, address, layout.stacks); }

class Shadow {
public:
    const Layout layout;
    // What the host wrote during the run, of which a cache may hold either version.
    std::vector<Span> changed_by_host;
    // The core and address of each compare-and-swap of which the model cannot know whether it wrote.
    std::set<std::pair<Word, Word>> blind_swaps;

    Shadow(const Layout& layout, std::vector<Span> undefined)
        : layout(layout), undefined_(std::move(undefined)) {}

    void note_transfer(Word address) { dirty_.insert(address & -BLOCK_BYTES); }

    void note_store(const Core& core, Word address, Word size, bool atomic) {
        if (!core.is_local(address)) note_transfer(physical(layout, address));
        if (!starts_undefined(address)) return;
        uint8_t& known = known_[core.place_of(address)];
        known = !atomic ? known | byte_enables(address, size) : known == 15 ? 15 : 0;
    }

    void forget(const Core& core, Word address) { known_.erase(core.place_of(address)); }

    // The bits of a load's value that the model cannot know.
    Word unknown_bits(const Core& core, Word address, Word size) const {
        for (Span part : changed_by_host)
            if (address <= part.last && part.first <= address + size - 1) return low_bits(8 * size);
        if (!starts_undefined(address)) return 0;
        const auto found = known_.find(core.place_of(address));
        const Word known = found == known_.end() ? 0 : found->second >> (address & 3);
        Word bits = 0;
        for (unsigned byte : lanes_of(low_bits(size) & ~known)) bits |= 0xFFu << 8 * byte;
        return bits;
    }

    // Physical ranges that cover what either side wrote, each worth one request to the simulator.
    std::vector<Span> dirty_spans() const {
        std::vector<Span> spans;
        for (Word block : std::set(dirty_.begin(), dirty_.end())) {
            if (spans.empty() || block - spans.back().last > PAGE_BYTES ||
                block - spans.back().first > 1 << 20)
                spans.push_back({block, 0});
            spans.back().last = block + BLOCK_BYTES - 1;
        }
        return spans;
    }

    // Makes the model's memory the RTL's in one of those, and reports the known bytes that differed.
    void adopt(Core& core, Span span, const uint8_t* actual, auto report) const {
        for (Word offset = 0; offset <= span.last - span.first; offset += 4) {
            const Word address = logical(layout, span.first + offset);
            if (std::memcmp(core.machine.memory.to_read(address), actual + offset, 4) == 0) continue;
            if (!dirty_.contains((span.first + offset) & -BLOCK_BYTES)) continue;
            for (Word byte = 0; byte < 4; ++byte) {
                const uint8_t ours = actual[offset + byte];
                const uint8_t theirs = std::exchange(*core.machine.memory.to_write(address + byte), ours);
                if (ours != theirs && !unknown_bits(core, address + byte, 1))
                    report(WrongByte{address + byte, ours, theirs});
            }
        }
    }

private:
    static constexpr Word BLOCK_BYTES = 64;

    bool starts_undefined(Word address) const {
        return std::ranges::any_of(undefined_, [=](Span part) { return part.holds(address); });
    }

    const std::vector<Span> undefined_;
    // The bytes that are known of each word in those ranges, by its place.
    std::unordered_map<uint64_t, uint8_t> known_;
    std::unordered_set<Word> dirty_;
};
