#pragma once
#include <stdint.h>

struct kernel_arg_t {
    uint64_t results;
    uint32_t count;
};

// Both sides compile what follows. On the GPU neighbouring lanes go different ways at every step of it.

static uint32_t collatz_steps(uint32_t n) {
    uint32_t steps = 0;
    for (; n > 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

static uint32_t fibonacci(uint32_t n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static uint32_t least_factor(uint32_t n) {
    for (uint32_t factor = 2; factor * factor <= n; factor++) {
        if (n % factor == 0) return factor;
    }
    return n;
}

static uint32_t compute(uint32_t n) {
    static uint32_t (*const functions[])(uint32_t) = {collatz_steps, fibonacci, least_factor};
    switch (n % 5) {
    case 0: return collatz_steps(n);
    case 1: return fibonacci(n % 8);
    case 2: return least_factor(n * n + 1);
    case 3: return functions[n % 3](n % 10);
    default: return n;
    }
}
