// How a C++ function becomes an OpenCL entry point: it throws an Error, and `entry` returns that code.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <cstring>
#include <string>
#include <vector>

namespace opencl {

struct Error {
    cl_int code;
};

inline void require(bool condition, cl_int code) {
    if (!condition) throw Error{code};
}

// The code for the exception that is being handled.
cl_int current_error() noexcept;

template <auto function>
struct Entry;

template <class... Arguments, void (*function)(Arguments...)>
struct Entry<function> {
    static cl_int CL_API_CALL call(Arguments... arguments) {
        try {
            function(arguments...);
            return CL_SUCCESS;
        } catch (...) {
            return current_error();
        }
    }
};

// A function that returns a handle or a pointer gains the trailing `errcode_ret`.
template <class Result, class... Arguments, Result *(*function)(Arguments...)>
struct Entry<function> {
    static Result *CL_API_CALL call(Arguments... arguments, cl_int *code) {
        try {
            Result *result = function(arguments...);
            if (code) *code = CL_SUCCESS;
            return result;
        } catch (...) {
            cl_int error = current_error();
            if (code) *code = error;
            return nullptr;
        }
    }
};

template <auto function>
constexpr auto entry = Entry<function>::call;

// The output of a clGet...Info call.
class Answer {
public:
    Answer(size_t capacity, void *data, size_t *size) : capacity_(capacity), data_(data), size_(size) {}

    // The type is always spelt out, since it fixes the answer's size.
    template <class Value>
    void value(const std::common_type_t<Value> &value) const {
        bytes(&value, sizeof value);
    }

    template <class Item>
    void list(const std::vector<Item> &items) const {
        bytes(items.data(), items.size() * sizeof(Item));
    }

    void text(const std::string &text) const { bytes(text.c_str(), text.size() + 1); }
    void nothing() const { bytes(nullptr, 0); }

    void bytes(const void *data, size_t size) const {
        require(!data_ || capacity_ >= size, CL_INVALID_VALUE);
        if (data_ && size) memcpy(data_, data, size);
        if (size_) *size_ = size;
    }

private:
    size_t capacity_;
    void *data_;
    size_t *size_;
};

// Turns a function that ends in an Answer into a clGet...Info entry point.
template <auto function>
struct Query;

template <class Handle, void (*function)(Handle, cl_uint, Answer)>
struct Query<function> {
    static void call(Handle handle, cl_uint name, size_t capacity, void *data, size_t *size) {
        function(handle, name, {capacity, data, size});
    }
};

template <class Handle, class Part, void (*function)(Handle, Part, cl_uint, Answer)>
struct Query<function> {
    static void call(Handle handle, Part part, cl_uint name, size_t capacity, void *data, size_t *size) {
        function(handle, part, name, {capacity, data, size});
    }
};

template <auto function>
constexpr auto query = entry<Query<function>::call>;

const cl_icd_dispatch *dispatch_table();

// Each file fills in its own part of the table.
void add_unsupported_entries(cl_icd_dispatch &table);
void add_platform_entries(cl_icd_dispatch &table);
void add_device_entries(cl_icd_dispatch &table);
void add_context_entries(cl_icd_dispatch &table);
void add_queue_entries(cl_icd_dispatch &table);
void add_event_entries(cl_icd_dispatch &table);
void add_buffer_entries(cl_icd_dispatch &table);
void add_transfer_entries(cl_icd_dispatch &table);
void add_image_entries(cl_icd_dispatch &table);
void add_image_transfer_entries(cl_icd_dispatch &table);
void add_sampler_entries(cl_icd_dispatch &table);
void add_program_entries(cl_icd_dispatch &table);
void add_kernel_entries(cl_icd_dispatch &table);
void add_launch_entries(cl_icd_dispatch &table);
void add_unified_memory_entries(cl_icd_dispatch &table);

// Functions that have no slot in the table, by name.
using ExtensionFunctions = std::vector<std::pair<std::string, void *>>;
ExtensionFunctions unified_memory_functions();

}  // namespace opencl
