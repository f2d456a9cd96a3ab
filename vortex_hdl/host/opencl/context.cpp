#include "context.h"

#include <set>

#include "device.h"

namespace opencl {

void Context::fail(const std::string &message, cl_int code) const {
    client::report(message);
    if (notify) notify(message.c_str(), nullptr, 0, notify_data);
    throw Error{code};
}

namespace {

std::vector<cl_context_properties> checked_context_properties(const cl_context_properties *properties) {
    if (!properties) return {};
    std::set<cl_context_properties> seen;
    const cl_context_properties *each = properties;
    for (; *each; each += 2) {
        require(seen.insert(*each).second, CL_INVALID_PROPERTY);
        if (*each == CL_CONTEXT_PLATFORM) {
            require(reinterpret_cast<cl_platform_id>(each[1]) == the_platform(), CL_INVALID_PLATFORM);
        } else {
            require(*each == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY);
        }
    }
    return {properties, each + 1};
}

cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                          Context::Notify notify, void *data) {
    auto context = Context::create();
    context->properties = checked_context_properties(properties);
    require(count && devices && (notify || !data), CL_INVALID_VALUE);
    check_devices(count, devices);
    context->notify = notify;
    context->notify_data = data;
    try {
        context->server = current_server();
    } catch (const client::Failure &failure) {
        context->fail(failure.message, CL_DEVICE_NOT_AVAILABLE);
    }
    return context->hand_out();
}

cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                    Context::Notify notify, void *data) {
    cl_device_id device = device_of_type(type);
    return create_context(properties, 1, &device, notify, data);
}

void get_context_info(cl_context handle, cl_context_info name, Answer answer) {
    auto context = Context::find(handle);
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return answer.value<cl_uint>(context->references());
    case CL_CONTEXT_NUM_DEVICES: return answer.value<cl_uint>(1);
    case CL_CONTEXT_DEVICES: return answer.value<cl_device_id>(the_device());
    case CL_CONTEXT_PROPERTIES: return answer.list(context->properties);
    default: throw Error{CL_INVALID_VALUE};
    }
}

void set_context_destructor(cl_context context, Destructors<cl_context>::Callback callback, void *data) {
    Context::find(context)->destructors.add(callback, data);
}

}  // namespace

void add_context_entries(cl_icd_dispatch &table) {
    table.clCreateContext = entry<create_context>;
    table.clCreateContextFromType = entry<create_context_from_type>;
    table.clRetainContext = entry<Context::retain>;
    table.clReleaseContext = entry<Context::release>;
    table.clGetContextInfo = query<get_context_info>;
    table.clSetContextDestructorCallback = entry<set_context_destructor>;
}

}  // namespace opencl
