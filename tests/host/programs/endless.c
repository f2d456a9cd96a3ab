/* Starts a kernel that never ends, and says "running". Then, by its argument, waits for it or exits. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *source =
    "kernel void spin(volatile global int *flag) { printf(\"running\\n\"); while (!*flag); }";

/* Returns the code of clFinish, or 1 when it does not wait. */
static cl_int spin(cl_device_id device, int flag, int wait) {
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "spin", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof flag, &flag, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    cl_int code = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1}, NULL, 0, NULL, NULL);
    if (code || !wait) return code ? code : 1;
    code = clFinish(queue);
    printf("finish %d\n", code);
    printf("read %d\n", clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof flag, &flag, 0, NULL, NULL));
    return code;
}

int main(int count, char **arguments) {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL);
    if (!strcmp(arguments[1], "wait")) {
        spin(device, 0, 1);
        return spin(device, 1, 1);
    }
    spin(device, 0, 0);
    /* Both this process and its child wait for their input to end. */
    if (!strcmp(arguments[1], "fork")) fork();
    getchar();
    return 0;
}
