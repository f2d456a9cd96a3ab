// Evaluates expressions on doubles. evaluation.py defines EACH_EXPRESSION, and builds this for the GPU or the
// host.

#define _GNU_SOURCE
#include <math.h>
#include <stdint.h>

typedef union {
    double f64;
    float f32;
    _Float16 f16;
    int64_t i64;
    uint64_t u64;
    int32_t i32;
    uint32_t u32;
} value;

typedef struct {
    value expression, a, b, c, result;
} row;

#define DEFINE(number, type, expression)                                                       \
    static void evaluate_##number(value a, value b, value c, value *result) {                  \
        double real;                                                                           \
        int whole;                                                                             \
        result->type = (expression);                                                           \
    }
#define ADDRESS(number, type, expression) evaluate_##number,

#ifdef __riscv
#include "../programs/harness.h"
#else
#include "host_names.h"
#endif

EACH_EXPRESSION(DEFINE)
static void (*const functions[])(value, value, value, value *) = {EACH_EXPRESSION(ADDRESS)};

void evaluate(row *rows, int first, int step, int count) {
    for (row *at = rows + first; at < rows + count; at += step)
        functions[at->expression.u32](at->a, at->b, at->c, &at->result);
}

#ifdef __riscv
static void kernel(void *unused) { evaluate(OUTPUT, thread_index(), thread_count(), *(int *)INPUT); }

int main(void) { on_every_thread(kernel); }
#endif
