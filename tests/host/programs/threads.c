/* Threads that share one context and one queue, and create, use and release objects all at once. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 6, ROUNDS = 20 };

static const char *source = "kernel void add(global int *x, int amount) { *x += amount; }";
static cl_device_id device;
static cl_context context;
static cl_command_queue shared_queue;
static cl_program program;
static atomic_int right, callbacks, destructors;

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *data) {
    callbacks += status == CL_COMPLETE && clReleaseEvent(event) == CL_SUCCESS;
}

static void CL_CALLBACK on_release(cl_mem buffer, void *data) { destructors++; }

static void *work(void *unused) {
    cl_command_queue own_queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        int value = 1000 * round;
        cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, NULL);
        clSetMemObjectDestructorCallback(buffer, on_release, NULL);
        cl_kernel kernel = clCreateKernel(program, "add", NULL);
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        clSetKernelArg(kernel, 1, sizeof round, &round);
        cl_event gate = clCreateUserEvent(context, NULL), launch, read;
        clEnqueueNDRangeKernel(shared_queue, kernel, 1, NULL, (size_t[]){1}, NULL, 1, &gate, &launch);
        clEnqueueReadBuffer(own_queue, buffer, CL_FALSE, 0, sizeof value, &value, 1, &launch, &read);
        clSetEventCallback(launch, CL_COMPLETE, on_event, NULL);
        clReleaseKernel(kernel);
        clReleaseMemObject(buffer);
        clSetUserEventStatus(gate, CL_COMPLETE);
        clReleaseEvent(gate);
        clWaitForEvents(1, &read);
        clReleaseEvent(read);
        right += value == 1001 * round;
    }
    clReleaseCommandQueue(own_queue);
    return NULL;
}

int main(void) {
    cl_platform_id platform;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    shared_queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    clFinish(shared_queue);
    printf("%d right, %d callbacks, %d destructors\n", right, callbacks, destructors);
    return 0;
}
