// SoftFloat is in softfloatpy's extension module. This applies one of its functions to whole arrays, since a
// call from Python for each vector would take most of a soak's time.

#include "vector.h"

struct SoftFloat {
    void* function;
    uint8_t *rounding_mode, *exception_flags;
};

enum Form { UNARY, BINARY, TERNARY, TO_INTEGER, FROM_INTEGER, PREDICATE };

struct Float32 {
    uint32_t bits;
};

static uint32_t call(void* function, int form, const Vector& row) {
    const Float32 a{row.a}, b{row.b}, c{row.c};
    switch (form) {
    case UNARY: return reinterpret_cast<Float32 (*)(Float32)>(function)(a).bits;
    case BINARY: return reinterpret_cast<Float32 (*)(Float32, Float32)>(function)(a, b).bits;
    case TERNARY: return reinterpret_cast<Float32 (*)(Float32, Float32, Float32)>(function)(a, b, c).bits;
    case TO_INTEGER: return reinterpret_cast<uint32_t (*)(Float32, uint8_t, bool)>(function)(a, row.rounding, true);
    case FROM_INTEGER: return reinterpret_cast<Float32 (*)(int32_t)>(function)(static_cast<int32_t>(row.a)).bits;
    default: return reinterpret_cast<bool (*)(Float32, Float32)>(function)(a, b);
    }
}

extern "C" void run_softfloat(Vector* rows, uint32_t count, const SoftFloat* library, int form) {
    for (Vector* row = rows; row < rows + count; row++) {
        *library->rounding_mode = row->rounding;
        *library->exception_flags = 0;
        row->result = call(library->function, form, *row);
        row->flags = *library->exception_flags;
    }
}
