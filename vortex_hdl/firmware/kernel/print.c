/* Output to the console. The hardware tags each byte with its thread, and the host assembles the lines. */
#include <VX_config.h>
#include <stdio.h>
#include <vx_intrinsics.h>
#include <vx_print.h>

#include "serial.h"
#include "support/format.h"

struct request {
    const char *format;
    va_list arguments;
    int length;
};

static void put_byte(int byte) {
    *(volatile char *)(IO_COUT_ADDR + __VX_READ_CSR(VX_CSR_MHARTID) % IO_COUT_SIZE) = byte;
}

static void put_in_console(struct sink *sink, char byte) {
    (void)sink;
    put_byte(byte);
}

static void print_request(void *argument) {
    struct request *request = argument;
    struct sink console = {put_in_console, 0};
    request->length = __vx_format(&console, request->format, request->arguments);
}

int vx_vprintf(const char *format, va_list arguments) {
    struct request request = {.format = format};
    va_copy(request.arguments, arguments);
    vx_serial(print_request, &request);
    va_end(request.arguments);
    return request.length;
}

int vx_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vx_vprintf(format, arguments);
    va_end(arguments);
    return length;
}

/* Weak, since programs for bare machines often bring their own. */
__attribute__((weak, alias("vx_printf"))) int printf(const char *format, ...);
__attribute__((weak, alias("vx_vprintf"))) int vprintf(const char *format, va_list arguments);

__attribute__((weak)) int putchar(int byte) {
    put_byte(byte);
    return (unsigned char)byte;
}

static void print_line(void *text) {
    for (const char *byte = text; *byte; byte++)
        put_byte(*byte);
    put_byte('\n');
}

__attribute__((weak)) int puts(const char *text) {
    vx_serial(print_line, text);
    return 1;
}
