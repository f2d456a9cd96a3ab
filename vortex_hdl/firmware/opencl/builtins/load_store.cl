// vloadn and vstoren of TYPE, which need only an element's alignment. 64-bit SPIR-V has ulong offsets.

#include "overloads.h"

#define LOAD(n, space, offset_type)                                                            \
    BUILTIN VECTOR(TYPE, n) vload##n(offset_type offset, const space TYPE *source) {           \
        VECTOR(TYPE, n) data;                                                                  \
        __builtin_memcpy(&data, source + (size_t)offset * n, n * sizeof(TYPE));                \
        return data;                                                                           \
    }
#define STORE(n, space, offset_type)                                                           \
    BUILTIN void vstore##n(VECTOR(TYPE, n) data, offset_type offset, space TYPE *target) {     \
        __builtin_memcpy(target + (size_t)offset * n, &data, n * sizeof(TYPE));                \
    }
#define IN_SPACE(space, define) EACH_VECTOR(define, space, uint) EACH_VECTOR(define, space, ulong)

EACH_READABLE_SPACE(IN_SPACE, LOAD)
EACH_WRITABLE_SPACE(IN_SPACE, STORE)
