/* A plain OpenCL host program, which knows nothing of this GPU:
 *
 *     eval "$(vortex-hdl env)"
 *     cc saxpy.c -o saxpy -lOpenCL && ./saxpy
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1000 };

static const char *source =
    "kernel void saxpy(float a, global const float *x, global float *y) {\n"
    "    size_t i = get_global_id(0);\n"
    "    y[i] += a * x[i];\n"
    "}\n";

static void check(cl_int code, const char *step) {
    if (code == CL_SUCCESS) return;
    fprintf(stderr, "%s failed with error %d\n", step, code);
    exit(1);
}

static cl_kernel build(cl_context context, cl_device_id device) {
    cl_int code;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    check(code, "Creating the program");
    if ((code = clBuildProgram(program, 1, &device, "", NULL, NULL)) != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fputs(log, stderr);
    }
    check(code, "Building");
    cl_kernel kernel = clCreateKernel(program, "saxpy", &code);
    check(code, "Creating the kernel");
    clReleaseProgram(program);
    return kernel;
}

static cl_ulong time_of(cl_event event, cl_profiling_info moment) {
    cl_ulong nanoseconds;
    check(clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL), "Profiling");
    return nanoseconds;
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    char name[256];
    check(clGetPlatformIDs(1, &platform, NULL), "Finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "Finding a device");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "Asking for its name");

    cl_int code;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code, "Creating a context");
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, properties, &code);
    check(code, "Creating a queue");

    float a = 3, x[COUNT], y[COUNT];
    for (int i = 0; i < COUNT; i++) x[i] = i, y[i] = 0.5f * i;
    cl_mem x_buffer = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof x, x, &code);
    check(code, "Creating x");
    cl_mem y_buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof y, y, &code);
    check(code, "Creating y");

    cl_kernel kernel = build(context, device);
    check(clSetKernelArg(kernel, 0, sizeof a, &a), "Setting a");
    check(clSetKernelArg(kernel, 1, sizeof x_buffer, &x_buffer), "Setting x");
    check(clSetKernelArg(kernel, 2, sizeof y_buffer, &y_buffer), "Setting y");
    const size_t size = COUNT;
    cl_event launch;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, &launch), "Launching");
    check(clEnqueueReadBuffer(queue, y_buffer, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL), "Reading y");

    int right = 0;
    for (int i = 0; i < COUNT; i++) right += y[i] == 3.5f * i;
    cl_ulong time = time_of(launch, CL_PROFILING_COMMAND_END) - time_of(launch, CL_PROFILING_COMMAND_START);
    printf("%s: %d of %d right, in %llu ns\n", name, right, COUNT, (unsigned long long)time);

    clReleaseEvent(launch);
    clReleaseKernel(kernel);
    clReleaseMemObject(x_buffer);
    clReleaseMemObject(y_buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return right != COUNT;
}
