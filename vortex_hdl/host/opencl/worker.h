// Runs tasks one after another, on a thread that exists only while there are any.
#pragma once

#include <pthread.h>
#include <signal.h>

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace opencl {

class Worker {
public:
    void post(std::function<void()> task) {
        std::lock_guard lock(state_->mutex);
        state_->tasks.push_back(std::move(task));
        if (state_->thread == std::thread::id()) start();
    }

    bool is_this_thread() const {
        std::lock_guard lock(state_->mutex);
        return state_->thread == std::this_thread::get_id();
    }

private:
    // Shared with the thread, since its last task may destroy this Worker.
    struct State {
        std::mutex mutex;
        std::deque<std::function<void()>> tasks;
        std::thread::id thread;
    };

    // A new thread inherits the mask, and the host's signals belong to the host's threads.
    struct SignalsBlocked {
        SignalsBlocked() {
            sigset_t all;
            sigfillset(&all);
            pthread_sigmask(SIG_SETMASK, &all, &before);
        }
        ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
        sigset_t before;
    };

    void start() {
        SignalsBlocked blocked;
        std::thread thread([state = state_] {
            while (auto task = next(*state)) task();
        });
        state_->thread = thread.get_id();
        thread.detach();
    }

    static std::function<void()> next(State &state) {
        std::lock_guard lock(state.mutex);
        if (state.tasks.empty()) {
            state.thread = {};
            return nullptr;
        }
        auto task = std::move(state.tasks.front());
        state.tasks.pop_front();
        return task;
    }

    std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace opencl
