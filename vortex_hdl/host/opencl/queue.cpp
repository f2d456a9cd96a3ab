#include "queue.h"

#include "device.h"

namespace opencl {
namespace {

std::shared_ptr<Queue> new_queue(cl_context context, cl_device_id device,
                                 cl_command_queue_properties properties) {
    constexpr auto KNOWN = Queue::SUPPORTED | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    auto queue = Queue::create();
    queue->context = Context::find(context);
    check_device(device);
    require(!(properties & ~KNOWN), CL_INVALID_VALUE);
    require(!(properties & ~Queue::SUPPORTED), CL_INVALID_QUEUE_PROPERTIES);
    queue->properties = properties;
    return queue;
}

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties properties) {
    return new_queue(context, device, properties)->hand_out();
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties *list) {
    cl_command_queue_properties properties = 0;
    size_t length = 0;
    for (; list && list[length]; length += 2) {
        if (list[length] == CL_QUEUE_PROPERTIES) properties = list[length + 1];
    }
    auto queue = new_queue(context, device, properties);
    // The only other property is the size of a queue on the device.
    require(length == 0 || (length == 2 && list[0] == CL_QUEUE_PROPERTIES), CL_INVALID_VALUE);
    if (list) queue->property_list.assign(list, list + length + 1);
    return queue->hand_out();
}

void get_queue_info(cl_command_queue handle, cl_command_queue_info name, Answer answer) {
    auto queue = Queue::find(handle);
    switch (name) {
    case CL_QUEUE_CONTEXT: return answer.value<cl_context>(queue->context->handle());
    case CL_QUEUE_DEVICE: return answer.value<cl_device_id>(the_device());
    case CL_QUEUE_REFERENCE_COUNT: return answer.value<cl_uint>(queue->references());
    case CL_QUEUE_PROPERTIES: return answer.value<cl_command_queue_properties>(queue->properties);
    case CL_QUEUE_PROPERTIES_ARRAY: return answer.list(queue->property_list);
    case CL_QUEUE_DEVICE_DEFAULT: return answer.value<cl_command_queue>(nullptr);
    case CL_QUEUE_SIZE: throw Error{CL_INVALID_COMMAND_QUEUE};
    default: throw Error{CL_INVALID_VALUE};
    }
}

// Commands are submitted as they are enqueued.
void flush_queue(cl_command_queue queue) { Queue::find(queue); }

void finish_queue(cl_command_queue handle) {
    auto queue = Queue::find(handle);
    std::unique_lock lock(queue->context->schedule);
    std::vector<std::shared_ptr<Event>> events(queue->unfinished.begin(), queue->unfinished.end());
    bool failed = queue->failed;
    lock.unlock();
    wait_for(*queue->context, events);
    lock.lock();
    for (auto &event : events) failed |= event->gpu_at_fault;
    queue->failed &= !failed;
    require(!failed, CL_OUT_OF_RESOURCES);
}

template <cl_command_type TYPE>
void enqueue_signal(cl_command_queue queue, cl_uint count, const cl_event *wait_list, cl_event *event) {
    enqueue(Queue::find(queue), TYPE, {count, wait_list, event}, nullptr);
}

void enqueue_marker(cl_command_queue handle, cl_event *event) {
    auto queue = Queue::find(handle);
    require(event, CL_INVALID_VALUE);
    enqueue(queue, CL_COMMAND_MARKER, {0, nullptr, event}, nullptr);
}

void enqueue_barrier(cl_command_queue queue) {
    enqueue_signal<CL_COMMAND_BARRIER>(queue, 0, nullptr, nullptr);
}

void enqueue_wait_for_events(cl_command_queue handle, cl_uint count, const cl_event *events) {
    auto queue = Queue::find(handle);
    require(count && events, CL_INVALID_VALUE);
    for (cl_uint index = 0; index < count; index++) Event::find(events[index]);
    enqueue(queue, CL_COMMAND_BARRIER, {count, events, nullptr}, nullptr);
}

}  // namespace

void add_queue_entries(cl_icd_dispatch &table) {
    table.clCreateCommandQueue = entry<create_queue>;
    table.clCreateCommandQueueWithProperties = entry<create_queue_with_properties>;
    table.clRetainCommandQueue = entry<Queue::retain>;
    table.clReleaseCommandQueue = entry<Queue::release>;
    table.clGetCommandQueueInfo = query<get_queue_info>;
    table.clFlush = entry<flush_queue>;
    table.clFinish = entry<finish_queue>;
    table.clEnqueueMarkerWithWaitList = entry<enqueue_signal<CL_COMMAND_MARKER>>;
    table.clEnqueueBarrierWithWaitList = entry<enqueue_signal<CL_COMMAND_BARRIER>>;
    table.clEnqueueMarker = entry<enqueue_marker>;
    table.clEnqueueBarrier = entry<enqueue_barrier>;
    table.clEnqueueWaitForEvents = entry<enqueue_wait_for_events>;
}

}  // namespace opencl
