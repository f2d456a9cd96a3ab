#include <stdio.h>
#include <vx_print.h>

#include "kernel/serial.h"

struct number {
    int value, base;
};

static void print_digits(unsigned value, unsigned base) {
    char digits[32];
    int count = 0;
    do {
        digits[count++] = "0123456789abcdefghijklmnopqrstuvwxyz"[value % base];
        value /= base;
    } while (value);
    while (count)
        putchar(digits[--count]);
}

static void print_number(void *argument) {
    const struct number *number = argument;
    unsigned base = number->base >= 2 && number->base <= 36 ? number->base : 10;
    unsigned value = number->value;
    if (base == 10 && number->value < 0) {
        putchar('-');
        value = -value;
    }
    print_digits(value, base);
}

void vx_putint(int value, int base) { vx_serial(print_number, &(struct number){value, base}); }

void vx_putfloat(float value, int precision) { vx_printf("%.*f", precision, value); }

void vx_putchar(int c) { putchar(c); }
