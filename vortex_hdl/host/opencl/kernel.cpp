#include "kernel.h"

#include <algorithm>

#include "buffer.h"
#include "device.h"
#include "sampler.h"

namespace opencl {
namespace {

std::shared_ptr<Kernel> new_kernel(const std::shared_ptr<Program> &program,
                                   const std::shared_ptr<const Binary> &binary, const Signature &signature) {
    auto kernel = Kernel::create();
    kernel->program = program;
    program->live_kernels++;
    kernel->binary = binary;
    kernel->signature = &signature;
    kernel->arguments.resize(signature.parameters.size());
    return kernel;
}

cl_kernel create_kernel(cl_program handle, const char *name) {
    auto program = Program::find(handle);
    auto binary = program->executable();
    require(name, CL_INVALID_VALUE);
    for (const Signature &signature : binary->kernels) {
        if (signature.name == name) return new_kernel(program, binary, signature)->hand_out();
    }
    throw Error{CL_INVALID_KERNEL_NAME};
}

void create_all_kernels(cl_program handle, cl_uint capacity, cl_kernel *kernels, cl_uint *count) {
    auto program = Program::find(handle);
    auto binary = program->executable();
    require(!kernels || capacity >= binary->kernels.size(), CL_INVALID_VALUE);
    if (count) *count = binary->kernels.size();
    if (!kernels) return;
    for (const Signature &signature : binary->kernels)
        *kernels++ = new_kernel(program, binary, signature)->hand_out();
}

cl_kernel clone_kernel(cl_kernel handle) {
    auto original = Kernel::find(handle);
    auto kernel = new_kernel(original->program, original->binary, *original->signature);
    kernel->arguments = original->current_arguments();
    kernel->indirect = original->indirect.load();
    return kernel->hand_out();
}

const Parameter &parameter_of(const Kernel &kernel, cl_uint index) {
    require(index < kernel.signature->parameters.size(), CL_INVALID_ARG_INDEX);
    return kernel.signature->parameters[index];
}

template <class Handle>
Handle handle_in(size_t size, const void *value) {
    require(size == sizeof(Handle), CL_INVALID_ARG_SIZE);
    Handle handle = nullptr;
    if (value) memcpy(&handle, value, size);
    return handle;
}

Argument sampler_argument(const Kernel &kernel, cl_sampler handle) {
    auto sampler = Sampler::find(handle);
    require(sampler->context == kernel.program->context, CL_INVALID_SAMPLER);
    uint32_t bits = sampler->bits();
    return {0, {reinterpret_cast<char *>(&bits), sizeof bits}, {}};
}

Argument memory_argument(const Kernel &kernel, const Parameter &parameter, cl_mem handle) {
    if (!handle && !parameter.image) return {};
    auto buffer = Buffer::find(handle);
    require(buffer->context == kernel.program->context && !buffer->image == !parameter.image,
            CL_INVALID_MEM_OBJECT);
    if (!parameter.image) return {buffer->address, {}, buffer};
    cl_mem_flags forbidden = (parameter.access != CL_KERNEL_ARG_ACCESS_READ_ONLY ? CL_MEM_READ_ONLY : 0) |
                             (parameter.access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? CL_MEM_WRITE_ONLY : 0);
    require(buffer->image->kind == parameter.image && !(buffer->flags & forbidden), CL_INVALID_ARG_VALUE);
    return {buffer->image->descriptor_address, {}, buffer};
}

Argument checked_argument(const Kernel &kernel, const Parameter &parameter, size_t size, const void *value) {
    if (parameter.space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        require(!value, CL_INVALID_ARG_VALUE);
        require(size, CL_INVALID_ARG_SIZE);
        return {size, {}, {}};
    }
    require(value || (parameter.space != CL_KERNEL_ARG_ADDRESS_PRIVATE && !parameter.image),
            CL_INVALID_ARG_VALUE);
    if (parameter.is_sampler) return sampler_argument(kernel, handle_in<cl_sampler>(size, value));
    if (parameter.space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
        return memory_argument(kernel, parameter, handle_in<cl_mem>(size, value));
    require(size == parameter.size, CL_INVALID_ARG_SIZE);
    return {0, {static_cast<const char *>(value), size}, {}};
}

void set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value) {
    auto kernel = Kernel::find(handle);
    Argument argument = checked_argument(*kernel, parameter_of(*kernel, index), size, value);
    std::lock_guard lock(kernel->mutex);
    kernel->arguments[index] = std::move(argument);
}

void get_kernel_info(cl_kernel handle, cl_kernel_info name, Answer answer) {
    auto kernel = Kernel::find(handle);
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return answer.text(kernel->signature->name);
    case CL_KERNEL_NUM_ARGS: return answer.value<cl_uint>(kernel->signature->parameters.size());
    case CL_KERNEL_REFERENCE_COUNT: return answer.value<cl_uint>(kernel->references());
    case CL_KERNEL_CONTEXT: return answer.value<cl_context>(kernel->program->context->handle());
    case CL_KERNEL_PROGRAM: return answer.value<cl_program>(kernel->program->handle());
    case CL_KERNEL_ATTRIBUTES: return answer.text(kernel->signature->attributes);
    default: throw Error{CL_INVALID_VALUE};
    }
}

void get_argument_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, Answer answer) {
    auto kernel = Kernel::find(handle);
    const Parameter &parameter = parameter_of(*kernel, index);
    switch (name) {
    case CL_KERNEL_ARG_NAME: return answer.text(parameter.name);
    case CL_KERNEL_ARG_TYPE_NAME: return answer.text(parameter.type_name);
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return answer.value<cl_kernel_arg_address_qualifier>(parameter.space);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return answer.value<cl_kernel_arg_type_qualifier>(parameter.qualifiers);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return answer.value<cl_kernel_arg_access_qualifier>(parameter.access);
    default: throw Error{CL_INVALID_VALUE};
    }
}

uint64_t local_bytes(Kernel &kernel) {
    client::Message request("local_bytes", kernel.binary->number, kernel.signature->name);
    auto arguments = kernel.current_arguments();
    for (size_t index = 0; index < arguments.size(); index++) {
        bool local = kernel.signature->parameters[index].space == CL_KERNEL_ARG_ADDRESS_LOCAL;
        if (local && arguments[index]) request.add(index).add(arguments[index]->number);
    }
    return kernel.binary->server->call(request).number();
}

void get_group_info(cl_kernel handle, cl_device_id target, cl_kernel_work_group_info name, Answer answer) {
    auto kernel = Kernel::find(handle);
    const Signature &signature = *kernel->signature;
    if (target) check_device(target);
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return answer.value<size_t>(signature.largest_group);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return answer.value<std::array<size_t, 3>>(signature.required_group_size);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return answer.value<size_t>(device().lanes);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return answer.value<cl_ulong>(local_bytes(*kernel));
        // Spills are part of the private memory.
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
    case CL_KERNEL_PRIVATE_MEM_SIZE: return answer.value<cl_ulong>(signature.private_bytes);
    default: throw Error{CL_INVALID_VALUE};
    }
}

size_t items_in_group(size_t size, const void *dimensions) {
    require(dimensions && size && size <= 3 * sizeof(size_t) && size % sizeof(size_t) == 0, CL_INVALID_VALUE);
    size_t group[] = {1, 1, 1};
    memcpy(group, dimensions, size);
    return group[0] * group[1] * group[2];
}

// A sub-group is a warp: consecutive items of a work-group.
void get_sub_group_info(cl_kernel handle, cl_device_id target, cl_kernel_sub_group_info name,
                        size_t input_size, const void *input, size_t capacity, void *data, size_t *size) {
    auto kernel = Kernel::find(handle);
    if (target) check_device(target);
    size_t lanes = device().lanes, largest = kernel->signature->largest_group;
    auto sub_groups = [&](size_t items) { return (items + lanes - 1) / lanes; };
    Answer answer(capacity, data, size);
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        return answer.value<size_t>(std::min(lanes, items_in_group(input_size, input)));
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return answer.value<size_t>(sub_groups(items_in_group(input_size, input)));
    case CL_KERNEL_MAX_NUM_SUB_GROUPS: return answer.value<size_t>(sub_groups(largest));
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return answer.value<size_t>(kernel->signature->required_sub_group_size);
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return answer.value<size_t>(0);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
        require(input_size == sizeof(size_t), CL_INVALID_VALUE);
        size_t count = items_in_group(input_size, input);
        std::vector<size_t> group(data ? std::clamp<size_t>(capacity / sizeof(size_t), 1, 3) : 3, 0);
        if (count && count <= sub_groups(largest)) {
            group.assign(group.size(), 1);
            group[0] = std::min(count * lanes, largest);
        }
        return answer.list(group);
    }
    default: throw Error{CL_INVALID_VALUE};
    }
}

}  // namespace

void add_kernel_entries(cl_icd_dispatch &table) {
    table.clCreateKernel = entry<create_kernel>;
    table.clCreateKernelsInProgram = entry<create_all_kernels>;
    table.clCloneKernel = entry<clone_kernel>;
    table.clRetainKernel = entry<Kernel::retain>;
    table.clReleaseKernel = entry<Kernel::release>;
    table.clSetKernelArg = entry<set_argument>;
    table.clGetKernelInfo = query<get_kernel_info>;
    table.clGetKernelArgInfo = query<get_argument_info>;
    table.clGetKernelWorkGroupInfo = query<get_group_info>;
    table.clGetKernelSubGroupInfo = table.clGetKernelSubGroupInfoKHR = entry<get_sub_group_info>;
}

}  // namespace opencl
