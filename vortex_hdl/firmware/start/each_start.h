/* Variables keep their values from one start to the next, so the firmware resets its own. */
#pragma once

/* Core 0 calls the function before the program's constructors, while the other cores wait. */
#define AT_EACH_START(function) \
    __attribute__((used, section(".preinit_array"))) static void (*const function##_entry)(void) = function
