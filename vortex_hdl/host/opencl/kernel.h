#pragma once

#include <optional>

#include "program.h"

namespace opencl {

struct Argument {
    // A device address, or a size of local memory.
    uint64_t number = 0;
    // A value.
    std::string bytes;
    // What holds the memory at that address. Only a pending launch keeps it alive, as OpenCL specifies.
    std::weak_ptr<void> owner;
    // Into unified memory.
    const void *pointer = nullptr;
};

struct Kernel : Object<Kernel, cl_kernel, CL_INVALID_KERNEL> {
    ~Kernel() {
        if (program) program->live_kernels--;
    }

    std::vector<std::optional<Argument>> current_arguments() {
        std::lock_guard lock(mutex);
        return arguments;
    }

    std::shared_ptr<Program> program;
    std::shared_ptr<const Binary> binary;
    const Signature *signature = nullptr;
    // The host has said that it follows pointers into unified memory that are not among its arguments.
    std::atomic<bool> indirect{false};

    // Guards the rest.
    std::mutex mutex;
    std::vector<std::optional<Argument>> arguments;
};

}  // namespace opencl
