// The commands that move bytes: read, write, copy, fill and map.
#include "transfer.h"

#include <algorithm>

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

uint64_t fill(client::Server &server, uint64_t address, const Box &box, std::string pattern) {
    constexpr size_t BLOCK = 1 << 20;
    while (pattern.size() < std::min(box.width, BLOCK)) pattern += pattern;
    std::vector<client::Span> spans;
    for (size_t index = 0; index < box.rows(); index++) {
        for (size_t done = 0; done < box.width; done += pattern.size())
            spans.push_back({address + box.row(index) + done, pattern.data(),
                             std::min(pattern.size(), box.width - done)});
    }
    server.write(spans);
    return transfer_cycles(box.bytes());
}

uint64_t transfer(Direction direction, const Buffer &buffer, const Box &inside, char *host,
                  const Box &outside) {
    std::vector<client::Span> spans;
    for (size_t index = 0; index < inside.rows(); index++) {
        spans.push_back({buffer.address + inside.row(index), host + outside.row(index), inside.width});
    }
    direction == TO_HOST ? buffer.context->server->read(spans) : buffer.context->server->write(spans);
    return transfer_cycles(inside.bytes());
}

void enqueue_transfer(Direction direction, cl_command_type type, const std::shared_ptr<Queue> &queue,
                      Part part, const void *host, Box outside, bool blocking, Ordering ordering) {
    part.buffer->check_range(part.box.start, part.box.extent());
    require(host, CL_INVALID_VALUE);
    require(direction == TO_HOST ? part.buffer->host_may_read() : part.buffer->host_may_write(),
            CL_INVALID_OPERATION);
    char *bytes = static_cast<char *>(const_cast<void *>(host));
    auto work = [=] { return transfer(direction, *part.buffer, part.box, bytes, outside); };
    enqueue(queue, type, ordering, work, blocking);
}

void enqueue_copy(cl_command_type type, const std::shared_ptr<Queue> &queue, Part source, Part target,
                  Ordering ordering) {
    for (const Part &part : {source, target}) part.buffer->check_range(part.box.start, part.box.extent());
    require(!overlap(source.buffer->address, source.box, target.buffer->address, target.box),
            CL_MEM_COPY_OVERLAP);
    enqueue(queue, type, ordering, [=] {
        Box packed = source.box.packed();
        std::vector<char> bytes(packed.bytes());
        uint64_t cycles = transfer(TO_HOST, *source.buffer, source.box, bytes.data(), packed);
        return cycles + transfer(TO_DEVICE, *target.buffer, target.box, bytes.data(), packed);
    });
}

static Work window_transfer(Direction direction, const std::shared_ptr<Buffer> &buffer, Box box) {
    return [=, window = buffer->window()] { return transfer(direction, *buffer, box, window, box); };
}

void *enqueue_map(cl_command_type type, const std::shared_ptr<Queue> &queue, Part part, cl_map_flags flags,
                  bool blocking, Ordering ordering) {
    auto &[buffer, box] = part;
    buffer->check_range(box.start, box.extent());
    require(box.width, CL_INVALID_VALUE);
    bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
    require(discards || !(flags & ~(CL_MAP_READ | CL_MAP_WRITE)), CL_INVALID_VALUE);
    require(!(flags & CL_MAP_READ) || buffer->host_may_read(), CL_INVALID_OPERATION);
    require(!(flags & ~CL_MAP_READ) || buffer->host_may_write(), CL_INVALID_OPERATION);

    char *window = buffer->window();
    enqueue(queue, type, ordering, discards ? nullptr : window_transfer(TO_HOST, buffer, box), blocking);
    std::lock_guard lock(buffer->mutex);
    buffer->mappings.push_back({box, flags != CL_MAP_READ});
    return window + box.start;
}

namespace {

template <Direction DIRECTION, cl_command_type TYPE, class Pointer>
void transfer_range(cl_command_queue queue_handle, cl_mem buffer, cl_bool blocking, size_t offset,
                    size_t size, Pointer host, cl_uint count, const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    enqueue_transfer(DIRECTION, TYPE, queue, {Buffer::find_for(*queue, buffer), {offset, size}}, host,
                     {0, size}, blocking, {count, wait_list, event});
}

template <Direction DIRECTION, cl_command_type TYPE, class Pointer>
void transfer_box(cl_command_queue queue_handle, cl_mem buffer, cl_bool blocking, const size_t *origin,
                  const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                  size_t host_row_pitch, size_t host_slice_pitch, Pointer host, cl_uint count,
                  const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    Part part{Buffer::find_for(*queue, buffer), {origin, region, row_pitch, slice_pitch}};
    enqueue_transfer(DIRECTION, TYPE, queue, part, host,
                     {host_origin, region, host_row_pitch, host_slice_pitch}, blocking,
                     {count, wait_list, event});
}

void copy_range(cl_command_queue queue_handle, cl_mem source, cl_mem target, size_t source_offset,
                size_t target_offset, size_t size, cl_uint count, const cl_event *wait_list,
                cl_event *event) {
    auto queue = Queue::find(queue_handle);
    enqueue_copy(CL_COMMAND_COPY_BUFFER, queue, {Buffer::find_for(*queue, source), {source_offset, size}},
                 {Buffer::find_for(*queue, target), {target_offset, size}}, {count, wait_list, event});
}

void copy_box(cl_command_queue queue_handle, cl_mem source, cl_mem target, const size_t *source_origin,
              const size_t *target_origin, const size_t *region, size_t source_row_pitch,
              size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch, cl_uint count,
              const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    Part from{Buffer::find_for(*queue, source),
              {source_origin, region, source_row_pitch, source_slice_pitch}};
    Part to{Buffer::find_for(*queue, target), {target_origin, region, target_row_pitch, target_slice_pitch}};
    require(source != target || from.box.row_pitch == to.box.row_pitch ||
                from.box.slice_pitch == to.box.slice_pitch,
            CL_INVALID_VALUE);
    enqueue_copy(CL_COMMAND_COPY_BUFFER_RECT, queue, from, to, {count, wait_list, event});
}

void fill_buffer(cl_command_queue queue_handle, cl_mem handle, const void *pattern, size_t pattern_size,
                 size_t offset, size_t size, cl_uint count, const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    auto buffer = Buffer::find_for(*queue, handle);
    std::string unit = checked_pattern(pattern, pattern_size, size);
    require(offset % pattern_size == 0, CL_INVALID_VALUE);
    buffer->check_range(offset, size);
    enqueue(queue, CL_COMMAND_FILL_BUFFER, {count, wait_list, event},
            [=] { return fill(*buffer->context->server, buffer->address, {offset, size}, unit); });
}

void *map_buffer(cl_command_queue queue_handle, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                 size_t offset, size_t size, cl_uint count, const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    return enqueue_map(CL_COMMAND_MAP_BUFFER, queue, {Buffer::find_for(*queue, buffer), {offset, size}},
                       flags, blocking, {count, wait_list, event});
}

void unmap_buffer(cl_command_queue queue_handle, cl_mem handle, void *pointer, cl_uint count,
                  const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    auto buffer = Buffer::find_for(*queue, handle, Buffer::EITHER);
    char *window = buffer->window();
    std::unique_lock lock(buffer->mutex);
    auto found =
        std::find_if(buffer->mappings.begin(), buffer->mappings.end(),
                     [&](const Buffer::Mapping &mapping) { return window + mapping.box.start == pointer; });
    require(found != buffer->mappings.end(), CL_INVALID_VALUE);
    Buffer::Mapping mapping = *found;
    buffer->mappings.erase(found);
    lock.unlock();
    try {
        Work work = mapping.written ? window_transfer(TO_DEVICE, buffer, mapping.box) : nullptr;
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
    for (cl_uint index = 0; index < buffer_count; index++)
        Buffer::find_for(*queue, buffers[index], Buffer::EITHER);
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
