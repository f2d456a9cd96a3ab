// The rows of a rectangular transfer, within one buffer or one block of host memory.
#pragma once

#include "api.h"

namespace opencl {

struct Box {
    // A plain range, as a box of one row.
    Box(size_t offset, size_t size) : start(offset), width(size), row_pitch(size), slice_pitch(size) {}

    Box(const size_t *origin, const size_t *region, size_t row, size_t slice) {
        require(origin && region && region[0] && region[1] && region[2], CL_INVALID_VALUE);
        width = region[0], height = region[1], depth = region[2];
        row_pitch = row ? row : width;
        size_t packed_slice = multiply_add(height, row_pitch, 0);
        slice_pitch = slice ? slice : packed_slice;
        require(row_pitch >= width && slice_pitch >= packed_slice && slice_pitch % row_pitch == 0,
                CL_INVALID_VALUE);
        start = multiply_add(origin[2], slice_pitch, multiply_add(origin[1], row_pitch, origin[0]));
    }

    // The same shape, from offset 0 and without gaps.
    Box packed() const {
        Box box = *this;
        box.start = 0, box.row_pitch = width, box.slice_pitch = height * width;
        return box;
    }

    size_t rows() const { return height * depth; }
    size_t bytes() const { return rows() * width; }
    size_t row(size_t index) const {
        return start + index / height * slice_pitch + index % height * row_pitch;
    }

    // From the first byte to the last.
    size_t extent() const {
        return multiply_add(depth - 1, slice_pitch, multiply_add(height - 1, row_pitch, width));
    }

    size_t start, width, height = 1, depth = 1, row_pitch, slice_pitch;

private:
    static size_t multiply_add(size_t count, size_t pitch, size_t offset) {
        size_t sum;
        require(!__builtin_mul_overflow(count, pitch, &sum) && !__builtin_add_overflow(sum, offset, &sum),
                CL_INVALID_VALUE);
        return sum;
    }
};

// Whether two boxes of one shape, at these addresses, share a byte. The rows of each ascend.
inline bool overlap(uint64_t first_base, const Box &first, uint64_t second_base, const Box &second) {
    for (size_t i = 0, j = 0; i < first.rows() && j < second.rows();) {
        uint64_t one = first_base + first.row(i), other = second_base + second.row(j);
        if (one + first.width <= other) i++;
        else if (other + second.width <= one) j++;
        else return true;
    }
    return false;
}

}  // namespace opencl
