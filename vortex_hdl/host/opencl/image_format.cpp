#include "image_format.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <cmath>

namespace opencl {
namespace {

// The families of channel types, as bits.
enum Family : unsigned { BYTES = 1, FRACTIONS = 2, INTEGERS = 4, PACKED = 8, PACKED_WITH_ALPHA = 16 };

struct ChannelType {
    cl_channel_type type;
    unsigned families;
    // Of a channel, or of a whole packed pixel.
    unsigned bytes;
    bool is_signed;
};

constexpr ChannelType CHANNEL_TYPES[] = {
    {CL_UNORM_INT8, BYTES | FRACTIONS, 1, false},
    {CL_SNORM_INT8, BYTES | FRACTIONS, 1, true},
    {CL_UNORM_INT16, FRACTIONS, 2, false},
    {CL_SNORM_INT16, FRACTIONS, 2, true},
    {CL_HALF_FLOAT, FRACTIONS, 2, true},
    {CL_FLOAT, FRACTIONS, 4, true},
    {CL_UNSIGNED_INT8, BYTES | INTEGERS, 1, false},
    {CL_SIGNED_INT8, BYTES | INTEGERS, 1, true},
    {CL_UNSIGNED_INT16, INTEGERS, 2, false},
    {CL_SIGNED_INT16, INTEGERS, 2, true},
    {CL_UNSIGNED_INT32, INTEGERS, 4, false},
    {CL_SIGNED_INT32, INTEGERS, 4, true},
    {CL_UNORM_SHORT_565, PACKED, 2, false},
    {CL_UNORM_SHORT_555, PACKED, 2, false},
    {CL_UNORM_INT_101010, PACKED, 4, false},
    {CL_UNORM_INT_101010_2, PACKED_WITH_ALPHA, 4, false},
};

struct ChannelOrder {
    cl_channel_order order;
    // Those with which OpenCL lets it be combined.
    unsigned families;
    // For red, green, blue and alpha, the channel that holds it, or a dash. Null if it is not supported.
    const char *channels;
};

constexpr unsigned PLAIN = FRACTIONS | INTEGERS;
constexpr ChannelOrder CHANNEL_ORDERS[] = {
    {CL_RGBA, PLAIN | PACKED_WITH_ALPHA, "0123"},
    {CL_BGRA, BYTES, "2103"},
    {CL_ARGB, BYTES, "1230"},
    {CL_ABGR, BYTES, "3210"},
    {CL_R, PLAIN, "0---"},
    {CL_A, PLAIN, "---0"},
    {CL_RG, PLAIN, "01--"},
    {CL_RA, PLAIN, "0--1"},
    {CL_RGB, PACKED, "000-"},
    {CL_INTENSITY, FRACTIONS, "0000"},
    {CL_LUMINANCE, FRACTIONS, "000-"},
    {CL_Rx, PLAIN, nullptr},
    {CL_RGx, PLAIN, nullptr},
    {CL_RGBx, PACKED, nullptr},
    {CL_DEPTH, FRACTIONS, nullptr},
    {CL_sRGB, BYTES, nullptr},
    {CL_sRGBx, BYTES, nullptr},
    {CL_sRGBA, BYTES, nullptr},
    {CL_sBGRA, BYTES, nullptr},
};

const ChannelType &channel_type(cl_channel_type type) {
    for (const ChannelType &each : CHANNEL_TYPES) {
        if (each.type == type) return each;
    }
    throw Error{CL_INVALID_IMAGE_FORMAT_DESCRIPTOR};
}

const ChannelOrder &channel_order(cl_channel_order order) {
    for (const ChannelOrder &each : CHANNEL_ORDERS) {
        if (each.order == order) return each;
    }
    throw Error{CL_INVALID_IMAGE_FORMAT_DESCRIPTOR};
}

bool is_supported(const ChannelOrder &order, const ChannelType &type) {
    return order.channels && order.families & type.families & ~PACKED_WITH_ALPHA;
}

// The nearest of the numbers from 0, or from -limit, to `limit`.
uint32_t quantised(float x, bool is_signed, int limit) {
    return std::isnan(x) ? 0 : std::lrint(std::clamp(x, is_signed ? -1.0f : 0.0f, 1.0f) * limit);
}

// One channel, in the low bits of the result, from the bits of a float or an integer.
uint32_t channel_of(const ChannelType &type, uint32_t bits) {
    if (type.bytes == 4) return bits;
    int limit = (1 << (8 * type.bytes - type.is_signed)) - 1;
    if (type.families & INTEGERS)
        return type.is_signed ? std::clamp<int32_t>(bits, -limit - 1, limit)
                              : std::min<uint32_t>(bits, limit);
    float x;
    memcpy(&x, &bits, sizeof x);
    return type.type == CL_HALF_FLOAT ? cl_half_from_float(x, CL_HALF_RTE)
                                      : quantised(x, type.is_signed, limit);
}

uint32_t packed_pixel(cl_channel_type type, const void *colour) {
    float components[3];
    memcpy(components, colour, sizeof components);
    uint32_t pixel = 0;
    for (int component = 0; component < 3; component++) {
        int bits = type == CL_UNORM_INT_101010 ? 10 : 5 + (type == CL_UNORM_SHORT_565 && component == 1);
        pixel = pixel << bits | quantised(components[component], false, (1 << bits) - 1);
    }
    return pixel;
}

}  // namespace

std::vector<cl_image_format> supported_formats() {
    std::vector<cl_image_format> formats;
    for (const ChannelOrder &order : CHANNEL_ORDERS) {
        for (const ChannelType &type : CHANNEL_TYPES) {
            if (is_supported(order, type)) formats.push_back({order.order, type.type});
        }
    }
    return formats;
}

image_descriptor describe_format(const cl_image_format *format) {
    require(format, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    const ChannelOrder &order = channel_order(format->image_channel_order);
    const ChannelType &type = channel_type(format->image_channel_data_type);
    require(order.families & type.families, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    require(is_supported(order, type), CL_IMAGE_FORMAT_NOT_SUPPORTED);

    image_descriptor image{};
    image.order = order.order;
    image.type = type.type;
    for (int component = 0; component < 4; component++) {
        const char *channel = order.channels + component;
        if (*channel == '-') continue;
        image.offset[component] = (*channel - '0') * type.bytes;
        image.read |= 1 << component;
        // Of several components that share a channel, the first is stored.
        if (strchr(order.channels, *channel) != channel) continue;
        image.written |= 1 << component;
        image.pitch[0] += type.bytes;
    }
    return image;
}

std::string pixel_of(const image_descriptor &image, const void *colour) {
    const ChannelType &type = channel_type(image.type);
    std::string pixel(image.pitch[0], 0);
    for (int component = 0; component < 4; component++) {
        if (!(image.written >> component & 1)) continue;
        uint32_t bits;
        memcpy(&bits, static_cast<const char *>(colour) + sizeof bits * component, sizeof bits);
        bits = type.families & PACKED ? packed_pixel(type.type, colour) : channel_of(type, bits);
        memcpy(pixel.data() + image.offset[component], &bits, type.bytes);
    }
    return pixel;
}

}  // namespace opencl
