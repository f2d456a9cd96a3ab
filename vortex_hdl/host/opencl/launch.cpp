// Enqueues kernels. The server checks a launch at once, and runs it when its turn comes.
#include "kernel.h"
#include "queue.h"

namespace opencl {
namespace {

using client::Message;

struct Range {
    cl_uint dimensions;
    const size_t *offset, *global_size, *local_size;
};

// The server names the code by which it refuses a launch.
cl_int refusal_code(std::string_view name) {
#define CODE(code) \
    if (name == #code) return code;
    CODE(CL_INVALID_WORK_DIMENSION)
    CODE(CL_INVALID_GLOBAL_WORK_SIZE)
    CODE(CL_INVALID_GLOBAL_OFFSET)
    CODE(CL_INVALID_WORK_GROUP_SIZE)
    CODE(CL_INVALID_WORK_ITEM_SIZE)
    CODE(CL_INVALID_KERNEL_ARGS)
    CODE(CL_INVALID_OPERATION)
#undef CODE
    return CL_OUT_OF_RESOURCES;
}

Message launch_request(const char *operation, const Kernel &kernel, Range range,
                       const std::vector<std::optional<Argument>> &arguments) {
    Message request(operation, kernel.binary->number, kernel.signature->name, range.dimensions,
                    !!range.local_size);
    for (const size_t *sizes : {range.offset, range.global_size, range.local_size}) {
        for (cl_uint axis = 0; axis < range.dimensions; axis++) request.add(sizes ? sizes[axis] : 0);
    }
    for (size_t index = 0; index < arguments.size(); index++) {
        bool by_value = kernel.signature->parameters[index].space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
        by_value ? request.add(arguments[index]->bytes) : request.add(arguments[index]->number);
    }
    return request;
}

void enqueue_kernel(cl_command_type type, cl_command_queue queue_handle, cl_kernel handle, Range range,
                    Ordering ordering) {
    auto queue = Queue::find(queue_handle);
    auto kernel = Kernel::find(handle);
    auto binary = kernel->binary;
    require(kernel->program->context == queue->context, CL_INVALID_CONTEXT);
    require(range.dimensions >= 1 && range.dimensions <= 3, CL_INVALID_WORK_DIMENSION);

    auto arguments = kernel->current_arguments();
    std::vector<std::shared_ptr<void>> owners;
    UnifiedMemory &unified = queue->context->unified;
    Allocations named;
    for (size_t index = 0; index < arguments.size(); index++) {
        require(arguments[index].has_value(), CL_INVALID_KERNEL_ARGS);
        if (kernel->signature->parameters[index].space == CL_KERNEL_ARG_ADDRESS_LOCAL) continue;
        if (arguments[index]->pointer) named.push_back(unified.find(arguments[index]->pointer));
        // Its buffer may have been released since it was set.
        if (arguments[index]->number)
            require(!!owners.emplace_back(arguments[index]->owner.lock()), CL_INVALID_KERNEL_ARGS);
    }

    try {
        binary->server->call(launch_request("plan", *kernel, range, arguments));
    } catch (const client::Failure &failure) {
        cl_int code = refusal_code(failure.kind);
        // The other codes say enough, and programs try sizes until one fits.
        require(code == CL_OUT_OF_RESOURCES || code == CL_INVALID_OPERATION, code);
        queue->context->fail(failure.message, code);
    }
    auto work = [binary, owners, &unified, request = launch_request("launch", *kernel, range, arguments)] {
        return unified.launch(*binary->server, request);
    };
    enqueue(queue, type, ordering, work, false, unified.claim(named, kernel->indirect));
}

void enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                   const size_t *global_size, const size_t *local_size, cl_uint count,
                   const cl_event *wait_list, cl_event *event) {
    enqueue_kernel(CL_COMMAND_NDRANGE_KERNEL, queue, kernel, {dimensions, offset, global_size, local_size},
                   {count, wait_list, event});
}

void enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event *wait_list,
                  cl_event *event) {
    const size_t one = 1;
    enqueue_kernel(CL_COMMAND_TASK, queue, kernel, {1, nullptr, &one, &one}, {count, wait_list, event});
}

}  // namespace

void add_launch_entries(cl_icd_dispatch &table) {
    table.clEnqueueNDRangeKernel = entry<enqueue_range>;
    table.clEnqueueTask = entry<enqueue_task>;
}

}  // namespace opencl
