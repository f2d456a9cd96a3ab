/* Each thread formats the host's values with the host's formats. */
#include <stdio.h>

#include "harness.h"

static const struct {
    uint32_t rounds;
    struct {
        char format[24];
        double value;
    } cases[];
} *const input = INPUT;

struct result {
    int length;
    char text[508];
};

/* Each format begins with %.0s, for a string that brings the value to an even register. There a double and a
   long long travel alike, and an int is the low half of either. */
static void kernel(void *unused) {
    for (uint32_t round = 0; round < input->rounds; round++) {
        uint32_t index = round * thread_count() + thread_index();
        struct result *result = (struct result *)OUTPUT + index;
        result->length = snprintf(result->text, sizeof result->text, input->cases[index].format, "",
                                  input->cases[index].value);
    }
}

int main(void) {
    on_every_thread(kernel);
    return 0;
}
