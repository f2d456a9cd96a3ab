#include "objects.h"

#include <cerrno>
#include <cstring>

namespace vortex {
namespace {

constexpr uint64_t LARGEST_FILE = 1ull << 31;

thread_local const char *called_function;

vx_result_t result_of(std::string_view kind) {
    constexpr std::pair<std::string_view, vx_result_t> results[] = {
        {"handle", VX_ERR_INVALID_HANDLE}, {"info", VX_ERR_INVALID_INFO},
        {"input", VX_ERR_INVALID_VALUE},   {"memory", VX_ERR_OUT_OF_DEVICE_MEMORY},
        {"lost", VX_ERR_DEVICE_LOST},      {"timeout", VX_ERR_TIMEOUT},
        {"run", VX_ERR_EVENT_FAILED},      {"unsupported", VX_ERR_NOT_SUPPORTED},
    };
    for (auto [name, result] : results) {
        if (name == kind) return result;
    }
    return VX_ERR_INTERNAL;
}

struct Entry {
    std::shared_ptr<Object> object;
    int references;
};

// Never destroyed, since a host may close its device in a static destructor.
std::mutex &table_mutex = *new std::mutex;
auto &table = *new std::map<const void *, Entry>;
uintptr_t last_handle = 0x7678'0000;

}  // namespace

Caller::Caller(const char *function) : outermost_(!called_function) {
    if (outermost_) called_function = function;
}

Caller::~Caller() {
    if (outermost_) called_function = nullptr;
}

vx_result_t guarded(const char *function, const std::function<void()> &body) {
    Caller caller(function);
    auto failed = [](vx_result_t result, const std::string &message) {
        if (!message.empty()) client::report(called_function + (": " + message));
        return result;
    };
    try {
        body();
        return VX_SUCCESS;
    } catch (vx_result_t reported) {
        return reported;
    } catch (const client::Failure &failure) {
        return failed(result_of(failure.kind), failure.message);
    } catch (const std::bad_alloc &) {
        return failed(VX_ERR_OUT_OF_HOST_MEMORY, "The host is out of memory");
    } catch (const std::exception &exception) {
        return failed(VX_ERR_INTERNAL, exception.what());
    }
}

std::string read_file(const char *path) {
    require(path, "The file name is null");
    std::unique_ptr<FILE, int (*)(FILE *)> file(fopen(path, "rb"), fclose);
    std::string contents;
    char block[1 << 14];
    while (size_t count = file ? fread(block, 1, sizeof block, file.get()) : 0) {
        contents.append(block, count);
        require(contents.size() <= LARGEST_FILE, path + std::string(" is larger than the limit of 2 GiB"));
    }
    const char *reason = strerror(errno);
    require(file && !ferror(file.get()), "Cannot read " + std::string(path) + ": " + reason);
    return contents;
}

std::string_view file_in_memory(const void *data, uint64_t size) {
    require(data, "The host pointer is null");
    require(size <= LARGEST_FILE, "The data is larger than the limit of 2 GiB");
    return {static_cast<const char *>(data), size};
}

void *handles::add(std::shared_ptr<Object> object) {
    std::lock_guard lock(table_mutex);
    void *handle = reinterpret_cast<void *>(++last_handle);
    table[handle] = {std::move(object), 1};
    return handle;
}

std::shared_ptr<Object> handles::find(const void *handle) {
    std::lock_guard lock(table_mutex);
    auto found = table.find(handle);
    return found == table.end() ? nullptr : found->second.object;
}

void handles::count_reference(const void *handle, int change) {
    std::lock_guard lock(table_mutex);
    auto found = table.find(handle);
    if (found != table.end() && !(found->second.references += change)) table.erase(found);
}

void handles::remove_all(const Device &device) {
    // A queue's destructor waits, so it must run after the lock is given up.
    std::vector<std::shared_ptr<Object>> removed;
    std::lock_guard lock(table_mutex);
    for (auto each = table.begin(); each != table.end();) {
        const auto &object = each->second.object;
        bool belongs = object.get() == &device || object->device.get() == &device;
        if (belongs) removed.push_back(object);
        each = belongs ? table.erase(each) : std::next(each);
    }
}

}  // namespace vortex

const char *vx_result_string(vx_result_t result) {
    static constexpr const char *names[] = {
        "VX_SUCCESS",           "VX_ERR_INVALID_HANDLE",     "VX_ERR_INVALID_INFO",
        "VX_ERR_INVALID_VALUE", "VX_ERR_OUT_OF_HOST_MEMORY", "VX_ERR_OUT_OF_DEVICE_MEMORY",
        "VX_ERR_DEVICE_LOST",   "VX_ERR_TIMEOUT",            "VX_ERR_EVENT_FAILED",
        "VX_ERR_NOT_SUPPORTED", "VX_ERR_INTERNAL",
    };
    return static_cast<size_t>(result) < std::size(names) ? names[result] : "VX_ERR_UNKNOWN";
}
