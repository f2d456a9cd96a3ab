#include <stdio.h>
#include <vx_print.h>

int vx_putchar(int c) { return putchar(c); }

void vx_prints(const char *str) { vx_printf("%s", str); }

void vx_printx(unsigned value) { vx_printf("%x\n", value); }

void vx_printv(const char *str, unsigned value) { vx_printf("%s%x\n", str, value); }
