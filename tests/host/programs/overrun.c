/* Prints what vx_ready_wait returns for a store to the last word of a buffer, and to the one after it. */
#include <stdio.h>
#include <vortex.h>

int main(void) {
    vx_device_h device;
    vx_buffer_h kernel, buffer;
    if (vx_dev_open(&device) || vx_upload_kernel_file(device, "kernel.vxbin", &kernel) ||
        vx_mem_alloc(device, 3 * sizeof(int), VX_MEM_READ_WRITE, &buffer))
        return 1;
    for (int index = 2; index <= 3; index++) {
        if (vx_copy_to_dev(buffer, &index, 0, sizeof index) || vx_start(device, kernel, buffer))
            return 1;
        printf("%d\n", vx_ready_wait(device, VX_MAX_TIMEOUT));
    }
    return vx_dev_close(device);
}
