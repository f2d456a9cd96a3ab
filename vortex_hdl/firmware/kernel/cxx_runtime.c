/* What C++ needs at run time, and exit handlers. */
#include <stdlib.h>

/* The least that C promises. */
#define HANDLER_LIMIT 32

static struct {
    void (*function)(void *);
    void *argument;
} handlers[HANDLER_LIMIT];
static unsigned handler_count;

void *__dso_handle;

int __cxa_atexit(void (*function)(void *), void *argument, void *module) {
    (void)module;
    unsigned index = __atomic_fetch_add(&handler_count, 1, __ATOMIC_SEQ_CST);
    if (index >= HANDLER_LIMIT)
        return -1;
    handlers[index].function = function;
    handlers[index].argument = argument;
    return 0;
}

int atexit(void (*function)(void)) { return __cxa_atexit((void (*)(void *))function, NULL, NULL); }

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
    int done, claimed;
};

int __cxa_guard_acquire(struct guard *guard) {
    if (!__atomic_exchange_n(&guard->claimed, 1, __ATOMIC_SEQ_CST))
        return 1;
    /* An atomic, unlike a load, sees other cores' stores and lets the winner run if it is in this warp. */
    while (!__atomic_fetch_or((volatile int *)&guard->done, 0, __ATOMIC_SEQ_CST)) {
    }
    return 0;
}

void __cxa_guard_release(struct guard *guard) { __atomic_exchange_n(&guard->done, 1, __ATOMIC_SEQ_CST); }

void __cxa_pure_virtual(void) { abort(); }

/* There is no heap, but a virtual destructor names `operator delete`, with and without a size. */
__attribute__((weak)) void _ZdlPv(void *object) { (void)object; }
__attribute__((weak, alias("_ZdlPv"))) void _ZdlPvj(void *object);
