// An image is a Buffer that has a layout. Its pixels lie row after row, as they would in host memory.
#pragma once

#include <array>

#include "box.h"
#include "image_format.h"

namespace opencl {

// The largest images. These are the least that OpenCL's full profile allows, but for the last.
constexpr size_t LARGEST_2D = 16384, LARGEST_3D = 2048, MOST_LAYERS = 2048, LONGEST_BUFFER_IMAGE = 1 << 27;

struct ImageKind {
    cl_mem_object_type type;
    // In OpenCL C.
    const char *name;
    // Those within a layer.
    unsigned axes;
    bool layered;
    // Along each of those axes.
    size_t most_pixels;

    // Whether its last axis has a slice pitch.
    bool has_slices() const { return layered || axes == 3; }
};

inline constexpr ImageKind IMAGE_KINDS[] = {
    {CL_MEM_OBJECT_IMAGE1D, "image1d_t", 1, false, LARGEST_2D},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t", 1, false, LONGEST_BUFFER_IMAGE},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", 1, true, LARGEST_2D},
    {CL_MEM_OBJECT_IMAGE2D, "image2d_t", 2, false, LARGEST_2D},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", 2, true, LARGEST_2D},
    {CL_MEM_OBJECT_IMAGE3D, "image3d_t", 3, false, LARGEST_3D},
};

struct Image {
    size_t pixel_bytes() const { return descriptor.pitch[0]; }

    // Pixels from the first byte on, with the pitches that OpenCL's calls take: 0 leaves no gap.
    Box layout(const size_t *region, size_t row_pitch, size_t slice_pitch, cl_int invalid) const;
    // The bytes of some of its own pixels. Throws unless they lie within it.
    Box part(const size_t *origin, const size_t *region) const;

    const ImageKind *kind;
    image_descriptor descriptor;
    // Where kernels find a copy of that.
    uint64_t descriptor_address = 0;
    // The slice pitch is 0 if there are no slices.
    size_t row_pitch = 0, slice_pitch = 0;
};

}  // namespace opencl
