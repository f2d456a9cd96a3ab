/* The shuffles of SPV_INTEL_subgroups, which are the ones that DPC++ emits. */
#include "../item.h"

/* `down` and `up` look through a window of two sub-groups' values. */
#define WINDOWS(type)                                                                             \
    BUILTIN type intel_sub_group_shuffle_down(type current, type next, uint delta) {              \
        uint size = get_max_sub_group_size(), lane = get_sub_group_local_id() + delta;            \
        type near = intel_sub_group_shuffle(current, lane),                                       \
             far = intel_sub_group_shuffle(next, lane - size);                                    \
        return lane < size ? near : far;                                                          \
    }                                                                                             \
    BUILTIN type intel_sub_group_shuffle_up(type previous, type current, uint delta) {            \
        return intel_sub_group_shuffle_down(previous, current, get_max_sub_group_size() - delta); \
    }

#define EACH_ELEMENT(name, type, count) \
    BUILTIN type##count intel_##name(type##count x, uint lane) { \
        _Pragma("unroll") for (int i = 0; i < count; i++) x[i] = name(x[i], lane); \
        return x; \
    }

#define VECTOR_SHUFFLES(type, count) \
    EACH_ELEMENT(sub_group_shuffle, type, count) \
    EACH_ELEMENT(sub_group_shuffle_xor, type, count) \
    WINDOWS(type##count)

#define INTEL_SHUFFLES(type) \
    BUILTIN type intel_sub_group_shuffle(type x, uint lane) { return sub_group_shuffle(x, lane); } \
    BUILTIN type intel_sub_group_shuffle_xor(type x, uint mask) { return sub_group_shuffle_xor(x, mask); } \
    WINDOWS(type) \
    VECTOR_SHUFFLES(type, 2) VECTOR_SHUFFLES(type, 3) VECTOR_SHUFFLES(type, 4) \
    VECTOR_SHUFFLES(type, 8) VECTOR_SHUFFLES(type, 16)

/* SPIR-V's integers have no sign, and the translator calls them signed here. */
INTEL_SHUFFLES(char)
INTEL_SHUFFLES(short)
INTEL_SHUFFLES(int)
INTEL_SHUFFLES(long)
INTEL_SHUFFLES(half)
INTEL_SHUFFLES(float)
INTEL_SHUFFLES(double)
