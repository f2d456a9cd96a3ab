// The common functions.

#include "overloads.h"

static float hermite(float t) { return t * t * (3 - 2 * t); }

FUNCTION_2(float, min, float, float, __builtin_fminf(x, y))
FUNCTION_2(float, max, float, float, __builtin_fmaxf(x, y))
FUNCTION_3(clamp, float, min(max(x, y), z))
FUNCTION_1(float, degrees, float, x * 57.295779513f)
FUNCTION_1(float, radians, float, x * 0.017453292520f)
FUNCTION_3(mix, float, x + (y - x) * z)
FUNCTION_2(float, step, float, float, !(y < x))
FUNCTION_3(smoothstep, float, hermite(clamp((z - x) / (y - x), 0.0f, 1.0f)))
FUNCTION_1(float, sign, float, x != x ? 0 : __builtin_copysignf(x != 0, x))

EACH_VECTOR(SCALAR_Y, min, float, float)
EACH_VECTOR(SCALAR_Y, max, float, float)
EACH_VECTOR(SCALAR_Y_Z, clamp, float)

#define WITH_SCALARS(n, ...)                                                                  \
    BUILTIN float##n mix(float##n x, float##n y, float a) { return mix(x, y, (float##n)a); }  \
    BUILTIN float##n step(float edge, float##n x) { return step((float##n)edge, x); }         \
    BUILTIN float##n smoothstep(float start, float end, float##n x) {                         \
        return smoothstep((float##n)start, (float##n)end, x);                                 \
    }
EACH_VECTOR(WITH_SCALARS)
