/* Bad OpenCL calls, each with the code that the 3.0 specification gives it. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <stdint.h>
#include <string.h>

#include "expect_opencl.h"

static cl_platform_id platform;
static cl_device_id device;
static cl_context context, other_context;
static cl_command_queue queue;
static cl_mem buffer, foreign_buffer;
static char bytes[1024];

static void devices_and_contexts(void) {
    cl_uint count;
    EXPECT(CL_INVALID_VALUE, clGetPlatformInfo(platform, CL_PLATFORM_NAME, 3, bytes, NULL));
    EXPECT(CL_INVALID_VALUE, clGetDeviceInfo(device, 0, sizeof bytes, bytes, NULL));
    EXPECT(CL_INVALID_DEVICE,
           clGetDeviceInfo((cl_device_id)context, CL_DEVICE_NAME, sizeof bytes, bytes, NULL));
    EXPECT(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 0, NULL, &count));
    EXPECT(CL_INVALID_DEVICE_TYPE, clGetDeviceIDs(platform, 0, 0, NULL, &count));
    EXPECT(CL_INVALID_VALUE, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, NULL));
    REFUSED(CL_INVALID_PROPERTY, clCreateContext, (cl_context_properties[]){1, 1, 0}, 1, &device, NULL, NULL);
    REFUSED(CL_INVALID_VALUE, clCreateContext, NULL, 1, &device, NULL, bytes);
    REFUSED(CL_INVALID_DEVICE, clCreateCommandQueue, context, NULL, 0);
    REFUSED(CL_INVALID_VALUE, clCreateCommandQueue, context, device, 1 << 20);
    REFUSED(CL_INVALID_QUEUE_PROPERTIES, clCreateCommandQueueWithProperties, context, device,
            (cl_queue_properties[]){CL_QUEUE_PROPERTIES,
                                    CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0});
    EXPECT(CL_INVALID_COMMAND_QUEUE, clFinish((cl_command_queue)buffer));
}

static void buffers(void) {
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, NULL);
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, SIZE_MAX, NULL);
    REFUSED(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL);
    REFUSED(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, bytes);
    REFUSED(CL_INVALID_HOST_PTR, clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 4, NULL);
    REFUSED(CL_INVALID_HOST_PTR, clCreateBuffer, context, 0, 4, bytes);
    REFUSED(CL_INVALID_PROPERTY, clCreateBufferWithProperties, context, (cl_mem_properties[]){1, 1, 0}, 0, 4,
            NULL);

    const cl_buffer_create_type region = CL_BUFFER_CREATE_TYPE_REGION;
    cl_mem closed = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 256, NULL, NULL);
    REFUSED(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, buffer, 0, region, SIZES(4, 4));
    REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, buffer, 0, region, SIZES(128, 1000));
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateSubBuffer, buffer, 0, region, SIZES(0, 0));
    REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, closed, CL_MEM_READ_WRITE, region, SIZES(0, 4));
    REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, closed, CL_MEM_HOST_READ_ONLY, region, SIZES(0, 4));
    cl_mem part = clCreateSubBuffer(buffer, 0, region, SIZES(128, 128), NULL);
    REFUSED(CL_INVALID_MEM_OBJECT, clCreateSubBuffer, part, 0, region, SIZES(0, 4));

    EXPECT(CL_INVALID_VALUE, clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1, 1024, bytes, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, bytes, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, NULL, NO_EVENTS));
    EXPECT(CL_INVALID_MEM_OBJECT, clEnqueueReadBuffer(queue, NULL, CL_TRUE, 0, 4, bytes, NO_EVENTS));
    EXPECT(CL_INVALID_CONTEXT, clEnqueueReadBuffer(queue, foreign_buffer, CL_TRUE, 0, 4, bytes, NO_EVENTS));
    EXPECT(CL_INVALID_OPERATION, clEnqueueReadBuffer(queue, closed, CL_TRUE, 0, 4, bytes, NO_EVENTS));
    EXPECT(CL_INVALID_OPERATION, clEnqueueWriteBuffer(queue, closed, CL_TRUE, 0, 4, bytes, NO_EVENTS));
    EXPECT(CL_SUCCESS, clEnqueueCopyBuffer(queue, buffer, buffer, 0, 0, 0, NO_EVENTS));
    EXPECT(CL_SUCCESS, clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 0, bytes, NO_EVENTS));
    REFUSED(CL_INVALID_VALUE, clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ, 0, 0, NO_EVENTS);
    EXPECT(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, buffer, buffer, 0, 3, 4, NO_EVENTS));
    EXPECT(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, buffer, part, 130, 0, 4, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, bytes, 3, 0, 6, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, bytes, 4, 2, 4, NO_EVENTS));
    REFUSED(CL_INVALID_VALUE, clEnqueueMapBuffer, queue, buffer, CL_TRUE,
            CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 4, NO_EVENTS);
    REFUSED(CL_INVALID_OPERATION, clEnqueueMapBuffer, queue, closed, CL_TRUE, CL_MAP_READ, 0, 4, NO_EVENTS);
    EXPECT(CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, buffer, bytes, NO_EVENTS));

    const size_t *origin = SIZES(0, 0, 0);
#define READ_BOX(region, pitch) \
    clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, region, pitch, 0, 0, 0, bytes, NO_EVENTS)
    EXPECT(CL_INVALID_VALUE, READ_BOX(SIZES(4, 0, 1), 0));
    EXPECT(CL_INVALID_VALUE, READ_BOX(SIZES(4, 2, 1), 3));
    EXPECT(CL_INVALID_VALUE, READ_BOX(SIZES(4, 2, 1), 1021));
    EXPECT(CL_SUCCESS, READ_BOX(SIZES(4, 2, 1), 1020));
    EXPECT(CL_MEM_COPY_OVERLAP, clEnqueueCopyBufferRect(queue, buffer, buffer, origin, SIZES(3, 1, 0),
                                                        SIZES(4, 2, 1), 16, 0, 16, 0, NO_EVENTS));
}

static cl_program from_source(const char *source) {
    return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

static void programs(void) {
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithSource, context, 0, NULL, NULL);
    REFUSED(CL_INVALID_BINARY, clCreateProgramWithBinary, context, 1, &device, SIZES(100),
            (const unsigned char *[]){(unsigned char *)bytes}, NULL);
    cl_program broken = from_source("kernel void f(");
    REFUSED(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, broken, "f");
    EXPECT(CL_INVALID_BUILD_OPTIONS, clBuildProgram(broken, 0, NULL, "-no-such-option", NULL, NULL));
    EXPECT(CL_INVALID_VALUE, clBuildProgram(broken, 1, NULL, NULL, NULL, NULL));
    EXPECT(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(broken, 0, NULL, NULL, NULL, NULL));
    EXPECT(CL_COMPILE_PROGRAM_FAILURE, clCompileProgram(broken, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    EXPECT(CL_INVALID_PROGRAM_EXECUTABLE, clGetProgramInfo(broken, CL_PROGRAM_NUM_KERNELS, 8, bytes, NULL));
    REFUSED(CL_INVALID_OPERATION, clLinkProgram, context, 0, NULL, NULL, 1, &broken, NULL, NULL);
}

static void kernels(void) {
    cl_program program = from_source(
        "kernel void f(global int *out, local int *scratch, int value) {}\n"
        "__attribute__((reqd_work_group_size(4, 1, 1))) kernel void four(void) {}");
    EXPECT(CL_SUCCESS, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    REFUSED(CL_INVALID_KERNEL_NAME, clCreateKernel, program, "g");
    cl_kernel kernel = clCreateKernel(program, "f", NULL), four = clCreateKernel(program, "four", NULL);
    EXPECT(CL_INVALID_OPERATION, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));

    EXPECT(CL_INVALID_ARG_INDEX, clSetKernelArg(kernel, 3, 4, bytes));
    EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 0, 2, &buffer));
    EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof queue, &queue));
    EXPECT(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 1, 4, bytes));
    EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 1, 0, NULL));
    EXPECT(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 2, 4, NULL));
    EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 2, 8, bytes));

#define LAUNCH(kernel, ...) clEnqueueNDRangeKernel(queue, kernel, __VA_ARGS__, NO_EVENTS)
    EXPECT(CL_INVALID_KERNEL_ARGS, LAUNCH(kernel, 1, NULL, SIZES(8), NULL));
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clSetKernelArg(kernel, 1, 4, NULL);
    clSetKernelArg(kernel, 2, 4, bytes);
    EXPECT(CL_INVALID_KERNEL, LAUNCH(NULL, 1, NULL, SIZES(8), NULL));
    EXPECT(CL_INVALID_WORK_DIMENSION, LAUNCH(kernel, 0, NULL, SIZES(8), NULL));
    EXPECT(CL_INVALID_WORK_DIMENSION, LAUNCH(kernel, 4, NULL, SIZES(1, 1, 1, 1), NULL));
    EXPECT(CL_INVALID_WORK_GROUP_SIZE, LAUNCH(kernel, 1, NULL, SIZES(8), SIZES(3)));
    EXPECT(CL_INVALID_WORK_GROUP_SIZE, LAUNCH(kernel, 2, NULL, SIZES(128, 128), SIZES(128, 128)));
    EXPECT(CL_INVALID_WORK_GROUP_SIZE, LAUNCH(four, 1, NULL, SIZES(8), SIZES(8)));
    EXPECT(CL_SUCCESS, LAUNCH(kernel, 1, NULL, SIZES(0), NULL));
    EXPECT(CL_SUCCESS, LAUNCH(clCloneKernel(kernel, NULL), 1, NULL, SIZES(8), NULL));
    EXPECT(CL_SUCCESS, clFinish(queue));
    EXPECT(CL_INVALID_GLOBAL_WORK_SIZE, LAUNCH(kernel, 1, NULL, SIZES(1ull << 32), NULL));
    EXPECT(CL_INVALID_GLOBAL_OFFSET, LAUNCH(kernel, 1, SIZES(UINT32_MAX), SIZES(8), NULL));
    clSetKernelArg(kernel, 1, 1 << 30, NULL);
    EXPECT(CL_OUT_OF_RESOURCES, LAUNCH(kernel, 1, NULL, SIZES(8), NULL));
}

static void events(void) {
    cl_event user = clCreateUserEvent(context, NULL), foreign = clCreateUserEvent(other_context, NULL),
             marker;
    EXPECT(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL));
    EXPECT(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(queue, 0, &user, NULL));
    EXPECT(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(queue, 1, (cl_event[]){NULL}, NULL));
    EXPECT(CL_INVALID_CONTEXT, clEnqueueMarkerWithWaitList(queue, 1, &foreign, NULL));
    EXPECT(CL_INVALID_CONTEXT, clWaitForEvents(2, (cl_event[]){user, foreign}));
    EXPECT(CL_INVALID_VALUE, clSetUserEventStatus(user, CL_RUNNING));
    EXPECT(CL_INVALID_VALUE, clSetEventCallback(user, CL_COMPLETE, NULL, NULL));
    EXPECT(CL_SUCCESS, clEnqueueMarker(queue, &marker));
    EXPECT(CL_INVALID_EVENT, clSetUserEventStatus(marker, CL_COMPLETE));
    EXPECT(CL_PROFILING_INFO_NOT_AVAILABLE,
           clGetEventProfilingInfo(marker, CL_PROFILING_COMMAND_END, 8, bytes, NULL));
    EXPECT(CL_SUCCESS, clSetUserEventStatus(user, -7));
    EXPECT(CL_INVALID_OPERATION, clSetUserEventStatus(user, CL_COMPLETE));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &user));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
           clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, bytes, 1, &user, NULL));
}

static void absent_features(void) {
    REFUSED(CL_INVALID_OPERATION, clCreatePipe, context, 0, 4, 4, NULL);
    EXPECT(CL_INVALID_MEM_OBJECT, clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, sizeof bytes, bytes, NULL));
    clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof bytes, bytes, NULL);
    cl_int half_code = strstr(bytes, "cl_khr_fp16") ? CL_SUCCESS : CL_INVALID_VALUE;
    EXPECT(half_code, clGetDeviceInfo(device, CL_DEVICE_HALF_FP_CONFIG, sizeof bytes, bytes, NULL));
    EXPECT(0, clSVMAlloc(context, CL_MEM_READ_WRITE, 4, 0) != NULL);
    EXPECT(CL_INVALID_OPERATION, clGetHostTimer(device, (cl_ulong *)bytes));

    void *const *table = *(void *const **)platform;
    for (size_t slot = 0; slot < sizeof(cl_icd_dispatch) / sizeof *table; slot++)
        EXPECT(1, table[slot] != NULL);
}

static void CL_CALLBACK note_buffer(cl_mem handle, void *letter) { strcat(bytes, letter); }
static void CL_CALLBACK note_context(cl_context handle, void *letter) { strcat(bytes, letter); }

/* A buffer keeps its context alive, and destructors run last first. */
static void lifetimes(void) {
    cl_context own = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_mem last = clCreateBuffer(own, 0, 4, NULL, NULL);
    bytes[0] = 0;
    clSetContextDestructorCallback(own, note_context, "c");
    clSetMemObjectDestructorCallback(last, note_buffer, "b");
    clSetMemObjectDestructorCallback(last, note_buffer, "a");
    EXPECT(CL_SUCCESS, clReleaseContext(own) | clRetainMemObject(last) | clReleaseMemObject(last));
    EXPECT(0, strlen(bytes));
    EXPECT(CL_SUCCESS, clReleaseMemObject(last));
    EXPECT(0, strcmp(bytes, "abc"));
    EXPECT(CL_INVALID_MEM_OBJECT, clReleaseMemObject(last));
    EXPECT(CL_INVALID_CONTEXT, clRetainContext(own));
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    other_context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    buffer = clCreateBuffer(context, 0, sizeof bytes, NULL, NULL);
    foreign_buffer = clCreateBuffer(other_context, 0, 4, NULL, NULL);
    devices_and_contexts();
    buffers();
    programs();
    kernels();
    events();
    absent_features();
    lifetimes();
    return verdict();
}
