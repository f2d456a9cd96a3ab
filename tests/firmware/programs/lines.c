/* Every thread prints a line in several pieces, and the lines differ in length. */
#include <vx_print.h>

#include "harness.h"

static void kernel(void *unused) {
    int thread = vx_core_id() * thread_count() + thread_index();
    vx_printf("thread %d:", thread);
    vx_printf(" %*s %.2f\n", 9 - thread % 7, "has", thread / 4.0f);
}

int main(void) {
    on_every_thread(kernel);
    return 0;
}
