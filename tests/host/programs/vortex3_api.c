/* Every function of vortex2.h, called rightly and wrongly. Runs with the module of vortex3_kernels.cpp. */
#include <VX_types.h>
#include <string.h>
#include <vortex.h>

#include "expect.h"

#define WORKS(call) EXPECT(VX_SUCCESS, call)
#define IN_ORDER 0, NULL, NULL
#define FOREVER VX_TIMEOUT_INFINITE
#define WORDS 1024

static vx_device_h device;
static vx_queue_h queue;
static vx_module_h module;
static vx_buffer_h buffer;
static uint32_t out[WORDS], cores, warps, lanes;
static struct {
    uint64_t out;
    uint32_t choice;
} arguments;

static uint64_t capability(uint32_t id) {
    uint64_t value = 0;
    WORKS(vx_device_query(device, id, &value));
    return value;
}

static vx_launch_info_t launch_of(const char *name, uint32_t grid, uint32_t block) {
    vx_launch_info_t info = {sizeof info, NULL,   NULL,    &arguments, sizeof arguments,
                             1,           {grid}, {block}, 4 * block};
    WORKS(vx_module_get_kernel(module, name, &info.kernel));
    return info;
}

static vx_result_t run(vx_launch_info_t info) {
    WORKS(vx_enqueue_fill_buffer(queue, buffer, 0, sizeof out, "", 1, IN_ORDER));
    WORKS(vx_enqueue_launch(queue, &info, IN_ORDER));
    WORKS(vx_kernel_release(info.kernel));
    WORKS(vx_enqueue_read(queue, out, buffer, 0, sizeof out, IN_ORDER));
    return vx_queue_finish(queue, FOREVER);
}

#define EACH(count, wanted) for (uint32_t i = 0; i < (count); i++) EXPECT(wanted, out[i])

static void kernels(void) {
    vx_launch_info_t info = launch_of("main", 3, 5);
    info.ndim = 3, info.grid_dim[1] = 2, info.grid_dim[2] = 2, info.block_dim[1] = 7, info.block_dim[2] = 2;
    WORKS(run(info));
    EACH(WORDS, i < 12 * 70 ? i + 1 : 0);

    WORKS(run(launch_of("lanes", 9, 1)));
    EACH(9, 1 << 16);
    uint32_t block = lanes + 1;
    WORKS(run(launch_of("lanes", 9, block)));
    EACH(9 * block, i % block == lanes ? 1 << 16 | 1 << 8 : ((1 << lanes) - 1) << 16 | i % block);
    WORKS(run(launch_of("locked", 3, lanes)));
    EACH(1 + 3 * lanes, i ? (1 << lanes) - 1 : 3 * lanes);

    for (arguments.choice = 0; arguments.choice < 2; arguments.choice++) {
        WORKS(run(launch_of("pointers", 9, block)));
        EACH(9 * block, 1000 * i * (i % 2 ? i : 2) + i - i % block + (i + arguments.choice) % block);
    }

    WORKS(run(launch_of("count", 1, 1)));
    WORKS(run(launch_of("variables", 20, 7)));
    EACH(140, 8005 + i);
    vx_module_h first = module;
    WORKS(vx_module_load_file(device, "kernel.vxbin", &module));
    WORKS(run(launch_of("variables", 1, 1)));
    EACH(1, 7005);
    WORKS(vx_module_release(module));
    module = first;

    WORKS(run(launch_of("handover", 9, block)));
    EACH(9 * block, i % block == lanes ? 6 * (i / block) : 0);
    WORKS(run(launch_of("everyone", cores * warps - 1, lanes)));
    EACH((cores * warps - 1) * lanes, 42);

    if (lanes < 4) return;
    WORKS(run(launch_of("quads", 1, lanes)));
    EACH(5 * lanes, i % 5 == 4 ? i / 5 << 24 | 0x030201 : 10 * (i / 20 * 4 + i % 5) + i / 5 % 4);
}

static void refusals(void) {
    vx_launch_info_t good = launch_of("pointers", 1, 1), bad;
#define REFUSED(result, change) \
    (bad = good, bad.change, EXPECT(result, vx_enqueue_launch(queue, &bad, IN_ORDER)))
    REFUSED(VX_ERR_INVALID_INFO, struct_size = 8);
    REFUSED(VX_ERR_INVALID_HANDLE, kernel = (vx_kernel_h)module);
    REFUSED(VX_ERR_INVALID_VALUE, ndim = 4);
    REFUSED(VX_ERR_INVALID_VALUE, args_host = NULL);
    REFUSED(VX_ERR_INVALID_VALUE, block_dim[0] = 0);
    REFUSED(VX_ERR_INVALID_VALUE, block_dim[0] = warps * lanes + 1);
    REFUSED(VX_ERR_INVALID_VALUE, grid_dim[0] = UINT32_MAX);
    REFUSED(VX_ERR_INVALID_VALUE, lmem_size = 1 << 20);
    REFUSED(VX_ERR_NOT_SUPPORTED, cluster_dim[0] = 2);
    REFUSED(VX_ERR_NOT_SUPPORTED, kernel = NULL);
    EXPECT(VX_ERR_NOT_SUPPORTED, vx_enqueue_draw(queue, NULL, 0, IN_ORDER));
    EXPECT(VX_ERR_NOT_SUPPORTED, vx_enqueue_dcr_write(queue, 0x100, 1, IN_ORDER));
    EXPECT(VX_ISA_EXT_TCU,
           capability(VX_CAPS_ISA_FLAGS) & (VX_ISA_EXT_TCU | VX_ISA_EXT_DXA | VX_ISA_EXT_TEX));
    EXPECT(0, strcmp("VX_ERR_NOT_SUPPORTED", vx_result_string(VX_ERR_NOT_SUPPORTED)));

    vx_module_h other;
    vx_buffer_h huge;
    EXPECT(VX_ERR_INVALID_VALUE, vx_module_get_kernel(module, "pointer", &bad.kernel));
    EXPECT(VX_ERR_INVALID_VALUE, vx_module_load_bytes(device, "VXCL and no more", 16, &other));
    EXPECT(VX_ERR_INVALID_VALUE, vx_module_load_bytes(device, "a foreign binary VXSYMTAB", 25, &other));
    EXPECT(-1, vx_upload_kernel_file(device, "kernel.vxbin", &huge));
    EXPECT(VX_ERR_OUT_OF_DEVICE_MEMORY, vx_buffer_create(device, 1ull << 40, VX_MEM_READ, &huge));
    EXPECT(VX_ERR_INVALID_VALUE, vx_enqueue_read(queue, out, buffer, 1, sizeof out, IN_ORDER));
    WORKS(vx_kernel_retain(good.kernel));
    WORKS(vx_kernel_release(good.kernel));
    WORKS(vx_kernel_release(good.kernel));
    EXPECT(VX_ERR_INVALID_HANDLE, vx_kernel_release(good.kernel));
}

static void transfers(void) {
    char text[17] = "", *mapped;
    vx_buffer_h other;
    uint64_t before, after;
    WORKS(vx_device_memory_info(device, NULL, &before));
    WORKS(vx_buffer_create(device, 16, VX_MEM_READ_WRITE | VX_MEM_PHYS, &other));
    WORKS(vx_enqueue_fill_buffer(queue, buffer, 0, 16, ".-", 2, IN_ORDER));
    vx_rect_info_t square = {sizeof square, NULL, {1, 1, 0}, {1, 0, 0}, {2, 2, 1}, 4, 0, 3, 0};
    WORKS(vx_enqueue_write_rect(queue, buffer, "xabxcd", &square, IN_ORDER));
    WORKS(vx_enqueue_copy(queue, other, 0, buffer, 0, 16, IN_ORDER));
    vx_rect_info_t corner = {sizeof corner, NULL, {0, 0, 0}, {1, 1, 0}, {1, 2, 1}, 15, 0, 4, 0};
    WORKS(vx_enqueue_copy_rect(queue, buffer, other, &corner, IN_ORDER));
    corner.buffer_row_pitch = 16;
    EXPECT(VX_ERR_INVALID_VALUE, vx_enqueue_copy_rect(queue, other, buffer, &corner, IN_ORDER));
    WORKS(vx_buffer_release(other));
    WORKS(vx_enqueue_map(queue, buffer, 2, 2, VX_MEM_WRITE, IN_ORDER, (void **)&mapped));
    WORKS(vx_queue_finish(queue, FOREVER));
    mapped[0] = 'M';
    WORKS(vx_enqueue_unmap(queue, buffer, mapped, IN_ORDER));
    WORKS(vx_enqueue_read_rect(queue, text, buffer, &square, IN_ORDER));
    WORKS(vx_queue_finish(queue, FOREVER));
    EXPECT(0, memcmp(text, "\0ab\0cd", 7));
    WORKS(vx_buffer_map(buffer, 0, 16, VX_MEM_READ, (void **)&mapped));
    EXPECT(0, memcmp(mapped, "a-M-.ab-.cd-.-.c", 16));
    WORKS(vx_buffer_unmap(buffer, mapped));
    EXPECT(VX_ERR_INVALID_VALUE, vx_buffer_unmap(buffer, mapped));
    WORKS(vx_device_memory_info(device, NULL, &after));
    EXPECT(before, after);
}

static void events(void) {
    vx_queue_h timed;
    vx_queue_info_t profiling = {sizeof profiling, NULL, VX_QUEUE_PRIORITY_HIGH, VX_QUEUE_PROFILING_ENABLE};
    vx_event_h timeline, launched, read;
    vx_profile_info_t times;
    uint64_t value, cycles;
    uint32_t setting = 0;
    WORKS(vx_queue_create(device, &profiling, &timed));
    WORKS(vx_event_create(device, &timeline));

    /* Nothing starts until the host says so, and then the two queues take turns. */
    vx_launch_info_t info = launch_of("main", 2, 2);
    vx_command_t batch[] = {{VX_COMMAND_DCR_WRITE, {.dcr = {VX_DCR_BASE_MPM_CLASS, 2}}},
                            {VX_COMMAND_LAUNCH, {&info}}};
    WORKS(vx_enqueue_wait_value(timed, timeline, 5, IN_ORDER));
    WORKS(vx_enqueue_commands(timed, batch, 2, 0, NULL, &launched));
    WORKS(vx_enqueue_wait_value(queue, timeline, 2, IN_ORDER));
    WORKS(vx_enqueue_fill_buffer(queue, buffer, 0, 16, "\0\1\0", 4, IN_ORDER));
    WORKS(vx_enqueue_signal(queue, timeline, 5, IN_ORDER));
    WORKS(vx_enqueue_barrier(queue, 1, &launched, NULL));
    WORKS(vx_enqueue_dcr_read(queue, VX_DCR_BASE_MPM_CLASS, &setting, IN_ORDER));
    WORKS(vx_enqueue_read(queue, out, buffer, 0, 16, 0, NULL, &read));
    WORKS(vx_queue_flush(queue));
    WORKS(vx_event_signal(timeline, 1));
    EXPECT(VX_ERR_TIMEOUT, vx_queue_finish(queue, 1000000));
    EXPECT(VX_ERR_NOT_SUPPORTED, vx_event_get_profiling(launched, &times));
    WORKS(vx_event_signal(timeline, 2));
    WORKS(vx_event_wait_values(2, (vx_event_h[]){timeline, read}, (uint64_t[]){5, 1}, FOREVER));
    EACH(4, 257 + i);
    EXPECT(2, setting);
    WORKS(vx_event_signal(timeline, 3));
    WORKS(vx_event_get_value(timeline, &value));
    EXPECT(5, value);

    WORKS(vx_event_get_profiling(launched, &times));
    WORKS(vx_mpm_query(device, 0, VX_CSR_MCYCLE, 0, &cycles));
    EXPECT(1, cycles > 0 && times.end_ns - times.start_ns == cycles);
    WORKS(vx_queue_release(timed));
    WORKS(vx_event_release(read));
    EXPECT(VX_ERR_INVALID_HANDLE, vx_enqueue_barrier(queue, 1, &read, NULL));

    /* The forms that 3.0 gave to functions of vortex.h. */
    WORKS(vx_dcr_read(device, VX_DCR_BASE_MPM_CLASS, 0, &setting));
    WORKS(vx_check_occupancy(device, lanes, capability(VX_CAPS_LOCAL_MEM_SIZE)));
    EXPECT(-1, vx_check_occupancy(device, lanes, capability(VX_CAPS_LOCAL_MEM_SIZE) + 1));
}

/* A failure reaches whoever waits for a later command, and then the queue works again. */
static void failures_of_kernels(void) {
    for (arguments.choice = 0; arguments.choice < 2; arguments.choice++) {
        out[0] = 99;
        EXPECT(VX_ERR_EVENT_FAILED, run(launch_of("fail", 1, 1)));
        EXPECT(99, out[0]);
        WORKS(vx_queue_finish(queue, FOREVER));
    }
    WORKS(run(launch_of("main", 1, 1)));
    EACH(1, 1);

    vx_launch_info_t endless = launch_of("fail", 1, 1);
    WORKS(vx_enqueue_launch(queue, &endless, IN_ORDER));
    EXPECT(VX_ERR_TIMEOUT, vx_queue_finish(queue, 50000000));
    WORKS(vx_dev_close(device));
    EXPECT(VX_ERR_INVALID_HANDLE, vx_queue_release(queue));
}

int main(void) {
    uint32_t count;
    WORKS(vx_device_count(&count));
    EXPECT(VX_ERR_INVALID_VALUE, vx_device_open(count, &device));
    WORKS(vx_device_open(0, &device));
    cores = capability(VX_CAPS_NUM_CORES), warps = capability(VX_CAPS_NUM_WARPS),
    lanes = capability(VX_CAPS_NUM_THREADS);
    WORKS(vx_queue_create(device, NULL, &queue));
    WORKS(vx_module_load_file(device, "kernel.vxbin", &module));
    WORKS(vx_buffer_create(device, sizeof out, VX_MEM_READ_WRITE, &buffer));
    WORKS(vx_buffer_address(buffer, &arguments.out));
    kernels();
    refusals();
    transfers();
    events();
    failures_of_kernels();
    return verdict();
}
