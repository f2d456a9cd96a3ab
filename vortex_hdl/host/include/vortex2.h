/* Vortex 3.0's host interface. Link with -lvortex, after: eval "$(vortex-hdl env)"
 *
 * A function that fails prints the cause on stderr, unless that is a timeout. Any thread may call any
 * function. Each handle starts with one reference, which its _retain and _release functions count up and
 * down. What a pending command uses may be released at once. */
#ifndef VORTEX2_H
#define VORTEX2_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void *vx_device_h;
typedef void *vx_buffer_h;
typedef struct vx_module *vx_module_h;
typedef struct vx_kernel *vx_kernel_h;
typedef struct vx_queue *vx_queue_h;
typedef struct vx_event *vx_event_h;

typedef enum {
    VX_SUCCESS,
    VX_ERR_INVALID_HANDLE,
    VX_ERR_INVALID_INFO, /* a struct_size is too small */
    VX_ERR_INVALID_VALUE,
    VX_ERR_OUT_OF_HOST_MEMORY,
    VX_ERR_OUT_OF_DEVICE_MEMORY,
    VX_ERR_DEVICE_LOST,
    VX_ERR_TIMEOUT,
    VX_ERR_EVENT_FAILED, /* a kernel met a fault, a deadlock, a failed assertion or the cycle limit */
    VX_ERR_NOT_SUPPORTED,
    VX_ERR_INTERNAL
} vx_result_t;

/* The enumerator's name. */
const char *vx_result_string(vx_result_t result);

/* Timeouts are nanoseconds of wall time. */
#define VX_TIMEOUT_INFINITE UINT64_MAX

/* ---- Devices ---- */

/* What vx_device_query can be asked. Sizes are in bytes. */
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
#define VX_CAPS_NUM_CLUSTERS 10
#define VX_CAPS_SOCKET_SIZE 11
#define VX_CAPS_ISSUE_WIDTH 12
#define VX_CAPS_CLOCK_RATE 13  /* MHz; 1,000 in a simulation */
#define VX_CAPS_PEAK_MEM_BW 14 /* MB/s at that rate */
#define VX_CAPS_VM_SUPPORT 15
#define VX_CAPS_VM_PINNED_SIZE 16
#define VX_CAPS_VM_PINNED_FREE 17

/* The low word of VX_CAPS_ISA_FLAGS is misa, which has a bit for each letter. The high word has one for each
 * unit. */
#define VX_ISA_STD_A (1ull << 0)
#define VX_ISA_STD_C (1ull << 2)
#define VX_ISA_STD_D (1ull << 3)
#define VX_ISA_STD_E (1ull << 4)
#define VX_ISA_STD_F (1ull << 5)
#define VX_ISA_STD_H (1ull << 7)
#define VX_ISA_STD_I (1ull << 8)
#define VX_ISA_STD_M (1ull << 12)
#define VX_ISA_STD_N (1ull << 13)
#define VX_ISA_STD_Q (1ull << 16)
#define VX_ISA_STD_S (1ull << 18)
#define VX_ISA_STD_U (1ull << 20)
#define VX_ISA_STD_V (1ull << 21)
#define VX_ISA_EXT_ICACHE (1ull << 32)
#define VX_ISA_EXT_DCACHE (1ull << 33)
#define VX_ISA_EXT_L2CACHE (1ull << 34)
#define VX_ISA_EXT_L3CACHE (1ull << 35)
#define VX_ISA_EXT_LMEM (1ull << 36)
#define VX_ISA_EXT_ZICOND (1ull << 37)
#define VX_ISA_EXT_TEX (1ull << 38)
#define VX_ISA_EXT_RASTER (1ull << 39)
#define VX_ISA_EXT_OM (1ull << 40)
#define VX_ISA_EXT_TCU (1ull << 41)
#define VX_ISA_EXT_DXA (1ull << 42)
#define VX_ISA_EXT_RTU (1ull << 43)
/* The width of a register, in bits. */
#define VX_ISA_ARCH(flags) (16ull << ((flags) >> 30 & 3))

/* The count is 1. Each opening of device 0 gives a GPU of its own, which lasts until all that was made on it
 * has been released too. */
vx_result_t vx_device_count(uint32_t *count);
vx_result_t vx_device_open(uint32_t index, vx_device_h *device);
vx_result_t vx_device_retain(vx_device_h device);
vx_result_t vx_device_release(vx_device_h device);
vx_result_t vx_device_query(vx_device_h device, uint32_t id, uint64_t *value);
/* Either pointer may be null. */
vx_result_t vx_device_memory_info(vx_device_h device, uint64_t *free_bytes, uint64_t *used_bytes);

/* A counter of the last run, 0xB00 to 0xB1F. Core 0xFFFFFFFF sums all cores. The class makes no difference.
 */
vx_result_t vx_device_mpm_query(vx_device_h device, uint32_t counter_class, uint32_t csr, uint32_t core,
                                uint64_t *value);
/* Prints, for the last run: PERF: instrs=<n>, cycles=<n>, IPC=<x>. A null stream is stdout. */
vx_result_t vx_device_dump_perf(vx_device_h device, FILE *stream);

/* Chooses a block that fills a core, and a grid of them that covers `sizes`. */
vx_result_t vx_device_max_occupancy_grid(vx_device_h device, uint32_t dimensions, const uint32_t *sizes,
                                         uint32_t *grid, uint32_t *block);

/* ---- Buffers ---- */

/* Kernels are not held to these. Memory is of one kind, so the last three change nothing. */
#define VX_MEM_READ 1
#define VX_MEM_WRITE 2
#define VX_MEM_READ_WRITE 3
#define VX_MEM_PIN_MEMORY 4
#define VX_MEM_PHYS 8
#define VX_MEM_HOST 16

vx_result_t vx_buffer_create(vx_device_h device, uint64_t size, uint32_t flags, vx_buffer_h *buffer);
/* Allocates at a given address, unless another buffer is there. */
vx_result_t vx_buffer_reserve(vx_device_h device, uint64_t address, uint64_t size, uint32_t flags,
                              vx_buffer_h *buffer);
vx_result_t vx_buffer_retain(vx_buffer_h buffer);
vx_result_t vx_buffer_release(vx_buffer_h buffer);
vx_result_t vx_buffer_address(vx_buffer_h buffer, uint64_t *address);
vx_result_t vx_buffer_access(vx_buffer_h buffer, uint64_t offset, uint64_t size, uint32_t flags);
/* A mapping is a copy in the host's memory. With VX_MEM_WRITE, unmapping copies it back. */
vx_result_t vx_buffer_map(vx_buffer_h buffer, uint64_t offset, uint64_t size, uint32_t flags, void **host);
vx_result_t vx_buffer_unmap(vx_buffer_h buffer, void *host);

/* ---- Modules: the .vxbin files of `vortex-hdl cc` ---- */

vx_result_t vx_module_load_file(vx_device_h device, const char *path, vx_module_h *module);
vx_result_t vx_module_load_bytes(vx_device_h device, const void *data, size_t size, vx_module_h *module);
vx_result_t vx_module_retain(vx_module_h module);
vx_result_t vx_module_release(vx_module_h module);

/* "main" is the function kernel_main; or `main`, in a program that calls vx_spawn_threads. */
vx_result_t vx_module_get_kernel(vx_module_h module, const char *name, vx_kernel_h *kernel);
vx_result_t vx_kernel_retain(vx_kernel_h kernel);
vx_result_t vx_kernel_release(vx_kernel_h kernel);
vx_result_t vx_kernel_address(vx_kernel_h kernel, uint64_t *address);
/* A block that fills a core: its threads, by its warps, by 1. */
vx_result_t vx_kernel_get_max_block_size(vx_kernel_h kernel, uint32_t *x, uint32_t *y, uint32_t *z);

/* ---- Events: counters that only rise ---- */

/* Times on the device's clock, which runs only while a kernel does. */
typedef struct {
    uint64_t queued_ns, submit_ns, start_ns, end_ns;
} vx_profile_info_t;

/* A new event counts 0. A command's own goes to 1 when the command ends. */
vx_result_t vx_event_create(vx_device_h device, vx_event_h *event);
vx_result_t vx_event_retain(vx_event_h event);
vx_result_t vx_event_release(vx_event_h event);
vx_result_t vx_event_signal(vx_event_h event, uint64_t value);
vx_result_t vx_event_get_value(vx_event_h event, uint64_t *value);
/* These wait until each event has at least its value, or return the failure of its command. */
vx_result_t vx_event_wait_value(vx_event_h event, uint64_t value, uint64_t timeout_ns);
vx_result_t vx_event_wait_values(uint32_t count, const vx_event_h *events, const uint64_t *values,
                                 uint64_t timeout_ns);
/* For a command that has ended, in a queue with VX_QUEUE_PROFILING_ENABLE. */
vx_result_t vx_event_get_profiling(vx_event_h event, vx_profile_info_t *times);

/* ---- Queues ---- */

/* Queues take turns at the GPU, whatever their priorities. */
typedef enum { VX_QUEUE_PRIORITY_LOW, VX_QUEUE_PRIORITY_NORMAL, VX_QUEUE_PRIORITY_HIGH } vx_queue_priority_e;

#define VX_QUEUE_PROFILING_ENABLE 1u

/* In each such structure, struct_size is its sizeof, and `next` is not read. */
typedef struct {
    size_t struct_size;
    const void *next;
    vx_queue_priority_e priority;
    uint32_t flags;
} vx_queue_info_t;

/* A queue runs its commands in order. When one fails, so does each that joins the queue before a wait has
 * returned that failure. `info` may be null. */
vx_result_t vx_queue_create(vx_device_h device, const vx_queue_info_t *info, vx_queue_h *queue);
vx_result_t vx_queue_retain(vx_queue_h queue);
/* The last release waits for the queue's commands. */
vx_result_t vx_queue_release(vx_queue_h queue);
/* Commands start without this. */
vx_result_t vx_queue_flush(vx_queue_h queue);
vx_result_t vx_queue_finish(vx_queue_h queue, uint64_t timeout_ns);

/* ---- Commands ---- */

/* Every command ends in these parameters. It starts once the listed events have reached 1, and gives an event
 * of its own unless `event` is null. Host memory that it copies to or from must last until it has ended. */
#define VX_ORDERING uint32_t wait_count, const vx_event_h *wait_events, vx_event_h *event

typedef struct {
    size_t struct_size;
    const void *next;
    vx_kernel_h kernel;
    /* Copied when the launch is enqueued. The kernel gets a pointer to the copy. */
    const void *args_host;
    size_t args_size;
    /* How many of each array's elements count: 1 to 3. */
    uint32_t ndim;
    uint32_t grid_dim[3];
    uint32_t block_dim[3];
    /* The bytes that each block finds at __local_mem(). */
    uint32_t lmem_size;
    /* 0 or 1. There are no clusters of blocks. */
    uint32_t cluster_dim[3];
} vx_launch_info_t;

vx_result_t vx_enqueue_launch(vx_queue_h queue, const vx_launch_info_t *info, VX_ORDERING);

vx_result_t vx_enqueue_read(vx_queue_h queue, void *host, vx_buffer_h buffer, uint64_t offset, uint64_t size,
                            VX_ORDERING);
vx_result_t vx_enqueue_write(vx_queue_h queue, vx_buffer_h buffer, uint64_t offset, const void *host,
                             uint64_t size, VX_ORDERING);
/* The ranges may overlap. */
vx_result_t vx_enqueue_copy(vx_queue_h queue, vx_buffer_h target, uint64_t target_offset, vx_buffer_h source,
                            uint64_t source_offset, uint64_t size, VX_ORDERING);
/* The size is a multiple of the pattern's. */
vx_result_t vx_enqueue_fill_buffer(vx_queue_h queue, vx_buffer_h buffer, uint64_t offset, uint64_t size,
                                   const void *pattern, size_t pattern_size, VX_ORDERING);

/* Origins and the region count bytes, rows and slices. A pitch of 0 leaves no gap. In a copy, the buffer_
 * fields are the target's and the host_ fields the source's. */
typedef struct {
    size_t struct_size;
    const void *next;
    size_t buffer_origin[3], host_origin[3], region[3];
    size_t buffer_row_pitch, buffer_slice_pitch, host_row_pitch, host_slice_pitch;
} vx_rect_info_t;

vx_result_t vx_enqueue_read_rect(vx_queue_h queue, void *host, vx_buffer_h buffer, const vx_rect_info_t *info,
                                 VX_ORDERING);
vx_result_t vx_enqueue_write_rect(vx_queue_h queue, vx_buffer_h buffer, const void *host,
                                  const vx_rect_info_t *info, VX_ORDERING);
vx_result_t vx_enqueue_copy_rect(vx_queue_h queue, vx_buffer_h target, vx_buffer_h source,
                                 const vx_rect_info_t *info, VX_ORDERING);

/* Gives the pointer at once. The data is there when the command has ended. */
vx_result_t vx_enqueue_map(vx_queue_h queue, vx_buffer_h buffer, uint64_t offset, uint64_t size,
                           uint32_t flags, VX_ORDERING, void **host);
vx_result_t vx_enqueue_unmap(vx_queue_h queue, vx_buffer_h buffer, void *host, VX_ORDERING);

/* Does nothing but wait its turn. */
vx_result_t vx_enqueue_barrier(vx_queue_h queue, VX_ORDERING);
vx_result_t vx_enqueue_signal(vx_queue_h queue, vx_event_h counter, uint64_t value, VX_ORDERING);
vx_result_t vx_enqueue_wait_value(vx_queue_h queue, vx_event_h counter, uint64_t value, VX_ORDERING);

/* The registers are the VX_DCR_BASE_ numbers of VX_types.h. Those of absent units are not supported. */
vx_result_t vx_enqueue_dcr_write(vx_queue_h queue, uint32_t address, uint32_t value, VX_ORDERING);
vx_result_t vx_enqueue_dcr_read(vx_queue_h queue, uint32_t address, uint32_t *value, VX_ORDERING);

typedef enum { VX_COMMAND_LAUNCH, VX_COMMAND_DCR_WRITE } vx_command_type_e;

typedef struct {
    vx_command_type_e type;
    union {
        const vx_launch_info_t *launch;
        struct {
            uint32_t addr, value;
        } dcr;
    } data;
} vx_command_t;

/* Several launches and register writes as one command. */
vx_result_t vx_enqueue_commands(vx_queue_h queue, const vx_command_t *commands, uint32_t count, VX_ORDERING);
/* Not supported: there is no graphics unit. */
vx_result_t vx_enqueue_draw(vx_queue_h queue, const vx_command_t *commands, uint32_t count, VX_ORDERING);

#ifdef __cplusplus
}
#endif

#endif
