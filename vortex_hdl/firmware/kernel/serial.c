#include "serial.h"

#include <vx_intrinsics.h>

/* Never inlined, so that its branches stay between the changes of mode. */
__attribute__((noinline)) static void take_turns(void (*callback)(void *), const void *argument) {
    unsigned lanes = __VX_READ_CSR(VX_CSR_ACTIVE_THREADS);
    unsigned own = 1u << __VX_READ_CSR(VX_CSR_THREAD_ID);
    for (unsigned waiting = lanes; waiting; waiting &= waiting - 1) {
        if ((waiting & -waiting) == own)
            callback((void *)argument);
        /* A callback that waits on memory yields to the other lanes, which must not take their turn yet.
           `sync` would wait for lanes outside this call too, which may also come here in their own call. */
        while (lanes & ~__VX_READ_CSR(VX_CSR_ACTIVE_THREADS))
            __asm__ volatile(VX_TEXT(VX_YIELD()) ::: "memory");
    }
}

void vx_serial(void (*callback)(void *), const void *argument) {
    unsigned mode;
    __asm__ volatile("csrrsi %0, %1, %2" : "=r"(mode) : "i"(VX_CSR_RECONVERGE), "i"(__VX_MODE_AUTOMATIC)
                     : "memory");
    take_turns(callback, argument);
    __asm__ volatile("csrw %0, %1" ::"i"(VX_CSR_RECONVERGE), "r"(mode) : "memory");
}
