// What transfers of buffers, of images and of unified memory share.
#pragma once

#include "buffer.h"

namespace opencl {

enum Direction { TO_HOST, TO_DEVICE };

// Some of a buffer's bytes.
struct Part {
    std::shared_ptr<Buffer> buffer;
    Box box;
};

// Transfers bypass the GPU, so profiling charges them what its memory port would need.
uint64_t transfer_cycles(size_t bytes);

// A copy of a pattern that is fit to fill `size` bytes.
std::string checked_pattern(const void *pattern, size_t pattern_size, size_t size);

// These two work at once, and return the cycles that it took.
uint64_t fill(client::Server &server, uint64_t address, const Box &box, std::string pattern);
uint64_t transfer(Direction direction, const Buffer &buffer, const Box &inside, char *host,
                  const Box &outside);

// These check what is left to check, and enqueue the command.
void enqueue_transfer(Direction direction, cl_command_type type, const std::shared_ptr<Queue> &queue,
                      Part part, const void *host, Box outside, bool blocking, Ordering ordering);
void enqueue_copy(cl_command_type type, const std::shared_ptr<Queue> &queue, Part source, Part target,
                  Ordering ordering);
void *enqueue_map(cl_command_type type, const std::shared_ptr<Queue> &queue, Part part, cl_map_flags flags,
                  bool blocking, Ordering ordering);

}  // namespace opencl
