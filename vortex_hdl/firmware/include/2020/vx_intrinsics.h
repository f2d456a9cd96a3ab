/* The intrinsics of Vortex's 2020 API. */
#pragma once
#include "../common/vx_explicit.h"

__VX_QUERY(int, vx_thread_id, VX_CSR_THREAD_ID_2020)
__VX_QUERY(int, vx_warp_id, VX_CSR_WARP_ID_2020)
__VX_QUERY(int, vx_thread_gid, VX_CSR_GLOBAL_THREAD_ID_2020)
__VX_QUERY(int, vx_warp_gid, VX_CSR_GLOBAL_WARP_ID_2020)
__VX_QUERY(int, vx_core_id, VX_CSR_CORE_ID_2020)
__VX_QUERY(int, vx_num_threads, VX_CSR_NUM_THREADS_2020)
__VX_QUERY(int, vx_num_warps, VX_CSR_NUM_WARPS_2020)
__VX_QUERY(int, vx_num_cores, VX_CSR_NUM_CORES_2020)
__VX_QUERY(int, vx_num_cycles, VX_CSR_CYCLE_2020)
__VX_QUERY(int, vx_num_instrs, VX_CSR_INSTRET_2020)
