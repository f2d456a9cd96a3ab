// The commands that move bytes: read, write, copy, fill and map.
#include "transfer.h"

#include <algorithm>

#include "box.h"
#include "buffer.h"
#include "device.h"

namespace opencl {

uint64_t transfer_cycles(size_t bytes) {
    return (bytes + device().bytes_per_cycle - 1) / device().bytes_per_cycle;
}

std::string checked_pattern(const void *pattern, size_t pattern_size, size_t size) {
    constexpr size_t LARGEST = 128;
    require(pattern && pattern_size && pattern_size <= LARGEST && !(pattern_size & (pattern_size - 1)),
            CL_INVALID_VALUE);
    require(size % pattern_size == 0, CL_INVALID_VALUE);
    return {static_cast<const char *>(pattern), pattern_size};
}

uint64_t fill(client::Server &server, uint64_t address, std::string pattern, size_t size) {
    constexpr size_t BLOCK = 1 << 20;
    while (pattern.size() < std::min(size, BLOCK)) pattern += pattern;
    std::vector<client::Span> spans;
    for (size_t done = 0; done < size; done += pattern.size()) {
        spans.push_back({address + done, pattern.data(), std::min(pattern.size(), size - done)});
    }
    server.write(spans);
    return transfer_cycles(size);
}

namespace {

enum Direction { TO_HOST, TO_DEVICE };

uint64_t transfer(Direction direction, const Buffer &buffer, const Box &inside, char *host,
                  const Box &outside) {
    std::vector<client::Span> spans;
    for (size_t index = 0; index < inside.rows(); index++) {
        spans.push_back({buffer.address + inside.row(index), host + outside.row(index), inside.width});
    }
    direction == TO_HOST ? buffer.context->server->read(spans) : buffer.context->server->write(spans);
    return transfer_cycles(inside.bytes());
}

void enqueue_transfer(Direction direction, cl_command_type type, cl_command_queue queue_handle, cl_mem handle,
                      bool blocking, Box inside, const void *host, Box outside, Ordering ordering) {
    auto queue = Queue::find(queue_handle);
    auto buffer = Buffer::find_for(*queue, handle);
    buffer->check_range(inside.start, inside.extent());
    require(host, CL_INVALID_VALUE);
    require(direction == TO_HOST ? buffer->host_may_read() : buffer->host_may_write(), CL_INVALID_OPERATION);
    char *bytes = static_cast<char *>(const_cast<void *>(host));
    enqueue(
        queue, type, ordering, [=] { return transfer(direction, *buffer, inside, bytes, outside); },
        blocking);
}

template <Direction DIRECTION, cl_command_type TYPE, class Pointer>
void transfer_range(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                    Pointer host, cl_uint count, const cl_event *wait_list, cl_event *event) {
    enqueue_transfer(DIRECTION, TYPE, queue, buffer, blocking, {offset, size}, host, {0, size},
                     {count, wait_list, event});
}

template <Direction DIRECTION, cl_command_type TYPE, class Pointer>
void transfer_box(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                  const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                  size_t host_row_pitch, size_t host_slice_pitch, Pointer host, cl_uint count,
                  const cl_event *wait_list, cl_event *event) {
    enqueue_transfer(DIRECTION, TYPE, queue, buffer, blocking, {origin, region, row_pitch, slice_pitch}, host,
                     {host_origin, region, host_row_pitch, host_slice_pitch}, {count, wait_list, event});
}

void enqueue_copy(cl_command_type type, cl_command_queue queue_handle, cl_mem source_handle, Box from,
                  cl_mem target_handle, Box to, Ordering ordering) {
    auto queue = Queue::find(queue_handle);
    auto source = Buffer::find_for(*queue, source_handle), target = Buffer::find_for(*queue, target_handle);
    source->check_range(from.start, from.extent());
    target->check_range(to.start, to.extent());
    require(!overlap(source->address, from, target->address, to), CL_MEM_COPY_OVERLAP);
    enqueue(queue, type, ordering, [=] {
        Box packed = from.packed();
        std::vector<char> bytes(packed.bytes());
        uint64_t cycles = transfer(TO_HOST, *source, from, bytes.data(), packed);
        return cycles + transfer(TO_DEVICE, *target, to, bytes.data(), packed);
    });
}

void copy_range(cl_command_queue queue, cl_mem source, cl_mem target, size_t source_offset,
                size_t target_offset, size_t size, cl_uint count, const cl_event *wait_list,
                cl_event *event) {
    enqueue_copy(CL_COMMAND_COPY_BUFFER, queue, source, {source_offset, size}, target, {target_offset, size},
                 {count, wait_list, event});
}

void copy_box(cl_command_queue queue, cl_mem source, cl_mem target, const size_t *source_origin,
              const size_t *target_origin, const size_t *region, size_t source_row_pitch,
              size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch, cl_uint count,
              const cl_event *wait_list, cl_event *event) {
    Box from(source_origin, region, source_row_pitch, source_slice_pitch);
    Box to(target_origin, region, target_row_pitch, target_slice_pitch);
    require(source != target || from.row_pitch == to.row_pitch || from.slice_pitch == to.slice_pitch,
            CL_INVALID_VALUE);
    enqueue_copy(CL_COMMAND_COPY_BUFFER_RECT, queue, source, from, target, to, {count, wait_list, event});
}

void fill_buffer(cl_command_queue queue_handle, cl_mem handle, const void *pattern, size_t pattern_size,
                 size_t offset, size_t size, cl_uint count, const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    auto buffer = Buffer::find_for(*queue, handle);
    std::string unit = checked_pattern(pattern, pattern_size, size);
    require(offset % pattern_size == 0, CL_INVALID_VALUE);
    buffer->check_range(offset, size);
    enqueue(queue, CL_COMMAND_FILL_BUFFER, {count, wait_list, event},
            [=] { return fill(*buffer->context->server, buffer->address + offset, unit, size); });
}

Work window_transfer(Direction direction, const std::shared_ptr<Buffer> &buffer, Buffer::Mapping mapping) {
    Box box(mapping.offset, mapping.size);
    return [=, window = buffer->window()] { return transfer(direction, *buffer, box, window, box); };
}

void *map_buffer(cl_command_queue queue_handle, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                 size_t offset, size_t size, cl_uint count, const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    auto buffer = Buffer::find_for(*queue, handle);
    buffer->check_range(offset, size);
    require(size, CL_INVALID_VALUE);
    bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
    require(discards || !(flags & ~(CL_MAP_READ | CL_MAP_WRITE)), CL_INVALID_VALUE);
    require(!(flags & CL_MAP_READ) || buffer->host_may_read(), CL_INVALID_OPERATION);
    require(!(flags & ~CL_MAP_READ) || buffer->host_may_write(), CL_INVALID_OPERATION);

    Buffer::Mapping mapping{offset, size, flags != CL_MAP_READ};
    char *window = buffer->window();
    Work work = discards ? nullptr : window_transfer(TO_HOST, buffer, mapping);
    enqueue(queue, CL_COMMAND_MAP_BUFFER, {count, wait_list, event}, work, blocking);
    std::lock_guard lock(buffer->mutex);
    buffer->mappings.push_back(mapping);
    return window + offset;
}

void unmap_buffer(cl_command_queue queue_handle, cl_mem handle, void *pointer, cl_uint count,
                  const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    auto buffer = Buffer::find_for(*queue, handle);
    char *window = buffer->window();
    std::unique_lock lock(buffer->mutex);
    auto found =
        std::find_if(buffer->mappings.begin(), buffer->mappings.end(),
                     [&](const Buffer::Mapping &mapping) { return window + mapping.offset == pointer; });
    require(found != buffer->mappings.end(), CL_INVALID_VALUE);
    Buffer::Mapping mapping = *found;
    buffer->mappings.erase(found);
    lock.unlock();
    try {
        Work work = mapping.written ? window_transfer(TO_DEVICE, buffer, mapping) : nullptr;
        enqueue(queue, CL_COMMAND_UNMAP_MEM_OBJECT, {count, wait_list, event}, work);
    } catch (...) {
        lock.lock();
        buffer->mappings.push_back(mapping);
        throw;
    }
}

// There is one device, and buffers never leave it.
void migrate_buffers(cl_command_queue queue_handle, cl_uint buffer_count, const cl_mem *buffers,
                     cl_mem_migration_flags flags, cl_uint count, const cl_event *wait_list,
                     cl_event *event) {
    constexpr cl_mem_migration_flags KNOWN =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    auto queue = Queue::find(queue_handle);
    require(buffer_count && buffers && !(flags & ~KNOWN), CL_INVALID_VALUE);
    for (cl_uint index = 0; index < buffer_count; index++) Buffer::find_for(*queue, buffers[index]);
    enqueue(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, {count, wait_list, event}, nullptr);
}

}  // namespace

void add_transfer_entries(cl_icd_dispatch &table) {
    table.clEnqueueReadBuffer = entry<transfer_range<TO_HOST, CL_COMMAND_READ_BUFFER, void *>>;
    table.clEnqueueWriteBuffer = entry<transfer_range<TO_DEVICE, CL_COMMAND_WRITE_BUFFER, const void *>>;
    table.clEnqueueReadBufferRect = entry<transfer_box<TO_HOST, CL_COMMAND_READ_BUFFER_RECT, void *>>;
    table.clEnqueueWriteBufferRect =
        entry<transfer_box<TO_DEVICE, CL_COMMAND_WRITE_BUFFER_RECT, const void *>>;
    table.clEnqueueCopyBuffer = entry<copy_range>;
    table.clEnqueueCopyBufferRect = entry<copy_box>;
    table.clEnqueueFillBuffer = entry<fill_buffer>;
    table.clEnqueueMapBuffer = entry<map_buffer>;
    table.clEnqueueUnmapMemObject = entry<unmap_buffer>;
    table.clEnqueueMigrateMemObjects = entry<migrate_buffers>;
}

}  // namespace opencl
