// The kernels to which the costs are fitted. Each leans on one part of the GPU, or mixes a few as ordinary
// code does. `words` and `reals` hold WORDS random numbers each, and a work-item writes its own part of `out`.
#include <vortex_matrix.h>

#define WORDS 8192
#define KERNEL(name) \
    kernel void name(global const uint* words, global const float* reals, global uint* out, uint rounds)
#define ME get_global_id(0)
#define ROUNDS for (uint round = 0; round < rounds; ++round)
#define STREAM for (uint at = ME; at < rounds * get_global_size(0); at += get_global_size(0))
#define FOUR(work) work work work work

KERNEL(copy) { STREAM out[at] = words[at]; }

KERNEL(fill) { STREAM out[at] = at; }

KERNEL(scale) { STREAM out[at] = as_uint(reals[at] * 1.7f + reals[at + 1024]); }

KERNEL(logic) {
    uint x = words[ME], y = words[ME + 64];
    ROUNDS { x ^= x << 13, y += x >> 17, x -= y ^ round, y = y << 5 | x >> 27; }
    out[ME] = x + y;
}

KERNEL(count) {
    uint low = 0, high = ME;
    ROUNDS { low += (round & 3) < (high & 3), high += low & 1; }
    out[ME] = low + high;
}

KERNEL(multiply) {
    uint x = words[ME], y = words[ME + 64];
    ROUNDS { x = x * y + round, y = mul_hi(x, 0x9e3779b9u) * 0x85ebca6bu; }
    out[ME] = x;
}

KERNEL(fused) {
    float x = reals[ME], y = reals[ME + 64], z = reals[ME + 128];
    ROUNDS { x = fma(x, y, z), z = fma(z, -y, 0.77f), y = fma(y, y, -0.93f); }
    out[ME] = as_uint(x);
}

KERNEL(convert) {
    float sum = 0;
    STREAM sum += fmax(reals[at], 0.3f) + (int)(reals[at + 64] * 100);
    out[ME] = as_uint(sum);
}

KERNEL(divide) {
    uint x = words[ME];
    ROUNDS if (round % 4 == 0) x += words[round] / (x % 1000 + 1);
    out[ME] = x;
}

KERNEL(float_divide) {
    float x = reals[ME];
    ROUNDS if (round % 2) x = reals[round] / (x + 0.5f);
    out[ME] = as_uint(x);
}

KERNEL(root) {
    float x = reals[ME];
    ROUNDS if (round % 2) x = sqrt(x + reals[round]);
    out[ME] = as_uint(x);
}

KERNEL(reread) {
    uint sum = 0;
    ROUNDS sum += words[(ME + 8 * round) % 64] ^ words[round % 32 + 64];
    out[ME] = sum;
}

KERNEL(chase) {
    uint x = words[ME];
    for (uint round = 0; round < rounds / 4; ++round) x = words[x % WORDS];
    out[ME] = x;
}

KERNEL(stencil) {
    STREAM out[at] = as_uint((reals[at] + reals[at + 1] + reals[at + 2] + reals[at + 64]) * 0.25f);
}

KERNEL(inner) {
    float sum = 0;
    ROUNDS sum += reals[round] * reals[64 + ME + round % 4 * 32];
    out[ME] = as_uint(sum);
}

KERNEL(table) {
    local uint cells[64];
    uint x = words[ME], mine = get_local_id(0);
    for (uint row = 0; row < 4; ++row) cells[16 * row + mine] = words[ME + 64 * row];
    ROUNDS { x += cells[x % 4 * 16 + mine], cells[round % 4 * 16 + mine] = x; }
    out[ME] = x;
}

KERNEL(meet) {
    local uint cells[16];
    uint x = words[ME], mine = get_local_id(0);
    for (uint round = 0; round < rounds / 3; ++round) {
        cells[mine] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        x += cells[mine ^ 1] >> 1;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[ME] = x;
}

KERNEL(diverge) {
    uint x = words[ME];
    ROUNDS if (x & 1) x = x / 2 ^ words[round]; else if (x & 2) out[ME] = x >>= 2; else x = (x >> 3) + round;
    out[ME] = x;
}

KERNEL(serial) {
    uint x = words[ME];
    float y = reals[ME];
    if (ME % 4 == 0) ROUNDS { x = (x >> 3) * 5 + words[round], y = y * 0.5f + reals[round]; }
    out[ME] = x + as_uint(y);
}

KERNEL(tally) { STREAM if (at % 64 < 32) atomic_add(out + words[at] % 32, words[at] >> 20); }

KERNEL(shuffle) {
    uint x = words[ME];
    ROUNDS x += sub_group_shuffle_xor(x, 1) >> 1;
    out[ME] = x;
}

KERNEL(straight) {
    uint x = words[ME], y = words[ME + 64];
    FOUR(FOUR(FOUR(x += (y >> 3) + __COUNTER__; y ^= x << 7;)))
    out[ME] = x;
}

// These are run only on a design with the matrix unit.
KERNEL(matrix_halves) {
    float sum = 0;
    local uint pairs[16];
    // Two halves from 1/8 to 2 in each word.
    pairs[get_local_id(0)] = words[ME] & 0x8fff8fff | 0x30003000;
    barrier(CLK_LOCAL_MEM_FENCE);
    local const half* halves = (local const half*)pairs;
    ROUNDS sum = vx_mma(vx_load_a(halves + round % 4 * 8, 4), vx_load_b(halves + (round & 8), 4), sum);
    out[ME] = as_uint(sum);
}

KERNEL(matrix_bytes) {
    int sums[4] = {0};
    global const char* bytes = (global const char*)words + 16 * vx_quad_id();
    for (uint round = 0; round < rounds / 2; ++round) {
        vx_a_char a = vx_load_a(bytes + 16 * round, 8);
        for (int n = 0; n < 4; ++n) sums[n] = vx_mma(a, vx_load_b(bytes + 256 + 16 * n, 8), sums[n]);
    }
    out[ME] = sums[0] ^ sums[1] ^ sums[2] ^ sums[3];
}

KERNEL(matrix_dot) {
    uint x = words[ME], y = words[ME + 64];
    ROUNDS { x += dot(as_char4(x), as_char4(y)), y ^= x << 9; }
    out[ME] = x;
}
