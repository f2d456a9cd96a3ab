// The optional features that the device lacks, each refused with the code that OpenCL 3.0 gives for that.
#include <tuple>

#include "api.h"

namespace opencl {
namespace {

template <cl_int CODE, class... Arguments>
void refuse(cl_int(CL_API_CALL *&slot)(Arguments...)) {
    slot = [](Arguments...) { return CODE; };
}

template <cl_int CODE, class Result, class... Arguments>
void refuse(Result *(CL_API_CALL *&slot)(Arguments...)) {
    slot = [](Arguments... arguments) -> Result * {
        if (cl_int *code = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...))) *code = CODE;
        return nullptr;
    };
}

template <class... Slots>
void refuse_all(Slots &...slots) {
    (refuse<CL_INVALID_OPERATION>(slots), ...);
}

cl_int CL_API_CALL refuse_unknown() { return CL_INVALID_OPERATION; }

}  // namespace

void add_unsupported_entries(cl_icd_dispatch &table) {
    // The slots of Direct3D have no type outside Windows, and newer headers may bring more.
    auto *filler = refuse_unknown;
    for (size_t offset = 0; offset < sizeof table; offset += sizeof filler) {
        memcpy(reinterpret_cast<char *>(&table) + offset, &filler, sizeof filler);
    }

    // Pipes
    refuse_all(table.clCreatePipe);
    refuse<CL_INVALID_MEM_OBJECT>(table.clGetPipeInfo);

    // Shared virtual memory
    table.clSVMAlloc = [](auto...) -> void * { return nullptr; };
    table.clSVMFree = [](auto...) {};
    refuse_all(table.clEnqueueSVMFree, table.clEnqueueSVMMemcpy, table.clEnqueueSVMMemFill,
               table.clEnqueueSVMMap, table.clEnqueueSVMUnmap, table.clEnqueueSVMMigrateMem,
               table.clSetKernelArgSVMPointer);

    // Other kinds of kernel
    refuse_all(table.clSetProgramReleaseCallback, table.clEnqueueNativeKernel);
    refuse<CL_INVALID_VALUE>(table.clCreateProgramWithBuiltInKernels);

    // Sub-devices, queues on the device, and a clock shared with the host
    refuse<CL_INVALID_VALUE>(table.clCreateSubDevices);
    refuse_all(table.clCreateSubDevicesEXT, table.clRetainDeviceEXT, table.clReleaseDeviceEXT,
               table.clSetDefaultDeviceCommandQueue, table.clSetCommandQueueProperty,
               table.clGetDeviceAndHostTimer, table.clGetHostTimer);

    // OpenGL and EGL
    refuse_all(table.clCreateFromGLBuffer, table.clCreateFromGLTexture, table.clCreateFromGLTexture2D,
               table.clCreateFromGLTexture3D, table.clCreateFromGLRenderbuffer, table.clGetGLObjectInfo,
               table.clGetGLTextureInfo, table.clEnqueueAcquireGLObjects, table.clEnqueueReleaseGLObjects,
               table.clGetGLContextInfoKHR, table.clCreateEventFromGLsyncKHR, table.clCreateFromEGLImageKHR,
               table.clEnqueueAcquireEGLObjectsKHR, table.clEnqueueReleaseEGLObjectsKHR,
               table.clCreateEventFromEGLSyncKHR);
}

}  // namespace opencl
