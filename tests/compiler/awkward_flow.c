/* Control flow that hides from a pass over assembly. Each lane prints the result of each function. */
#include <stdio.h>
#include <vx_spawn.h>

static volatile int zero;

/* The arms lie further apart than a conditional branch reaches. */
static int far(int x) {
    for (int round = zero; round < 3; round++) {
        if (__builtin_expect((x + round) & 1, 0))
            __asm__ volatile(".rept 1100\n addi %0, %0, 1\n .endr" : "+r"(x));
        else
            x += 2 + zero;
    }
    return x;
}

static int assembly_goto(int x) {
    if (__builtin_expect(x == 3, 0))
        x += zero + 10;
    __asm__ goto("beqz %0, %l[none]" ::"r"(x)::none);
    return x + zero;
none:
    return zero - 1;
}

static int assembly_loop(int x) {
    int sum = 0;
    if (__builtin_expect(x, 0))
        __asm__ volatile("1: add %0, %0, %1\n addi %1, %1, -1\n bnez %1, 1b\n j 2f\n ret\n2:"
                         : "+r"(sum), "+r"(x));
    return sum + zero;
}

/* The second statement needs the first to come before it. */
static int assembly_macro(int x) {
    if (__builtin_expect(x & 1, 1))
        __asm__ volatile(".macro triple r\n slli t0, \\r, 1\n add \\r, \\r, t0\n .endm\n triple %0"
                         : "+r"(x)::"t0");
    if (__builtin_expect(x & 2, 0))
        __asm__ volatile("triple %0" : "+r"(x)::"t0");
    return x + zero;
}

static int (*volatile const functions[])(int) = {far, assembly_goto, assembly_loop, assembly_macro};

static void kernel(void *unused) {
    int x = blockIdx.x;
    printf("%d %d %d %d\n", functions[0](x), functions[1](x), functions[2](x), functions[3](x));
}

int main(void) { return vx_spawn_threads(1, &(uint32_t){4}, NULL, kernel, NULL); }
