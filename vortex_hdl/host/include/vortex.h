/* Vortex's 2.x host interface. Link with -lvortex, after: eval "$(vortex-hdl env)"
 *
 * Every function returns 0, or prints the cause of its failure on stderr and returns -1. */
#ifndef VORTEX_H
#define VORTEX_H

#include <VX_config.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void *vx_device_h;
typedef void *vx_buffer_h;

/* What vx_dev_caps can be asked. Sizes are in bytes. */
#define VX_CAPS_VERSION 0
#define VX_CAPS_NUM_THREADS 1
#define VX_CAPS_NUM_WARPS 2
#define VX_CAPS_NUM_CORES 3
#define VX_CAPS_CACHE_LINE_SIZE 4
#define VX_CAPS_GLOBAL_MEM_SIZE 5
#define VX_CAPS_LOCAL_MEM_SIZE 6
#define VX_CAPS_ISA_FLAGS 7
#define VX_CAPS_NUM_MEM_BANKS 8
#define VX_CAPS_MEM_BANK_SIZE 9

/* The low word of VX_CAPS_ISA_FLAGS is misa, which has a bit for each letter. */
#define VX_ISA_STD_A (1ull << ISA_STD_A)
#define VX_ISA_STD_C (1ull << ISA_STD_C)
#define VX_ISA_STD_D (1ull << ISA_STD_D)
#define VX_ISA_STD_E (1ull << ISA_STD_E)
#define VX_ISA_STD_F (1ull << ISA_STD_F)
#define VX_ISA_STD_H (1ull << ISA_STD_H)
#define VX_ISA_STD_I (1ull << ISA_STD_I)
#define VX_ISA_STD_M (1ull << ISA_STD_M)
#define VX_ISA_STD_N (1ull << ISA_STD_N)
#define VX_ISA_STD_Q (1ull << ISA_STD_Q)
#define VX_ISA_STD_S (1ull << ISA_STD_S)
#define VX_ISA_STD_U (1ull << ISA_STD_U)
#define VX_ISA_STD_V (1ull << ISA_STD_V)
/* The width of a register, in bits. */
#define VX_ISA_ARCH(flags) (16ull << ((flags) >> 30 & 3))
#define VX_ISA_EXT_ICACHE (1ull << (32 + ISA_EXT_ICACHE))
#define VX_ISA_EXT_DCACHE (1ull << (32 + ISA_EXT_DCACHE))
#define VX_ISA_EXT_L2CACHE (1ull << (32 + ISA_EXT_L2CACHE))
#define VX_ISA_EXT_L3CACHE (1ull << (32 + ISA_EXT_L3CACHE))
#define VX_ISA_EXT_LMEM (1ull << (32 + ISA_EXT_LMEM))
#define VX_ISA_EXT_ZICOND (1ull << (32 + ISA_EXT_ZICOND))
#define VX_ISA_EXT_TCU (1ull << (32 + ISA_EXT_TCU))

/* What kernels may do with a buffer. Nothing enforces these. */
#define VX_MEM_READ 1
#define VX_MEM_WRITE 2
#define VX_MEM_READ_WRITE 3
#define VX_MEM_PIN_MEMORY 4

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

/* Reads a counter, 0xB00 to 0xB1F, as the last kernel saved it at exit. Core 0xFFFFFFFF sums all cores. */
int vx_mpm_query(vx_device_h device, uint32_t csr, uint32_t core, uint64_t *value);
/* Prints the last run's counters, ending in: PERF: instrs=<n>, cycles=<n>, IPC=<x> */
int vx_dump_perf(vx_device_h device, FILE *stream);

/* Fails if a block of this many threads exceeds a core. Otherwise gives, unless the pointer is null, the
 * local memory that each such block may use. */
int vx_check_occupancy(vx_device_h device, uint32_t group_size, uint32_t *local_bytes);

#ifdef __cplusplus
}
#endif

#endif
