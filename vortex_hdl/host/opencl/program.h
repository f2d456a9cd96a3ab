#pragma once

#include <array>

#include "context.h"
#include "image.h"

namespace opencl {

struct Parameter {
    std::string name, type_name;
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_type_qualifier qualifiers;
    // Of an argument that is passed by value.
    size_t size;
    bool is_sampler = false;
    // Null unless it is an image.
    const ImageKind *image = nullptr;
    cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
};

struct Signature {
    std::string name, attributes;
    // Zeros, unless the source requires a size.
    std::array<size_t, 3> required_group_size;
    size_t largest_group, private_bytes;
    // 0, unless the source requires a size.
    size_t required_sub_group_size;
    std::vector<Parameter> parameters;
};

// What the compiler made. The server knows it by `number` for as long as this lives.
struct Binary {
    // Takes the reply to a request that makes a binary.
    Binary(std::shared_ptr<client::Server> server, client::Message reply);
    ~Binary() { server->post(client::Message("forget", number)); }

    std::shared_ptr<client::Server> server;
    uint64_t number;
    cl_program_binary_type type;
    std::string log, bytes;
    std::vector<Signature> kernels;
};

struct Program : Object<Program, cl_program, CL_INVALID_PROGRAM> {
    enum Origin { SOURCE, SPIRV, BINARY, LINKER };

    // Throws unless the last build made one.
    std::shared_ptr<const Binary> executable();

    std::shared_ptr<Context> context;
    Origin origin = SOURCE;
    // OpenCL C, or a SPIR-V module.
    std::string source;
    // The size of each specialization constant, by its id.
    std::map<cl_uint, size_t> constant_sizes;
    std::atomic<size_t> live_kernels{0};

    // Guards the rest.
    std::mutex mutex;
    cl_build_status status = CL_BUILD_NONE;
    std::string options, log;
    std::map<cl_uint, std::string> constants;
    std::shared_ptr<const Binary> binary;
};

}  // namespace opencl
