#include "buffer.h"

#include <cstdlib>

#include "device.h"
#include "transfer.h"

namespace opencl {
namespace {

constexpr cl_mem_flags DEVICE_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags PLACEMENT = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

}  // namespace

Buffer::~Buffer() {
    if (address && !parent) context->server->post(client::Message("free", address));
    if (image && image->descriptor_address)
        context->server->post(client::Message("free", image->descriptor_address));
    free(own_window);
    destructors.run(handle());
}

void Buffer::check_flags(cl_mem_flags flags) {
    auto at_most_one = [](cl_mem_flags bits) { return !(bits & (bits - 1)); };
    require(!(flags & ~(DEVICE_ACCESS | HOST_ACCESS | PLACEMENT)) && at_most_one(flags & DEVICE_ACCESS) &&
                at_most_one(flags & HOST_ACCESS) &&
                (!(flags & CL_MEM_USE_HOST_PTR) || at_most_one(flags & PLACEMENT)),
            CL_INVALID_VALUE);
}

std::shared_ptr<Buffer> Buffer::make(cl_context context, const cl_mem_properties *properties,
                                     cl_mem_flags flags, void *host) {
    auto buffer = create();
    buffer->context = Context::find(context);
    require(!properties || !*properties, CL_INVALID_PROPERTY);
    check_flags(flags);
    require(!host == !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)), CL_INVALID_HOST_PTR);
    buffer->flags = flags ? flags : CL_MEM_READ_WRITE;
    if (properties) buffer->properties = {0};
    if (flags & CL_MEM_USE_HOST_PTR) buffer->host_pointer = static_cast<char *>(host);
    return buffer;
}

void Buffer::allocate(void *host, const Box &box) {
    context->attempt([&] {
        address = context->server->call(client::Message("allocate", size)).number();
        if (host) transfer(TO_DEVICE, *this, box, static_cast<char *>(host), box);
    });
}

void Buffer::share(const std::shared_ptr<Buffer> &whole, cl_mem_flags own_flags, size_t origin) {
    check_flags(own_flags);
    require(!(own_flags & PLACEMENT), CL_INVALID_VALUE);
    cl_mem_flags inherited = whole->flags;
    flags = own_flags | (inherited & PLACEMENT);
    if (!(flags & DEVICE_ACCESS)) flags |= inherited & DEVICE_ACCESS;
    if (!(flags & HOST_ACCESS)) flags |= inherited & HOST_ACCESS;
    // It may not allow more than the whole does.
    require(!(inherited & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) || flags & inherited & DEVICE_ACCESS,
            CL_INVALID_VALUE);
    require(!(inherited & HOST_ACCESS) || flags & (inherited | CL_MEM_HOST_NO_ACCESS) & HOST_ACCESS,
            CL_INVALID_VALUE);
    parent = whole;
    context = whole->context;
    address = whole->address + origin;
    if (whole->host_pointer) host_pointer = whole->host_pointer + origin;
}

std::shared_ptr<Buffer> Buffer::find_for(const Queue &queue, cl_mem handle, Sort sort) {
    auto buffer = find(handle);
    require(sort != (buffer->image ? PLAIN : IMAGE), CL_INVALID_MEM_OBJECT);
    require(buffer->context == queue.context, CL_INVALID_CONTEXT);
    return buffer;
}

char *Buffer::window() {
    if (host_pointer) return host_pointer;
    if (parent) return parent->window() + (address - parent->address);
    std::lock_guard lock(mutex);
    if (!own_window) require(!posix_memalign(&own_window, device().buffer_alignment, size), CL_MAP_FAILURE);
    return static_cast<char *>(own_window);
}

namespace {

cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *properties,
                                     cl_mem_flags flags, size_t size, void *host) {
    auto buffer = Buffer::make(context, properties, flags, host);
    require(size && size <= device().largest_buffer, CL_INVALID_BUFFER_SIZE);
    buffer->size = size;
    buffer->allocate(host, {0, size});
    return buffer->hand_out();
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host) {
    return create_buffer_with_properties(context, nullptr, flags, size, host);
}

cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *description) {
    auto parent = Buffer::find(handle);
    require(!parent->parent && !parent->image, CL_INVALID_MEM_OBJECT);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && description, CL_INVALID_VALUE);
    auto [origin, size] = *static_cast<const cl_buffer_region *>(description);
    require(size, CL_INVALID_BUFFER_SIZE);
    parent->check_range(origin, size);
    require(origin % device().buffer_alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);

    auto buffer = Buffer::create();
    buffer->size = size;
    buffer->share(parent, flags, origin);
    return buffer->hand_out();
}

void get_buffer_info(cl_mem handle, cl_mem_info name, Answer answer) {
    auto buffer = Buffer::find(handle);
    auto &parent = buffer->parent;
    switch (name) {
    case CL_MEM_TYPE:
        return answer.value<cl_mem_object_type>(buffer->image ? buffer->image->kind->type
                                                              : CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS: return answer.value<cl_mem_flags>(buffer->flags);
    case CL_MEM_SIZE: return answer.value<size_t>(buffer->size);
    case CL_MEM_HOST_PTR: return answer.value<void *>(buffer->host_pointer);
    case CL_MEM_REFERENCE_COUNT: return answer.value<cl_uint>(buffer->references());
    case CL_MEM_CONTEXT: return answer.value<cl_context>(buffer->context->handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return answer.value<cl_mem>(parent ? parent->handle() : nullptr);
    case CL_MEM_OFFSET: return answer.value<size_t>(parent ? buffer->address - parent->address : 0);
    case CL_MEM_USES_SVM_POINTER: return answer.value<cl_bool>(CL_FALSE);
    case CL_MEM_PROPERTIES: return answer.list(buffer->properties);
    case CL_MEM_MAP_COUNT: {
        std::lock_guard lock(buffer->mutex);
        return answer.value<cl_uint>(buffer->mappings.size());
    }
    default: throw Error{CL_INVALID_VALUE};
    }
}

void set_buffer_destructor(cl_mem buffer, Destructors<cl_mem>::Callback callback, void *data) {
    Buffer::find(buffer)->destructors.add(callback, data);
}

}  // namespace

void add_buffer_entries(cl_icd_dispatch &table) {
    table.clCreateBuffer = entry<create_buffer>;
    table.clCreateBufferWithProperties = entry<create_buffer_with_properties>;
    table.clCreateSubBuffer = entry<create_sub_buffer>;
    table.clRetainMemObject = entry<Buffer::retain>;
    table.clReleaseMemObject = entry<Buffer::release>;
    table.clGetMemObjectInfo = query<get_buffer_info>;
    table.clSetMemObjectDestructorCallback = entry<set_buffer_destructor>;
}

}  // namespace opencl
