/* The one way in which the spawn functions start warps. */
#pragma once

/* run_warps.S knows this layout. */
struct job {
    void (*function)(void *);
    void *argument;
    unsigned lane_mask;
};

/* Calls the job's function on its lanes of the first `warps` warps, and returns on lane 0 when all are done.
   The caller is lane 0 of warp 0, which the mask must include. */
void __vx_run_warps(unsigned warps, const struct job *job);

static inline unsigned first_lanes(unsigned count) { return count >= 32 ? ~0u : (1u << count) - 1; }
