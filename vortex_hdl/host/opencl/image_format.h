// The formats of pixels.
#pragma once

#include "../../firmware/opencl/builtins/image_descriptor.h"
#include "api.h"

namespace opencl {

std::vector<cl_image_format> supported_formats();

// A descriptor with its format's fields set, and the size of a pixel as its first pitch.
// Throws if the format is invalid, or not supported.
image_descriptor describe_format(const cl_image_format *format);

// The bytes of a pixel that holds a colour of four floats or integers, as `write_image` would store it.
std::string pixel_of(const image_descriptor &image, const void *colour);

}  // namespace opencl
