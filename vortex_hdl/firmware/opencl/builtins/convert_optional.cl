// Conversions from TYPE to double and half, apart so that a kernel without those does not wait for their
// build.

#include "convert.h"

TO_FLOATING_POINT(double, TYPE)

// Every integer in a half's range is a float too.
#if IS_FLOAT(TYPE)
TO_FLOATING_POINT(half, TYPE)
#else
TO_FLOATING_POINT(half, float)
#endif
