/* Each thread applies the string functions to its own pair of the host's strings. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"

struct result {
    int length, order, prefix_order, memory_order, first, last, part, span, other_span, number;
    char joined[64], padded[16], moved[32], filled[32];
};

static int sign(int value) { return (value > 0) - (value < 0); }

static void kernel(void *unused) {
    const char *left = (const char *)INPUT + 64 * thread_index(), *right = left + 32;
    struct result *result = (struct result *)OUTPUT + thread_index();
    size_t length = result->length = strlen(left), shift = thread_index() % 5;
    result->order = sign(strcmp(left, right));
    result->prefix_order = sign(strncmp(left, right, 2));
    result->memory_order = sign(memcmp(left, right, length));
    result->first = (uintptr_t)strchr(left, 'a');
    result->last = (uintptr_t)strrchr(left, 'a');
    result->part = (uintptr_t)strstr(left, right);
    result->span = strspn(left, right);
    result->other_span = strcspn(left, right);
    result->number = atoi(left);
    strncat(strcat(strcpy(result->joined, left), right), left, 3);
    strncpy(result->padded, left, sizeof result->padded);
    memcpy(result->moved, left, 32);
    memmove(result->moved + shift, result->moved + 2, length);
    memset(result->filled + shift, '#', length);
}

int main(void) {
    on_every_thread(kernel);
    return 0;
}
