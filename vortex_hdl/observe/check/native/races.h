// The values that a load may return from a word that another core writes.
//
// A core's L1 may serve stale data, so the order of issue does not decide such a load. It may see whatever
// memory has held since the core's last fence or global atomic, or since its own last store of that byte.
#pragma once
#include <array>

#include "pairing.h"
#include "shadow.h"

// `note_access` and `note_transfer` follow the probes. The other calls come in the order of issue.
class Races {
public:
    Races(const Machine& machine, const Layout& layout)
        : machine_(machine), layout_(layout), acquired_(machine.settings.cores) {}

    void note_access(const Executed& item) {
        const Instruction& instruction = item.instruction;
        if (!instruction.stores()) return;
        for (unsigned lane : lanes_of(item.access->mask)) {
            const Word address = item.access->addresses[lane];
            if (machine_.cores[0].is_local(address)) continue;
            // The model follows the probes, so it has not stored here yet.
            History& word = words_.try_emplace(address & ~3, machine_.memory.word_at(address)).first->second;
            for (unsigned byte : lanes_of(byte_enables(address, instruction.size()) & 15))
                word.writers[byte] |= 1u << item.core;
            word.operations |= instruction.is_atomic() ? 1u << instruction.operation : PLAIN_STORE;
        }
    }

    void note_transfer(const Record& record) {
        const uint64_t mask = uint64_t{record.rest[2]} << 32 | record.rest[1];
        for (Word offset = 0; offset < layout_.bus_bytes; offset += 4) {
            Word bits = 0;
            for (unsigned byte : lanes_of(mask >> offset & 15)) bits |= 0xFFu << 8 * byte;
            const auto found = bits ? words_.find(logical(layout_, record.rest[0] + offset)) : words_.end();
            if (found == words_.end()) continue;
            History& word = found->second;
            const Word value = (word.value & ~bits) | (record.rest[3 + offset / 4] & bits);
            if (value != word.value)
                word.replaced.push_back({std::exchange(word.value, value), record.cycle});
        }
    }

    void acquire(Word core, Word cycle) { acquired_[core] = cycle; }

    void store(Word core, Word cycle, Word address, Word size, Word value) {
        auto& own = own_[uint64_t{core} << 32 | (address & ~3)];
        for (Word byte = 0; byte < size; ++byte)
            own[(address & 3) + byte] = {value >> 8 * byte & 0xFF, cycle};
    }

    // Whether another core writes the word.
    bool is_contested(Word core, Word address) const {
        const auto found = words_.find(address & ~3);
        return found != words_.end() && found->second.any_writer() & ~(1u << core);
    }

    bool may_see(Word core, Word address, Word size, Word value) const {
        bool possible = is_contested(core, address);
        for (Word byte = 0; byte < size && possible; ++byte)
            possible = may_see_byte(core, address + byte, value >> 8 * byte & 0xFF);
        return possible;
    }

    // Whether the byte that a run leaves here depends on the order in which the cores wrote.
    bool depends_on_order(Word address) const {
        const auto found = words_.find(address & ~3);
        if (found == words_.end() || std::popcount(found->second.any_writer()) < 2) return false;
        const History& word = found->second;
        if (word.operations == PLAIN_STORE) return std::popcount(word.writers[address & 3]) > 1;
        return std::popcount(word.operations) > 1 || word.operations & NOT_COMMUTATIVE;
    }

private:
    // Sets of operations have a bit for each AtomicOp, and this one.
    static constexpr Word PLAIN_STORE = 1u << 31;
    static constexpr Word NOT_COMMUTATIVE =
        1 << int(AtomicOp::SWAP) | 1 << int(AtomicOp::CAS) | 1 << int(AtomicOp::SC);

    struct Held {
        Word value, cycle;
    };

    struct History {
        // What memory holds, and the cycles in which it stopped holding earlier values, oldest first.
        Word value;
        std::vector<Held> replaced;
        // The cores that have written each byte, and how.
        std::array<Word, 4> writers{};
        Word operations = 0;

        explicit History(Word value) : value(value) {}
        Word any_writer() const { return writers[0] | writers[1] | writers[2] | writers[3]; }
    };

    bool may_see_byte(Word core, Word address, Word value) const {
        const History& word = words_.at(address & ~3);
        const auto matches = [&](Word held) { return (held >> 8 * (address & 3) & 0xFF) == value; };
        Word since = acquired_[core];
        if (const auto found = own_.find(uint64_t{core} << 32 | (address & ~3)); found != own_.end()) {
            const Held own = found->second[address & 3];
            if (own.cycle > since && own.value == value) return true;
            since = std::max(since, own.cycle);
        }
        for (auto held = word.replaced.rbegin(); held != word.replaced.rend() && held->cycle >= since; ++held)
            if (matches(held->value)) return true;
        return matches(word.value);
    }

    const Machine& machine_;
    const Layout layout_;
    std::unordered_map<Word, History> words_;
    // The cycle of each core's last fence or global atomic.
    std::vector<Word> acquired_;
    // By core and word, the core's last store to each byte.
    std::unordered_map<uint64_t, std::array<Held, 4>> own_;
};
