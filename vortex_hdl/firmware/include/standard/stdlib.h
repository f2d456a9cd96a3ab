/* Ending a program, and integer helpers. There is no heap. */
#pragma once
#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

#ifdef __cplusplus
extern "C" {
#endif

/* These stop every warp of the calling core. */
__attribute__((noreturn)) void exit(int status);
__attribute__((noreturn)) void _Exit(int status);
__attribute__((noreturn)) void abort(void);
int atexit(void (*function)(void));

int abs(int value);
long labs(long value);
long long llabs(long long value);
int atoi(const char *text);

#ifdef __cplusplus
}
#endif
