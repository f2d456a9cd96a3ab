/* Sub-groups. One is a warp, or the segment of a warp that a small group occupies. */
#include "item.h"

#define ITEM __cooperating_item()
#define WIDTH (1u << ITEM->launch->lane_bits)

INLINE uint smaller(uint a, uint b) { return a < b ? a : b; }

BUILTIN uint get_sub_group_id(void) { return __local_index() >> ITEM->launch->lane_bits; }
BUILTIN uint get_sub_group_local_id(void) { return __local_index() & (WIDTH - 1); }
BUILTIN uint get_max_sub_group_size(void) { return smaller(WIDTH, ITEM->launch->group_items); }
BUILTIN uint get_num_sub_groups(void) {
    return (ITEM->launch->group_items + WIDTH - 1) >> ITEM->launch->lane_bits;
}
BUILTIN uint get_enqueued_num_sub_groups(void) { return get_num_sub_groups(); }
BUILTIN uint get_sub_group_size(void) {
    return smaller(WIDTH, ITEM->launch->group_items - (__local_index() & -WIDTH));
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) {
    (void)__local_index();
    __meet_lanes();
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    atomic_work_item_fence(flags, memory_order_release, scope);
    sub_group_barrier(flags);
    atomic_work_item_fence(flags, memory_order_acquire, scope);
}

BUILTIN int sub_group_any(int predicate) {
    __meet_lanes();
    uint lanes = sub_group_lanes(ITEM->launch, __local_index(), ITEM->launch->group_items);
    return (ballot(predicate) & lanes) != 0;
}
BUILTIN int sub_group_all(int predicate) { return !sub_group_any(!predicate); }

#define CONTROL(lane) (ITEM->launch->shuffle_control | ((lane) & 31))

#define SHUFFLES(name, instruction) \
    BUILTIN uint name(uint x, uint lane) { return SHUFFLE(instruction, x, CONTROL(lane)); } \
    BUILTIN ulong name(ulong x, uint lane) { \
        uint low = name((uint)x, lane); \
        return (ulong)name((uint)(x >> 32), lane) << 32 | low; \
    } \
    BUILTIN float name(float x, uint lane) { return as_float(name(as_uint(x), lane)); } \
    BUILTIN double name(double x, uint lane) { return as_double(name(as_ulong(x), lane)); } \
    BUILTIN half name(half x, uint lane) { return as_half((ushort)name((uint)as_ushort(x), lane)); } \
    BUILTIN long name(long x, uint lane) { return name((ulong)x, lane); } \
    BUILTIN int name(int x, uint lane) { return name((uint)x, lane); } \
    BUILTIN short name(short x, uint lane) { return name((uint)x, lane); } \
    BUILTIN ushort name(ushort x, uint lane) { return name((uint)x, lane); } \
    BUILTIN char name(char x, uint lane) { return name((uint)x, lane); } \
    BUILTIN uchar name(uchar x, uint lane) { return name((uint)x, lane); }

SHUFFLES(sub_group_shuffle, SHFL_IDX)
SHUFFLES(sub_group_shuffle_xor, SHFL_BFLY)
SHUFFLES(sub_group_shuffle_up, SHFL_UP)
SHUFFLES(sub_group_shuffle_down, SHFL_DOWN)

/* Each step doubles the run of lanes that a value sums up. */
#define COLLECTIVE(type, name, combined, identity) \
    BUILTIN type sub_group_scan_inclusive_##name(type b) { \
        _Pragma("nounroll") for (uint distance = 1; distance < WIDTH; distance *= 2) { \
            type a = sub_group_shuffle_up(b, distance); \
            b = get_sub_group_local_id() < distance ? b : (combined); \
        } \
        return b; \
    } \
    BUILTIN type sub_group_scan_exclusive_##name(type x) { \
        type before = sub_group_shuffle_up(sub_group_scan_inclusive_##name(x), 1u); \
        return get_sub_group_local_id() ? before : (identity); \
    } \
    BUILTIN type sub_group_reduce_##name(type x) { \
        return sub_group_shuffle(sub_group_scan_inclusive_##name(x), get_sub_group_size() - 1); \
    }

#define COLLECTIVES(type, sum, minimum, maximum, lowest, highest) \
    BUILTIN type sub_group_broadcast(type x, uint lane) { return sub_group_shuffle(x, lane); } \
    COLLECTIVE(type, add, sum, 0) \
    COLLECTIVE(type, min, minimum, highest) \
    COLLECTIVE(type, max, maximum, lowest)

#define INTEGER_COLLECTIVES(type, bits, lowest, highest) \
    COLLECTIVES(type, (type)((bits)a + (bits)b), a < b ? a : b, a > b ? a : b, lowest, highest)

INTEGER_COLLECTIVES(int, uint, INT_MIN, INT_MAX)
INTEGER_COLLECTIVES(uint, uint, 0, UINT_MAX)
INTEGER_COLLECTIVES(long, ulong, LONG_MIN, LONG_MAX)
INTEGER_COLLECTIVES(ulong, ulong, 0, ULONG_MAX)

#define REAL_MIN __builtin_elementwise_minnum(a, b)
#define REAL_MAX __builtin_elementwise_maxnum(a, b)
#define REAL_COLLECTIVES(type) COLLECTIVES(type, a + b, REAL_MIN, REAL_MAX, -INFINITY, INFINITY)

REAL_COLLECTIVES(half)
REAL_COLLECTIVES(float)
REAL_COLLECTIVES(double)
