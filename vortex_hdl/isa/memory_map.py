"""The addresses that programs of Vortex's 2020 and 2.x generations rely on."""

STARTUP_ADDRESS = 0x8000_0000
USER_BASE = 0x0001_0000

#: Accesses below this address fault. From here to USER_BASE, and from HIGH_IO_BASE up, they are uncached.
IO_BASE = 0x40
HIGH_IO_BASE = 0xFFFF_FF00

#: A store to one of these prints its low byte, and reaches no memory.
CONSOLE_BASE = 0x40
CONSOLE_SIZE = 64
CONSOLE_2020 = 0xFFFF_FFFC

COUNTER_DUMP_BASE = 0x80
COUNTER_DUMP_STRIDE = 256
#: A word stored here is the exit code. The first that is not zero wins.
EXIT_CODE_ADDRESS = 0x88

LOCAL_MEMORY_BASE = 0xFFFF_0000

#: Thread g's stack ends just below STACK_TOP - g * STACK_STRIDE.
STACK_TOP = 0xFFFF_0000
STACK_STRIDE = 8192
#: The same for the start-up code of Vortex's 2020 generation, whose threads share one stride above the top.
STACK_TOP_2020 = 0x6FFF_F000
STACK_STRIDE_2020 = 1024
#: The strides that the hardware can interleave: the powers of two in this range.
MIN_STACK_STRIDE = 256
MAX_STACK_STRIDE = 1 << 20

#: A program whose first instruction is this no-op, `lui x0, 0x56585`, asks for the hardware's stack check.
#: Unlike a symbol, it survives conversion to a flat image.
STACK_CHECK_MARK = 0x5658_5037
