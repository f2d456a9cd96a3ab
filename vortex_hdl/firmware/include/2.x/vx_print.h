/* Console output in Vortex's 2.x API. Active lanes print one after another. */
#pragma once
#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

int vx_printf(const char *format, ...);
int vx_vprintf(const char *format, va_list va);
void vx_putchar(int c);

/* The base is 2 to 36. Only base 10 has a sign. */
void vx_putint(int value, int base);
void vx_putfloat(float value, int precision);

#ifdef __cplusplus
}
#endif
