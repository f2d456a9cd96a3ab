#include "device.h"
#include "queue.h"

namespace opencl {
namespace {

// Programs often expect an event's callbacks to have run once a wait returns, but one may also hold a lock
// that its callback needs. So a wait allows them this long.
constexpr std::chrono::milliseconds CALLBACK_GRACE{200};

// The cycles of all commands so far: the device's clock runs only while it works.
std::atomic<uint64_t> elapsed_cycles{1};

cl_ulong nanoseconds(uint64_t cycles) { return cycles * 1000 / device().clock_mhz; }

void execute(const std::shared_ptr<Event> &event) {
    std::unique_lock lock(event->context->schedule);
    event->gpu_at_fault |= event->queue->failed;
    cl_int status =
        event->doomed || event->gpu_at_fault ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
    if (status == CL_COMPLETE) set_status(event, CL_RUNNING);
    lock.unlock();

    bool failed_here = false;
    uint64_t cycles = 0;
    try {
        if (status == CL_COMPLETE && event->work) cycles = event->context->attempt(event->work);
    } catch (...) {
        status = current_error();
        failed_here = true;
    }
    // This may release the last reference to a buffer, and so call the host.
    event->work = nullptr;

    lock.lock();
    // Both are taken now, so that another context's commands cannot come between them.
    uint64_t start = elapsed_cycles.fetch_add(cycles);
    event->started_at = nanoseconds(start);
    event->ended_at = nanoseconds(start + cycles);
    event->gpu_at_fault |= failed_here;
    // A command that merely followed a failure must not renew it, in case the host has been told meanwhile.
    if (failed_here || (event->doomed && event->gpu_at_fault)) event->queue->failed = true;
    set_status(event, status);
    event->claim = nullptr;
}

void submit(const std::shared_ptr<Event> &event) {
    event->submitted_at = nanoseconds(elapsed_cycles);
    set_status(event, CL_SUBMITTED);
    event->context->commands.post([event] { execute(event); });
}

void inherit_failure(Event &event, const Event &cause) {
    event.doomed |= cause.status < 0;
    event.gpu_at_fault |= cause.gpu_at_fault;
}

void follow(const std::shared_ptr<Event> &event, Event &earlier, bool shares_failure) {
    if (!earlier.ended()) {
        earlier.dependents.push_back({event, shares_failure});
        event->blockers++;
    } else if (shares_failure) {
        inherit_failure(*event, earlier);
    }
}

void retire(const std::shared_ptr<Event> &event) {
    if (Queue *queue = event->queue.get()) {
        queue->unfinished.erase(event->place);
        if (queue->barrier == event) queue->barrier.reset();
    }
    for (auto &[dependent, shares_failure] : std::exchange(event->dependents, {})) {
        if (shares_failure) inherit_failure(*dependent, *event);
        if (--dependent->blockers == 0) submit(dependent);
    }
    event->context->progress.notify_all();
}

std::vector<std::shared_ptr<Event>> checked_wait_list(const Queue &queue, Ordering ordering) {
    require(!ordering.count == !ordering.wait_list, CL_INVALID_EVENT_WAIT_LIST);
    std::vector<std::shared_ptr<Event>> events;
    for (cl_uint index = 0; index < ordering.count; index++) {
        events.push_back(Event::find(ordering.wait_list[index], CL_INVALID_EVENT_WAIT_LIST));
        require(events.back()->context == queue.context, CL_INVALID_CONTEXT);
    }
    return events;
}

}  // namespace

void set_status(const std::shared_ptr<Event> &event, cl_int status) {
    event->status = status;
    post_due_callbacks(event);
    if (event->ended()) retire(event);
}

void post_due_callbacks(const std::shared_ptr<Event> &event) {
    for (Event::Callback callback : std::exchange(event->callbacks, {})) {
        if (event->status > callback.status) {
            event->callbacks.push_back(callback);
            continue;
        }
        cl_int status = event->status < 0 ? event->status : callback.status;
        event->context->pending_callbacks++;
        event->context->callbacks.post([event, callback, status] {
            callback.function(event->handle(), status, callback.data);
            std::lock_guard lock(event->context->schedule);
            event->context->pending_callbacks--;
            event->context->progress.notify_all();
        });
    }
}

void enqueue(const std::shared_ptr<Queue> &queue, cl_command_type type, Ordering ordering, Work work,
             bool blocking, std::shared_ptr<void> claim) {
    auto wait_list = checked_wait_list(*queue, ordering);
    auto event = Event::create();
    event->context = queue->context;
    event->queue = queue;
    event->type = type;
    event->work = std::move(work);
    event->claim = std::move(claim);
    event->queued_at = nanoseconds(elapsed_cycles);
    {
        std::lock_guard lock(queue->context->schedule);
        bool in_order = !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        bool follows_all = (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER) && wait_list.empty();
        for (auto &earlier : wait_list) follow(event, *earlier, true);
        if (follows_all && !in_order) {
            for (auto &earlier : queue->unfinished) follow(event, *earlier, false);
        } else if (queue->barrier) {
            follow(event, *queue->barrier, false);
        }
        if (in_order || type == CL_COMMAND_BARRIER) queue->barrier = event;
        event->place = queue->unfinished.insert(queue->unfinished.end(), event);
        if (!event->blockers) submit(event);
    }
    if (blocking && !wait_for(*queue->context, {event})) throw Error{event->status};
    if (ordering.event) *ordering.event = event->hand_out();
}

bool wait_for(Context &context, const std::vector<std::shared_ptr<Event>> &events) {
    std::unique_lock lock(context.schedule);
    bool succeeded = true;
    for (auto &event : events) context.progress.wait(lock, [&] { return event->ended(); });
    for (auto &event : events) {
        if (event->status == CL_COMPLETE) continue;
        succeeded = false;
        if (event->gpu_at_fault) event->queue->failed = false;
    }
    if (!context.callbacks.is_this_thread()) {
        context.progress.wait_for(lock, CALLBACK_GRACE, [&] { return context.pending_callbacks == 0; });
    }
    return succeeded;
}

}  // namespace opencl
