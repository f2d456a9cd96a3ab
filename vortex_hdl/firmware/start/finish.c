/* The ways in which a program ends. */
#include <VX_config.h>
#include <stdlib.h>
#include <vx_intrinsics.h>

#include "each_start.h"

/* What a shell reports for a process that aborted. */
#define ABORT_STATUS 134

extern void (*__fini_array_start[])(void), (*__fini_array_end[])(void);
/* Linked only if something registers an exit handler. */
__attribute__((weak)) void __vx_run_exit_handlers(void);
void vx_perf_dump(void);

static int finished_cores, exiting;

static void forget_the_last_ending(void) { finished_cores = exiting = 0; }
AT_EACH_START(forget_the_last_ending);

static void run_destructors(void) {
    if (__vx_run_exit_handlers)
        __vx_run_exit_handlers();
    for (size_t index = __fini_array_end - __fini_array_start; index > 0; index--)
        __fini_array_start[index - 1]();
}

/* All cores share the exit word, where the first value that is not zero wins. */
static void report(int status) {
    vx_perf_dump();
    *(volatile int *)IO_EXIT_CODE_ADDR = status;
    __asm__ volatile("fence" ::: "memory");
}

/* Takes the result of main. Warps that main started and did not wait for run on. */
_Noreturn void __vx_finish(int status) {
    /* Destructors run once, on the core that finishes last. */
    if (__vx_run_exit_handlers || __fini_array_end - __fini_array_start)
        if (__atomic_add_fetch(&finished_cores, 1, __ATOMIC_SEQ_CST) == vx_num_cores())
            run_destructors();
    report(status);
    __asm__ volatile(VX_TEXT(VX_TMC(zero)));
    __builtin_unreachable();
}

/* Stops the whole core, so that no warp is left waiting at a barrier. gp = 1 marks an ecall as no failure. */
void _Exit(int status) {
    report(status);
    __asm__ volatile("li gp, 1; ecall");
    __builtin_unreachable();
}

__attribute__((weak)) void exit(int status) {
    if (!__atomic_exchange_n(&exiting, 1, __ATOMIC_SEQ_CST))
        run_destructors();
    _Exit(status);
}

__attribute__((weak)) void abort(void) { _Exit(ABORT_STATUS); }
