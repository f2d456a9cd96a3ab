// Copies and fills. Each first runs the queue, so the asynchronous ones are done when they return.
#include <cstring>

#include "runtime.h"

namespace vortex_cuda {
namespace {

// Rows of memory at one end of a copy.
class Rows {
public:
    Rows(const void *first, size_t pitch, size_t width, size_t height, bool said_to_be_on_device)
        : first_(static_cast<char *>(const_cast<void *>(first))), pitch_(pitch), width_(width),
          height_(height) {
        require(width <= pitch, cudaErrorInvalidPitchValue);
        Allocation *allocation = allocation_at(first);
        require(first && (allocation || (!said_to_be_on_device && !gpu().window.holds(first))));
        if (!allocation) return;
        size_t room = allocation->pointer + allocation->size - first_;
        require(width <= room && height - 1 <= (room - width) / pitch);
        on_device = allocation->type == cudaMemoryTypeDevice;
    }

    char *row(size_t index) const { return first_ + index * pitch_; }

    // Pairs each row with one of the host's.
    std::vector<client::Span> beside(char *host, size_t host_pitch) const {
        std::vector<client::Span> spans;
        for (size_t index = 0; index < height_; index++)
            spans.push_back({device_address(row(index)), host + index * host_pitch, width_});
        gpu().cycles += width_ * height_ / gpu().bytes_per_cycle + 1;
        return spans;
    }

    bool on_device = false;

private:
    char *first_;
    size_t pitch_, width_, height_;
};

char *within_variable(const void *symbol, size_t offset, size_t size) {
    const Allocation &variable = find_variable(symbol);
    require(offset <= variable.size && size <= variable.size - offset);
    return variable.pointer + offset;
}

}  // namespace

void copy(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
          cudaMemcpyKind kind) {
    gpu().synchronise();
    require(unsigned(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    if (!width || !height) return;
    bool within = kind == cudaMemcpyDeviceToDevice;
    Rows target(to, to_pitch, width, height, within || kind == cudaMemcpyHostToDevice);
    Rows source(from, from_pitch, width, height, within || kind == cudaMemcpyDeviceToHost);
    client::Server &server = gpu().server;
    if (source.on_device && target.on_device) {
        std::string bytes(width * height, 0);
        server.read(source.beside(bytes.data(), width));
        server.write(target.beside(bytes.data(), width));
    } else if (source.on_device) {
        server.read(source.beside(target.row(0), to_pitch));
    } else if (target.on_device) {
        server.write(target.beside(source.row(0), from_pitch));
    } else {
        for (size_t index = 0; index < height; index++) memmove(target.row(index), source.row(index), width);
    }
}

}  // namespace vortex_cuda

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return entry([&] {
        gpu().check_stream(stream);
        copy(to, to_pitch, from, from_pitch, width, height, kind);
    });
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
    return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, nullptr);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind) {
    return cudaMemcpyAsync(to, from, size, kind, nullptr);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t size,
                                cudaStream_t stream) {
    cudaError_t error = cudaSetDevice(to_device | from_device);
    return error ? error : cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size) {
    return cudaMemcpyPeerAsync(to, to_device, from, from_device, size, nullptr);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    return entry([&] {
        gpu().check_stream(stream);
        require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost,
                cudaErrorInvalidMemcpyDirection);
        copy(within_variable(symbol, offset, size), from, size, kind);
    });
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
    return entry([&] {
        gpu().check_stream(stream);
        require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice,
                cudaErrorInvalidMemcpyDirection);
        copy(to, within_variable(symbol, offset, size), size, kind);
    });
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
    return cudaMemcpyToSymbolAsync(symbol, from, size, offset, kind, nullptr);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
    return cudaMemcpyFromSymbolAsync(to, symbol, size, offset, kind, nullptr);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream) {
    return entry([&] {
        gpu().check_stream(stream);
        gpu().synchronise();
        if (!width || !height) return;
        Rows target(to, pitch, width, height, true);
        if (target.on_device) return gpu().server.write(target.beside(std::string(width, byte).data(), 0));
        for (size_t index = 0; index < height; index++) memset(target.row(index), byte, width);
    });
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height) {
    return cudaMemset2DAsync(to, pitch, byte, width, height, nullptr);
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream) {
    return cudaMemset2DAsync(to, size, byte, size, 1, stream);
}

cudaError_t cudaMemset(void *to, int byte, size_t size) { return cudaMemsetAsync(to, byte, size, nullptr); }
