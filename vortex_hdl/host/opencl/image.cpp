#include "image.h"

#include "buffer.h"
#include "device.h"
#include "transfer.h"

namespace opencl {

Box Image::layout(const size_t *region, size_t row, size_t slice, cl_int invalid) const {
    Box box(0, region[0] * pixel_bytes());
    box.row_pitch = row ? row : box.width;
    size_t rows_in_slice = kind->axes == 1 ? 1 : region[1];
    require(box.row_pitch >= box.width && box.row_pitch <= UINT32_MAX, invalid);
    box.slice_pitch = slice && kind->has_slices() ? slice : box.row_pitch * rows_in_slice;
    require(box.slice_pitch >= box.row_pitch * rows_in_slice, invalid);
    box.height = rows_in_slice;
    box.depth = region[1] * region[2] / rows_in_slice;
    return box;
}

Box Image::part(const size_t *origin, const size_t *region) const {
    require(origin && region, CL_INVALID_VALUE);
    size_t start = 0;
    for (int axis = 0; axis < 3; axis++) {
        size_t size = descriptor.size[axis];
        require(region[axis] && region[axis] <= size && origin[axis] <= size - region[axis],
                CL_INVALID_VALUE);
        start += origin[axis] * descriptor.pitch[axis];
    }
    Box box = layout(region, row_pitch, slice_pitch, CL_INVALID_VALUE);
    box.start = start;
    return box;
}

namespace {

using Region = std::array<size_t, 3>;

const ImageKind &image_kind(cl_mem_object_type type, cl_int invalid) {
    for (const ImageKind &kind : IMAGE_KINDS) {
        if (kind.type == type) return kind;
    }
    throw Error{invalid};
}

Region checked_region(const ImageKind &kind, const cl_image_desc &shape, cl_int invalid) {
    Region region = {shape.image_width, shape.image_height, shape.image_depth};
    for (unsigned axis = 0; axis < 3; axis++) {
        if (axis >= kind.axes) region[axis] = kind.layered && axis == kind.axes ? shape.image_array_size : 1;
        require(region[axis], invalid);
        require(region[axis] <= (axis < kind.axes ? kind.most_pixels : MOST_LAYERS), CL_INVALID_IMAGE_SIZE);
    }
    return region;
}

// The buffer whose bytes the image shares, if any.
std::shared_ptr<Buffer> underlying_buffer(const Context &context, const cl_image_desc &shape) {
    bool needs_one = shape.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    if (!shape.buffer && !needs_one) return nullptr;
    require(needs_one || shape.image_type == CL_MEM_OBJECT_IMAGE2D, CL_INVALID_IMAGE_DESCRIPTOR);
    auto buffer = Buffer::find(shape.buffer, CL_INVALID_IMAGE_DESCRIPTOR);
    require(!buffer->image && buffer->context.get() == &context, CL_INVALID_IMAGE_DESCRIPTOR);
    return buffer;
}

// `invalid` is the code for a bad size or pitch, on which OpenCL's older and newer calls differ.
cl_mem new_image(cl_context handle, const cl_mem_properties *properties, cl_mem_flags flags,
                 const cl_image_format *format, const cl_image_desc *shape, void *host, cl_int invalid) {
    auto memory = Buffer::make(handle, properties, flags, host);
    Image image{nullptr, describe_format(format)};
    require(shape && !shape->num_mip_levels && !shape->num_samples, CL_INVALID_IMAGE_DESCRIPTOR);
    const ImageKind &kind = *(image.kind = &image_kind(shape->image_type, CL_INVALID_IMAGE_DESCRIPTOR));
    Region region = checked_region(kind, *shape, invalid);
    auto parent = underlying_buffer(*memory->context, *shape);

    size_t row = shape->image_row_pitch, slice = kind.has_slices() ? shape->image_slice_pitch : 0;
    require(host || parent || (!row && !slice), invalid);
    Box box = image.layout(region.data(), row, slice, invalid);
    require(box.row_pitch % image.pixel_bytes() == 0 && box.slice_pitch % box.row_pitch == 0, invalid);
    require(box.slice_pitch <= device().largest_buffer / box.depth, CL_INVALID_IMAGE_SIZE);
    image.row_pitch = box.row_pitch;
    image.slice_pitch = kind.has_slices() ? box.slice_pitch : 0;
    memory->size = box.slice_pitch * box.depth;

    if (parent) {
        memory->share(parent, flags, 0);
        require(memory->size <= parent->size, CL_INVALID_IMAGE_SIZE);
    } else {
        memory->allocate(host, box);
    }
    image.descriptor.pixels = memory->address;
    std::copy(region.begin(), region.end(), image.descriptor.size);
    image.descriptor.pitch[1] = kind.axes == 1 ? box.slice_pitch : box.row_pitch;
    image.descriptor.pitch[2] = box.slice_pitch;

    Image &own = memory->image.emplace(image);
    client::Server &server = *memory->context->server;
    memory->context->attempt([&] {
        own.descriptor_address = server.call(client::Message("allocate", sizeof own.descriptor)).number();
        server.write(
            {{own.descriptor_address, reinterpret_cast<char *>(&own.descriptor), sizeof own.descriptor}});
    });
    return memory->hand_out();
}

cl_mem create_image_with_properties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, const cl_image_format *format,
                                    const cl_image_desc *shape, void *host) {
    return new_image(context, properties, flags, format, shape, host, CL_INVALID_IMAGE_DESCRIPTOR);
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                    const cl_image_desc *shape, void *host) {
    return create_image_with_properties(context, nullptr, flags, format, shape, host);
}

cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t row_pitch, void *host) {
    cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch, 0, 0, 0, {}};
    return new_image(context, nullptr, flags, format, &shape, host, CL_INVALID_IMAGE_SIZE);
}

cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host) {
    // This call takes no image of one slice.
    cl_image_desc shape{
        CL_MEM_OBJECT_IMAGE3D, width, height, depth > 1 ? depth : 0, 0, row_pitch, slice_pitch, 0, 0, {}};
    return new_image(context, nullptr, flags, format, &shape, host, CL_INVALID_IMAGE_SIZE);
}

// Every format serves for every kind of image and of access.
void get_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                 cl_image_format *formats, cl_uint *count) {
    Context::find(context);
    Buffer::check_flags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
    image_kind(type, CL_INVALID_VALUE);
    require(capacity || !formats, CL_INVALID_VALUE);
    auto supported = supported_formats();
    if (formats) std::copy_n(supported.begin(), std::min<size_t>(capacity, supported.size()), formats);
    if (count) *count = supported.size();
}

void get_image_info(cl_mem handle, cl_image_info name, Answer answer) {
    auto memory = Buffer::find(handle);
    require(memory->image.has_value(), CL_INVALID_MEM_OBJECT);
    const Image &image = *memory->image;
    const ImageKind &kind = *image.kind;
    const int *size = image.descriptor.size;
    switch (name) {
    case CL_IMAGE_FORMAT:
        return answer.value<cl_image_format>({image.descriptor.order, image.descriptor.type});
    case CL_IMAGE_ELEMENT_SIZE: return answer.value<size_t>(image.pixel_bytes());
    case CL_IMAGE_ROW_PITCH: return answer.value<size_t>(image.row_pitch);
    case CL_IMAGE_SLICE_PITCH: return answer.value<size_t>(image.slice_pitch);
    case CL_IMAGE_WIDTH: return answer.value<size_t>(size[0]);
    case CL_IMAGE_HEIGHT: return answer.value<size_t>(kind.axes > 1 ? size[1] : 0);
    case CL_IMAGE_DEPTH: return answer.value<size_t>(kind.axes > 2 ? size[2] : 0);
    case CL_IMAGE_ARRAY_SIZE: return answer.value<size_t>(kind.layered ? size[kind.axes] : 0);
    case CL_IMAGE_BUFFER: return answer.value<cl_mem>(memory->parent ? memory->parent->handle() : nullptr);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return answer.value<cl_uint>(0);
    default: throw Error{CL_INVALID_VALUE};
    }
}

}  // namespace

void add_image_entries(cl_icd_dispatch &table) {
    table.clCreateImage = entry<create_image>;
    table.clCreateImageWithProperties = entry<create_image_with_properties>;
    table.clCreateImage2D = entry<create_image_2d>;
    table.clCreateImage3D = entry<create_image_3d>;
    table.clGetSupportedImageFormats = entry<get_formats>;
    table.clGetImageInfo = query<get_image_info>;
}

}  // namespace opencl
