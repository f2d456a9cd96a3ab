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

#define __VX_NO_HEAP __attribute__((unavailable("there is no heap: use an array, or a host's buffer")))
__VX_NO_HEAP void *malloc(size_t size);
__VX_NO_HEAP void *calloc(size_t count, size_t size);

int abs(int value);
long labs(long value);
long long llabs(long long value);
int atoi(const char *text);

#ifdef __cplusplus
}

/* Templates, so that they give way to those of <math.h>. */
extern "C++" template <class = void> long abs(long value) { return __builtin_labs(value); }
extern "C++" template <class = void> long long abs(long long value) { return __builtin_llabs(value); }
#endif
