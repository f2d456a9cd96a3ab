/* Functions on strings and memory. */
#pragma once
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void *memcpy(void *__restrict target, const void *__restrict source, size_t size);
void *memmove(void *target, const void *source, size_t size);
void *memset(void *target, int byte, size_t size);
int memcmp(const void *left, const void *right, size_t size);
void *memchr(const void *memory, int byte, size_t size);

size_t strlen(const char *text);
size_t strnlen(const char *text, size_t limit);
int strcmp(const char *left, const char *right);
int strncmp(const char *left, const char *right, size_t limit);
char *strcpy(char *__restrict target, const char *__restrict source);
char *stpcpy(char *__restrict target, const char *__restrict source);
char *strncpy(char *__restrict target, const char *__restrict source, size_t size);
char *strcat(char *__restrict target, const char *__restrict source);
char *strncat(char *__restrict target, const char *__restrict source, size_t limit);
char *strchr(const char *text, int byte);
char *strrchr(const char *text, int byte);
char *strstr(const char *text, const char *part);
size_t strspn(const char *text, const char *accepted);
size_t strcspn(const char *text, const char *rejected);

#ifdef __cplusplus
}
#endif
