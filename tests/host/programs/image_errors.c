/* Bad calls on images and samplers, each with the code that the 3.0 specification gives it. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdint.h>

#include "expect_opencl.h"

#define FORMAT(order, type) (&(cl_image_format){order, type})
#define SHAPE(type, ...) (&(cl_image_desc){.image_type = CL_MEM_OBJECT_##type, __VA_ARGS__})
#define PICTURE(...) SHAPE(IMAGE2D, .image_width = 4, .image_height = 4, __VA_ARGS__)
#define RGBA8 FORMAT(CL_RGBA, CL_UNORM_INT8)
#define ORIGIN SIZES(0, 0, 0)
#define ONE SIZES(1, 1, 1)

static cl_context context;
static cl_command_queue queue;
static cl_mem buffer, image, row;
static char bytes[1024];

static void creation(void) {
#define BAD_IMAGE(wanted, flags, format, shape, host) \
    REFUSED(wanted, clCreateImage, context, flags, format, shape, host)
    BAD_IMAGE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, NULL, PICTURE(), NULL);
    BAD_IMAGE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, FORMAT(CL_RGB, CL_FLOAT), PICTURE(), NULL);
    BAD_IMAGE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, FORMAT(CL_R, 0), PICTURE(), NULL);
    BAD_IMAGE(CL_IMAGE_FORMAT_NOT_SUPPORTED, 0, FORMAT(CL_sRGBA, CL_UNORM_INT8), PICTURE(), NULL);
    BAD_IMAGE(CL_INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, NULL, NULL);
    BAD_IMAGE(CL_INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, SHAPE(BUFFER, .image_width = 4), NULL);
    BAD_IMAGE(CL_INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, PICTURE(.num_mip_levels = 2), NULL);
    BAD_IMAGE(CL_INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, PICTURE(.image_row_pitch = 16), NULL);
    BAD_IMAGE(CL_INVALID_IMAGE_DESCRIPTOR, CL_MEM_COPY_HOST_PTR, RGBA8, PICTURE(.image_row_pitch = 18),
              bytes);
    BAD_IMAGE(CL_INVALID_IMAGE_DESCRIPTOR, 0, RGBA8, SHAPE(IMAGE1D_BUFFER, .image_width = 4), NULL);
    BAD_IMAGE(CL_INVALID_IMAGE_SIZE, 0, RGBA8, SHAPE(IMAGE1D, .image_width = 16385), NULL);
    BAD_IMAGE(CL_INVALID_IMAGE_SIZE, 0, RGBA8,
              SHAPE(IMAGE1D_ARRAY, .image_width = 1, .image_array_size = SIZE_MAX), NULL);
    BAD_IMAGE(CL_INVALID_IMAGE_SIZE, 0, RGBA8, SHAPE(IMAGE1D_BUFFER, .image_width = 257, .buffer = buffer),
              NULL);
    BAD_IMAGE(CL_INVALID_HOST_PTR, CL_MEM_USE_HOST_PTR, RGBA8, PICTURE(), NULL);
    BAD_IMAGE(CL_INVALID_VALUE, CL_MEM_ALLOC_HOST_PTR, RGBA8, PICTURE(.buffer = buffer), NULL);
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage2D, context, 0, RGBA8, 0, 4, 0, NULL);
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage3D, context, 0, RGBA8, 4, 4, 1, 0, 0, NULL);
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage3D, context, 0, RGBA8, 2048, 2048, 2048, 0, 0, NULL);
    REFUSED(CL_INVALID_MEM_OBJECT, clCreateSubBuffer, image, 0, CL_BUFFER_CREATE_TYPE_REGION, SIZES(0, 4));
    REFUSED(CL_INVALID_VALUE, clCreateSampler, context, CL_TRUE, CL_FILTER_LINEAR, CL_FILTER_LINEAR);
    EXPECT(CL_INVALID_VALUE, clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_BUFFER, 0, NULL, NULL));
    EXPECT(CL_INVALID_MEM_OBJECT, clGetImageInfo(buffer, CL_IMAGE_WIDTH, sizeof bytes, bytes, NULL));
}

static void commands(void) {
#define READ(memory, origin, region, pitch) \
    clEnqueueReadImage(queue, memory, CL_TRUE, origin, region, pitch, 0, bytes, NO_EVENTS)
    EXPECT(CL_INVALID_MEM_OBJECT, READ(buffer, ORIGIN, ONE, 0));
    EXPECT(CL_INVALID_VALUE, READ(image, SIZES(4, 0, 0), ONE, 0));
    EXPECT(CL_INVALID_VALUE, READ(image, SIZES(SIZE_MAX, 0, 0), SIZES(2, 1, 1), 0));
    EXPECT(CL_INVALID_VALUE, READ(image, ORIGIN, SIZES(1, 1, 2), 0));
    EXPECT(CL_INVALID_VALUE, READ(image, ORIGIN, SIZES(1, 1, 0), 0));
    EXPECT(CL_INVALID_VALUE, READ(image, ORIGIN, SIZES(2, 2, 1), 7));
    EXPECT(CL_INVALID_MEM_OBJECT, clEnqueueReadBuffer(queue, image, CL_TRUE, 0, 4, bytes, NO_EVENTS));
    EXPECT(CL_IMAGE_FORMAT_MISMATCH, clEnqueueCopyImage(queue, image, row, ORIGIN, ORIGIN, ONE, NO_EVENTS));
    EXPECT(CL_MEM_COPY_OVERLAP,
           clEnqueueCopyImage(queue, image, image, ORIGIN, SIZES(1, 1, 0), SIZES(2, 2, 1), NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueCopyImageToBuffer(queue, image, buffer, ORIGIN, ONE, 1021, NO_EVENTS));
    EXPECT(CL_INVALID_MEM_OBJECT, clEnqueueCopyBufferToImage(queue, buffer, row, 64, ORIGIN, ONE, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueFillImage(queue, image, NULL, ORIGIN, ONE, NO_EVENTS));
    REFUSED(CL_INVALID_VALUE, clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ, ORIGIN, ONE, NULL, NULL,
            NO_EVENTS);
}

static void arguments(void) {
    const char *source = "kernel void f(write_only image2d_t i, sampler_t s, global int *b) {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    EXPECT(CL_SUCCESS, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "f", NULL);
    cl_mem fixed = clCreateImage(context, CL_MEM_READ_ONLY, RGBA8, PICTURE(), NULL, NULL);
    EXPECT(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 0, sizeof fixed, &fixed));
    EXPECT(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 0, sizeof row, &row));
    EXPECT(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 0, sizeof image, NULL));
    EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    EXPECT(CL_INVALID_SAMPLER, clSetKernelArg(kernel, 1, sizeof image, &image));
    EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 1, 1, bytes));
    EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 2, sizeof image, &image));
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    buffer = clCreateBuffer(context, 0, sizeof bytes, NULL, NULL);
    image = clCreateImage(context, 0, RGBA8, PICTURE(), NULL, NULL);
    row = clCreateImage(context, 0, FORMAT(CL_R, CL_FLOAT),
                        SHAPE(IMAGE1D_BUFFER, .image_width = 4, .buffer = buffer), NULL, NULL);
    creation();
    commands();
    arguments();
    return verdict();
}
