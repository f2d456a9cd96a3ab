#include "program.h"

#include <unistd.h>

#include <climits>

#include "device.h"

namespace opencl {

using client::Message;

namespace {

using BuildNotify = void(CL_CALLBACK *)(cl_program, void *);

Parameter read_parameter(Message &reply) {
    Parameter parameter{reply.text(), reply.text(), CL_KERNEL_ARG_ADDRESS_PRIVATE, 0, 0};
    std::string_view space = reply.bytes(), qualifiers = reply.bytes();
    if (space == "GLOBAL") parameter.space = CL_KERNEL_ARG_ADDRESS_GLOBAL;
    if (space == "CONSTANT") parameter.space = CL_KERNEL_ARG_ADDRESS_CONSTANT;
    if (space == "LOCAL") parameter.space = CL_KERNEL_ARG_ADDRESS_LOCAL;
    if (qualifiers.find("const") != qualifiers.npos) parameter.qualifiers |= CL_KERNEL_ARG_TYPE_CONST;
    if (qualifiers.find("restrict") != qualifiers.npos) parameter.qualifiers |= CL_KERNEL_ARG_TYPE_RESTRICT;
    if (qualifiers.find("volatile") != qualifiers.npos) parameter.qualifiers |= CL_KERNEL_ARG_TYPE_VOLATILE;
    if (qualifiers == "read_only") parameter.access = CL_KERNEL_ARG_ACCESS_READ_ONLY;
    if (qualifiers == "write_only") parameter.access = CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    if (qualifiers == "read_write") parameter.access = CL_KERNEL_ARG_ACCESS_READ_WRITE;
    parameter.size = reply.number();
    std::string_view base_type = reply.bytes();
    parameter.is_sampler = base_type == "sampler_t";
    for (const ImageKind &kind : IMAGE_KINDS) {
        if (base_type == kind.name) parameter.image = &kind;
    }
    return parameter;
}

Signature read_signature(Message &reply) {
    Signature kernel{reply.text(),
                     reply.text(),
                     {reply.number(), reply.number(), reply.number()},
                     reply.number(),
                     reply.number(),
                     reply.number(),
                     {}};
    for (uint64_t count = reply.number(); count; count--) kernel.parameters.push_back(read_parameter(reply));
    return kernel;
}

// Relative paths in options are the host's, wherever it has moved since the server started.
std::string working_directory() {
    char path[PATH_MAX];
    return getcwd(path, sizeof path) ? path : "/";
}

// The codes by which one kind of build fails.
struct BuildErrors {
    cl_int options, failure;
};

// Sends a request that makes the program's binary, and records how it went. Returns the call's code.
cl_int run_build(Program &program, const char *options, const Message &request, BuildErrors errors) {
    std::unique_lock lock(program.mutex);
    require(program.status != CL_BUILD_IN_PROGRESS && !program.live_kernels, CL_INVALID_OPERATION);
    program.status = CL_BUILD_IN_PROGRESS;
    program.options = options;
    lock.unlock();

    std::shared_ptr<const Binary> binary;
    std::string log;
    cl_int code = CL_SUCCESS;
    try {
        binary = std::make_shared<Binary>(program.context->server, program.context->server->call(request));
        log = binary->log;
    } catch (const client::Failure &failure) {
        log = failure.message;
        code = failure.kind == "input"     ? errors.options
               : failure.kind == "compile" ? errors.failure
                                           : current_error();
    } catch (...) {
        code = current_error();
    }

    lock.lock();
    program.status = binary ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    program.log = log;
    if (binary || program.origin != Program::BINARY) program.binary = binary;
    return code;
}

void conclude_build(cl_program program, cl_int code, BuildNotify notify, void *data) {
    if (notify) notify(program, data);
    require(code == CL_SUCCESS, code);
}

std::shared_ptr<const Binary> binary_of(Program &program) {
    std::lock_guard lock(program.mutex);
    return program.binary;
}

std::shared_ptr<Program> new_program(cl_context context, Program::Origin origin) {
    auto program = Program::create();
    program->context = Context::find(context);
    program->origin = origin;
    return program;
}

cl_program create_from_source(cl_context context, cl_uint count, const char **strings,
                              const size_t *lengths) {
    auto program = new_program(context, Program::SOURCE);
    require(count && strings, CL_INVALID_VALUE);
    for (cl_uint index = 0; index < count; index++) {
        require(strings[index], CL_INVALID_VALUE);
        std::string_view text =
            lengths && lengths[index] ? std::string_view(strings[index], lengths[index]) : strings[index];
        // Lengths often count the terminator.
        program->source += text.substr(0, text.find_last_not_of('\0') + 1);
    }
    return program->hand_out();
}

cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                              const size_t *lengths, const unsigned char **binaries, cl_int *statuses) {
    auto program = new_program(context, Program::BINARY);
    require(count && lengths && binaries, CL_INVALID_VALUE);
    check_devices(count, devices);
    cl_int code = lengths[0] && binaries[0] ? CL_SUCCESS : CL_INVALID_VALUE;
    try {
        if (code == CL_SUCCESS) {
            Message request("load",
                            std::string_view(reinterpret_cast<const char *>(binaries[0]), lengths[0]));
            program->binary =
                std::make_shared<Binary>(program->context->server, program->context->server->call(request));
        }
    } catch (const client::Failure &failure) {
        if (failure.kind != "input") throw;
        code = CL_INVALID_BINARY;
    }
    for (cl_uint index = 0; statuses && index < count; index++) statuses[index] = code;
    require(code == CL_SUCCESS, code);
    return program->hand_out();
}

// Only the magic number is checked now. Any other damage is a build error, which has a log.
cl_program create_from_spirv(cl_context context, const void *module, size_t size) {
    auto program = new_program(context, Program::SPIRV);
    require(module && size, CL_INVALID_VALUE);
    program->source.assign(static_cast<const char *>(module), size);
    try {
        Message reply = program->context->server->call(Message("specializations", program->source));
        while (!reply.at_end()) {
            cl_uint id = reply.number();
            program->constant_sizes[id] = reply.number();
        }
    } catch (const client::Failure &failure) {
        program->context->fail(failure.message,
                               failure.kind == "input" ? CL_INVALID_VALUE : CL_OUT_OF_RESOURCES);
    }
    return program->hand_out();
}

void set_constant(cl_program handle, cl_uint id, size_t size, const void *value) {
    auto program = Program::find(handle);
    require(program->origin == Program::SPIRV, CL_INVALID_PROGRAM);
    require(program->constant_sizes.count(id), CL_INVALID_SPEC_ID);
    require(value && size == program->constant_sizes.at(id), CL_INVALID_VALUE);
    std::lock_guard lock(program->mutex);
    program->constants[id].assign(static_cast<const char *>(value), size);
}

Message translation(Program &program, const char *options, bool executable) {
    Message request("translate", executable, options, program.source);
    std::lock_guard lock(program.mutex);
    for (auto &[id, value] : program.constants) request.add(id).add(value);
    return request;
}

void build_program(cl_program handle, cl_uint count, const cl_device_id *devices, const char *options,
                   BuildNotify notify, void *data) {
    auto program = Program::find(handle);
    check_devices(count, devices);
    require(notify || !data, CL_INVALID_VALUE);
    require(program->origin != Program::LINKER, CL_INVALID_OPERATION);
    if (!options) options = "";
    Message request = program->origin == Program::SOURCE
                          ? Message("build", working_directory(), options, program->source)
                      : program->origin == Program::SPIRV ? translation(*program, options, true)
                                                          : Message("complete", binary_of(*program)->number);
    cl_int code = run_build(*program, options, request, {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE});
    conclude_build(handle, code, notify, data);
}

void compile_program(cl_program handle, cl_uint count, const cl_device_id *devices, const char *options,
                     cl_uint header_count, const cl_program *headers, const char **names, BuildNotify notify,
                     void *data) {
    auto program = Program::find(handle);
    check_devices(count, devices);
    require((notify || !data) && !header_count == !headers && !header_count == !names, CL_INVALID_VALUE);
    require(program->origin == Program::SOURCE || program->origin == Program::SPIRV, CL_INVALID_OPERATION);
    if (!options) options = "";
    Message request("compile", working_directory(), options, program->source);
    for (cl_uint index = 0; index < header_count; index++) {
        require(names[index], CL_INVALID_VALUE);
        request.add(names[index]).add(Program::find(headers[index])->source);
    }
    if (program->origin == Program::SPIRV) request = translation(*program, options, false);
    cl_int code =
        run_build(*program, options, request, {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE});
    conclude_build(handle, code, notify, data);
}

// A link that fails still yields a program, which holds the log.
cl_program CL_API_CALL link_program(cl_context context, cl_uint count, const cl_device_id *devices,
                                    const char *options, cl_uint input_count, const cl_program *inputs,
                                    BuildNotify notify, void *data, cl_int *result) {
    cl_program handle = nullptr;
    cl_int code;
    try {
        auto program = new_program(context, Program::LINKER);
        check_devices(count, devices);
        require(input_count && inputs && (notify || !data), CL_INVALID_VALUE);
        if (!options) options = "";
        Message request("link", options);
        std::vector<std::shared_ptr<const Binary>> parts;
        for (cl_uint index = 0; index < input_count; index++) {
            auto part = parts.emplace_back(binary_of(*Program::find(inputs[index])));
            require(part && part->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_INVALID_OPERATION);
            require(part->server == program->context->server, CL_INVALID_PROGRAM);
            request.add(part->number);
        }
        code = run_build(*program, options, request, {CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE});
        require(code == CL_SUCCESS || code == CL_LINK_PROGRAM_FAILURE, code);
        handle = program->hand_out();
        if (notify) notify(handle, data);
    } catch (...) {
        code = current_error();
    }
    if (result) *result = code;
    return handle;
}

std::string kernel_names(const Binary &binary) {
    std::string names;
    for (const Signature &kernel : binary.kernels) names += (names.empty() ? "" : ";") + kernel.name;
    return names;
}

void get_program_info(cl_program handle, cl_program_info name, size_t capacity, void *data, size_t *size) {
    auto program = Program::find(handle);
    auto binary = binary_of(*program);
    Answer answer(capacity, data, size);
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return answer.value<cl_uint>(program->references());
    case CL_PROGRAM_CONTEXT: return answer.value<cl_context>(program->context->handle());
    case CL_PROGRAM_NUM_DEVICES: return answer.value<cl_uint>(1);
    case CL_PROGRAM_DEVICES: return answer.value<cl_device_id>(the_device());
    case CL_PROGRAM_SOURCE: return answer.text(program->origin == Program::SOURCE ? program->source : "");
    case CL_PROGRAM_IL:
        return answer.bytes(program->source.data(),
                            program->origin == Program::SPIRV ? program->source.size() : 0);
    case CL_PROGRAM_NUM_KERNELS: return answer.value<size_t>(program->executable()->kernels.size());
    case CL_PROGRAM_KERNEL_NAMES: return answer.text(kernel_names(*program->executable()));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return answer.value<cl_bool>(CL_FALSE);
    case CL_PROGRAM_BINARY_SIZES: return answer.value<size_t>(binary ? binary->bytes.size() : 0);
    case CL_PROGRAM_BINARIES: {
        // `data` is a list of places for the binaries, which we leave as it is.
        char *place = data && capacity >= sizeof(char *) ? *static_cast<char **>(data) : nullptr;
        if (place && binary) binary->bytes.copy(place, binary->bytes.size());
        return answer.value<char *>(place);
    }
    default: throw Error{CL_INVALID_VALUE};
    }
}

void get_build_info(cl_program handle, cl_device_id device, cl_program_build_info name, Answer answer) {
    auto program = Program::find(handle);
    check_device(device);
    std::lock_guard lock(program->mutex);
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return answer.value<cl_build_status>(program->status);
    case CL_PROGRAM_BUILD_OPTIONS: return answer.text(program->options);
    case CL_PROGRAM_BUILD_LOG: return answer.text(program->log);
    case CL_PROGRAM_BINARY_TYPE:
        return answer.value<cl_program_binary_type>(program->binary ? program->binary->type
                                                                    : CL_PROGRAM_BINARY_TYPE_NONE);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: return answer.value<size_t>(0);
    default: throw Error{CL_INVALID_VALUE};
    }
}

}  // namespace

Binary::Binary(std::shared_ptr<client::Server> server, Message reply)
    : server(server), number(reply.number()) {
    std::string_view kind = reply.bytes();
    type = kind == "EXECUTABLE" ? CL_PROGRAM_BINARY_TYPE_EXECUTABLE
           : kind == "LIBRARY"  ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                : CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    log = reply.text();
    bytes = reply.text();
    while (!reply.at_end()) kernels.push_back(read_signature(reply));
}

std::shared_ptr<const Binary> Program::executable() {
    std::lock_guard lock(mutex);
    require(status == CL_BUILD_SUCCESS && binary->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
            CL_INVALID_PROGRAM_EXECUTABLE);
    return binary;
}

void add_program_entries(cl_icd_dispatch &table) {
    table.clCreateProgramWithSource = entry<create_from_source>;
    table.clCreateProgramWithBinary = entry<create_from_binary>;
    table.clCreateProgramWithIL = entry<create_from_spirv>;
    table.clSetProgramSpecializationConstant = entry<set_constant>;
    table.clRetainProgram = entry<Program::retain>;
    table.clReleaseProgram = entry<Program::release>;
    table.clBuildProgram = entry<build_program>;
    table.clCompileProgram = entry<compile_program>;
    table.clLinkProgram = link_program;
    table.clGetProgramInfo = entry<get_program_info>;
    table.clGetProgramBuildInfo = query<get_build_info>;
}

}  // namespace opencl
