/* Launches OpenCL kernels on a vortex-hdl GPU from the CPU of its SoC. docs/launcher.md is the manual.
 *
 * Each function but vortex_busy returns VORTEX_OK, which is 0, or leaves a sentence in the GPU's `message`.
 * None is safe against another thread or an interrupt handler that uses the same GPU.
 */
#ifndef VORTEX_LAUNCH_H
#define VORTEX_LAUNCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum vortex_status {
    VORTEX_OK,
    VORTEX_ERROR_HARDWARE, /* there is no such GPU, or it was reset, or it does not stop */
    VORTEX_ERROR_ORDER,    /* a call came too early, or a field was not set */
    VORTEX_ERROR_FILE,     /* the file of kernels is damaged, or from another version */
    VORTEX_ERROR_MEMORY,   /* `memory` is too small, or out of the GPU's reach */
    VORTEX_ERROR_KERNEL,   /* there is no kernel of that name */
    VORTEX_ERROR_RANGE,
    VORTEX_ERROR_ARGUMENT,
    VORTEX_ERROR_SHAPE,    /* this GPU is too small for the launch, or has other warps than it requires */
    VORTEX_ERROR_FAULT,    /* the kernel faulted, or its items waited for each other for ever */
    VORTEX_ERROR_TIMEOUT
};

struct vortex_gpu {
    /* Set these before vortex_open. `bus_offset` and `print` may be 0. */
    uintptr_t registers;       /* where the CPU sees the GPU's registers */
    void *memory;              /* RAM that the library may keep, for programs and stacks */
    size_t memory_bytes;
    uintptr_t bus_offset;      /* the CPU's address of a byte of RAM, less the GPU's */
    void (*sync_caches)(void); /* writes back and invalidates the CPU's data caches; or vortex_coherent */
    void (*print)(char);       /* receives what kernels print, one line after another */

    /* Read these. */
    uint32_t cores, warps, threads, local_memory_bytes, matrix_unit;
    uint64_t cycles;           /* of the last launch that was waited for */
    char message[200];

    /* The library's own: the GPU's addresses of the first free byte and of a running launch. */
    uint32_t unused, running;
    uint32_t opening;          /* tells this vortex_open from all others */
    unsigned char *lines;
};

/* Holds until the next vortex_open. Its fields are the library's own. */
struct vortex_program {
    const unsigned char *file;
    uint32_t address, opening;
};

/* Entries beyond `dimensions` are ignored. If `local` is all 0, the library chooses the groups. */
struct vortex_range {
    uint32_t dimensions, global[3], local[3], offset[3];
};

enum vortex_kind { VORTEX_VALUE, VORTEX_BUFFER, VORTEX_LOCAL };

struct vortex_argument {
    enum vortex_kind kind;
    const void *data;
    size_t bytes;
};

/* A scalar, vector or structure. vortex_launch copies it. */
static inline struct vortex_argument vortex_value(const void *value, size_t bytes) {
    struct vortex_argument argument = {VORTEX_VALUE, value, bytes};
    return argument;
}

/* For a `global` or `constant` pointer, which may be null. The GPU works on the buffer where it lies. */
static inline struct vortex_argument vortex_buffer(const void *buffer, size_t bytes) {
    struct vortex_argument argument = {VORTEX_BUFFER, buffer, bytes};
    return argument;
}

static inline struct vortex_argument vortex_local(size_t bytes) {
    struct vortex_argument argument = {VORTEX_LOCAL, NULL, bytes};
    return argument;
}

/* The `sync_caches` of a CPU that has no data cache, or one that the SoC keeps coherent. */
static inline void vortex_coherent(void) {}

/* Learns the GPU's shape, stops whatever it runs, and forgets every program. */
enum vortex_status vortex_open(struct vortex_gpu *gpu);

/* `file` is what `vortex-hdl cc kernels.cl` wrote. It must stay in place, but the GPU need not reach it. */
enum vortex_status vortex_load(
    struct vortex_gpu *gpu, struct vortex_program *program, const void *file, size_t bytes
);

/* Starts a kernel and returns at once. Leave its buffers alone until vortex_wait has returned. */
enum vortex_status vortex_launch(
    struct vortex_gpu *gpu, const struct vortex_program *program, const char *kernel,
    const struct vortex_range *range, const struct vortex_argument *arguments, size_t count
);

/* Whether the kernel still runs. Passes on what it has printed. */
int vortex_busy(struct vortex_gpu *gpu);

/* Ends a launch, and clears its interrupt. Stops the kernel after `max_cycles`, unless that is 0. */
enum vortex_status vortex_wait(struct vortex_gpu *gpu, uint64_t max_cycles);

#ifdef __cplusplus
}
#endif

#endif
