// Events, and the queues whose commands wait for them.
#pragma once

#include <deque>
#include <thread>

#include "objects.h"

namespace vortex {

// Why a command failed, shared by all that failed because of it.
struct Fault {
    vx_result_t result;
    // How many commands had been enqueued, anywhere, when a wait first returned it.
    uint64_t known_from = UINT64_MAX;
};

// One lock guards the fields of all events and queues, since a command may wait for any device's events.
struct Event : Object {
    static constexpr const char *DESCRIPTION = "a live event";
    using Object::Object;

    uint64_t value = 0;
    std::shared_ptr<Fault> fault;
    std::optional<vx_profile_info_t> times;
};

// An event, and a value for it to reach.
using Goal = std::pair<std::shared_ptr<Event>, uint64_t>;
// What a command does. It holds on to whatever it uses.
using Work = std::function<void()>;

struct Command {
    Work work;
    std::vector<Goal> waits = {}, signals = {};
};

struct Queue : Object {
    static constexpr const char *DESCRIPTION = "a live queue";

    Queue(std::shared_ptr<Device> device, bool profiles);
    ~Queue() override;

    // Returns the command's event. A failure's message will name `function`.
    std::shared_ptr<Event> add(const char *function, Command command);
    // The end of the last command, unless it has failed and the host has been told.
    std::vector<Goal> outstanding();

private:
    struct Pending {
        const char *function;
        Command command;
        std::shared_ptr<Event> event;
        uint64_t number, queued_ns;
    };

    void serve();
    void perform(Pending &pending, std::unique_lock<std::mutex> &lock);

    const bool profiles_;
    const pid_t process_;
    std::deque<Pending> pending_;
    std::shared_ptr<Event> last_;
    std::shared_ptr<Fault> fault_;
    bool ending_ = false;
    std::thread worker_;
};

// The body of each vx_enqueue_ function. `prepare` checks the other arguments, and may throw.
vx_result_t enqueue(const char *function, vx_queue_h queue, VX_ORDERING,
                    const std::function<Command(const std::shared_ptr<Device> &)> &prepare);

// Has the queues of a device that was closed give up their commands.
void wake_queues();

}  // namespace vortex
