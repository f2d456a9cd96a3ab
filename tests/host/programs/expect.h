/* A failed expectation prints its line, and the program goes on. */
#pragma once
#include <stdio.h>

static int expectations, failures;

static void expect(long long got, long long wanted, const char *text, int line) {
    expectations++;
    if (got == wanted) return;
    failures++;
    printf("line %d: %s gave %lld, not %lld\n", line, text, got, wanted);
}

#define EXPECT(wanted, call) expect((long long)(call), (long long)(wanted), #call, __LINE__)

static int verdict(void) {
    printf("%d of %d as expected\n", expectations - failures, expectations);
    return failures != 0;
}
