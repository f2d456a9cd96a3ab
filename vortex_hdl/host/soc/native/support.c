/* What a C library would give. */

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || UINT_MAX != 0xFFFFFFFF
#error "The CPU must be little-endian, with an int of 32 bits"
#endif

static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }
static uint32_t most(uint32_t a, uint32_t b) { return a > b ? a : b; }
static uint32_t ceiling(uint32_t count, uint32_t each) { return count / each + (count % each != 0); }
static uint32_t product(const uint32_t sizes[3]) { return sizes[0] * sizes[1] * sizes[2]; }
static uint64_t align(uint64_t value, uint32_t power_of_two) {
    return (value + power_of_two - 1) & -(uint64_t)power_of_two;
}

static uint32_t log2_up(uint32_t value) {
    uint32_t bits = 0;
    for (value = most(value, 1) - 1; value; value >>= 1)
        bits++;
    return bits;
}

static void copy(void *to, const void *from, size_t bytes) {
    for (size_t at = 0; at < bytes; at++)
        ((unsigned char *)to)[at] = ((const unsigned char *)from)[at];
}

static void clear(void *to, size_t bytes) {
    for (size_t at = 0; at < bytes; at++)
        ((unsigned char *)to)[at] = 0;
}

static int same_text(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

static uint32_t adler32(const unsigned char *data, size_t bytes) {
    const uint32_t modulus = 65521;
    uint32_t low = 1, high = 0;
    while (bytes--) {
        if ((low += *data++) >= modulus)
            low -= modulus;
        if ((high += low) >= modulus)
            high -= modulus;
    }
    return high << 16 | low;
}

/* Leaves a message, and returns `status`. In the format, %s takes text, and %u and %x take 32 bits. */
static enum vortex_status refuse(struct vortex_gpu *gpu, enum vortex_status status, const char *format, ...) {
    char *next = gpu->message, *const last = next + sizeof gpu->message - 1;
    va_list values;
    va_start(values, format);
    for (; *format; format++) {
        char digits[11], *first = digits + 10;
        const char *text;
        *first = 0;
        if (*format != '%') {
            *--first = *format;
            text = first;
        } else if (*++format == 's') {
            text = va_arg(values, const char *);
        } else {
            uint32_t number = va_arg(values, uint32_t), base = *format == 'x' ? 16 : 10;
            do
                *--first = "0123456789abcdef"[number % base];
            while (number /= base);
            text = first;
        }
        while (*text && next < last)
            *next++ = *text++;
    }
    *next = 0;
    va_end(values);
    return status;
}

/* A size for a message. */
static uint32_t shown(uint64_t bytes) { return bytes >> 32 ? UINT32_MAX : (uint32_t)bytes; }
