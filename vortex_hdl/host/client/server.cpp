#include "server.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>

extern char **environ;

namespace client {
namespace {

constexpr int SERVER_DESCRIPTOR = 3;
constexpr uint64_t UNNUMBERED = 0;
constexpr uint64_t BATCH_BYTES = 8 << 20;
constexpr size_t BATCH_SPANS = 1 << 14;
// How long a server may take to close its simulator before it is killed.
constexpr int STOP_MILLISECONDS = 3000;

// Made at first use and never destroyed, since a host's own static constructors and destructors may call us.
template <class T>
T &lasting() {
    static T &only = *new T;
    return only;
}
constexpr auto servers_mutex = lasting<std::mutex>;
constexpr auto servers = lasting<std::set<Server *>>;
std::atomic<bool> exiting{false};

Failure system_failure(const std::string &action, int error) {
    return {"lost", "Cannot " + action + ": " + strerror(error)};
}

// Moves a descriptor clear of the standard streams and SERVER_DESCRIPTOR, and hides it from other children.
int set_aside(int descriptor) {
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, SERVER_DESCRIPTOR + 1);
    close(descriptor);
    return moved;
}

// The server leads a session of its own: Ctrl-C is the host's to handle, and one signal ends all its tools.
int spawn(const char *python, int socket, pid_t *process) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, SERVER_DESCRIPTOR);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    const char *arguments[] = {python, "-P", "-m", "vortex_hdl.host.server", nullptr};
    int error = posix_spawn(process, python, &files, &attributes, const_cast<char **>(arguments), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

// Calls `move` with lists of spans that are each small enough for one message.
template <class Move>
void in_batches(const std::vector<Span> &spans, Move move) {
    std::vector<Span> batch;
    uint64_t room = BATCH_BYTES;
    for (Span rest : spans) {
        while (rest.size) {
            uint64_t size = std::min(rest.size, room);
            batch.push_back({rest.address, rest.host, size});
            rest = {rest.address + size, rest.host + size, rest.size - size};
            room -= size;
            if (room && batch.size() < BATCH_SPANS) continue;
            move(batch);
            batch.clear();
            room = BATCH_BYTES;
        }
    }
    if (!batch.empty()) move(batch);
}

// In the form that host/server/spans.py reads. Evenly spaced spans of one size share an entry.
std::string table_of(const std::vector<Span> &spans) {
    std::string table;
    for (const Span *span = spans.data(), *end = span + spans.size(); span < end;) {
        uint64_t address = span->address, width = span->size, height = 1, pitch = width;
        if (++span < end && span->address >= address + width) pitch = span->address - address;
        for (; span < end && span->size == width && span->address == address + height * pitch; span++)
            height++;
        uint64_t entry[] = {address, width, height, pitch};
        table.append(reinterpret_cast<char *>(entry), sizeof entry);
    }
    return table;
}

}  // namespace

Server::Server() : host_(getpid()) {
    const char *python = getenv("VORTEX_HDL_PYTHON");
    if (!python) throw Failure{"lost", "No GPU is set up in this shell; run: eval \"$(vortex-hdl env)\""};

    std::lock_guard lock(servers_mutex());
    [[maybe_unused]] static int once =
        pthread_atfork([] { servers_mutex().lock(); }, [] { servers_mutex().unlock(); }, disown_all);

    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair)) throw system_failure("create a socket pair", errno);
    socket_ = set_aside(pair[0]);
    int far_end = set_aside(pair[1]);
    int error = socket_ < 0 || far_end < 0 ? EMFILE : spawn(python, far_end, &process_);
    close(far_end);
    if (error) {
        close(socket_);
        throw system_failure(std::string("start ") + python, error);
    }
    servers().insert(this);
}

Server::~Server() {
    stop();
    std::lock_guard lock(servers_mutex());
    if (servers().erase(this)) close(socket_);
}

bool Server::alive() const { return !stopped_ && host_ == getpid(); }

Message Server::call(const Message &request) {
    if (host_ != getpid())
        throw Failure{"lost", "A forked process cannot use its parent's GPU; open another"};
    uint64_t number = ++last_request_;
    send(request, number);
    Message reply = await(number);
    std::string status = reply.text();
    if (status == "ok") return reply;
    if (status == "lost") stop();
    throw Failure{status, reply.text()};
}

// Replies come in any order. One waiting thread at a time receives them, for all.
Message Server::await(uint64_t request) {
    std::unique_lock lock(replies_mutex_);
    for (;;) {
        arrival_.wait(lock, [&] { return !receiving_ || replies_.count(request); });
        if (auto reply = replies_.extract(request)) return std::move(reply.mapped());
        receiving_ = true;
        lock.unlock();
        std::optional<std::pair<uint64_t, Message>> reply = receive();
        lock.lock();
        receiving_ = false;
        arrival_.notify_all();
        if (!reply) lose();
        replies_.insert(std::move(*reply));
    }
}

void Server::post(const Message &request) noexcept {
    try {
        if (alive()) send(request, UNNUMBERED);
    } catch (...) {
        // The next call reports the loss.
    }
}

void Server::read(const std::vector<Span> &spans) {
    in_batches(spans, [&](const std::vector<Span> &batch) {
        Message reply = call(Message("read", table_of(batch)));
        std::string_view bytes = reply.bytes();
        for (const Span &span : batch) bytes.remove_prefix(bytes.copy(span.host, span.size));
    });
}

void Server::write(const std::vector<Span> &spans) {
    in_batches(spans, [&](const std::vector<Span> &batch) {
        std::string bytes;
        for (const Span &span : batch) bytes.append(span.host, span.size);
        call(Message("write", table_of(batch), bytes));
    });
}

void Server::send(const Message &request, uint64_t number) {
    uint64_t header[] = {request.encoding().size(), number};
    std::string frame = std::string(reinterpret_cast<char *>(header), sizeof header) + request.encoding();
    std::lock_guard lock(sending_);
    for (std::string_view rest = frame; !rest.empty();) {
        ssize_t count = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
        if (count >= 0) rest.remove_prefix(count);
        else if (errno != EINTR) lose();
    }
}

std::optional<std::pair<uint64_t, Message>> Server::receive() noexcept try {
    for (;;) {
        uint64_t header[2];
        receive_exactly(header, sizeof header);
        auto [size, number] = header;
        std::string encoding(size, '\0');
        receive_exactly(encoding.data(), size);
        Message message = Message::decoded(std::move(encoding));
        if (number != UNNUMBERED) return {{number, std::move(message)}};
        // The host's own stream keeps the console in order with what the host prints.
        std::string_view console = message.bytes();
        fwrite(console.data(), 1, console.size(), stdout);
        fflush(stdout);
    }
} catch (...) {
    stop();
    return std::nullopt;
}

void Server::receive_exactly(void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(socket_, static_cast<char *>(data) + done, size - done, 0);
        if (count > 0) done += count;
        else if (count == 0 || errno != EINTR) lose();
    }
}

void Server::lose() {
    stop();
    throw Failure{"lost", "The GPU's process has died, and its memory is lost"};
}

void Server::stop() noexcept {
    if (host_ != getpid()) return;
    std::lock_guard lock(stopping_);
    if (stopped_.exchange(true)) return;
    shutdown(socket_, SHUT_RDWR);
    for (int waited = 0; waited < STOP_MILLISECONDS; waited++) {
        // While it is unreaped its number names no other process. A host may reap every child itself.
        siginfo_t state{};
        if (waitid(P_PID, process_, &state, WEXITED | WNOHANG | WNOWAIT) && errno == ECHILD) return;
        if (state.si_pid) break;
        usleep(1000);
    }
    kill(-process_, SIGKILL);
    while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void Server::stop_all() {
    exiting = true;
    std::lock_guard lock(servers_mutex());
    for (Server *server : servers()) server->stop();
}

// A server ends when its socket closes, so a forked child must not hold that open.
void Server::disown_all() {
    for (Server *server : servers()) close(server->socket_);
    servers().clear();
    servers_mutex().unlock();
}

// This runs after the host's own exit handlers, which may still want the GPU.
__attribute__((destructor)) static void at_exit() { Server::stop_all(); }

void report(const std::string &message) {
    if (!exiting) fprintf(stderr, "vortex-hdl: %s\n", message.c_str());
}

}  // namespace client
