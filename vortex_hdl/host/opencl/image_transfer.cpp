// The commands that move pixels. Each finds the bytes of a region, and goes on as for a buffer.
#include "buffer.h"
#include "transfer.h"

namespace opencl {
namespace {

template <Direction DIRECTION, cl_command_type TYPE, class Pointer>
void transfer_image(cl_command_queue queue_handle, cl_mem handle, cl_bool blocking, const size_t *origin,
                    const size_t *region, size_t row_pitch, size_t slice_pitch, Pointer host, cl_uint count,
                    const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    auto memory = Buffer::find_for(*queue, handle, Buffer::IMAGE);
    Box inside = memory->image->part(origin, region);
    Box outside = memory->image->layout(region, row_pitch, slice_pitch, CL_INVALID_VALUE);
    enqueue_transfer(DIRECTION, TYPE, queue, {memory, inside}, host, outside, blocking,
                     {count, wait_list, event});
}

void copy_image(cl_command_queue queue_handle, cl_mem source_handle, cl_mem target_handle,
                const size_t *source_origin, const size_t *target_origin, const size_t *region, cl_uint count,
                const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    auto source = Buffer::find_for(*queue, source_handle, Buffer::IMAGE);
    auto target = Buffer::find_for(*queue, target_handle, Buffer::IMAGE);
    const Image &from = *source->image, &to = *target->image;
    require(from.descriptor.order == to.descriptor.order && from.descriptor.type == to.descriptor.type,
            CL_IMAGE_FORMAT_MISMATCH);
    enqueue_copy(CL_COMMAND_COPY_IMAGE, queue, {source, from.part(source_origin, region)},
                 {target, to.part(target_origin, region)}, {count, wait_list, event});
}

// A region of an image, and the range of a buffer that holds as many pixels.
std::pair<Part, Part> image_and_buffer(const Queue &queue, cl_mem image_handle, const size_t *origin,
                                       const size_t *region, cl_mem buffer_handle, size_t offset) {
    auto memory = Buffer::find_for(queue, image_handle, Buffer::IMAGE);
    auto buffer = Buffer::find_for(queue, buffer_handle);
    require(memory->parent != buffer, CL_INVALID_MEM_OBJECT);
    Box pixels = memory->image->part(origin, region), bytes = pixels.packed();
    bytes.start = offset;
    return {{memory, pixels}, {buffer, bytes}};
}

void copy_image_to_buffer(cl_command_queue queue_handle, cl_mem image, cl_mem buffer, const size_t *origin,
                          const size_t *region, size_t offset, cl_uint count, const cl_event *wait_list,
                          cl_event *event) {
    auto queue = Queue::find(queue_handle);
    auto [pixels, bytes] = image_and_buffer(*queue, image, origin, region, buffer, offset);
    enqueue_copy(CL_COMMAND_COPY_IMAGE_TO_BUFFER, queue, pixels, bytes, {count, wait_list, event});
}

void copy_buffer_to_image(cl_command_queue queue_handle, cl_mem buffer, cl_mem image, size_t offset,
                          const size_t *origin, const size_t *region, cl_uint count,
                          const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    auto [pixels, bytes] = image_and_buffer(*queue, image, origin, region, buffer, offset);
    enqueue_copy(CL_COMMAND_COPY_BUFFER_TO_IMAGE, queue, bytes, pixels, {count, wait_list, event});
}

void fill_image(cl_command_queue queue_handle, cl_mem handle, const void *colour, const size_t *origin,
                const size_t *region, cl_uint count, const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    auto memory = Buffer::find_for(*queue, handle, Buffer::IMAGE);
    require(colour, CL_INVALID_VALUE);
    Box box = memory->image->part(origin, region);
    std::string pixel = pixel_of(memory->image->descriptor, colour);
    enqueue(queue, CL_COMMAND_FILL_IMAGE, {count, wait_list, event},
            [=] { return fill(*memory->context->server, memory->address, box, pixel); });
}

void *map_image(cl_command_queue queue_handle, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                const size_t *origin, const size_t *region, size_t *row_pitch, size_t *slice_pitch,
                cl_uint count, const cl_event *wait_list, cl_event *event) {
    auto queue = Queue::find(queue_handle);
    auto memory = Buffer::find_for(*queue, handle, Buffer::IMAGE);
    const Image &image = *memory->image;
    require(row_pitch && (slice_pitch || !image.kind->has_slices()), CL_INVALID_VALUE);
    void *pointer = enqueue_map(CL_COMMAND_MAP_IMAGE, queue, {memory, image.part(origin, region)}, flags,
                                blocking, {count, wait_list, event});
    *row_pitch = image.row_pitch;
    if (slice_pitch) *slice_pitch = image.slice_pitch;
    return pointer;
}

}  // namespace

void add_image_transfer_entries(cl_icd_dispatch &table) {
    table.clEnqueueReadImage = entry<transfer_image<TO_HOST, CL_COMMAND_READ_IMAGE, void *>>;
    table.clEnqueueWriteImage = entry<transfer_image<TO_DEVICE, CL_COMMAND_WRITE_IMAGE, const void *>>;
    table.clEnqueueCopyImage = entry<copy_image>;
    table.clEnqueueCopyImageToBuffer = entry<copy_image_to_buffer>;
    table.clEnqueueCopyBufferToImage = entry<copy_buffer_to_image>;
    table.clEnqueueFillImage = entry<fill_image>;
    table.clEnqueueMapImage = entry<map_image>;
}

}  // namespace opencl
