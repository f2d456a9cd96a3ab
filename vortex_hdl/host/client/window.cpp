#include "window.h"

#include <sys/mman.h>
#include <unistd.h>

#include <new>

namespace client {
namespace {

constexpr uintptr_t WINDOW_BYTES = uintptr_t(1) << 32;

}  // namespace

// Inaccessible until opened, so that no other memory has these addresses.
Window::Window()
    : reservation_(mmap(nullptr, 2 * WINDOW_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (reservation_ == MAP_FAILED) throw std::bad_alloc();
    base_ = reinterpret_cast<char *>((reinterpret_cast<uintptr_t>(reservation_) + WINDOW_BYTES - 1) & -WINDOW_BYTES);
}

Window::~Window() { munmap(reservation_, 2 * WINDOW_BYTES); }

void Window::open(uint64_t address, size_t size) {
    size_t lead = address % getpagesize();
    if (mprotect(base_ + address - lead, lead + size, PROT_READ | PROT_WRITE)) throw std::bad_alloc();
}

uint64_t launch_with(Server &server, const Message &request, const std::vector<Hosted *> &hosted) {
    // Each mirror is taken out meanwhile, so that a launch that fails leaves none behind.
    std::vector<std::string> copies(hosted.size());
    std::vector<Span> changed, all;
    for (size_t index = 0; index < hosted.size(); index++) {
        Hosted &each = *hosted[index];
        std::string &before = copies[index] = std::exchange(each.mirror, {});
        if (before == std::string_view(each.pointer, each.size)) continue;
        before.assign(each.pointer, each.size);
        changed.push_back({each.address, before.data(), each.size});
    }
    server.write(changed);
    uint64_t cycles = server.call(request).number();

    for (Hosted *each : hosted) {
        each->mirror.resize(each->size);
        all.push_back({each->address, each->mirror.data(), each->size});
    }
    server.read(all);
    // Only what the kernel changed, since the host may have written other bytes meanwhile.
    for (size_t index = 0; index < hosted.size(); index++) {
        const std::string &before = copies[index], &after = hosted[index]->mirror;
        if (before == after) continue;
        for (size_t offset = 0; offset < after.size(); offset++) {
            if (after[offset] != before[offset]) hosted[index]->pointer[offset] = after[offset];
        }
    }
    return cycles;
}

}  // namespace client
