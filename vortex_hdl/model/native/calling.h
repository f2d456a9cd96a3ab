// What surrounds a call from Python.
#pragma once
#include <cfenv>
#include <cstdint>
#include <new>

// Another library may have left the host's unit flushing small numbers to zero, or rounding another way.
class DefaultFloatEnvironment {
public:
    DefaultFloatEnvironment() { std::fegetenv(&saved_), std::fesetenv(FE_DFL_ENV); }
    ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_;
};

// Whether the host had enough memory for `work`. Python raises MemoryError if it had not.
bool had_memory(auto work) {
    const DefaultFloatEnvironment environment;
    try {
        work();
        return true;
    } catch (const std::bad_alloc&) {
        return false;
    }
}

// Takes a copy of some bytes for Python.
using Receiver = void (*)(const void* data, uint64_t bytes);

void send_one(Receiver receive, const auto& record) { receive(&record, sizeof record); }
void send(Receiver receive, const auto& records) {
    if (!records.empty()) receive(records.data(), records.size() * sizeof records[0]);
}
