#pragma once
#include <stdint.h>

// The threads that share a tile. Vortex's own programs make that a warp.
#ifndef TILE_THREADS
#define TILE_THREADS 4
#endif

struct Arguments {
    uint64_t a, b, c;
    uint32_t size;
};
