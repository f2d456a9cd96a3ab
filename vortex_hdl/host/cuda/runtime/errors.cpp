// How a call ends: its error code, and the codes' names.
#include "runtime.h"

namespace vortex_cuda {
namespace {

thread_local cudaError_t last_error = cudaSuccess;

struct Error {
    cudaError_t code;
    const char *name, *text;
};

const Error ERRORS[] = {
#define __VX_ERROR(name, number, text) {name, #name, text},
#define __VX_FOREIGN_ERROR(name, number) {name, #name, #name},
#include "../include/vortex/errors.h"
#undef __VX_ERROR
#undef __VX_FOREIGN_ERROR
};

const Error &described(cudaError_t code) {
    static const Error unknown{cudaErrorUnknown, "unrecognized error code", "unrecognized error code"};
    for (const Error &error : ERRORS) {
        if (error.code == code) return error;
    }
    return unknown;
}

// The server names the code where it knows one. Its message is worth more than any code, so it is printed.
cudaError_t reported(const client::Failure &failure) {
    static std::string &before = *new std::string;
    if (failure.kind == "memory") return cudaErrorMemoryAllocation;
    if (failure.message != before) client::report(before = failure.message);
    for (const Error &error : ERRORS) {
        if (failure.kind == error.name) return error.code;
    }
    return failure.kind == "lost" ? cudaErrorNoDevice : cudaErrorUnknown;
}

}  // namespace

cudaError_t entry(const std::function<void()> &body) {
    static std::recursive_mutex &mutex = *new std::recursive_mutex;
    std::lock_guard lock(mutex);
    try {
        body();
        return cudaSuccess;
    } catch (cudaError_t code) {
        return last_error = code;
    } catch (const client::Failure &failure) {
        return last_error = reported(failure);
    } catch (const std::bad_alloc &) {
        return last_error = cudaErrorMemoryAllocation;
    }
}

}  // namespace vortex_cuda

cudaError_t cudaPeekAtLastError() { return last_error ? last_error : lasting_fault(); }

cudaError_t cudaGetLastError() {
    cudaError_t error = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error) { return described(error).name; }
const char *cudaGetErrorString(cudaError_t error) { return described(error).text; }

extern "C" const char *hipGetErrorName(cudaError_t error) {
    static auto &names = *new std::map<const char *, std::string>;
    const char *name = cudaGetErrorName(error);
    if (error == cudaErrorMemoryAllocation) return "hipErrorOutOfMemory";
    if (described(error).code == error)
        entry([&] { name = names.emplace(name, "hip" + std::string(name + 4)).first->second.c_str(); });
    return name;
}
