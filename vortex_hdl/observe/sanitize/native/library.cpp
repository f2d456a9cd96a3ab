// The functions that backend.py calls.
#include "accessing.h"
#include "calling.h"
#include "computing.h"
#include "hinting.h"

EXPORT bool shadow_new(ShadowMemory** memory) {
    return had_memory([&] { *memory = new ShadowMemory; });
}

EXPORT void shadow_delete(ShadowMemory* memory) { delete memory; }

EXPORT bool shadow_fill(ShadowMemory* memory, Word address, uint64_t size, Word defined) {
    return had_memory([&] { memory->fill(address, size, defined); });
}

EXPORT bool sanitizer_new(Sanitizer** sanitizer, Machine* machine, ShadowMemory* memory,
                          const RunLayout* layout, const Span* regions, Word count, Bounds::Find find) {
    return had_memory(
        [&] { *sanitizer = new Sanitizer(*machine, *memory, *layout, {regions, regions + count}, find); });
}

EXPORT void sanitizer_delete(Sanitizer* sanitizer) { delete sanitizer; }

EXPORT void sanitizer_findings(const Sanitizer* sanitizer, Receiver receive) {
    send(receive, sanitizer->findings);
}
