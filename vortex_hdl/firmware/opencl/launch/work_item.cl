/* The work-item functions, barriers and fences. */
#include "item.h"

#define LAUNCH (__work_item()->launch)
#define PICK(dimension, x, y, z, beyond) \
    ((dimension) == 0 ? (x) : (dimension) == 1 ? (y) : (dimension) == 2 ? (z) : (beyond))
#define ID(ids, dimension) PICK(dimension, ids[0], ids[1], ids[2], 0)
#define SIZE(name, dimension) \
    PICK(dimension, LAUNCH->name##_x[0], LAUNCH->name##_y[0], LAUNCH->name##_z[0], 1)

BUILTIN uint get_work_dim(void) { return LAUNCH->dimensions; }
BUILTIN size_t get_global_id(uint dimension) { return ID(__work_item()->global_id, dimension); }
BUILTIN size_t get_local_id(uint dimension) { return ID(__work_item()->local_id, dimension); }
BUILTIN size_t get_group_id(uint dimension) { return ID(__work_item()->group_id, dimension); }
BUILTIN size_t get_global_offset(uint dimension) { return ID(LAUNCH->global_offset, dimension); }
BUILTIN size_t get_global_size(uint dimension) { return SIZE(global, dimension); }
BUILTIN size_t get_local_size(uint dimension) { return SIZE(local, dimension); }
BUILTIN size_t get_enqueued_local_size(uint dimension) { return SIZE(local, dimension); }
BUILTIN size_t get_num_groups(uint dimension) { return SIZE(groups, dimension); }

BUILTIN size_t get_global_linear_id(void) {
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    size_t z = get_global_id(2) - get_global_offset(2);
    return (z * get_global_size(1) + y) * get_global_size(0) + x;
}

BUILTIN size_t get_local_linear_id(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

/* A core performs its accesses in order, so only a fence that concerns other cores is an instruction. */
BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    bool within_core = scope == memory_scope_work_item || scope == memory_scope_sub_group ||
                       scope == memory_scope_work_group;
    if (flags & CLK_GLOBAL_MEM_FENCE && order != memory_order_relaxed && !within_core)
        __asm__ volatile("fence" ::: "memory");
    else
        __asm__ volatile("" ::: "memory");
}

/* Programs for OpenCL 1.2 use these between groups, for want of anything else. */
BUILTIN void mem_fence(cl_mem_fence_flags flags) {
    atomic_work_item_fence(flags, memory_order_acq_rel, memory_scope_device);
}
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

BUILTIN void barrier(cl_mem_fence_flags flags) {
    const struct item *item = __cooperating_item();
    __barrier(item->slot, item->launch->group_warps, item->may_leave);
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { barrier(flags); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    atomic_work_item_fence(flags, memory_order_release, scope);
    barrier(flags);
    atomic_work_item_fence(flags, memory_order_acquire, scope);
}
