#pragma once

#include <atomic>
#include <condition_variable>

#include "../client/server.h"
#include "object.h"
#include "unified.h"
#include "worker.h"

namespace opencl {

struct Context : Object<Context, cl_context, CL_INVALID_CONTEXT> {
    using Notify = void(CL_CALLBACK *)(const char *, const void *, size_t, void *);

    ~Context() { destructors.run(handle()); }

    // Calls `action`. If a request of that fails, tells the user why and throws an Error.
    template <class Action>
    auto attempt(Action action) const {
        try {
            return action();
        } catch (const client::Failure &failure) {
            fail(failure.message,
                 failure.kind == "memory" ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES);
        }
    }

    [[noreturn]] void fail(const std::string &message, cl_int code) const;

    // A context keeps the server that it began with, so one that outlives its server fails every command.
    std::shared_ptr<client::Server> server;
    std::vector<cl_context_properties> properties;
    Notify notify = nullptr;
    void *notify_data = nullptr;
    Destructors<cl_context> destructors;
    UnifiedMemory unified;

    // Guards the state of this context's queues and events. No code of the host's runs under it.
    std::mutex schedule;
    std::condition_variable progress;
    Worker commands;
    // Apart from `commands`, so that a callback that blocks holds up no kernel.
    Worker callbacks;
    size_t pending_callbacks = 0;
};

}  // namespace opencl
