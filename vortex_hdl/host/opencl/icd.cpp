// What the loader sees: three exported functions, and the dispatch table that every handle points to.
#include "../client/server.h"
#include "api.h"

namespace opencl {

cl_int current_error() noexcept {
    try {
        throw;
    } catch (const Error &error) {
        return error.code;
    } catch (const client::Failure &failure) {
        client::report(failure.message);
        return CL_OUT_OF_RESOURCES;
    } catch (...) {
        // The standard library throws only when it is short of memory or threads.
        return CL_OUT_OF_HOST_MEMORY;
    }
}

const cl_icd_dispatch *dispatch_table() {
    static const cl_icd_dispatch table = [] {
        cl_icd_dispatch table;
        add_unsupported_entries(table);
        add_platform_entries(table);
        add_device_entries(table);
        add_context_entries(table);
        add_queue_entries(table);
        add_event_entries(table);
        add_buffer_entries(table);
        add_transfer_entries(table);
        add_image_entries(table);
        add_image_transfer_entries(table);
        add_sampler_entries(table);
        add_program_entries(table);
        add_kernel_entries(table);
        add_launch_entries(table);
        add_unified_memory_entries(table);
        return table;
    }();
    return &table;
}

}  // namespace opencl

#define EXPORTED extern "C" __attribute__((visibility("default")))

EXPORTED cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
    return opencl::dispatch_table()->clGetPlatformIDs(capacity, platforms, count);
}

EXPORTED cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void *data,
                                  size_t *size) {
    return opencl::dispatch_table()->clGetPlatformInfo(platform, name, capacity, data, size);
}

EXPORTED void *clGetExtensionFunctionAddress(const char *name) {
    return opencl::dispatch_table()->clGetExtensionFunctionAddress(name);
}
