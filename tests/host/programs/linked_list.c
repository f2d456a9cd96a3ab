/* Follows the pointers that a kernel has stored. Its argument is linked_list.cl's module. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

#include "expect_opencl.h"

struct node {
    struct node *next;
    void *label;
    int value;
};

static char module[1 << 16];

int main(int count, char **arguments) {
    size_t size = fread(module, 1, sizeof module, fopen(arguments[1], "rb"));
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL);
    LOAD(clSharedMemAllocINTEL);
    LOAD(clSetKernelArgMemPointerINTEL);

    /* Each context has pointers of its own, and each program variables of its own. */
    for (int round = 0; round < 2; round++) {
        cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
        cl_program program = clCreateProgramWithIL(context, module, size, NULL);
        EXPECT(CL_SUCCESS, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        cl_kernel append = clCreateKernel(program, "append", &code);
        struct node *nodes = clSharedMemAllocINTEL(context, device, NULL, 3 * sizeof *nodes, 0, NULL);
        nodes[0] = (struct node){NULL, &size, 100};
        clSetKernelArgMemPointerINTEL(append, 0, nodes);
        for (int launch = 0; launch < 2; launch++)
            clEnqueueNDRangeKernel(queue, append, 1, NULL, SIZES(1), NULL, NO_EVENTS);
        EXPECT(CL_SUCCESS, clFinish(queue));
        for (int index = 0; index < 3; index++) {
            EXPECT(index < 2 ? &nodes[index + 1] : NULL, nodes[index].next);
            EXPECT(&size, nodes[index].label);
            EXPECT(100 + index, nodes[index].value);
        }
    }
    return verdict();
}
