/* Generic pointers, and copies whose sizes are 64 bits wide. */
#include "../item.h"

#define GENERIC __attribute__((address_space(4)))

/* What a 64-bit module sees above the 32 bits of a pointer. */
__attribute__((always_inline, nodebug)) uint __pointer_high(uint low) {
    return low ? __work_item()->launch->pointer_high : 0;
}

/* The address spaces share one set of addresses. */
INLINE bool is_local(uint address) { return address >= CSR(LOCAL_MEM_BASE); }

INLINE bool is_private(uint address) {
    launch_t launch = __work_item()->launch;
    return launch->stack_top - CSR(MHARTID) * launch->stack_stride - 1 - address < launch->stack_stride;
}

#define CAST(space, condition) \
    __attribute__((always_inline, nodebug)) space void *__to_##space(GENERIC void *pointer) { \
        uint address = (uint)pointer; \
        return (space void *)((condition) ? address : 0); \
    }

CAST(local, is_local(address))
CAST(private, is_private(address))
CAST(global, !is_local(address) && !is_private(address))

BUILTIN cl_mem_fence_flags get_fence(const GENERIC void *pointer) {
    return is_local((uint)pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
BUILTIN cl_mem_fence_flags get_fence(GENERIC void *pointer) {
    return get_fence((const GENERIC void *)pointer);
}

BUILTIN void wait_group_events(int count, GENERIC event_t *events) { barrier(CLK_LOCAL_MEM_FENCE); }

#define WIDE_COPY(type, to_space, from_space, stride_type) \
    BUILTIN event_t async_work_group_strided_copy( \
        to_space type *to, const from_space type *from, ulong count, stride_type stride, event_t event \
    ) { \
        return async_work_group_strided_copy(to, from, (size_t)count, (size_t)stride, event); \
    }

/* Clang's own SPIR-V target writes a stride of 1 in 32 bits. */
#define WIDE_COPIES(type) \
    WIDE_COPY(type, local, global, ulong) WIDE_COPY(type, local, global, uint) \
    WIDE_COPY(type, global, local, ulong) WIDE_COPY(type, global, local, uint) \
    BUILTIN void prefetch(const global type *data, ulong count) {}

EVERY_TYPE(WIDE_COPIES)
