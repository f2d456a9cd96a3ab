/* Vortex's synchronous host interface, of 2.x and 3.0. Link with -lvortex, after: eval "$(vortex-hdl env)"
 *
 * Every function returns 0, or prints the cause of its failure on stderr and returns -1. Handles and
 * constants are those of vortex2.h, and a program may mix the two. */
#ifndef VORTEX_H
#define VORTEX_H

#include <VX_config.h>

#include "vortex2.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A day, in milliseconds. */
#define VX_MAX_TIMEOUT 86400000

/* Each open device is a GPU of its own. Closing one stops its kernel and frees its buffers; if its last run
 * ended well, it also calls vx_dump_perf on stdout. */
int vx_dev_open(vx_device_h *device);
int vx_dev_close(vx_device_h device);
int vx_dev_caps(vx_device_h device, uint32_t id, uint64_t *value);

int vx_mem_alloc(vx_device_h device, uint64_t size, int flags, vx_buffer_h *buffer);
/* Allocates at a given address, unless another buffer is there. */
int vx_mem_reserve(vx_device_h device, uint64_t address, uint64_t size, int flags, vx_buffer_h *buffer);
/* A null handle is accepted. */
int vx_mem_free(vx_buffer_h buffer);
int vx_mem_access(vx_buffer_h buffer, uint64_t offset, uint64_t size, int flags);
int vx_mem_address(vx_buffer_h buffer, uint64_t *address);
/* Either pointer may be null. */
int vx_mem_info(vx_device_h device, uint64_t *free_bytes, uint64_t *used_bytes);

/* The offset is into the buffer. */
int vx_copy_to_dev(vx_buffer_h buffer, const void *host, uint64_t offset, uint64_t size);
int vx_copy_from_dev(void *host, vx_buffer_h buffer, uint64_t offset, uint64_t size);
/* The buffers are of one device. The ranges may overlap. */
int vx_copy_dev_to_dev(vx_buffer_h target, uint64_t target_offset, vx_buffer_h source, uint64_t source_offset,
                       uint64_t size);

/* These allocate a buffer and fill it. */
int vx_upload_bytes(vx_device_h device, const void *data, uint64_t size, vx_buffer_h *buffer);
int vx_upload_file(vx_device_h device, const char *path, vx_buffer_h *buffer);
/* These load a .vxbin at the address for which it was linked. */
int vx_upload_kernel_bytes(vx_device_h device, const void *data, uint64_t size, vx_buffer_h *buffer);
int vx_upload_kernel_file(vx_device_h device, const char *path, vx_buffer_h *buffer);

/* Waits for any earlier run, resets the cores, and returns while the kernel runs. */
int vx_start(vx_device_h device, vx_buffer_h kernel, vx_buffer_h arguments);
/* Fails after a fault, a deadlock or the cycle limit; or when the time is up, and then the run goes on. */
int vx_ready_wait(vx_device_h device, uint64_t timeout_milliseconds);

/* The registers are the VX_DCR_BASE_ numbers of VX_types.h. A read gives the last value written. */
int vx_dcr_write(vx_device_h device, uint32_t address, uint32_t value);
int vx_dcr_read(vx_device_h device, uint32_t address, uint32_t *value);

/* Reads a counter, 0xB00 to 0xB1F, of the last run. Core 0xFFFFFFFF sums all cores. */
int vx_mpm_query(vx_device_h device, uint32_t csr, uint32_t core, uint64_t *value);
/* Prints the last run's counters, ending in: PERF: instrs=<n>, cycles=<n>, IPC=<x> */
int vx_dump_perf(vx_device_h device, FILE *stream);

/* Fails if a block of this many threads exceeds a core. Otherwise gives, unless the pointer is null, the
 * local memory that each such block may use. */
int vx_check_occupancy(vx_device_h device, uint32_t group_size, uint32_t *local_bytes);

/* As vx_device_max_occupancy_grid. */
int vx_max_occupancy_grid(vx_device_h device, uint32_t dimensions, const uint32_t *sizes, uint32_t *grid,
                          uint32_t *block);

/* Vortex 3.0 gave three functions other parameters. Their plain names, below, take either kind. */
int vx_dcr_read_3(vx_device_h device, uint32_t address, uint32_t tag, uint32_t *value);
int vx_mpm_query_3(vx_device_h device, uint32_t counter_class, uint32_t csr, uint32_t core, uint64_t *value);
/* Fails if a block of this many threads, with this much local memory, exceeds a core. */
int vx_check_occupancy_3(vx_device_h device, uint32_t group_size, uint32_t local_bytes);

#ifdef __cplusplus
}

extern "C++" {
inline int vx_dcr_read(vx_device_h device, uint32_t address, uint32_t tag, uint32_t *value) {
    return vx_dcr_read_3(device, address, tag, value);
}

inline int vx_mpm_query(vx_device_h device, uint32_t counter_class, uint32_t csr, uint32_t core,
                        uint64_t *value) {
    return vx_mpm_query_3(device, counter_class, csr, core, value);
}

/* A template, or NULL would fit both. No pointer can be multiplied. */
template <class Number>
auto vx_check_occupancy(vx_device_h device, uint32_t group_size, Number local_bytes)
    -> decltype(int(local_bytes * 1)) {
    return vx_check_occupancy_3(device, group_size, static_cast<uint32_t>(local_bytes));
}
}
#else
#define VX_SIXTH(first, second, third, fourth, fifth, sixth, ...) sixth
#define vx_dcr_read(...) VX_SIXTH(__VA_ARGS__, 0, vx_dcr_read_3, vx_dcr_read, 0)(__VA_ARGS__)
#define vx_mpm_query(...) VX_SIXTH(__VA_ARGS__, vx_mpm_query_3, vx_mpm_query, 0)(__VA_ARGS__)
#define vx_check_occupancy(device, group_size, local_bytes)                                                  \
    (__extension__ _Generic((local_bytes), uint32_t *: vx_check_occupancy, void *: vx_check_occupancy,       \
                            default: vx_check_occupancy_3))(device, group_size, local_bytes)
#endif

#endif
