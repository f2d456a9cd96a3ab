#include "queue.h"

namespace opencl {
namespace {

cl_event create_user_event(cl_context context) {
    auto event = Event::create();
    event->context = Context::find(context);
    event->status = CL_SUBMITTED;
    return event->hand_out();
}

void set_user_event_status(cl_event handle, cl_int status) {
    auto event = Event::find(handle);
    require(!event->queue, CL_INVALID_EVENT);
    require(status <= CL_COMPLETE, CL_INVALID_VALUE);
    std::lock_guard lock(event->context->schedule);
    require(!event->ended(), CL_INVALID_OPERATION);
    set_status(event, status);
}

void wait_for_events(cl_uint count, const cl_event *handles) {
    require(count && handles, CL_INVALID_VALUE);
    std::vector<std::shared_ptr<Event>> events;
    for (cl_uint index = 0; index < count; index++) {
        events.push_back(Event::find(handles[index]));
        require(events.back()->context == events[0]->context, CL_INVALID_CONTEXT);
    }
    require(wait_for(*events[0]->context, events), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

void set_event_callback(cl_event handle, cl_int status, decltype(Event::Callback::function) function,
                        void *data) {
    auto event = Event::find(handle);
    require(function && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
    std::lock_guard lock(event->context->schedule);
    event->callbacks.push_back({status, function, data});
    post_due_callbacks(event);
}

void get_event_info(cl_event handle, cl_event_info name, Answer answer) {
    auto event = Event::find(handle);
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return answer.value<cl_command_queue>(event->queue ? event->queue->handle() : nullptr);
    case CL_EVENT_CONTEXT: return answer.value<cl_context>(event->context->handle());
    case CL_EVENT_COMMAND_TYPE: return answer.value<cl_command_type>(event->type);
    case CL_EVENT_REFERENCE_COUNT: return answer.value<cl_uint>(event->references());
    case CL_EVENT_COMMAND_EXECUTION_STATUS: {
        std::lock_guard lock(event->context->schedule);
        return answer.value<cl_int>(event->status);
    }
    default: throw Error{CL_INVALID_VALUE};
    }
}

void get_profiling_info(cl_event handle, cl_profiling_info name, Answer answer) {
    auto event = Event::find(handle);
    std::lock_guard lock(event->context->schedule);
    bool profiled = event->queue && event->queue->properties & CL_QUEUE_PROFILING_ENABLE;
    require(profiled && event->status == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE);
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return answer.value<cl_ulong>(event->queued_at);
    case CL_PROFILING_COMMAND_SUBMIT: return answer.value<cl_ulong>(event->submitted_at);
    case CL_PROFILING_COMMAND_START: return answer.value<cl_ulong>(event->started_at);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return answer.value<cl_ulong>(event->ended_at);
    default: throw Error{CL_INVALID_VALUE};
    }
}

}  // namespace

void add_event_entries(cl_icd_dispatch &table) {
    table.clCreateUserEvent = entry<create_user_event>;
    table.clSetUserEventStatus = entry<set_user_event_status>;
    table.clRetainEvent = entry<Event::retain>;
    table.clReleaseEvent = entry<Event::release>;
    table.clWaitForEvents = entry<wait_for_events>;
    table.clSetEventCallback = entry<set_event_callback>;
    table.clGetEventInfo = query<get_event_info>;
    table.clGetEventProfilingInfo = query<get_profiling_info>;
}

}  // namespace opencl
