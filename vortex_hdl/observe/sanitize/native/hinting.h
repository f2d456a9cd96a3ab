// What the hints of isa/hints.py tell the sanitizer.
#pragma once
#include "sanitizer.h"

inline void Sanitizer::take_hint(const Step& step) {
    const Word first = step.first().value, second = step.second().value, pc = step.instruction.pc;
    Thread& thread = step.thread;
    if (is_hint(step.instruction, ITEM_HINT) && second < MOST_ITEMS) {
        thread.group_number = first, thread.index = second;
        std::shared_ptr<Group>& group = groups_[order_.group_key(thread.id, first)];
        thread.group = group ? group : group = std::make_shared<Group>();
        if (second >= thread.group->items.size()) thread.group->items.resize(second + 1);
    } else if (is_hint(step.instruction, VARIABLE_HINT)) {
        const auto field = [&](Word index) { return machine_.memory.word_at(second + 4 * index); };
        point(step, variables_.pointer_to({field(1), field(0), field(2)}, first));
        if (field(1) == Word(Storage::PRIVATE))
            memory_.fill(place_of(step.warp.core, first), std::min(field(0), -first), false);
    } else if (const auto note = note_of(step.instruction); note == Note::ARGUMENT) {
        point(step, variables_.region_at(step.warp.core, first));
    } else if (note == Note::ATOMIC || note == Note::COPYING || note == Note::PLAIN) {
        thread.manner = *note, thread.manner_pc = pc;
    } else if (thread.group && note == Note::BEGIN) {
        thread.item().began = order_.now;
        if (first > thread.group->items.size() && first <= MOST_ITEMS) thread.group->items.resize(first);
    } else if (thread.group && note == Note::MET) {
        thread.item().met = order_.now, thread.item().met_items = first;
    } else if (thread.group && note == Note::BARRIER) {
        if (const auto broken = thread.group->arrive(thread.at(pc), first, order_.now)) report(*broken);
    } else if (thread.group && note == Note::END) {
        if (const auto broken = thread.group->end(thread.at(pc))) report(*broken);
        if (std::exchange(thread.group, nullptr)->is_over())
            groups_.erase(order_.group_key(thread.id, thread.group_number));
    }
}

inline void Sanitizer::point(const Step& step, Tag tag) {
    if (step.instruction.first) step.thread.registers[step.instruction.first] = {0, tag};
}
