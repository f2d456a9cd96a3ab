/* The types and tile sizes of Vortex 3.0's tensor cores, for kernels and for hosts. */
#pragma once
#include <stdint.h>

namespace vortex {
namespace tensor {

#define __VX_TENSOR_TYPE(tag, shown, Element, number, width)                                                 \
    struct tag {                                                                                             \
        using dtype = Element;                                                                               \
        static constexpr const char *name = shown;                                                           \
        static constexpr uint32_t id = number, bits = width;                                                 \
    };

__VX_TENSOR_TYPE(fp16, "fp16", uint16_t, 2, 16)
__VX_TENSOR_TYPE(bf16, "bf16", uint16_t, 3, 16)
__VX_TENSOR_TYPE(fp32, "fp32", float, 0, 32)
__VX_TENSOR_TYPE(int8, "i8", int8_t, 17, 8)
__VX_TENSOR_TYPE(uint8, "u8", uint8_t, 18, 8)
__VX_TENSOR_TYPE(int32, "i32", int32_t, 16, 32)

/* No kernel can multiply these here, but hosts name them. */
__VX_TENSOR_TYPE(tf32, "tf32", uint32_t, 1, 32)
__VX_TENSOR_TYPE(fp8, "fp8", uint8_t, 4, 8)
__VX_TENSOR_TYPE(bf8, "bf8", uint8_t, 5, 8)
__VX_TENSOR_TYPE(int4, "i4", uint8_t, 19, 4)
__VX_TENSOR_TYPE(uint4, "u4", uint8_t, 20, 4)

/* The longer side of the squarest rectangle that has a power of two for its area. */
constexpr uint32_t __longer_side(uint32_t area) { return area < 4 ? area : 2 * __longer_side(area / 4); }

/* Each of a warp's NT threads has NR of the sums. */
template <uint32_t NT, class It = fp32, class Ot = fp32, uint32_t NR = 8> struct wmma_config_t {
    static constexpr uint32_t i_ratio = 4 / sizeof(typename It::dtype);
    static constexpr uint32_t tileM = __longer_side(NT * NR), tileN = NT * NR / tileM;
    static constexpr uint32_t tileK = tileN * i_ratio;
    /* One step of Vortex's own hardware, which its hosts print. */
    static constexpr uint32_t tcM = __longer_side(NT), tcN = NT / tcM, tcK = tcN;
};

}  // namespace tensor
}  // namespace vortex
