/* The library, with its registers behind two functions that a test supplies. */
#include <stdint.h>

uint32_t (*read_register)(uint32_t offset);
void (*write_register)(uint32_t offset, uint32_t value);

#define VORTEX_READ(base, offset) ((void)(base), read_register(offset))
#define VORTEX_WRITE(base, offset, value) ((void)(base), write_register(offset, value))
#include "vortex_launch.c"

const size_t gpu_bytes = sizeof(struct vortex_gpu);
