// The functions of cl_intel_unified_shared_memory.
#include <algorithm>

#include "device.h"
#include "kernel.h"
#include "queue.h"
#include "transfer.h"

namespace opencl {
namespace {

constexpr size_t LARGEST_ALIGNMENT = 1 << 16;

void *allocate_unified(cl_unified_shared_memory_type_intel type, cl_context handle,
                       const cl_mem_properties_intel *properties, size_t size, cl_uint alignment) {
    auto context = Context::find(handle);
    // The flags are hints.
    for (; properties && *properties; properties += 2)
        require(*properties == CL_MEM_ALLOC_FLAGS_INTEL, CL_INVALID_PROPERTY);
    require(size && size <= device().largest_buffer, CL_INVALID_BUFFER_SIZE);
    require(!(alignment & (alignment - 1)) && alignment <= LARGEST_ALIGNMENT, CL_INVALID_VALUE);
    return context->attempt(
        [&] { return context->unified.allocate(context->server, type, size, alignment); });
}

void *allocate_on_host(cl_context context, const cl_mem_properties_intel *properties, size_t size,
                       cl_uint alignment) {
    return allocate_unified(CL_MEM_TYPE_HOST_INTEL, context, properties, size, alignment);
}

template <cl_unified_shared_memory_type_intel TYPE>
void *allocate_for_device(cl_context context, cl_device_id target, const cl_mem_properties_intel *properties,
                          size_t size, cl_uint alignment) {
    if (target || TYPE == CL_MEM_TYPE_DEVICE_INTEL) check_device(target);
    return allocate_unified(TYPE, context, properties, size, alignment);
}

template <bool BLOCKING>
void free_unified(cl_context context, void *pointer) {
    Context::find(context)->unified.free(pointer, BLOCKING);
}

void get_allocation_info(cl_context context, const void *pointer, cl_mem_info_intel name, Answer answer) {
    auto found = Context::find(context)->unified.find(pointer);
    switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL:
        return answer.value<cl_uint>(found ? found->type : CL_MEM_TYPE_UNKNOWN_INTEL);
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return answer.value<void *>(found ? found->pointer : nullptr);
    case CL_MEM_ALLOC_SIZE_INTEL: return answer.value<size_t>(found ? found->size : 0);
    case CL_MEM_ALLOC_FLAGS_INTEL: return answer.value<cl_mem_alloc_flags_intel>(0);
    case CL_MEM_ALLOC_DEVICE_INTEL:
        return answer.value<cl_device_id>(found && found->type != CL_MEM_TYPE_HOST_INTEL ? the_device()
                                                                                         : nullptr);
    default: throw Error{CL_INVALID_VALUE};
    }
}

// A kernel may be given a pointer that it never follows. One to ordinary host memory arrives as null.
void set_pointer_argument(cl_kernel handle, cl_uint index, const void *pointer) {
    auto kernel = Kernel::find(handle);
    auto &context = kernel->program->context;
    require(index < kernel->signature->parameters.size(), CL_INVALID_ARG_INDEX);
    const Parameter &parameter = kernel->signature->parameters[index];
    require(
        parameter.space == CL_KERNEL_ARG_ADDRESS_GLOBAL || parameter.space == CL_KERNEL_ARG_ADDRESS_CONSTANT,
        CL_INVALID_ARG_VALUE);
    require(!parameter.image, CL_INVALID_ARG_VALUE);
    uint64_t address = context->unified.in_window(pointer) ? device_address(pointer) : 0;
    std::lock_guard lock(kernel->mutex);
    kernel->arguments[index] = Argument{address, {}, context, pointer};
}

// Every launch can reach every allocation, so these only tell a blocking free what to wait for.
void set_execution_info(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void *value) {
    auto kernel = Kernel::find(handle);
    require(name != CL_KERNEL_EXEC_INFO_SVM_PTRS && name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM,
            CL_INVALID_OPERATION);
    require(name >= CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL &&
                name <= CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL && value,
            CL_INVALID_VALUE);
    auto *bytes = static_cast<const char *>(value);
    if (std::any_of(bytes, bytes + size, [](char byte) { return byte; })) kernel->indirect = true;
}

// A range that a command reads or writes: of an allocation, or else of ordinary host memory.
struct Place {
    Place(Context &context, const void *start, size_t size)
        : pointer(static_cast<char *>(const_cast<void *>(start))), allocation(context.unified.find(start)) {
        require(start, CL_INVALID_VALUE);
        require(allocation ? size <= allocation->size - (pointer - allocation->pointer)
                           : !size || !context.unified.in_window(start),
                CL_INVALID_VALUE);
    }

    bool on_device() const { return allocation && !allocation->on_host(); }

    void read(char *bytes, size_t size) const {
        if (on_device()) allocation->server->read({{device_address(pointer), bytes, size}});
        else memcpy(bytes, pointer, size);
    }

    void write(char *bytes, size_t size) const {
        if (on_device()) allocation->server->write({{device_address(pointer), bytes, size}});
        else memcpy(pointer, bytes, size);
    }

    char *pointer;
    std::shared_ptr<Allocation> allocation;
};

void copy_unified(cl_command_queue handle, cl_bool blocking, void *target, const void *source, size_t size,
                  cl_uint count, const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(handle);
    Place to(*queue->context, target, size), from(*queue->context, source, size);
    require(to.pointer + size <= from.pointer || from.pointer + size <= to.pointer, CL_MEM_COPY_OVERLAP);
    auto work = [=] {
        std::vector<char> bytes(size + 1);
        from.read(bytes.data(), size);
        to.write(bytes.data(), size);
        return transfer_cycles(size) * (from.on_device() + to.on_device());
    };
    enqueue(queue, CL_COMMAND_MEMCPY_INTEL, {count, wait_list, event}, work, blocking,
            queue->context->unified.claim({to.allocation, from.allocation}, false));
}

void fill_unified(cl_command_queue handle, void *target, const void *pattern, size_t pattern_size,
                  size_t size, cl_uint count, const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(handle);
    Place to(*queue->context, target, size);
    std::string unit = checked_pattern(pattern, pattern_size, size);
    auto work = [=]() -> uint64_t {
        if (to.on_device()) return fill(*to.allocation->server, device_address(to.pointer), {0, size}, unit);
        for (size_t done = 0; done < size; done += unit.size()) unit.copy(to.pointer + done, unit.size());
        return 0;
    };
    enqueue(queue, CL_COMMAND_MEMFILL_INTEL, {count, wait_list, event}, work, false,
            queue->context->unified.claim({to.allocation}, false));
}

template <cl_command_type TYPE, class Hint>
void hint_unified(cl_command_queue queue, const void *, size_t, Hint, cl_uint count,
                  const cl_event *wait_list, cl_event *event) {
    enqueue(Queue::find(queue), TYPE, {count, wait_list, event}, nullptr);
}

// Naming the header's type has the compiler check the function against it.
template <class Type>
void *untyped(Type *function) {
    return reinterpret_cast<void *>(function);
}

}  // namespace

ExtensionFunctions unified_memory_functions() {
#define FUNCTION(name, ...)                   \
    {                                         \
        #name, untyped<name##_t>(__VA_ARGS__) \
    }
    return {
        FUNCTION(clHostMemAllocINTEL, entry<allocate_on_host>),
        FUNCTION(clDeviceMemAllocINTEL, entry<allocate_for_device<CL_MEM_TYPE_DEVICE_INTEL>>),
        FUNCTION(clSharedMemAllocINTEL, entry<allocate_for_device<CL_MEM_TYPE_SHARED_INTEL>>),
        FUNCTION(clMemFreeINTEL, entry<free_unified<false>>),
        FUNCTION(clMemBlockingFreeINTEL, entry<free_unified<true>>),
        FUNCTION(clGetMemAllocInfoINTEL, query<get_allocation_info>),
        FUNCTION(clSetKernelArgMemPointerINTEL, entry<set_pointer_argument>),
        FUNCTION(clEnqueueMemcpyINTEL, entry<copy_unified>),
        FUNCTION(clEnqueueMemFillINTEL, entry<fill_unified>),
        FUNCTION(clEnqueueMemAdviseINTEL,
                 entry<hint_unified<CL_COMMAND_MEMADVISE_INTEL, cl_mem_advice_intel>>),
        FUNCTION(clEnqueueMigrateMemINTEL,
                 entry<hint_unified<CL_COMMAND_MIGRATEMEM_INTEL, cl_mem_migration_flags>>),
    };
#undef FUNCTION
}

void add_unified_memory_entries(cl_icd_dispatch &table) {
    table.clSetKernelExecInfo = entry<set_execution_info>;
}

}  // namespace opencl
