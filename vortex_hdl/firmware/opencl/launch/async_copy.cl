/* Copies between global and local memory. The items share a copy out and do it at once, so waiting for
 * one is a barrier. */
#include "item.h"

#define COPY(type, to_space, from_space, to_index, from_index) \
    BUILTIN event_t async_work_group_strided_copy( \
        to_space type *to, const from_space type *from, size_t count, size_t stride, event_t event \
    ) { \
        for (size_t i = __local_index(); i < count; i += __work_item()->launch->group_items) \
            to[to_index] = from[from_index]; \
        return event; \
    } \
    BUILTIN event_t async_work_group_copy( \
        to_space type *to, const from_space type *from, size_t count, event_t event \
    ) { \
        return async_work_group_strided_copy(to, from, count, 1, event); \
    }

/* The hardware prefetches by itself. */
#define COPIES(type) \
    COPY(type, local, global, i, i * stride) \
    COPY(type, global, local, i * stride, i) \
    BUILTIN void prefetch(const global type *data, size_t count) {}

#define WIDTHS(each, type) each(type) each(type##2) each(type##3) each(type##4) each(type##8) each(type##16)
#define EVERY_TYPE(each) \
    WIDTHS(each, char) WIDTHS(each, uchar) WIDTHS(each, short) WIDTHS(each, ushort) WIDTHS(each, int) \
    WIDTHS(each, uint) WIDTHS(each, long) WIDTHS(each, ulong) WIDTHS(each, half) WIDTHS(each, float) \
    WIDTHS(each, double)

EVERY_TYPE(COPIES)

BUILTIN void wait_group_events(int count, event_t *events) { barrier(CLK_LOCAL_MEM_FENCE); }
