#define LANE get_sub_group_local_id()
#define SIZE get_sub_group_size()

kernel void shape(global uint *out) {
    out += 7 * get_global_id(0);
    out[0] = get_sub_group_id(), out[1] = LANE, out[2] = SIZE, out[3] = get_max_sub_group_size();
    out[4] = get_num_sub_groups();
    out[5] = sub_group_any(get_global_id(0) % 5 == 0 ? 2 : 0) != 0;
    out[6] = sub_group_all(get_global_id(0) % 5) != 0;
}

/* Where a shuffle's source is no item of the sub-group, the result is undefined and is left out. */
#define SHUFFLES(type) \
    kernel void shuffle_##type(global const type *in, global type *out) { \
        type x = in[get_global_id(0)]; \
        type up = sub_group_shuffle_up(x, 1u), down = sub_group_shuffle_down(x, 2u); \
        type across = sub_group_shuffle_xor(x, 1u); \
        out += 4 * get_global_id(0); \
        out[0] = sub_group_shuffle(x, SIZE - 1 - LANE); \
        out[1] = LANE >= 1 ? up : x; \
        out[2] = LANE + 2 < SIZE ? down : x; \
        out[3] = (LANE ^ 1) < SIZE ? across : x; \
    }

SHUFFLES(char)
SHUFFLES(ushort)
SHUFFLES(float)
SHUFFLES(long)

#define COLLECT(name) \
    *out++ = sub_group_reduce_##name(x); \
    *out++ = sub_group_scan_inclusive_##name(x); \
    *out++ = sub_group_scan_exclusive_##name(x);

#define COLLECTIVES(type) \
    kernel void collect_##type(global const type *in, global type *out) { \
        type x = in[get_global_id(0)]; \
        out += 10 * get_global_id(0); \
        COLLECT(add) COLLECT(min) COLLECT(max) \
        *out = sub_group_broadcast(x, SIZE / 2); \
    }

COLLECTIVES(int)
COLLECTIVES(uint)
COLLECTIVES(long)
COLLECTIVES(ulong)
COLLECTIVES(float)

kernel void exchange(global int *x, local int *scratch) {
    for (uint i = 0; i < LANE; i++)
        x[get_global_id(0)] += 1;
    scratch[get_local_id(0)] = x[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = scratch[get_local_id(0) - LANE + SIZE - 1];
}

__attribute__((intel_reqd_sub_group_size(8))) kernel void of_eight(global uint *out) { *out = SIZE; }
