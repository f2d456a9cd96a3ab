/* Console output in Vortex's 2020 API. Active lanes print one after another. */
#pragma once
#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

int vx_printf(const char *format, ...);
int vx_vprintf(const char *format, va_list arguments);
int vx_putchar(int c);

/* Adds no newline. */
void vx_prints(const char *str);
/* Hexadecimal digits and a newline. */
void vx_printx(unsigned value);
/* vx_prints, then vx_printx. */
void vx_printv(const char *str, unsigned value);

#ifdef __cplusplus
}
#endif
