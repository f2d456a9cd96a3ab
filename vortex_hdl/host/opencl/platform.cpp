#include "device.h"

namespace opencl {
namespace {

// The loader reads the first word of every handle.
struct Singleton {
    const cl_icd_dispatch *dispatch = dispatch_table();
};

void check_platform(cl_platform_id platform) {
    require(!platform || platform == the_platform(), CL_INVALID_PLATFORM);
}

template <class Handle>
void list_one(Handle handle, cl_uint capacity, Handle *handles, cl_uint *count) {
    require(handles ? capacity > 0 : count != nullptr, CL_INVALID_VALUE);
    if (handles) *handles = handle;
    if (count) *count = 1;
}

void get_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
    list_one(the_platform(), capacity, platforms, count);
}

void get_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *devices,
                 cl_uint *count) {
    check_platform(platform);
    if (count) *count = 0;
    list_one(device_of_type(type), capacity, devices, count);
}

// Null if the GPU cannot be opened. The loader must list the platform even so: clGetDeviceIDs says why.
const Device *device_if_any() {
    try {
        return &device();
    } catch (const client::Failure &) {
        return nullptr;
    }
}

std::string platform_extensions() {
    const Device *gpu = device_if_any();
    return "cl_khr_icd" + (gpu ? " " + gpu->extensions : "");
}

void get_platform_info(cl_platform_id platform, cl_platform_info name, Answer answer) {
    check_platform(platform);
    switch (name) {
    case CL_PLATFORM_PROFILE: return answer.text(device_if_any() ? device().profile : "FULL_PROFILE");
    case CL_PLATFORM_VERSION: return answer.text(VERSION);
    case CL_PLATFORM_NUMERIC_VERSION: return answer.value<cl_version>(NUMERIC_VERSION);
    case CL_PLATFORM_NAME: return answer.text("Vortex HDL");
    case CL_PLATFORM_VENDOR: return answer.text(VENDOR);
    case CL_PLATFORM_EXTENSIONS: return answer.text(platform_extensions());
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return answer.list(with_versions(platform_extensions()));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return answer.value<cl_ulong>(0);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return answer.text("Vortex");
    default: throw Error{CL_INVALID_VALUE};
    }
}

void *CL_API_CALL extension_function(const char *name) {
    const cl_icd_dispatch &table = *dispatch_table();
    ExtensionFunctions functions = {
        {"clCreateProgramWithILKHR", reinterpret_cast<void *>(table.clCreateProgramWithIL)},
        {"clIcdGetPlatformIDsKHR", reinterpret_cast<void *>(table.clGetPlatformIDs)},
        {"clGetPlatformInfo", reinterpret_cast<void *>(table.clGetPlatformInfo)},
        {"clGetKernelSubGroupInfoKHR", reinterpret_cast<void *>(table.clGetKernelSubGroupInfoKHR)},
    };
    for (auto &each : unified_memory_functions()) functions.push_back(each);
    for (auto &[known, function] : functions) {
        if (name && name == known) return function;
    }
    return nullptr;
}

void *CL_API_CALL platform_extension_function(cl_platform_id platform, const char *name) {
    return platform == the_platform() ? extension_function(name) : nullptr;
}

// The compiler is a program of its own, so there is nothing to unload.
void unload_compiler() {}

}  // namespace

cl_platform_id the_platform() {
    static Singleton platform;
    return reinterpret_cast<cl_platform_id>(&platform);
}

cl_device_id the_device() {
    static Singleton device;
    return reinterpret_cast<cl_device_id>(&device);
}

cl_device_id device_of_type(cl_device_type type) {
    constexpr cl_device_type OURS = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU;
    constexpr cl_device_type KNOWN =
        OURS | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    require(type == CL_DEVICE_TYPE_ALL || (type && !(type & ~KNOWN)), CL_INVALID_DEVICE_TYPE);
    require(type & OURS, CL_DEVICE_NOT_FOUND);
    try {
        device();
    } catch (const client::Failure &failure) {
        client::report(failure.message);
        throw Error{CL_DEVICE_NOT_FOUND};
    }
    return the_device();
}

void add_platform_entries(cl_icd_dispatch &table) {
    table.clGetPlatformIDs = entry<get_platforms>;
    table.clGetPlatformInfo = query<get_platform_info>;
    table.clGetDeviceIDs = entry<get_devices>;
    table.clGetExtensionFunctionAddress = extension_function;
    table.clGetExtensionFunctionAddressForPlatform = platform_extension_function;
    table.clUnloadCompiler = entry<unload_compiler>;
    table.clUnloadPlatformCompiler = entry<check_platform>;
}

}  // namespace opencl
