#pragma once
#include <vx_print.h>

/* Prints a message of the firmware's. With numbers in it, it would bring all of printf into every program. */
static inline void __vx_complain(const char *message) {
    for (const char *byte = message; *byte; byte++)
        vx_putchar(*byte);
}
