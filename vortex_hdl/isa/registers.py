"""The integer registers to which the calling convention gives a role."""

STACK_POINTER = 2
GLOBAL_POINTER = 3
THREAD_POINTER = 4
