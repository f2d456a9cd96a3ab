// The kernels of programs.h. Each item leaves a word in `out`, at its global id's place in the first RANK dimensions.
#ifdef __OPENCL_C_VERSION__
#define AT(...)
#define BARRIER(place) barrier(CLK_LOCAL_MEM_FENCE)
#define SHUFFLE(x, lane) sub_group_shuffle(x, (lane) % get_sub_group_size())
#endif

uint scramble(uint x) { return x & 4 ? x * 5 + 1 : x ^ x >> 3; }

void add_with_lock(global uint *total, uint x) {
    while (atomic_xchg(&total[1], 1)) {}
    total[0] += x;
    atomic_xchg(&total[1], 0);
}

#define POSITION(id, size, rank) \
    (id(0) + (rank > 1 ? size(0) * (id(1) + (rank > 2 ? size(1) * id(2) : 0)) : 0))

#define PROGRAM(name, rank, ...)                                                                    \
    kernel void name(global uint *out, global uint *total, local uint *scratch) {                   \
        uint me = POSITION(get_local_id, get_local_size, rank), place = POSITION(get_global_id, get_global_size, rank); \
        uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);                      \
        uint u0 = 0x9E3779B9 * (get_group_id(0) + 1), u1 = 0x7F4A7C15;                              \
        uint v0 = u1 * (place + 1), v1 = v0 * u1, v2 = me * u1, v3 = v2 * u0, array[4] = {1, 2, 3, 4}; \
        ulong wide = place;                                                                         \
        float real = 1;                                                                             \
        __VA_ARGS__                                                                                 \
        out[place] = v0 + 3 * v1 + 5 * v2 + 7 * v3 + u0 + u1 + array[1] + (uint)(wide >> 17) + (uint)real; \
    }
#include "programs.h"
