/* The SIMT control that the 2019 and 2020 APIs share. A branch on which lanes may disagree needs __if. */
#pragma once
#include "vx_common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the first `num_threads` lanes the active ones. 0 stops the warp. */
void vx_tmc(int num_threads);

/* Waits for the other warps to stop, then starts warps 1 to `num_warps` - 1 on lane 0. */
__VX_INLINE void vx_wspawn(int num_warps, unsigned func_ptr) {
    __asm__ volatile(VX_TEXT(VX_WSPAWN_2020(%0, %1))::"r"(num_warps), "r"(func_ptr) : "memory");
}

/* The compiler cannot see through the result, so it cannot move the branch on it ahead of the split. */
__VX_INLINE int __vx_split(int predicate) {
    __asm__ volatile(VX_TEXT(VX_SPLIT_2020(%0)) : "+r"(predicate)::"memory");
    return predicate;
}

/* Runs what follows for the lanes whose predicate has bit 0 set, and then for the others, up to vx_join. */
__VX_INLINE void vx_split(int predicate) { __vx_split(predicate); }

__VX_INLINE void vx_join(void) { __asm__ volatile(VX_TEXT(VX_JOIN_2020())::: "memory"); }

__VX_INLINE void vx_barrier(int id, int num_warps) {
    __asm__ volatile(VX_TEXT(VX_BAR_2020(%0, %1))::"r"(id), "r"(num_warps) : "memory");
}

#define __if(condition) if (__vx_split(!!(condition)))
#define __else else
#define __endif vx_join();

#ifdef __cplusplus
}
#endif
