// What transfers of buffers and of unified memory share.
#pragma once

#include "../client/server.h"
#include "api.h"

namespace opencl {

// Transfers bypass the GPU, so profiling charges them what its memory port would need.
uint64_t transfer_cycles(size_t bytes);

// A copy of a pattern that is fit to fill `size` bytes.
std::string checked_pattern(const void *pattern, size_t pattern_size, size_t size);

// Returns the cycles that it took.
uint64_t fill(client::Server &server, uint64_t address, std::string pattern, size_t size);

}  // namespace opencl
