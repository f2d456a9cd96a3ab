/* The intrinsics of Vortex's 2019 API. */
#pragma once
#include "../../common/vx_explicit.h"

__VX_QUERY(unsigned, vx_threadID, VX_CSR_THREAD_ID_2020)
__VX_QUERY(unsigned, vx_warpID, VX_CSR_WARP_ID_2020)
__VX_QUERY(unsigned, vx_getCycles, VX_CSR_CYCLE_2020)
__VX_QUERY(unsigned, vx_getInst, VX_CSR_INSTRET_2020)
