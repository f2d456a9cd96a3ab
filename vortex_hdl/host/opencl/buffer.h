#pragma once

#include <optional>

#include "image.h"
#include "queue.h"

namespace opencl {

// A buffer or an image. Its bytes live in device memory, and host memory holds a copy only of what is mapped.
struct Buffer : Object<Buffer, cl_mem, CL_INVALID_MEM_OBJECT> {
    struct Mapping {
        Box box;
        bool written;
    };

    enum Sort { PLAIN, IMAGE, EITHER };

    ~Buffer();

    static void check_flags(cl_mem_flags flags);
    // A new one, which needs a size and then one of the next two calls.
    static std::shared_ptr<Buffer> make(cl_context context, const cl_mem_properties *properties,
                                        cl_mem_flags flags, void *host);
    // Takes memory of its own, and fills `box` from the same place in `host`, unless that is null.
    void allocate(void *host, const Box &box);
    // Takes another's memory, from `origin` on. It inherits what `own_flags` leave unsaid.
    void share(const std::shared_ptr<Buffer> &whole, cl_mem_flags own_flags, size_t origin);

    // The one behind a handle that a command of `queue` uses.
    static std::shared_ptr<Buffer> find_for(const Queue &queue, cl_mem handle, Sort sort = PLAIN);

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
    std::optional<Image> image;
    Destructors<cl_mem> destructors;

    // Guards the rest.
    std::mutex mutex;
    std::vector<Mapping> mappings;
    void *own_window = nullptr;
};

}  // namespace opencl
