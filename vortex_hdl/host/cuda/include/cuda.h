/* Many programs include this and use the runtime alone. The driver's own functions are absent. */
#pragma once
#include <stdint.h>
#include <stdlib.h>

#include "cuda_runtime.h"

#define CUDA_VERSION CUDART_VERSION

typedef enum { CUDA_SUCCESS } CUresult;
