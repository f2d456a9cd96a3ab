/* The group algorithms that SPIR-V has and our OpenCL C lacks: more types and operations, whole groups. */
#include "../item.h"

/* Local memory in which this many sub-groups at a time publish a value. It is defined in scratch.ll. */
#define SCRATCH_SLOTS 32
local ulong *__collective_scratch(void);

/* Each sub-group scans its own items, and then every item combines the sub-groups' totals. */
#define GROUP_COLLECTIVE(type, name, combined, identity)                                                 \
    BUILTIN type __combine_##name(type a, type b) { return combined; }                                   \
    BUILTIN type __first_sub_groups_##name(type scanned, uint count) {                                   \
        local type *totals = (local type *)__collective_scratch();                                       \
        type result = identity;                                                                          \
        _Pragma("nounroll") for (uint first = 0; first < get_num_sub_groups(); first += SCRATCH_SLOTS) { \
            uint slot = get_sub_group_id() - first;                                                      \
            if (slot < SCRATCH_SLOTS && get_sub_group_local_id() == get_sub_group_size() - 1)            \
                totals[slot] = scanned;                                                                  \
            barrier(CLK_LOCAL_MEM_FENCE);                                                                \
            _Pragma("nounroll") for (uint i = first; i < smaller(count, first + SCRATCH_SLOTS); i++)     \
                result = __combine_##name(result, totals[i - first]);                                    \
            barrier(CLK_LOCAL_MEM_FENCE);                                                                \
        }                                                                                                \
        return result;                                                                                   \
    }                                                                                                    \
    BUILTIN type work_group_reduce_##name(type x) {                                                      \
        return __first_sub_groups_##name(sub_group_scan_inclusive_##name(x), get_num_sub_groups());      \
    }                                                                                                    \
    BUILTIN type work_group_scan_inclusive_##name(type x) {                                              \
        x = sub_group_scan_inclusive_##name(x);                                                          \
        return __combine_##name(__first_sub_groups_##name(x, get_sub_group_id()), x);                    \
    }                                                                                                    \
    BUILTIN type work_group_scan_exclusive_##name(type x) {                                              \
        x = sub_group_scan_inclusive_##name(x);                                                          \
        type earlier = __first_sub_groups_##name(x, get_sub_group_id()),                                 \
             before = sub_group_shuffle_up(x, 1u);                                                       \
        return get_sub_group_local_id() ? __combine_##name(earlier, before) : earlier;                   \
    }

#define BOTH(type, name, combined, identity) \
    COLLECTIVE(type, name, combined, identity) GROUP_COLLECTIVE(type, name, combined, identity)

#define BROADCAST(type, size) \
    BUILTIN type work_group_broadcast(type value, size x, size y, size z) { \
        local type *slot = (local type *)__collective_scratch(); \
        if (get_local_linear_id() == (z * get_local_size(1) + y) * get_local_size(0) + x) \
            *slot = value; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        value = *slot; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        return value; \
    } \
    BUILTIN type work_group_broadcast(type value, size x, size y) { \
        return work_group_broadcast(value, x, y, (size)0); \
    } \
    BUILTIN type work_group_broadcast(type value, size x) { return work_group_broadcast(value, x, (size)0); }

#define ARITHMETIC(type, sum, product, minimum, maximum, lowest, highest) \
    BROADCAST(type, uint) \
    BROADCAST(type, ulong) \
    GROUP_COLLECTIVE(type, add, sum, 0) \
    GROUP_COLLECTIVE(type, min, minimum, highest) \
    GROUP_COLLECTIVE(type, max, maximum, lowest) \
    BOTH(type, mul, product, 1)

#define INTEGERS(type, bits, lowest, highest) \
    ARITHMETIC(type, (bits)a + (bits)b, (bits)a * (bits)b, a < b ? a : b, a > b ? a : b, lowest, highest) \
    BOTH(type, bitwise_and, a & b, (type)-1) \
    BOTH(type, bitwise_or, a | b, 0) \
    BOTH(type, bitwise_xor, a ^ b, 0)

#define NARROW(type, lowest, highest) \
    INTEGER_COLLECTIVES(type, uint, lowest, highest) INTEGERS(type, uint, lowest, highest)

NARROW(char, CHAR_MIN, CHAR_MAX)
NARROW(uchar, 0, UCHAR_MAX)
NARROW(short, SHRT_MIN, SHRT_MAX)
NARROW(ushort, 0, USHRT_MAX)
INTEGERS(int, uint, INT_MIN, INT_MAX)
INTEGERS(uint, uint, 0, UINT_MAX)
INTEGERS(long, ulong, LONG_MIN, LONG_MAX)
INTEGERS(ulong, ulong, 0, ULONG_MAX)

#define REALS(type) ARITHMETIC(type, a + b, a * b, REAL_MIN, REAL_MAX, -INFINITY, INFINITY)

REALS(half)
REALS(float)
REALS(double)

BUILTIN bool sub_group_shuffle(bool x, uint lane) { return sub_group_shuffle((uint)x, lane); }
BUILTIN bool sub_group_shuffle_up(bool x, uint delta) { return sub_group_shuffle_up((uint)x, delta); }
BOTH(bool, logical_and, a && b, true)
BOTH(bool, logical_or, a || b, false)
BOTH(bool, logical_xor, a != b, false)

BUILTIN int work_group_any(int predicate) { return work_group_reduce_logical_or((bool)predicate); }
BUILTIN int work_group_all(int predicate) { return work_group_reduce_logical_and((bool)predicate); }
