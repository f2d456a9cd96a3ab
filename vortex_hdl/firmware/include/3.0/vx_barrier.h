/* Vortex 3.0's numbered barriers, at which a warp may arrive first and wait later. */
#pragma once
#include <vx_spawn2.h>

namespace vortex {

class __numbered_barrier {
public:
    /* Returns the phase to wait for. */
    uint32_t arrive() const { return vx_barrier_arrive(id_, count_); }
    void wait(uint32_t phase) const { vx_barrier_wait(id_, phase); }
    void arrive_and_wait() const { wait(arrive()); }
    uint32_t id() const { return id_; }

    __attribute__((unavailable("this GPU has no DXA unit"))) void expect_tx(uint32_t count = 1);

protected:
    __numbered_barrier(uint32_t number, uint32_t scope, uint32_t count)
        : id_(number << 8 | scope), count_(count) {}

private:
    uint32_t id_, count_;
};

/* Among the warps of a block. */
struct barrier : __numbered_barrier {
    barrier(uint32_t number, uint32_t warps = get_num_sub_groups())
        : __numbered_barrier(number, get_local_group_id(), warps) {}
};

/* Among warps of a core, whatever their blocks. */
struct group_barrier : __numbered_barrier {
    group_barrier(uint32_t number, uint32_t warps) : __numbered_barrier(number, 0, warps) {}
};

/* Among cores. One arrives when the warps of all its blocks have. */
struct gbarrier : __numbered_barrier {
    gbarrier(uint32_t number, uint32_t cores = vx_num_cores())
        : __numbered_barrier(number, 1u << 31, cores) {}
};

} // namespace vortex
