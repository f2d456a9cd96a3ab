#include "queue.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

using namespace vortex;

namespace {

// Never destroyed, since a worker may still be waiting when the host exits.
std::mutex &schedule_mutex = *new std::mutex;
std::condition_variable &progress = *new std::condition_variable;
uint64_t commands_enqueued;

// A longer timeout would overflow the clock, and is as good as none.
constexpr uint64_t LONGEST_TIMEOUT_NS = 1ull << 62;

std::shared_ptr<Fault> first_fault(const std::vector<Goal> &goals) {
    for (const auto &goal : goals) {
        if (goal.first->fault) return goal.first->fault;
    }
    return nullptr;
}

bool settled(const std::vector<Goal> &goals) {
    auto reached = [](const Goal &goal) { return goal.first->value >= goal.second; };
    return first_fault(goals) || std::all_of(goals.begin(), goals.end(), reached);
}

void advance(const Goal &goal) {
    goal.first->value = std::max(goal.first->value, goal.second);
    progress.notify_all();
}

void wait_for(const std::vector<Goal> &goals, uint64_t timeout_ns) {
    std::unique_lock lock(schedule_mutex);
    std::chrono::nanoseconds timeout(std::min(timeout_ns, LONGEST_TIMEOUT_NS));
    require(progress.wait_for(lock, timeout, [&] { return settled(goals); }), "", "timeout");
    if (auto fault = first_fault(goals)) {
        fault->known_from = std::min(fault->known_from, commands_enqueued);
        throw fault->result;
    }
}

std::vector<Goal> goals_of(uint32_t count, const vx_event_h *events, const uint64_t *values = nullptr) {
    require(events || !count, "The list of events is null");
    std::vector<Goal> goals;
    for (uint32_t index = 0; index < count; index++)
        goals.emplace_back(handles::get<Event>(events[index]), values ? values[index] : 1);
    return goals;
}

}  // namespace

Queue::Queue(std::shared_ptr<Device> device, bool profiles)
    : Object(std::move(device)), profiles_(profiles), process_(getpid()), worker_(&Queue::serve, this) {}

Queue::~Queue() {
    // A forked child has no worker to wait for.
    if (process_ != getpid()) {
        worker_.detach();
        return;
    }
    {
        std::lock_guard lock(schedule_mutex);
        ending_ = true;
        progress.notify_all();
    }
    worker_.join();
}

std::shared_ptr<Event> Queue::add(const char *function, Command command) {
    require(process_ == getpid(), "A forked process cannot use its parent's GPU; open another", "lost");
    auto event = std::make_shared<Event>(device);
    command.signals.emplace_back(event, 1);
    std::lock_guard lock(schedule_mutex);
    pending_.push_back({function, std::move(command), event, commands_enqueued++, device->nanoseconds});
    progress.notify_all();
    return last_ = event;
}

std::vector<Goal> Queue::outstanding() {
    std::lock_guard lock(schedule_mutex);
    if (!last_ || (last_->fault && last_->fault->known_from != UINT64_MAX && pending_.empty())) return {};
    return {{last_, 1}};
}

void Queue::serve() {
    std::unique_lock lock(schedule_mutex);
    for (;;) {
        progress.wait(lock, [&] { return ending_ || !pending_.empty(); });
        if (pending_.empty()) return;
        perform(pending_.front(), lock);
        pending_.pop_front();
    }
}

void Queue::perform(Pending &pending, std::unique_lock<std::mutex> &lock) {
    Command &command = pending.command;
    // Otherwise a host that waits only for a last read would take a failed kernel's output for its result.
    if (fault_ && pending.number >= fault_->known_from) fault_ = nullptr;
    progress.wait(lock, [&] { return fault_ || device->closed || settled(command.waits); });
    if (!fault_) fault_ = first_fault(command.waits);
    if (!fault_ && device->closed) fault_ = std::make_shared<Fault>(Fault{VX_ERR_DEVICE_LOST});

    uint64_t start_ns = device->nanoseconds;
    lock.unlock();
    vx_result_t result = !fault_ && command.work ? guarded(pending.function, command.work) : VX_SUCCESS;
    // What only the command held is freed before anyone learns that it has ended.
    command.work = nullptr;
    lock.lock();

    if (result != VX_SUCCESS) fault_ = std::make_shared<Fault>(Fault{result});
    if (profiles_) pending.event->times = {pending.queued_ns, start_ns, start_ns, device->nanoseconds};
    for (const Goal &goal : command.signals) {
        if (!goal.first->fault) goal.first->fault = fault_;
        advance(goal);
    }
}

void vortex::wake_queues() {
    std::lock_guard lock(schedule_mutex);
    progress.notify_all();
}

vx_result_t vortex::enqueue(const char *function, vx_queue_h handle, VX_ORDERING,
                            const std::function<Command(const std::shared_ptr<Device> &)> &prepare) {
    return guarded(function, [&] {
        auto queue = handles::get<Queue>(handle);
        std::vector<Goal> waits = goals_of(wait_count, wait_events);
        Command command = prepare(queue->device);
        command.waits.insert(command.waits.end(), waits.begin(), waits.end());
        auto added = queue->add(function, std::move(command));
        if (event) *event = static_cast<vx_event_h>(handles::add(added));
    });
}

vx_result_t vx_queue_create(vx_device_h device, const vx_queue_info_t *info, vx_queue_h *result) {
    return guarded(__func__, [&] {
        vx_queue_h &handle = output(result);
        bool profiles = info && checked(info).flags & VX_QUEUE_PROFILING_ENABLE;
        handle = static_cast<vx_queue_h>(
            handles::add(std::make_shared<Queue>(handles::get<Device>(device), profiles)));
    });
}

vx_result_t vx_queue_retain(vx_queue_h queue) { return handles::count<Queue>(__func__, queue, +1); }
vx_result_t vx_queue_release(vx_queue_h queue) { return handles::count<Queue>(__func__, queue, -1); }

vx_result_t vx_queue_flush(vx_queue_h queue) {
    return guarded(__func__, [&] { handles::get<Queue>(queue); });
}

vx_result_t vx_queue_finish(vx_queue_h queue, uint64_t timeout_ns) {
    return guarded(__func__, [&] { wait_for(handles::get<Queue>(queue)->outstanding(), timeout_ns); });
}

vx_result_t vx_enqueue_barrier(vx_queue_h queue, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [](auto &) { return Command{}; });
}

vx_result_t vx_enqueue_signal(vx_queue_h queue, vx_event_h counter, uint64_t value, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event,
                   [&](auto &) { return Command{nullptr, {}, goals_of(1, &counter, &value)}; });
}

vx_result_t vx_enqueue_wait_value(vx_queue_h queue, vx_event_h counter, uint64_t value, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event,
                   [&](auto &) { return Command{nullptr, goals_of(1, &counter, &value)}; });
}

vx_result_t vx_event_create(vx_device_h device, vx_event_h *result) {
    return guarded(__func__, [&] {
        vx_event_h &handle = output(result);
        handle = static_cast<vx_event_h>(handles::add(std::make_shared<Event>(handles::get<Device>(device))));
    });
}

vx_result_t vx_event_retain(vx_event_h event) { return handles::count<Event>(__func__, event, +1); }
vx_result_t vx_event_release(vx_event_h event) { return handles::count<Event>(__func__, event, -1); }

vx_result_t vx_event_signal(vx_event_h handle, uint64_t value) {
    return guarded(__func__, [&] {
        auto event = handles::get<Event>(handle);
        std::lock_guard lock(schedule_mutex);
        advance({event, value});
    });
}

vx_result_t vx_event_get_value(vx_event_h handle, uint64_t *value) {
    return guarded(__func__, [&] {
        auto event = handles::get<Event>(handle);
        std::lock_guard lock(schedule_mutex);
        output(value) = event->value;
    });
}

vx_result_t vx_event_wait_value(vx_event_h event, uint64_t value, uint64_t timeout_ns) {
    return guarded(__func__, [&] { wait_for(goals_of(1, &event, &value), timeout_ns); });
}

vx_result_t vx_event_wait_values(uint32_t count, const vx_event_h *events, const uint64_t *values,
                                 uint64_t timeout_ns) {
    return guarded(__func__, [&] {
        require(values || !count, "The list of values is null");
        wait_for(goals_of(count, events, values), timeout_ns);
    });
}

vx_result_t vx_event_get_profiling(vx_event_h handle, vx_profile_info_t *times) {
    return guarded(__func__, [&] {
        auto event = handles::get<Event>(handle);
        std::lock_guard lock(schedule_mutex);
        require(event->times.has_value(),
                "Only a command that has ended, in a queue with VX_QUEUE_PROFILING_ENABLE, has times",
                "unsupported");
        output(times) = *event->times;
    });
}
