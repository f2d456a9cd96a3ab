// OpenCL's image functions, for each kind of image and of access.

#include "image_sampling.h"

// The language cannot look inside an image or a sampler. But the compiler makes a pointer of each, and then
// every one of these declarations fits the same function.
#define CONTENTS(type) __attribute__((overloadable, const)) uint contents(type) __asm__("image_contents");
INLINE uint image_contents(private void *handle) { return (uint)handle; }
CONTENTS(sampler_t)
#define DESCRIPTOR(image) ((image_pointer)contents(image))

// Coordinates as a vector of four.
#define FOUR_(type, x) (type##4)(x)
#define FOUR_2(type, x) (type##4)(x, x)
#define FOUR_4(type, x) x

// Each suffix, its type, the type in which it is computed, and the name for that.
#define EACH_COLOUR(define, ...)                                                                       \
    define(f, float4, float4, floats, __VA_ARGS__) define(h, half4, float4, floats, __VA_ARGS__)       \
    define(i, int4, int4, integers, __VA_ARGS__) define(ui, uint4, int4, integers, __VA_ARGS__)

#define SAMPLED(suffix, Colour, function, Image, type, n, ...)                                         \
    BUILTIN Colour read_image##suffix(Image image, sampler_t sampler, type##n at) {                    \
        uint bits = contents(sampler);                                                                 \
        return CONVERT(function(DESCRIPTOR(image), bits, FOUR_##n(type, at), __VA_ARGS__), Colour);    \
    }
#define SAMPLED_READS(suffix, Colour, Inner, family, Image, ...)                                       \
    SAMPLED(suffix, Colour, read_##family, Image, int, __VA_ARGS__)                                    \
    SAMPLED(suffix, Colour, sample_##family, Image, float, __VA_ARGS__)
#define READ(suffix, Colour, Inner, family, Image, n, ...)                                             \
    BUILTIN Colour read_image##suffix(Image image, int##n at) {                                        \
        int4 place = FOUR_##n(int, at);                                                                \
        return CONVERT(read_##family(DESCRIPTOR(image), CLK_ADDRESS_NONE, place, __VA_ARGS__), Colour); \
    }
#define WRITE(suffix, Colour, Inner, family, Image, n, ...)                                            \
    BUILTIN void write_image##suffix(Image image, int##n at, Colour colour) {                          \
        write_##family(DESCRIPTOR(image), FOUR_##n(int, at), CONVERT(colour, Inner), __VA_ARGS__);     \
    }

#define QUERY(Result, name, Image, value)                                                              \
    BUILTIN Result get_image_##name(Image handle) {                                                    \
        image_pointer image = DESCRIPTOR(handle);                                                      \
        return value;                                                                                  \
    }
#define QUERIES_1(Image)                                                                               \
    CONTENTS(Image)                                                                                    \
    QUERY(int, channel_order, Image, image->order)                                                     \
    QUERY(int, channel_data_type, Image, image->type)                                                  \
    QUERY(int, width, Image, image->size[0])
#define QUERIES_2(Image)                                                                               \
    QUERIES_1(Image)                                                                                   \
    QUERY(int, height, Image, image->size[1])                                                          \
    QUERY(int2, dim, Image, ((int2)(image->size[0], image->size[1])))
#define QUERIES_3(Image)                                                                               \
    QUERIES_1(Image)                                                                                   \
    QUERY(int, height, Image, image->size[1])                                                          \
    QUERY(int, depth, Image, image->size[2])                                                           \
    QUERY(int4, dim, Image, ((int4)(image->size[0], image->size[1], image->size[2], 0)))
#define LAYERS_false(Image, axes)
#define LAYERS_true(Image, axes) QUERY(size_t, array_size, Image, image->size[axes])
#define QUERIES(Image, axes, layered) QUERIES_##axes(Image) LAYERS_##layered(Image, axes)

// `n` is the width of its coordinates.
#define IMAGE(Image, n, axes, layered)                                                                 \
    QUERIES(read_only Image, axes, layered)                                                            \
    QUERIES(write_only Image, axes, layered)                                                           \
    QUERIES(read_write Image, axes, layered)                                                           \
    EACH_COLOUR(SAMPLED_READS, read_only Image, n, axes, layered)                                      \
    EACH_COLOUR(READ, read_only Image, n, axes, layered)                                               \
    EACH_COLOUR(READ, read_write Image, n, axes, layered)                                              \
    EACH_COLOUR(WRITE, write_only Image, n, axes, layered)                                             \
    EACH_COLOUR(WRITE, read_write Image, n, axes, layered)

IMAGE(image1d_t, , 1, false)
IMAGE(image1d_buffer_t, , 1, false)
IMAGE(image1d_array_t, 2, 1, true)
IMAGE(image2d_t, 2, 2, false)
IMAGE(image2d_array_t, 4, 2, true)
IMAGE(image3d_t, 4, 3, false)
