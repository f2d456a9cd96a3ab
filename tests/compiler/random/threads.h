// Runs threads on the host one at a time. Of those that have called `meet`, the ones at the earliest place go on.
#include <ucontext.h>

#include <cstdint>
#include <cstdio>
#include <vector>

using uint = uint32_t;
using Place = std::vector<uint>;
#define AT(...) Place{__VA_ARGS__},

namespace threads {

struct Thread {
    ucontext_t context;
    std::vector<char> stack = std::vector<char>(1 << 15);
    Place place;
    uint offered = 0, value = 0;
    bool ended = false, present = false;
};

inline std::vector<Thread> all;
inline ucontext_t scheduler;
inline uint current;
inline void (*body)();

// Afterwards, each thread that is `present` has its `value`.
inline void meet(Place place, uint value = 0) {
    all[current].place = place;
    all[current].offered = value;
    swapcontext(&all[current].context, &scheduler);
}

inline void run(uint count, void (*function)()) {
    all.assign(count, {});
    body = function;
    for (Thread& thread : all) {
        getcontext(&thread.context);
        thread.context.uc_stack = {thread.stack.data(), 0, thread.stack.size()};
        thread.context.uc_link = &scheduler;
        makecontext(&thread.context, [] { body(), all[current].ended = true; }, 0);
    }
    for (;;) {
        const Place* earliest = nullptr;
        for (Thread& thread : all)
            if (!thread.ended && (!earliest || thread.place < *earliest)) earliest = &thread.place;
        if (!earliest) return;
        for (Thread& thread : all) thread.present = !thread.ended && thread.place == *earliest, thread.value = thread.offered;
        for (current = 0; current < count; current++)
            if (all[current].present) swapcontext(&scheduler, &all[current].context);
    }
}

}  // namespace threads
