// The one platform, and its one device.
#pragma once

#include <memory>

#include "../client/server.h"
#include "api.h"

namespace opencl {

constexpr const char *VENDOR = "vortex-hdl";
constexpr const char *VERSION = "OpenCL 3.0 vortex-hdl";
constexpr cl_version NUMERIC_VERSION = CL_MAKE_VERSION(3, 0, 0);
constexpr cl_version EXTENSION_VERSION = CL_MAKE_VERSION(1, 0, 0);

// What depends on the hardware or the compiler. host/server/description.py supplies it, in this order.
struct Device {
    // Whether it has an extension, or a feature of OpenCL C.
    bool has(const std::string &name) const {
        return (" " + extensions + " " + features + " ").find(" " + name + " ") != std::string::npos;
    }

    std::string name, driver_version, profile, extensions, features;
    uint64_t cores, lanes, clock_mhz, bytes_per_cycle;
    uint64_t memory_bytes, largest_buffer, buffer_alignment, local_bytes, cache_bytes, line_bytes;
    uint64_t largest_group, most_sub_groups, argument_bytes, printf_bytes, matrix_unit;
    std::vector<cl_name_version> spirv_versions;
};

// Asks the server the first time. Throws Failure.
const Device &device();

// The server for a new context: a new one, if the last has died. Throws Failure.
std::shared_ptr<client::Server> current_server();

// Splits names at their spaces.
std::vector<cl_name_version> with_versions(const std::string &names, cl_version version = EXTENSION_VERSION);

cl_platform_id the_platform();
cl_device_id the_device();
cl_device_id device_of_type(cl_device_type type);

inline void check_device(cl_device_id device) { require(device == the_device(), CL_INVALID_DEVICE); }

// For the calls in which an empty list stands for all devices.
inline void check_devices(cl_uint count, const cl_device_id *devices) {
    require(!count == !devices, CL_INVALID_VALUE);
    for (cl_uint index = 0; index < count; index++) check_device(devices[index]);
}

}  // namespace opencl
