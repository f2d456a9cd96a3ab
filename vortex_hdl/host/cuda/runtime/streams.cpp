// The queue, and the streams and events that stand for places in it.
#include <memory>

#include "runtime.h"

struct CUstream_st {
    unsigned flags;
};

struct CUevent_st {
    bool timed;
    // The cycle of its last recording, once the queue has come to that. Null if it was never recorded.
    std::shared_ptr<uint64_t> cycle;
};

namespace vortex_cuda {
namespace {

constexpr size_t LONGEST_QUEUE = 1024;

CUevent_st &checked_event(cudaEvent_t event) {
    require(gpu().events.count(event), cudaErrorInvalidResourceHandle);
    return *event;
}

}  // namespace

void Gpu::synchronise() {
    while (!fault && !queue.empty()) {
        auto work = std::move(queue.front());
        queue.pop_front();
        fault = entry(work);
    }
    require(!fault, fault);
}

void Gpu::enqueue(cudaStream_t stream, std::function<void()> work) {
    check_stream(stream);
    if (queue.size() >= LONGEST_QUEUE) synchronise();
    queue.push_back(std::move(work));
}

void Gpu::check_stream(cudaStream_t stream) const {
    bool is_default = !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
    require(is_default || streams.count(stream), cudaErrorInvalidResourceHandle);
}

}  // namespace vortex_cuda

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return entry([&] {
        require(stream);
        gpu().streams.insert(*stream = new CUstream_st{flags});
    });
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int) {
    return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    return entry([&] {
        require(flags);
        gpu().check_stream(stream);
        *flags = gpu().streams.count(stream) ? stream->flags : 0;
    });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    return entry([&] {
        require(priority);
        gpu().check_stream(stream);
        *priority = 0;
    });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    for (int *priority : {least, greatest}) {
        if (priority) *priority = 0;
    }
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return entry([&] {
        require(gpu().streams.erase(stream), cudaErrorInvalidResourceHandle);
        delete stream;
    });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return entry([&] {
        gpu().check_stream(stream);
        gpu().synchronise();
    });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
    return entry([&] {
        gpu().check_stream(stream);
        checked_event(event);
    });
}

// The host may wait for a callback by means of its own, so it is not left in the queue.
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    cudaError_t status = function ? cudaStreamSynchronize(stream) : entry([] { require(false); });
    if (!status) function(data);
    return status;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned) {
    cudaError_t refusal = entry([&] {
        require(callback);
        gpu().check_stream(stream);
    });
    if (!refusal) callback(stream, cudaStreamSynchronize(stream), data);
    return refusal;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    return entry([&] {
        require(event);
        gpu().events.insert(*event = new CUevent_st{!(flags & cudaEventDisableTiming), nullptr});
    });
}

cudaError_t cudaEventCreate(cudaEvent_t *event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return entry([&] {
        require(gpu().events.erase(event), cudaErrorInvalidResourceHandle);
        delete event;
    });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return entry([&] {
        auto cycle = checked_event(event).cycle = std::make_shared<uint64_t>();
        gpu().enqueue(stream, [cycle] { *cycle = gpu().cycles; });
    });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned) {
    return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return entry([&] {
        checked_event(event);
        gpu().synchronise();
    });
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return entry([&] {
        require(milliseconds);
        for (cudaEvent_t event : {start, end})
            require(checked_event(event).timed && event->cycle, cudaErrorInvalidResourceHandle);
        gpu().synchronise();
        *milliseconds = double(int64_t(*end->cycle - *start->cycle)) / gpu().properties.clockRate;
    });
}
