/* Functions on strings and memory. They are weak, since programs for bare machines often bring their own. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define WEAK __attribute__((weak))

typedef uint32_t __attribute__((may_alias)) word;

static void *copy_forward(void *target, const void *source, size_t size) {
    char *to = target;
    const char *from = source;
    if (((uintptr_t)to | (uintptr_t)from) % sizeof(word) == 0)
        for (; size >= sizeof(word); size -= sizeof(word), to += sizeof(word), from += sizeof(word))
            *(word *)to = *(const word *)from;
    while (size--)
        *to++ = *from++;
    return target;
}

WEAK void *memcpy(void *target, const void *source, size_t size) {
    return copy_forward(target, source, size);
}

WEAK void *memmove(void *target, const void *source, size_t size) {
    if ((uintptr_t)target - (uintptr_t)source >= size)
        return copy_forward(target, source, size);
    while (size--)
        ((char *)target)[size] = ((const char *)source)[size];
    return target;
}

WEAK void *memset(void *target, int byte, size_t size) {
    char *to = target;
    for (; size && (uintptr_t)to % sizeof(word); size--)
        *to++ = byte;
    for (; size >= sizeof(word); size -= sizeof(word), to += sizeof(word))
        *(word *)to = (uint8_t)byte * 0x01010101u;
    while (size--)
        *to++ = byte;
    return target;
}

WEAK int memcmp(const void *left, const void *right, size_t size) {
    for (const uint8_t *a = left, *b = right; size--; a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}

WEAK void *memchr(const void *memory, int byte, size_t size) {
    for (const uint8_t *at = memory; size--; at++)
        if (*at == (uint8_t)byte)
            return (void *)at;
    return NULL;
}

WEAK size_t strnlen(const char *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length])
        length++;
    return length;
}

WEAK size_t strlen(const char *text) { return strnlen(text, SIZE_MAX); }

WEAK int strncmp(const char *left, const char *right, size_t limit) {
    for (; limit--; left++, right++)
        if (*left != *right || !*left)
            return (uint8_t)*left - (uint8_t)*right;
    return 0;
}

WEAK int strcmp(const char *left, const char *right) { return strncmp(left, right, SIZE_MAX); }

WEAK char *stpcpy(char *target, const char *source) {
    while ((*target = *source++))
        target++;
    return target;
}

WEAK char *strcpy(char *target, const char *source) {
    stpcpy(target, source);
    return target;
}

WEAK char *strncpy(char *target, const char *source, size_t size) {
    size_t length = strnlen(source, size);
    memset(target + length, 0, size - length);
    return copy_forward(target, source, length);
}

WEAK char *strncat(char *target, const char *source, size_t limit) {
    size_t length = strnlen(source, limit);
    char *end = copy_forward(target + strlen(target), source, length);
    end[length] = 0;
    return target;
}

WEAK char *strcat(char *target, const char *source) { return strncat(target, source, SIZE_MAX); }

WEAK char *strchr(const char *text, int byte) { return memchr(text, byte, strlen(text) + 1); }

WEAK char *strrchr(const char *text, int byte) {
    for (size_t index = strlen(text) + 1; index--;)
        if (text[index] == (char)byte)
            return (char *)text + index;
    return NULL;
}

WEAK char *strstr(const char *text, const char *part) {
    for (size_t length = strlen(part); strncmp(text, part, length); text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

WEAK size_t strspn(const char *text, const char *accepted) {
    size_t length = 0;
    while (text[length] && strchr(accepted, text[length]))
        length++;
    return length;
}

WEAK size_t strcspn(const char *text, const char *rejected) {
    size_t length = 0;
    while (!strchr(rejected, text[length]))
        length++;
    return length;
}

WEAK int atoi(const char *text) {
    text += strspn(text, " \t\n\v\f\r");
    int negative = *text == '-';
    unsigned value = 0;
    for (text += negative || *text == '+'; *text >= '0' && *text <= '9'; text++)
        value = value * 10 + (*text - '0');
    return negative ? -value : value;
}
