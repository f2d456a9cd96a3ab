/* The intrinsics that Vortex 3.0 adds. This GPU has none of its new instructions, so others stand in. */
#pragma once
#include_next <vx_intrinsics.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For a CSR that does not change, so that the compiler may reuse the value. */
#define csr_read_nv(csr)                                                                                     \
    __extension__({                                                                                          \
        size_t __value;                                                                                      \
        __asm__("csrr %0, %1" : "=r"(__value) : "i"(csr));                                                   \
        __value;                                                                                             \
    })

__VX_INLINE int vx_num_barriers(void) { return __VX_BARRIER_NUMBERS; }

/* A barrier in two halves, for __kernel functions. Arriving gives the phase, and does not wait for other
   warps. Waiting returns once that phase is over. */
int vx_barrier_arrive(int id, int num_warps);
void vx_barrier_wait(int id, int phase);

__attribute__((unavailable("this GPU has no DXA unit"))) void vx_barrier_expect_tx(int id, int count);

/* Waits for the results of all the warp's instructions so far, as any read of the float flags does. */
__VX_INLINE void vx_wsync(void) { __asm__ volatile("frflags zero" ::: "memory"); }

__VX_INLINE uint64_t vx_rdcycle(void) {
    uint32_t before = csr_read(VX_CSR_MCYCLE_H), low = csr_read(VX_CSR_MCYCLE);
    uint32_t after = csr_read(VX_CSR_MCYCLE_H);
    /* If the low half wrapped meanwhile, its value tells on which side of that it was read. */
    return (uint64_t)(low >> 31 ? before : after) << 32 | low;
}

__VX_INLINE uint64_t vx_rdcycle_sync(void) {
    vx_wsync();
    return vx_rdcycle();
}

typedef struct {
    uint32_t hi, lo;
} __rdcycle_time;

__VX_INLINE __rdcycle_time vx_rdcycle_sync_begin(void) {
    uint64_t now = vx_rdcycle_sync();
    __rdcycle_time halves = {(uint32_t)(now >> 32), (uint32_t)now};
    return halves;
}

__VX_INLINE __rdcycle_time vx_rdcycle_sync_end(void) { return vx_rdcycle_sync_begin(); }

__VX_INLINE uint64_t vx_rdcycle_sync_diff(__rdcycle_time start, __rdcycle_time end) {
    return ((uint64_t)(end.hi - start.hi) << 32) + end.lo - start.lo;
}

/* Within each four lanes, lane `source` keeps `own`. The next three, going round, get its other values. */
__VX_INLINE size_t vx_wgather_from(int source, size_t own, size_t first, size_t second, size_t third) {
    int lane = vx_thread_id(), from = (lane & ~3) + source, last = vx_num_threads() - 1;
    first = vx_shfl_idx(first, from, last, 0);
    second = vx_shfl_idx(second, from, last, 0);
    third = vx_shfl_idx(third, from, last, 0);
    int distance = lane - source;
    return distance & 2 ? (distance & 1 ? third : second) : (distance & 1 ? first : own);
}

__VX_INLINE size_t vx_wgather(size_t own, size_t first, size_t second, size_t third) {
    return vx_wgather_from(0, own, first, second, third);
}

/* Four lanes each give a row of a matrix, and each get a column. */
#define vx_transpose4(in0, in1, in2, in3, out0, out1, out2, out3)                                            \
    do {                                                                                                     \
        size_t __row[4] = {(size_t)(in0), (size_t)(in1), (size_t)(in2), (size_t)(in3)};                      \
        (out0) = __vx_deal_row(0, __row), (out1) = __vx_deal_row(1, __row);                                  \
        (out2) = __vx_deal_row(2, __row), (out3) = __vx_deal_row(3, __row);                                  \
    } while (0)

__VX_INLINE size_t __vx_deal_row(int lane, const size_t *row) {
    return vx_wgather_from(lane, row[lane], row[(lane + 1) % 4], row[(lane + 2) % 4], row[(lane + 3) % 4]);
}

/* The float whose bits are four bytes, or two halfwords, that lie `stride` bytes apart. The first is lowest.
 */
__VX_INLINE float vx_packlb_f(const void *base, uint32_t stride) {
    const uint8_t *at = (const uint8_t *)base;
    uint32_t bits = at[0] | at[stride] << 8 | at[2 * stride] << 16 | (uint32_t)at[3 * stride] << 24;
    return __builtin_bit_cast(float, bits);
}

__VX_INLINE float vx_packlh_f(const void *base, uint32_t stride) {
    typedef const uint16_t __attribute__((may_alias)) halfword;
    uint32_t bits = *(halfword *)base | (uint32_t)*(halfword *)((const char *)base + stride) << 16;
    return __builtin_bit_cast(float, bits);
}

#ifdef __cplusplus
}
#endif
