#include "device.h"

#include "image.h"
#include "queue.h"

namespace opencl {

std::shared_ptr<client::Server> current_server() {
    static std::mutex &mutex = *new std::mutex;
    static auto &server = *new std::shared_ptr<client::Server>;
    std::lock_guard lock(mutex);
    if (!server || !server->alive()) server = std::make_shared<client::Server>();
    return server;
}

std::vector<cl_name_version> with_versions(const std::string &names, cl_version version) {
    std::vector<cl_name_version> list;
    for (size_t start = 0, end; start < names.size(); start = end + 1) {
        end = std::min(names.find(' ', start), names.size());
        list.push_back({version, {}});
        names.copy(list.back().name, std::min<size_t>(end - start, CL_NAME_VERSION_MAX_NAME_SIZE - 1), start);
        if (names.compare(start, end - start, CL_KHR_INTEGER_DOT_PRODUCT_EXTENSION_NAME) == 0)
            list.back().version = CL_KHR_INTEGER_DOT_PRODUCT_EXTENSION_VERSION;
    }
    return list;
}

namespace {

Device described_device() {
    client::Message reply = current_server()->call(client::Message("describe"));
    Device device;
    for (std::string *text :
         {&device.name, &device.driver_version, &device.profile, &device.extensions, &device.features}) {
        *text = reply.text();
    }
    for (uint64_t *number :
         {&device.cores, &device.lanes, &device.clock_mhz, &device.bytes_per_cycle, &device.memory_bytes,
          &device.largest_buffer, &device.buffer_alignment, &device.local_bytes, &device.cache_bytes,
          &device.line_bytes, &device.largest_group, &device.most_sub_groups, &device.argument_bytes,
          &device.printf_bytes, &device.matrix_unit}) {
        *number = reply.number();
    }
    while (!reply.at_end()) {
        cl_uint major = reply.number(), minor = reply.number();
        device.spirv_versions.push_back({CL_MAKE_VERSION(major, minor, 0), "SPIR-V"});
    }
    return device;
}

std::string spirv_names(const Device &gpu) {
    std::string names;
    for (const cl_name_version &each : gpu.spirv_versions) {
        names += (names.empty() ? "SPIR-V_" : " SPIR-V_") + std::to_string(CL_VERSION_MAJOR(each.version)) +
                 "." + std::to_string(CL_VERSION_MINOR(each.version));
    }
    return names;
}

constexpr cl_device_fp_config IEEE_754 = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                         CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

cl_bitfield atomic_capabilities(const Device &gpu) {
    auto with = [&](const char *feature, cl_bitfield bit) { return gpu.has(feature) ? bit : 0; };
    return CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
           with("__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL) |
           with("__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST) |
           with("__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE);
}

void get_device_info(cl_device_id handle, cl_device_info name, Answer answer) {
    check_device(handle);
    const Device &gpu = device();
    switch (name) {
    // Identity
    case CL_DEVICE_TYPE: return answer.value<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_PLATFORM: return answer.value<cl_platform_id>(the_platform());
    case CL_DEVICE_NAME: return answer.text(gpu.name);
    case CL_DEVICE_VENDOR: return answer.text(VENDOR);
    case CL_DEVICE_PROFILE: return answer.text(gpu.profile);
    case CL_DEVICE_VERSION: return answer.text(VERSION);
    case CL_DEVICE_NUMERIC_VERSION: return answer.value<cl_version>(NUMERIC_VERSION);
    case CL_DRIVER_VERSION: return answer.text(gpu.driver_version);
    // The value for a device that has passed no run of the conformance suite.
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return answer.text("v0000-01-01-00");
    case CL_DEVICE_REFERENCE_COUNT: return answer.value<cl_uint>(1);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return answer.value<cl_bool>(CL_TRUE);

    // Language
    case CL_DEVICE_OPENCL_C_VERSION: return answer.text("OpenCL C 1.2 vortex-hdl");
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return answer.list<cl_name_version>({{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                                             {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                             {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                             {NUMERIC_VERSION, "OpenCL C"}});
    case CL_DEVICE_OPENCL_C_FEATURES: return answer.list(with_versions(gpu.features, NUMERIC_VERSION));
    case CL_DEVICE_EXTENSIONS: return answer.text(gpu.extensions);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return answer.list(with_versions(gpu.extensions));
    case CL_DEVICE_IL_VERSION: return answer.text(spirv_names(gpu));
    case CL_DEVICE_ILS_WITH_VERSION: return answer.list(gpu.spirv_versions);
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return answer.value<cl_device_fp_config>(IEEE_754 | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_DOUBLE_FP_CONFIG:
        return answer.value<cl_device_fp_config>(gpu.has("cl_khr_fp64") ? IEEE_754 | CL_FP_SOFT_FLOAT : 0);
    case CL_DEVICE_HALF_FP_CONFIG:
        require(gpu.has("cl_khr_fp16"), CL_INVALID_VALUE);
        return answer.value<cl_device_fp_config>(IEEE_754 | CL_FP_SOFT_FLOAT);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return answer.value<cl_bitfield>(atomic_capabilities(gpu));
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return answer.value<cl_bitfield>(atomic_capabilities(gpu) | CL_DEVICE_ATOMIC_ORDER_ACQ_REL);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
        return answer.value<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
                                         CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
        // Signed, unsigned and mixed; and then the same with saturation.
        return answer.list(std::vector<cl_bool>(6, gpu.matrix_unit));
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return answer.value<size_t>(gpu.printf_bytes);
    // Lanes are scalar.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return answer.value<cl_uint>(1);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return answer.value<cl_uint>(gpu.has("cl_khr_fp64"));
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return answer.value<cl_uint>(gpu.has("cl_khr_fp16"));

    // Execution
    case CL_DEVICE_MAX_COMPUTE_UNITS: return answer.value<cl_uint>(gpu.cores);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return answer.value<cl_uint>(gpu.clock_mhz);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
        return answer.value<size_t>((999 + gpu.clock_mhz) / gpu.clock_mhz);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return answer.value<cl_uint>(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer.list(std::vector<size_t>(3, gpu.largest_group));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer.value<size_t>(gpu.largest_group);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return answer.value<size_t>(gpu.lanes);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS: return answer.value<cl_uint>(gpu.most_sub_groups);
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: return answer.value<cl_bool>(CL_TRUE);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return answer.value<size_t>(gpu.argument_bytes);
    case CL_DEVICE_EXECUTION_CAPABILITIES: return answer.value<cl_bitfield>(CL_EXEC_KERNEL);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: return answer.value<cl_bitfield>(Queue::SUPPORTED);

    // Memory
    case CL_DEVICE_ADDRESS_BITS: return answer.value<cl_uint>(32);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return answer.value<cl_ulong>(gpu.memory_bytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return answer.value<cl_ulong>(gpu.largest_buffer);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return answer.value<cl_uint>(gpu.argument_bytes / sizeof(cl_uint));
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return answer.value<cl_uint>(8 * gpu.buffer_alignment);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return answer.value<cl_uint>(gpu.buffer_alignment);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return answer.value<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return answer.value<cl_ulong>(gpu.cache_bytes);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return answer.value<cl_uint>(gpu.line_bytes);
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
        return answer.value<cl_bitfield>(CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL |
                                         CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL);
    case CL_DEVICE_LOCAL_MEM_TYPE: return answer.value<cl_device_local_mem_type>(CL_LOCAL);
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer.value<cl_ulong>(gpu.local_bytes);

    // Images
    case CL_DEVICE_IMAGE_SUPPORT: return answer.value<cl_bool>(CL_TRUE);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return answer.value<size_t>(LARGEST_2D);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return answer.value<size_t>(LARGEST_3D);
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return answer.value<size_t>(MOST_LAYERS);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return answer.value<size_t>(LONGEST_BUFFER_IMAGE);
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return answer.value<cl_uint>(1);
    // These are arguments like any other, so a kernel may have more.
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_SAMPLERS: return answer.value<cl_uint>(128);

    // What the device lacks, by the type of the answer
    case CL_DEVICE_PIPE_SUPPORT:
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: return answer.value<cl_bool>(CL_FALSE);
    case CL_DEVICE_VENDOR_ID:
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return answer.value<cl_uint>(0);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return answer.value<size_t>(0);
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SVM_CAPABILITIES:
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return answer.value<cl_bitfield>(0);
    case CL_DEVICE_PARTITION_PROPERTIES: return answer.value<cl_device_partition_property>(0);
    case CL_DEVICE_PARENT_DEVICE: return answer.value<cl_device_id>(nullptr);
    case CL_DEVICE_BUILT_IN_KERNELS: return answer.text("");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
    case CL_DEVICE_PARTITION_TYPE: return answer.nothing();
    default: throw Error{CL_INVALID_VALUE};
    }
}

}  // namespace

const Device &device() {
    static const Device &description = *new Device(described_device());
    return description;
}

void add_device_entries(cl_icd_dispatch &table) {
    table.clGetDeviceInfo = query<get_device_info>;
    table.clRetainDevice = table.clReleaseDevice = entry<check_device>;
}

}  // namespace opencl
