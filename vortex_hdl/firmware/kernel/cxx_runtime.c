/* What C++ needs at run time, and exit handlers. */
#include <stdint.h>
#include <stdlib.h>
#include <vx_instructions.h>
#include <vx_instructions.h>

#include "complain.h"
#include "start/each_start.h"

#define HANDLER_LIMIT 256

static struct {
    void (*function)(void *);
    void *argument;
} handlers[HANDLER_LIMIT];
static unsigned handler_count;

void *__dso_handle;

static int add_handler(void (*function)(void *), void *argument) {
    unsigned index = __atomic_fetch_add(&handler_count, 1, __ATOMIC_SEQ_CST);
    if (index >= HANDLER_LIMIT)
        return -1;
    handlers[index].function = function;
    handlers[index].argument = argument;
    return 0;
}

int atexit(void (*function)(void)) { return add_handler((void (*)(void *))function, NULL); }

/* The compiler's code ignores a failure, and would leave the object undestroyed. */
int __cxa_atexit(void (*function)(void *), void *argument, void *module) {
    (void)module;
    if (add_handler(function, argument)) {
        __vx_complain("error: more than " VX_TEXT(HANDLER_LIMIT) " static objects have destructors\n");
        abort();
    }
    return 0;
}

void __vx_run_exit_handlers(void) {
    if (handler_count > HANDLER_LIMIT)
        handler_count = HANDLER_LIMIT;
    while (handler_count) {
        handler_count--;
        handlers[handler_count].function(handlers[handler_count].argument);
    }
}

/* The guard of a static local variable. The compiler tests the low byte of `done` before it calls. */
struct guard {
    int done;
    /* Bit 0 says that a thread has claimed the guard. The rest is the address of the one claimed before. */
    uintptr_t claim;
};
static struct guard *last_claimed;

/* A run destroys its static objects, or is stopped half-way through making one. So each makes them anew. */
static void forget_the_last_run(void) {
    handler_count = 0;
    while (last_claimed) {
        struct guard *guard = last_claimed;
        last_claimed = (struct guard *)(guard->claim & ~1u);
        *guard = (struct guard){0, 0};
    }
}
AT_EACH_START(forget_the_last_run);

int __cxa_guard_acquire(struct guard *guard) {
    if (!__atomic_fetch_or(&guard->claim, 1, __ATOMIC_SEQ_CST)) {
        struct guard *before = __atomic_exchange_n(&last_claimed, guard, __ATOMIC_SEQ_CST);
        __atomic_fetch_or(&guard->claim, (uintptr_t)before, __ATOMIC_SEQ_CST);
        return 1;
    }
    /* The winner may be in this warp, and returns while the others wait. */
    while (!__atomic_fetch_or((volatile int *)&guard->done, 0, __ATOMIC_SEQ_CST))
        __asm__ volatile(VX_TEXT(VX_YIELD()) ::: "memory");
    return 0;
}

void __cxa_guard_release(struct guard *guard) { __atomic_exchange_n(&guard->done, 1, __ATOMIC_SEQ_CST); }

void __cxa_pure_virtual(void) { abort(); }

/* There is no heap, but a virtual destructor names `operator delete`, with and without a size. */
__attribute__((weak)) void _ZdlPv(void *object) { (void)object; }
__attribute__((weak, alias("_ZdlPv"))) void _ZdlPvj(void *object);
