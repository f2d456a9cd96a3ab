/* Every function of vortex.h, called rightly and wrongly. Runs with the kernel of vortex_kernel.c. */
#include <VX_config.h>
#include <VX_types.h>
#include <string.h>
#include <vortex.h>

#include "expect.h"

#define WORKS(call) EXPECT(0, call)
#define FAILS(call) EXPECT(-1, call)

static vx_device_h device;
static uint64_t cores;

static uint64_t capability(uint32_t id) {
    uint64_t value = 0;
    WORKS(vx_dev_caps(device, id, &value));
    return value;
}

static void capabilities(void) {
    uint64_t value, flags = capability(VX_CAPS_ISA_FLAGS), local = capability(VX_CAPS_LOCAL_MEM_SIZE);
    cores = capability(VX_CAPS_NUM_CORES);
    EXPECT(4, cores);
    EXPECT(2, capability(VX_CAPS_NUM_WARPS));
    EXPECT(2, capability(VX_CAPS_NUM_THREADS));
    EXPECT(64, capability(VX_CAPS_CACHE_LINE_SIZE));
    EXPECT(4096, local);
    EXPECT(capability(VX_CAPS_GLOBAL_MEM_SIZE),
           capability(VX_CAPS_NUM_MEM_BANKS) * capability(VX_CAPS_MEM_BANK_SIZE));
    EXPECT(32, VX_ISA_ARCH(flags));
    EXPECT(VX_ISA_STD_A | VX_ISA_STD_F, flags & (VX_ISA_STD_A | VX_ISA_STD_C | VX_ISA_STD_D | VX_ISA_STD_F));
    EXPECT(0, flags & (VX_ISA_STD_V | VX_ISA_EXT_TCU));
    EXPECT(VX_ISA_EXT_ICACHE | VX_ISA_EXT_DCACHE | VX_ISA_EXT_LMEM | VX_ISA_EXT_ZICOND, flags >> 32 << 32);
    FAILS(vx_dev_caps(device, 18, &value));
    FAILS(vx_dev_caps(device, 0, NULL));
    FAILS(vx_dev_caps(NULL, 0, &value));
    FAILS(vx_dev_caps(&value, 0, &value));

    uint32_t share;
    WORKS(vx_check_occupancy(device, 2, &share));
    EXPECT(local / 2, share);
    WORKS(vx_check_occupancy(device, 3, &share));
    EXPECT(local, share);
    WORKS(vx_check_occupancy(device, 4, NULL));
    FAILS(vx_check_occupancy(device, 5, &share));
    FAILS(vx_check_occupancy(device, 0, &share));
}

static void memory(void) {
    vx_buffer_h buffer, other;
    uint64_t address, used, used_before, free_bytes;
    char text[8] = "";
    WORKS(vx_mem_info(device, NULL, &used_before));
    FAILS(vx_mem_alloc(device, 0, VX_MEM_READ, &buffer));
    FAILS(vx_mem_alloc(device, 1ull << 40, VX_MEM_READ, &buffer));
    FAILS(vx_mem_alloc(device, 4, VX_MEM_READ, NULL));
    WORKS(vx_mem_alloc(device, 100, VX_MEM_READ_WRITE, &buffer));
    WORKS(vx_mem_address(buffer, &address));
    EXPECT(1, address >= USER_BASE_ADDR && address % 64 == 0);
    WORKS(vx_mem_info(device, &free_bytes, &used));
    EXPECT(1, used >= used_before + 100 && free_bytes + used == capability(VX_CAPS_GLOBAL_MEM_SIZE));

    WORKS(vx_copy_to_dev(buffer, "vortex", 94, 6));
    WORKS(vx_copy_from_dev(text, buffer, 97, 3));
    EXPECT(0, strcmp(text, "tex"));
    FAILS(vx_copy_to_dev(buffer, "vortex", 95, 6));
    FAILS(vx_copy_from_dev(text, buffer, UINT64_MAX, 2));
    FAILS(vx_copy_from_dev(NULL, buffer, 0, 2));
    FAILS(vx_copy_from_dev(text, device, 0, 2));
    WORKS(vx_upload_bytes(device, "abcdefg", 8, &other));
    WORKS(vx_copy_dev_to_dev(other, 1, buffer, 94, 3));
    WORKS(vx_copy_dev_to_dev(other, 2, other, 0, 4));
    WORKS(vx_copy_from_dev(text, other, 0, 8));
    EXPECT(0, strcmp(text, "avavorg"));
    FAILS(vx_copy_dev_to_dev(other, 5, buffer, 0, 4));
    FAILS(vx_copy_dev_to_dev(buffer, 0, other, 1, UINT64_MAX));
    WORKS(vx_mem_free(other));
    WORKS(vx_mem_access(buffer, 50, 50, VX_MEM_READ));
    FAILS(vx_mem_access(buffer, 50, 51, VX_MEM_READ));

    FAILS(vx_mem_reserve(device, address + 96, 64, VX_MEM_READ, &other));
    FAILS(vx_mem_reserve(device, 0xFFFFFFC0, 128, VX_MEM_READ, &other));
    FAILS(vx_mem_reserve(device, STACK_BASE_ADDR - 64, 64, VX_MEM_READ, &other));
    FAILS(vx_mem_reserve(device, UINT64_MAX, 2, VX_MEM_READ, &other));
    WORKS(vx_mem_free(buffer));
    FAILS(vx_mem_free(buffer));
    FAILS(vx_mem_address(buffer, &address));
    WORKS(vx_mem_free(NULL));
    WORKS(vx_mem_info(device, NULL, &used));
    EXPECT(used_before, used);
    WORKS(vx_mem_reserve(device, address + 96, 64, VX_MEM_READ, &other));
    WORKS(vx_mem_reserve(device, IO_MPM_ADDR, 64, VX_MEM_READ_WRITE, &other));
    WORKS(vx_mem_free(other));

    WORKS(vx_upload_file(device, "kernel.vxbin", &buffer));
    WORKS(vx_copy_from_dev(&address, buffer, 0, 8));
    EXPECT(STARTUP_ADDR, address);
    FAILS(vx_upload_file(device, "missing.bin", &buffer));
    FAILS(vx_upload_file(device, ".", &buffer));
    FAILS(vx_upload_bytes(device, NULL, 4, &buffer));
    FAILS(vx_upload_kernel_bytes(device, "short", 5, &buffer));
}

/* The kernel reads one word: 0 spins until that changes, 1 returns, and 2 faults. */
static void runs(void) {
    vx_buffer_h kernel, again, word;
    uint32_t orders[] = {0, 1, 2}, value;
    uint64_t address, count, total, sum = 0;
    WORKS(vx_ready_wait(device, 0));
    WORKS(vx_upload_kernel_file(device, "kernel.vxbin", &kernel));
    FAILS(vx_upload_kernel_file(device, "kernel.vxbin", &again));
    WORKS(vx_upload_bytes(device, &orders[2], 4, &word));
    FAILS(vx_start(device, NULL, word));
    FAILS(vx_start(device, kernel, NULL));

    WORKS(vx_start(device, kernel, word));
    FAILS(vx_ready_wait(device, VX_MAX_TIMEOUT));

    WORKS(vx_copy_to_dev(word, &orders[0], 0, 4));
    WORKS(vx_start(device, kernel, word));
    FAILS(vx_ready_wait(device, 20));
    FAILS(vx_ready_wait(device, 0));
    WORKS(vx_copy_to_dev(word, &orders[1], 0, 4));
    WORKS(vx_ready_wait(device, VX_MAX_TIMEOUT));

    WORKS(vx_start(device, kernel, word));
    WORKS(vx_start(device, kernel, word));
    WORKS(vx_ready_wait(device, UINT64_MAX));
    for (uint32_t core = 0; core < cores; core++) {
        WORKS(vx_mpm_query(device, VX_CSR_MINSTRET, core, &count));
        EXPECT(1, count > 0);
        sum += count;
    }
    WORKS(vx_mpm_query(device, VX_CSR_MINSTRET, 0xFFFFFFFF, &total));
    EXPECT(sum, total);
    FAILS(vx_mpm_query(device, VX_CSR_MCYCLE, cores, &count));
    FAILS(vx_mpm_query(device, 0xB20, 0, &count));
    FILE *report = tmpfile();
    unsigned long long instructions = 0, cycles = 0;
    WORKS(vx_dump_perf(device, report));
    rewind(report);
    EXPECT(2, fscanf(report, "PERF: instrs=%llu, cycles=%llu, IPC=", &instructions, &cycles));
    /* The kernel saves its counters a few instructions before it ends. */
    EXPECT(1, instructions >= total && instructions < total + 200 * cores && cycles > 0);

    WORKS(vx_mem_address(word, &address));
    WORKS(vx_dcr_read(device, VX_DCR_BASE_STARTUP_ARG0, &value));
    EXPECT(address, value);
    WORKS(vx_dcr_write(device, VX_DCR_BASE_MPM_CLASS, 2));
    WORKS(vx_dcr_read(device, VX_DCR_BASE_MPM_CLASS, &value));
    EXPECT(2, value);
    FAILS(vx_dcr_read(device, 0x999, &value));

    vx_device_h second;
    WORKS(vx_dev_open(&second));
    WORKS(vx_upload_kernel_file(second, "kernel.vxbin", &again));
    FAILS(vx_start(second, again, word));
    FAILS(vx_copy_dev_to_dev(word, 0, again, 0, 4));
    WORKS(vx_dev_close(second));

    /* A host that gives up on a kernel can still clean up. */
    WORKS(vx_copy_to_dev(word, &orders[0], 0, 4));
    WORKS(vx_start(device, kernel, word));
    WORKS(vx_mem_free(word));
    WORKS(vx_dev_close(device));
    FAILS(vx_dev_close(device));
    FAILS(vx_mem_address(kernel, &address));
}

int main(void) {
    FAILS(vx_dev_open(NULL));
    WORKS(vx_dev_open(&device));
    capabilities();
    memory();
    runs();
    return verdict();
}
