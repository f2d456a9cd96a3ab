#pragma once

#include "context.h"

namespace opencl {

struct Sampler : Object<Sampler, cl_sampler, CL_INVALID_SAMPLER> {
    // The value that a kernel gets: OpenCL C's CLK_ constants for the three settings.
    uint32_t bits() const {
        return normalized | (addressing - CL_ADDRESS_NONE) << 1 | (filter == CL_FILTER_LINEAR ? 0x20 : 0x10);
    }

    std::shared_ptr<Context> context;
    bool normalized = true;
    cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
    cl_filter_mode filter = CL_FILTER_NEAREST;
    std::vector<cl_sampler_properties> properties;
};

}  // namespace opencl
