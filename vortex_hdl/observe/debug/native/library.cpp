// The functions that target.py calls.
#include "calling.h"
#include "debugger.h"

EXPORT bool debugger_new(Debugger** debugger, Machine* machine) {
    return had_memory([&] { *debugger = new Debugger(*machine); });
}

EXPORT void debugger_delete(Debugger* debugger) { delete debugger; }

EXPORT void debugger_resume(Debugger* debugger, Word focus, Word stepping, Word only,
                            const Breakpoint* breakpoints, Word count) {
    debugger->breakpoints.assign(breakpoints, breakpoints + count);
    debugger->resume(focus, stepping, only);
}

EXPORT void debugger_hit(const Debugger* debugger, Hit* hit) { *hit = debugger->hit; }

EXPORT void debugger_lane(const Debugger* debugger, Word thread, Lane* lane) {
    *lane = debugger->lane(thread);
}

EXPORT void debugger_registers(const Debugger* debugger, Word thread, Registers* registers) {
    const Warp& warp = debugger->warp_of(thread);
    for (unsigned number = 0; number < REGISTERS; ++number)
        registers->values[number] = warp.registers[number][thread % warp.threads];
    registers->flags = warp.flags, registers->rounding = warp.rounding;
}

EXPORT void debugger_set_registers(Debugger* debugger, Word thread, const Registers* registers) {
    Warp& warp = debugger->warp_of(thread);
    for (unsigned number = 1; number < REGISTERS; ++number)
        warp.registers[number][thread % warp.threads] = registers->values[number];
    warp.flags = registers->flags & 31, warp.rounding = registers->rounding & 7;
}

// The local memory of the thread's core.
EXPORT uint8_t* debugger_local_memory(Debugger* debugger, Word thread) {
    return debugger->warp_of(thread).core.local.data();
}
