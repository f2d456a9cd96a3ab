#pragma once

#include "queue.h"

namespace opencl {

// A buffer's bytes live in device memory. Host memory holds a copy of a range only while it is mapped.
struct Buffer : Object<Buffer, cl_mem, CL_INVALID_MEM_OBJECT> {
    struct Mapping {
        size_t offset, size;
        bool written;
    };

    ~Buffer();

    // The buffer behind a handle that a command of `queue` uses.
    static std::shared_ptr<Buffer> find_for(const Queue &queue, cl_mem handle);

    void check_range(size_t offset, size_t length) const {
        require(offset <= size && length <= size - offset, CL_INVALID_VALUE);
    }

    bool host_may_read() const { return !(flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)); }
    bool host_may_write() const { return !(flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)); }

    // Where the first byte is when mapped: in the host's own memory if it gave any.
    char *window();

    std::shared_ptr<Context> context;
    std::shared_ptr<Buffer> parent;
    cl_mem_flags flags = 0;
    std::vector<cl_mem_properties> properties;
    uint64_t address = 0;
    size_t size = 0;
    char *host_pointer = nullptr;
    Destructors<cl_mem> destructors;

    // Guards the rest.
    std::mutex mutex;
    std::vector<Mapping> mappings;
    void *own_window = nullptr;
};

}  // namespace opencl
