/* What the kernel APIs' headers share. Programs do not include it themselves. */
#pragma once
#include <VX_types.h>
#include <vx_instructions.h>

#define __VX_INLINE static inline __attribute__((always_inline, unused))

/* Tells the compiler that lanes must meet before the assembly that follows. */
#define __VX_TOGETHER "# vx.together\n"

#define __VX_READ_CSR(csr)                                                                                   \
    __extension__({                                                                                          \
        unsigned __value;                                                                                    \
        __asm__ volatile("csrr %0, %1" : "=r"(__value) : "i"(csr) : "memory");                               \
        __value;                                                                                             \
    })

/* Defines a function that reads a CSR. Volatile, so that the read stays after a vx_tmc that wakes lanes. */
#define __VX_QUERY(type, name, csr)                                                                          \
    __VX_INLINE type name(void) {                                                                            \
        type __value;                                                                                        \
        __asm__ volatile("csrr %0, %1" : "=r"(__value) : "i"(csr));                                          \
        return __value;                                                                                      \
    }
