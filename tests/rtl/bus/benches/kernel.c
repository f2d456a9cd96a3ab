/* Squares the words that the argument names, one to a thread, and says so. */
#include <vx_intrinsics.h>
#include <vx_print.h>
#include <vx_spawn.h>

typedef struct {
    uint32_t count;
    const uint32_t *input;
    uint32_t *output;
} Job;

static void square(void *argument) {
    const Job *job = argument;
    job->output[blockIdx.x] = job->input[blockIdx.x] * job->input[blockIdx.x];
}

int main(void) {
    Job *job = (Job *)csr_read(VX_CSR_MSCRATCH);
    vx_spawn_threads(1, &job->count, 0, square, job);
    for (const char *text = "more bytes than the queues hold at once\n"; *text; ++text)
        vx_putchar(*text);
    return job->count;
}
