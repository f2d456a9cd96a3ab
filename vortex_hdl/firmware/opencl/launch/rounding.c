/* CUDA's arithmetic with a rounding mode of its own. OpenCL C cannot name a float register in assembly. */

#define ROUNDED(name, parameters, instruction, ...)        \
    float __vx_##name parameters {                         \
        float result;                                      \
        __asm__(instruction : "=f"(result) : __VA_ARGS__); \
        return result;                                     \
    }
#define PAIR(name, mode) \
    ROUNDED(name##_##mode, (float x, float y), #name ".s %0, %1, %2, " #mode, "f"(x), "f"(y))
#define ROUNDINGS(mode)                                                                        \
    PAIR(fadd, mode) PAIR(fsub, mode) PAIR(fmul, mode) PAIR(fdiv, mode)                        \
    ROUNDED(fsqrt_##mode, (float x), "fsqrt.s %0, %1, " #mode, "f"(x))                         \
    ROUNDED(fmaf_##mode, (float x, float y, float z), "fmadd.s %0, %1, %2, %3, " #mode,        \
            "f"(x), "f"(y), "f"(z))

ROUNDINGS(rtz) ROUNDINGS(rup) ROUNDINGS(rdn)
