// The variables and buffers that a run has named.
#pragma once
#include <map>
#include <tuple>

#include "shadow.h"

class Variables {
public:
    // `regions` are the launch's buffers and windows of local memory.
    explicit Variables(std::vector<Span> regions) : regions_(std::move(regions)), table_(1) {}

    const Variable& operator[](Tag tag) const { return table_[tag.variable]; }

    Tag pointer_to(const Variable& variable, Word start) {
        const auto key = std::tuple(variable.storage, variable.size, variable.name, variable.region);
        const auto [entry, is_new] = indices_.try_emplace(key, table_.size());
        if (is_new) table_.push_back(variable);
        return {entry->second, false, start};
    }

    // That of the region which holds an address, if one does.
    Tag region_at(const Core& core, Word address) {
        for (Word index = 0; index < regions_.size(); ++index) {
            const auto [first, last] = regions_[index];
            const Storage storage = core.is_local(address) ? Storage::LOCAL : Storage::GLOBAL;
            if (regions_[index].holds(address))
                return pointer_to({Word(storage), last - first + 1, 0, index + 1}, first);
        }
        return {};
    }

    bool holds(Tag pointer, Word address, Word size) const {
        return address >= pointer.at &&
               uint64_t{address} + size <= uint64_t{pointer.at} + (*this)[pointer].size;
    }

private:
    const std::vector<Span> regions_;
    std::vector<Variable> table_;
    std::map<std::tuple<Word, Word, Word, Word>, Word> indices_;
};
