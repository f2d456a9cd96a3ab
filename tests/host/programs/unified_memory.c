/* SPIR-V and unified shared memory, called as a SYCL runtime does. Its argument is unified_memory.cl's
 * module. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "expect_opencl.h"

enum { COUNT = 10, BYTES = COUNT * sizeof(int) };

static char module[1 << 16], log_text[1 << 12];
static cl_device_id device;
static cl_context context;

static void damaged_modules(size_t size) {
    EXPECT(0, clCreateProgramWithIL(context, "kernel void f() {}", 18, &code) != NULL);
    EXPECT(CL_INVALID_VALUE, code);
    cl_program program = clCreateProgramWithIL(context, module, size - 2, &code);
    EXPECT(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log_text, log_text, NULL);
    EXPECT(1, strstr(log_text, "truncated") != NULL);
}

static cl_kernel linked_kernel(size_t size) {
    cl_program object = clCreateProgramWithIL(context, module, size, NULL);
    const int factor = 3;
    size_t returned;
    EXPECT(CL_INVALID_SPEC_ID, clSetProgramSpecializationConstant(object, 8, sizeof factor, &factor));
    EXPECT(CL_INVALID_VALUE, clSetProgramSpecializationConstant(object, 7, 2, &factor));
    EXPECT(CL_SUCCESS, clSetProgramSpecializationConstant(object, 7, sizeof factor, &factor));
    EXPECT(CL_SUCCESS, clGetProgramInfo(object, CL_PROGRAM_IL, 0, NULL, &returned));
    EXPECT(size, returned);
    EXPECT(CL_SUCCESS, clCompileProgram(object, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return clCreateKernel(clLinkProgram(context, 0, NULL, NULL, 1, &object, NULL, NULL, NULL), "scale", NULL);
}

static void *open_soon(void *gate) {
    usleep(50000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

static cl_int status_of(cl_event event) {
    cl_int status;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

int main(int count, char **arguments) {
    size_t size = fread(module, 1, sizeof module, fopen(arguments[1], "rb"));
    cl_platform_id platform;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    damaged_modules(size);
    cl_kernel kernel = linked_kernel(size);

    LOAD(clDeviceMemAllocINTEL);
    LOAD(clSharedMemAllocINTEL);
    LOAD(clMemFreeINTEL);
    LOAD(clMemBlockingFreeINTEL);
    LOAD(clGetMemAllocInfoINTEL);
    LOAD(clSetKernelArgMemPointerINTEL);
    LOAD(clEnqueueMemcpyINTEL);
    LOAD(clEnqueueMemFillINTEL);
    EXPECT(0, clDeviceMemAllocINTEL(context, device, NULL, 4, 3, &code) != NULL);
    EXPECT(CL_INVALID_VALUE, code);
    int *in = clDeviceMemAllocINTEL(context, device, NULL, BYTES, 4096, NULL);
    int *out = clSharedMemAllocINTEL(context, device, NULL, BYTES, 0, NULL);
    int **table = clSharedMemAllocINTEL(context, device, NULL, sizeof *table, 0, NULL);
    EXPECT(0, (uintptr_t)in % 4096);

    int values[COUNT] = {1, 2, 3, 4}, nine = 9;
    cl_uint type;
    clGetMemAllocInfoINTEL(context, in + COUNT - 1, CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type, NULL);
    EXPECT(CL_MEM_TYPE_DEVICE_INTEL, type);
    clGetMemAllocInfoINTEL(context, values, CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type, NULL);
    EXPECT(CL_MEM_TYPE_UNKNOWN_INTEL, type);
    EXPECT(CL_INVALID_VALUE, clEnqueueMemcpyINTEL(queue, CL_TRUE, in + 1, values, BYTES, NO_EVENTS));
    EXPECT(CL_MEM_COPY_OVERLAP, clEnqueueMemcpyINTEL(queue, CL_TRUE, in + 1, in, 8, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clMemFreeINTEL(context, in + 1));

    /* 1 2 3 4 9 9 1 2 3 4 */
    EXPECT(CL_SUCCESS, clEnqueueMemcpyINTEL(queue, CL_TRUE, in, values, BYTES, NO_EVENTS));
    EXPECT(CL_SUCCESS, clEnqueueMemFillINTEL(queue, in + 4, &nine, 4, 8, NO_EVENTS));
    EXPECT(CL_SUCCESS, clEnqueueMemcpyINTEL(queue, CL_FALSE, in + 6, in, 16, NO_EVENTS));

    /* The kernel finds its input through a pointer in memory, and keeps it alive though it is freed. */
    *table = in + 3;
    for (int i = 0; i < COUNT; i++) out[i] = 100;
    cl_event gate = clCreateUserEvent(context, NULL);
    EXPECT(CL_SUCCESS, clSetKernelArgMemPointerINTEL(kernel, 0, table));
    EXPECT(CL_SUCCESS, clSetKernelArgMemPointerINTEL(kernel, 1, out + 1));
    EXPECT(CL_SUCCESS, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){5}, NULL, 1, &gate, NULL));
    EXPECT(CL_SUCCESS, clMemFreeINTEL(context, in));
    EXPECT(CL_INVALID_VALUE, clEnqueueMemcpyINTEL(queue, CL_TRUE, values, in, 4, NO_EVENTS));
    clSetUserEventStatus(gate, CL_COMPLETE);
    EXPECT(CL_SUCCESS, clFinish(queue));
    const int wanted[COUNT] = {100, 112, 127, 127, 103, 106, 100, 100, 100, 100};
    for (int i = 0; i < COUNT; i++) EXPECT(wanted[i], out[i]);

    /* A blocking free waits for a launch that may use the memory, and for no other. */
    for (int indirect = 0; indirect < 2; indirect++) {
        int *unused = clDeviceMemAllocINTEL(context, device, NULL, 4, 0, NULL);
        int *used = clSharedMemAllocINTEL(context, device, NULL, 4, 0, NULL);
        *used = 1, *table = used;
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, 4, &indirect);
        clSetKernelArgMemPointerINTEL(kernel, 1, indirect ? out : used);
        cl_event launch;
        pthread_t opener;
        gate = clCreateUserEvent(context, NULL);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1}, NULL, 1, &gate, &launch);
        if (!indirect) EXPECT(CL_SUCCESS, clMemBlockingFreeINTEL(context, unused));
        pthread_create(&opener, NULL, open_soon, gate);
        EXPECT(CL_SUCCESS, clMemBlockingFreeINTEL(context, used));
        EXPECT(CL_COMPLETE, status_of(launch));
        pthread_join(opener, NULL);
    }
    EXPECT(103, out[0]);

    /* Ordinary host memory is out of a kernel's reach. */
    EXPECT(CL_SUCCESS, clSetKernelArgMemPointerINTEL(kernel, 0, values));
    EXPECT(CL_SUCCESS, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1}, NULL, NO_EVENTS));
    EXPECT(CL_OUT_OF_RESOURCES, clFinish(queue));
    return verdict();
}
