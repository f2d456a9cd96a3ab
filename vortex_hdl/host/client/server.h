// The Python process that owns the GPU, as a host library sees it.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "message.h"

namespace client {

// A range of device memory, and the host memory that it is copied to or from.
struct Span {
    uint64_t address;
    char *host;
    uint64_t size;
};

// Any thread may use a Server. Its process ends with this object, or with the host program however that ends.
class Server {
public:
    // Starts the process that `vortex-hdl env` described. Throws Failure.
    Server();
    ~Server();

    // Waits for the reply, and prints the console output that comes before it. Throws Failure.
    Message call(const Message &request);
    // Sends a request that has no reply.
    void post(const Message &request) noexcept;

    void read(const std::vector<Span> &spans);
    void write(const std::vector<Span> &spans);

    // False once the process has died, and in a child that the host forked.
    bool alive() const;

    static void stop_all();

private:
    void send(const Message &request, uint64_t number);
    Message await(uint64_t request);
    std::optional<std::pair<uint64_t, Message>> receive() noexcept;
    void receive_exactly(void *data, size_t size);
    [[noreturn]] void lose();
    void stop() noexcept;

    static void disown_all();

    int socket_;
    pid_t process_;
    const pid_t host_;
    std::atomic<bool> stopped_{false};
    std::atomic<uint64_t> last_request_{0};
    std::mutex sending_, stopping_;

    // Guards the rest.
    std::mutex replies_mutex_;
    std::condition_variable arrival_;
    std::map<uint64_t, Message> replies_;
    bool receiving_ = false;
};

// Prints a message on stderr, unless the host program is already exiting.
void report(const std::string &message);

}  // namespace client
