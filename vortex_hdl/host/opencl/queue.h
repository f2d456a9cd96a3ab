// Queues and events. A command starts as soon as the events that it depends on have ended.
#pragma once

#include <list>

#include "context.h"

namespace opencl {

struct Event;

struct Queue : Object<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
    static constexpr cl_command_queue_properties SUPPORTED =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

    std::shared_ptr<Context> context;
    cl_command_queue_properties properties = 0;
    std::vector<cl_queue_properties> property_list;

    // The rest is guarded by the context's `schedule`.
    std::list<std::shared_ptr<Event>> unfinished;
    // The unfinished command that all later ones follow.
    std::shared_ptr<Event> barrier;
    // The GPU failed a command, and the host has not been told. Until it is, later commands fail too:
    // otherwise a read after a crashed kernel would succeed, with wrong data.
    bool failed = false;
};

// Does a command's work, on the context's worker, and returns the cycles that it took.
using Work = std::function<uint64_t()>;

struct Event : Object<Event, cl_event, CL_INVALID_EVENT> {
    struct Callback {
        cl_int status;
        void(CL_CALLBACK *function)(cl_event, cl_int, void *);
        void *data;
    };

    struct Dependent {
        std::shared_ptr<Event> event;
        // It named this event in its wait list, rather than merely following it in a queue.
        bool shares_failure;
    };

    bool ended() const { return status <= CL_COMPLETE; }

    std::shared_ptr<Context> context;
    // Null for a user event.
    std::shared_ptr<Queue> queue;
    cl_command_type type = CL_COMMAND_USER;
    Work work;
    // On unified memory.
    std::shared_ptr<void> claim;

    // The rest is guarded by the context's `schedule`.
    cl_int status = CL_QUEUED;
    cl_ulong queued_at = 0, submitted_at = 0, started_at = 0, ended_at = 0;
    size_t blockers = 0;
    // An event in its wait list failed.
    bool doomed = false;
    // Its failure goes back to one of the GPU's, not to a user event.
    bool gpu_at_fault = false;
    std::vector<Dependent> dependents;
    std::vector<Callback> callbacks;
    std::list<std::shared_ptr<Event>>::iterator place;
};

// The last three arguments of every clEnqueue call.
struct Ordering {
    cl_uint count;
    const cl_event *wait_list;
    cl_event *event;
};

void enqueue(const std::shared_ptr<Queue> &queue, cl_command_type type, Ordering ordering, Work work,
             bool blocking = false, std::shared_ptr<void> claim = nullptr);

// Blocks until the events have ended. Returns whether all succeeded.
bool wait_for(Context &context, const std::vector<std::shared_ptr<Event>> &events);

// Both need the context's `schedule` held.
void set_status(const std::shared_ptr<Event> &event, cl_int status);
void post_due_callbacks(const std::shared_ptr<Event> &event);

}  // namespace opencl
