/* All that a CUDA source has without asking. Programs look for the macro to learn that they have it. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#pragma GCC system_header

#include "cuda_runtime_api.h"

#ifdef __CUDA__
#include "vortex/math.h"
/* The standard headers must find the device's functions declared already. */
#include "vortex/library.h"

#include "vortex/atomics.h"
#include "vortex/dot_products.h"
#include "vortex/intrinsics.h"
#include "vortex/threads.h"
#include "vortex/warps.h"
#endif

#ifdef __cplusplus
#include "vortex/overloads.h"
#include "vortex/textures.h"
#endif

#endif
