/* There is no operating system. Programs of Vortex's include this header and use nothing from it. */
#pragma once
#include <stddef.h>

typedef __PTRDIFF_TYPE__ ssize_t;
