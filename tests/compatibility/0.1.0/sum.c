#include <stdio.h>
#include <vx_spawn.h>

static int squares[10];

static void square(void *unused) { squares[blockIdx.x] += blockIdx.x * blockIdx.x; }

int main(void) {
    uint32_t count = 10;
    vx_spawn_threads(1, &count, 0, square, 0);
    int sum = 0;
    for (int index = 0; index < 10; index++)
        sum += squares[index];
    for (int place = 100; place; place /= 10)
        putchar('0' + sum / place % 10);
    return 0;
}
