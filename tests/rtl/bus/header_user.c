/* Uses the generated header on an array, and prints the offset and value of each word that it set. */
#include <stdio.h>

#include "vortex_registers.h"

int main(void) {
    static uint32_t block[VORTEX_REGISTER_BYTES / 4];
    uint32_t entry = VORTEX_CONSOLE_VALID | 1 << 19 | 2 << 13 | 3 << 8 | 4;
    vortex_map((uintptr_t)block, VORTEX_WINDOWS - 1, 0x80000000, 1 << 20, 0x40100000);
    VORTEX_REGISTER(block, VORTEX_REG_ARGUMENT) = VORTEX_CONSOLE_CORE(entry) << 24 |
                                                  VORTEX_CONSOLE_WARP(entry) << 16 |
                                                  VORTEX_CONSOLE_LANE(entry) << 8 | VORTEX_CONSOLE_BYTE(entry);
    VORTEX_REGISTER(block, VORTEX_REG_SELECT) = VORTEX_SELECT(3, VORTEX_COUNTER_THREAD_INSTRUCTIONS);
    VORTEX_REGISTER(block, VORTEX_REG_COMMAND) = VORTEX_COMMAND_START;
    for (unsigned offset = 0; offset < sizeof block; offset += 4)
        if (block[offset / 4])
            printf("%x %x\n", offset, (unsigned)block[offset / 4]);
    return 0;
}
