/* The intrinsics of Vortex's 2.x API. */
#pragma once
#include <VX_types.h>
#include <stddef.h>
#include <stdint.h>
#include <vx_addresses.h>

#include "../common/vx_common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A promise that all lanes hold the same value. The hardware has no need of it. */
#define __UNIFORM__

#define __VX_CHANGE_CSR(instruction, csr, value)                                                             \
    __extension__({                                                                                          \
        size_t __old, __new = (size_t)(value);                                                               \
        __asm__ volatile(instruction " %0, %1, %2" : "=r"(__old) : "i"(csr), "r"(__new) : "memory");         \
        __old;                                                                                               \
    })

#define csr_read(csr) ((size_t)__VX_READ_CSR(csr))
#define csr_swap(csr, value) __VX_CHANGE_CSR("csrrw", csr, value)
#define csr_read_set(csr, value) __VX_CHANGE_CSR("csrrs", csr, value)
#define csr_read_clear(csr, value) __VX_CHANGE_CSR("csrrc", csr, value)
#define csr_write(csr, value) ((void)csr_swap(csr, value))
#define csr_set(csr, value) ((void)csr_read_set(csr, value))
#define csr_clear(csr, value) ((void)csr_read_clear(csr, value))

__VX_QUERY(int, vx_thread_id, VX_CSR_THREAD_ID)
__VX_QUERY(int, vx_warp_id, VX_CSR_WARP_ID)
__VX_QUERY(int, vx_core_id, VX_CSR_CORE_ID)
__VX_QUERY(int, vx_hart_id, VX_CSR_MHARTID)
__VX_QUERY(int, vx_active_warps, VX_CSR_ACTIVE_WARPS)
__VX_QUERY(int, vx_num_threads, VX_CSR_NUM_THREADS)
__VX_QUERY(int, vx_num_warps, VX_CSR_NUM_WARPS)
__VX_QUERY(int, vx_num_cores, VX_CSR_NUM_CORES)

__VX_INLINE int vx_active_threads(void) {
    int lanes;
    __asm__ volatile(__VX_TOGETHER "csrr %0, %1" : "=r"(lanes) : "i"(VX_CSR_ACTIVE_THREADS));
    return lanes;
}

/* Sets the thread mask. Lanes that wake hold none of the values that others computed meanwhile. The label
   ends the block, so that the compiler schedules nothing from after it ahead of it. */
__VX_INLINE void vx_tmc(int mask) {
    __asm__ goto(VX_TEXT(VX_TMC(%0))::"r"(mask) : "memory" : changed);
changed:;
}

__VX_INLINE void vx_tmc_zero(void) { vx_tmc(0); }
__VX_INLINE void vx_tmc_one(void) { vx_tmc(1); }

/* Drops the lanes whose condition has bit 0 clear. When none is left, those of `mask` return. */
__VX_INLINE void vx_pred(int condition, int mask) {
    __asm__ volatile(VX_TEXT(VX_PRED(%0, %1))::"r"(condition), "r"(mask) : "memory");
}

__VX_INLINE void vx_pred_n(int condition, int mask) {
    __asm__ volatile(VX_TEXT(VX_PRED_N(%0, %1))::"r"(condition), "r"(mask) : "memory");
}

/* Split and join do nothing while reconvergence is automatic. */
__VX_INLINE int vx_split(int predicate) {
    int token;
    __asm__ volatile(VX_TEXT(VX_SPLIT(%0, %1)) : "=r"(token) : "r"(predicate) : "memory");
    return token;
}

__VX_INLINE int vx_split_n(int predicate) {
    int token;
    __asm__ volatile(VX_TEXT(VX_SPLIT_N(%0, %1)) : "=r"(token) : "r"(predicate) : "memory");
    return token;
}

__VX_INLINE void vx_join(int token) { __asm__ volatile(VX_TEXT(VX_JOIN(%0))::"r"(token) : "memory"); }

/* Waits until every live lane of the warp has come to a vx_sync or a barrier. Vortex has no such function. */
__VX_INLINE void vx_sync(void) { __asm__ volatile(VX_TEXT(VX_SYNC())::: "memory"); }

/* With bit 31 of `id` set, the barrier joins cores, and the count is of cores. */
__VX_INLINE void vx_barrier(int id, int num_warps) {
    __asm__ volatile(VX_TEXT(VX_BAR(%0, %1))::"r"(id), "r"(num_warps) : "memory");
}

__VX_INLINE void vx_fence(void) { __asm__ volatile("fence" ::: "memory"); }

typedef void (*vx_wspawn_pfn)();

/* Waits for the other warps to stop, then starts warps 1 to `num_warps` - 1 on lane 0. */
__VX_INLINE void vx_wspawn(int num_warps, vx_wspawn_pfn func) {
    __asm__ volatile(VX_TEXT(VX_WSPAWN(%0, %1))::"r"(num_warps), "r"(func) : "memory");
}

/* Stores this core's counters from IO_MPM_ADDR on. The start-up code does so when main returns. */
void vx_perf_dump(void);

/* Votes and shuffles see the lanes of the current path. A predicate is bit 0. */
#define __VX_VOTE(name, instruction)                                                                         \
    __VX_INLINE size_t name(int predicate) {                                                                 \
        size_t result;                                                                                       \
        __asm__ volatile(__VX_TOGETHER VX_TEXT(instruction(%0, %1)) : "=r"(result) : "r"(predicate));        \
        return result;                                                                                       \
    }

__VX_VOTE(vx_vote_all, VX_VOTE_ALL)
__VX_VOTE(vx_vote_any, VX_VOTE_ANY)
__VX_VOTE(vx_vote_uni, VX_VOTE_UNI)
__VX_VOTE(vx_vote_ballot, VX_VOTE_BALLOT)

/* For the whole warp, `clamp` is the last lane and `segment_mask` is 0. */
#define __VX_SHUFFLE(name, instruction)                                                                      \
    __VX_INLINE size_t name(size_t value, int lane, int clamp, int segment_mask) {                           \
        size_t result;                                                                                       \
        int control = (segment_mask & 63) << 12 | (clamp & 63) << 6 | (lane & 63);                           \
        __asm__ volatile(__VX_TOGETHER VX_TEXT(instruction(%0, %1, %2))                                      \
                         : "=r"(result) : "r"(value), "r"(control));                                         \
        return result;                                                                                       \
    }

__VX_SHUFFLE(vx_shfl_up, VX_SHFL_UP)
__VX_SHUFFLE(vx_shfl_down, VX_SHFL_DOWN)
__VX_SHUFFLE(vx_shfl_bfly, VX_SHFL_BFLY)
__VX_SHUFFLE(vx_shfl_idx, VX_SHFL_IDX)

#ifdef __cplusplus
}
#endif
