// vload and vstore at offsets from barely aligned pointers, through every address space.

#define ITEMS 4
#define ROOM (16 * (ITEMS + 1))

// Vector i of `source` goes to vector ITEMS - 1 - i of `target`.
#define RELAY(name, storage, element, load, store, skew)                                      \
    kernel void name(constant storage *source, global storage *middle, global storage *target) { \
        size_t i = get_global_id(0);                                                          \
        local storage shared[ROOM] __attribute__((aligned(32)));                              \
        storage own[ROOM] __attribute__((aligned(32)));                                       \
        store(load(i, (constant element *)(source + skew)), i, (local element *)(shared + skew)); \
        barrier(CLK_LOCAL_MEM_FENCE);                                                         \
        store(load(ITEMS - 1 - i, (local element *)(shared + skew)), i, (element *)(own + skew)); \
        store(load(i, (element *)(own + skew)), i, (global element *)(middle + skew));        \
        barrier(CLK_GLOBAL_MEM_FENCE);                                                        \
        store(load(i, (global element *)(middle + skew)), i, (global element *)(target + skew)); \
    }

#define PLAIN(type, width) RELAY(type##width##_relay, type, type, vload##width, vstore##width, 1)
#define HALF(width) RELAY(half##width##_relay, ushort, half, vload_half##width, vstore_half##width, 1)
#define ALIGNED_HALF(width) \
    RELAY(aligned##width##_relay, ushort, half, vloada_half##width, vstorea_half##width, 0)

PLAIN(char, 3) PLAIN(uchar, 16) PLAIN(short, 2) PLAIN(ushort, 3) PLAIN(int, 4) PLAIN(uint, 8)
PLAIN(long, 3) PLAIN(ulong, 2) PLAIN(float, 3) PLAIN(float, 4)
HALF() HALF(3) HALF(8)
ALIGNED_HALF(2) ALIGNED_HALF(3)
