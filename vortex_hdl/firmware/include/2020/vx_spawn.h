/* Launching in Vortex's 2020 API. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*func_t)(void *);

/* Calls the function on the first `num_threads` lanes of the first `num_warps` warps of this core, as far as
   they exist. Returns on lane 0 of warp 0 when all are done. */
void vx_spawn_warps(int num_warps, int num_threads, func_t func_ptr, void *args);

#ifdef __cplusplus
}
#endif
