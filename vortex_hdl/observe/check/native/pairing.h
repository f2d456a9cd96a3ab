// Joins each issue on the probes with the register write and the access that follow it.
#pragma once
#include <deque>
#include <list>

#include "machine.h"
#include "probe_records.h"

struct Access {
    Word warp;
    Mask mask;
    Lanes addresses, values;
};

// An instruction as the RTL executed it, or a write or an access that no instruction explains.
struct Executed {
    Probe kind;
    Word cycle, core, warp;
    Mask mask;
    Instruction instruction;
    // Counts the write and the access that are still to come.
    unsigned missing = 0;
    std::optional<Access> access;
    // The target's new value in each lane, the lanes that were written, and those written twice.
    Lanes values{};
    Mask written = 0, rewritten = 0;
};

class Pairing {
public:
    // In the order of issue.
    std::deque<Executed> queue;
    // The cycle of the newest instruction.
    Word last_issue = 0;

    explicit Pairing(Machine& machine)
        : machine_(machine), writers_(machine.settings.cores * machine.settings.warps * REGISTERS),
          accessors_(machine.settings.cores) {}

    void issue(const Record& record) {
        last_issue = record.cycle;
        Executed& item = add(record, record.rest[1], machine_.fetch(record.rest[0]));
        if (item.instruction.target)
            writers(record, item.instruction.target).push_back(&item), ++item.missing;
        if (item.instruction.accesses()) accessors_[record.core].push_back(&item), ++item.missing;
    }

    void write(const Record& record) {
        const uint8_t target = record.detail & ~LAST;
        const Mask mask = record.rest[0];
        Waiting& waiting = writers(record, target);
        if (waiting.empty()) {
            add(record, mask, {.target = target});
            return;
        }
        Executed& item = *waiting.front();
        for (unsigned lane : lanes_of(mask)) item.values[lane] = record.rest[1 + lane];
        item.rewritten |= item.written & mask;
        item.written |= mask;
        if (record.detail & LAST) waiting.pop_front(), --item.missing;
    }

    // Returns the instruction that made the access, if one did.
    const Executed* access(const Record& record) {
        const unsigned threads = machine_.settings.threads;
        Waiting& waiting = accessors_[record.core];
        if (waiting.empty()) {
            add(record, record.rest[0], {});
            return nullptr;
        }
        Executed& item = *waiting.front();
        item.access = {record.warp, record.rest[0], lanes_from(record.rest + 1, threads),
                       lanes_from(record.rest + 1 + threads, threads)};
        waiting.pop_front(), --item.missing;
        return &item;
    }

private:
    using Waiting = std::list<Executed*>;

    Executed& add(const Record& record, Mask mask, const Instruction& instruction) {
        return queue.emplace_back(
            Executed{record.kind, record.cycle, record.core, record.warp, mask, instruction});
    }

    Waiting& writers(const Record& record, unsigned target) {
        return writers_[(record.core * machine_.settings.warps + record.warp) * REGISTERS + target];
    }

    Machine& machine_;
    // For each register of each warp, and for each core.
    std::vector<Waiting> writers_, accessors_;
};
