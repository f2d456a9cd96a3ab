/* Expectations of OpenCL calls. */
#pragma once
#include "expect.h"

static cl_int code;
/* For a function that returns an object, and takes `errcode_ret` last. */
#define REFUSED(wanted, function, ...)                \
    do {                                              \
        EXPECT(0, function(__VA_ARGS__, &code) != 0); \
        EXPECT(wanted, code);                         \
    } while (0)
#define NO_EVENTS 0, NULL, NULL
#define SIZES(...) ((const size_t[]){__VA_ARGS__})
#define LOAD(name) name##_fn name = clGetExtensionFunctionAddressForPlatform(platform, #name)
