// The functions that lockstep.py calls.
#include "calling.h"
#include "lockstep.h"

// The best guess at undefined registers: Verilator starts from zeros, and a reset keeps them.
static void guess_registers(Machine& machine, const Machine* earlier) {
    for (Core& core : machine.cores)
        for (Warp& warp : core.warps)
            for (unsigned number = 0; number < REGISTERS; ++number)
                warp.registers[number] =
                    earlier ? earlier->cores[core.index].warps[warp.index].registers[number] : Lanes{};
}

EXPORT bool lockstep_new(LockStep** run, Machine* machine, const Machine* earlier, const Layout* layout,
                         const Span* undefined, Word count, Bounds::Find find) {
    guess_registers(*machine, earlier);
    return had_memory([&] { *run = new LockStep(*machine, *layout, {undefined, undefined + count}, find); });
}

EXPORT void lockstep_delete(LockStep* run) { delete run; }

EXPORT bool lockstep_feed(LockStep* run, const Word* words, Word count) {
    return had_memory([&] { run->feed({words, count}); });
}

EXPORT bool lockstep_compare(LockStep* run, Word lag, Word final, Word cut_short, Difference* found) {
    return had_memory([&] {
        try {
            run->compare(lag, final, cut_short);
        } catch (const Difference& difference) {
            *found = difference;
        }
    });
}

EXPORT void lockstep_state(const LockStep* run, CheckState* state) { *state = run->state; }

EXPORT void lockstep_host_wrote(LockStep* run, Word first, Word last) {
    run->shadow.changed_by_host.push_back({first, last});
}

EXPORT bool lockstep_depends_on_order(const LockStep* run, Word address) {
    return run->races && run->races->depends_on_order(address);
}

EXPORT void lockstep_dirty_spans(const LockStep* run, Receiver receive) {
    send(receive, run->shadow.dirty_spans());
}

EXPORT void lockstep_adopt(LockStep* run, Word first, Word last, const uint8_t* actual, Receiver receive) {
    std::vector<WrongByte> wrong;
    run->shadow.adopt(run->machine.cores[0], {first, last}, actual, [&](WrongByte byte) {
        if (!lockstep_depends_on_order(run, byte.address)) wrong.push_back(byte);
    });
    send(receive, wrong);
}
