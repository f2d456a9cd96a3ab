// Every work-item applies every operation to one word each, and records what it saw there.

// The words are followed by a row of results for each.
#define WORDS 12
#define SEEN(word) data[WORDS + (word) * get_global_size(0) + get_global_id(0)]

#define CLASSIC(prefix, T, words)                                                              \
    SEEN(0) = prefix##add(words + 0, value);                                                   \
    SEEN(1) = prefix##sub(words + 1, value);                                                   \
    SEEN(2) = prefix##min(words + 2, value);                                                   \
    SEEN(3) = prefix##max(words + 3, value);                                                   \
    SEEN(4) = prefix##and(words + 4, value);                                                   \
    SEEN(5) = prefix##or(words + 5, value);                                                    \
    SEEN(6) = prefix##xor(words + 6, value);                                                   \
    SEEN(7) = prefix##xchg(words + 7, value);                                                  \
    T guess, seen = 0;                                                                         \
    do guess = seen; while ((seen = prefix##cmpxchg(words + 8, guess, guess ^ value)) != guess); \
    SEEN(8) = seen;                                                                            \
    SEEN(9) = prefix##inc(words + 9);                                                          \
    SEEN(10) = prefix##dec(words + 10);

#define HOW memory_order_relaxed, memory_scope_work_group
#define EXPLICIT(space, T, words)                                                              \
    volatile space atomic_##T *objects = (volatile space atomic_##T *)words;                   \
    SEEN(0) = atomic_fetch_add_explicit(objects + 0, value, HOW);                              \
    SEEN(1) = atomic_fetch_sub_explicit(objects + 1, value, HOW);                              \
    SEEN(2) = atomic_fetch_min_explicit(objects + 2, value, HOW);                              \
    SEEN(3) = atomic_fetch_max_explicit(objects + 3, value, HOW);                              \
    SEEN(4) = atomic_fetch_and_explicit(objects + 4, value, HOW);                              \
    SEEN(5) = atomic_fetch_or_explicit(objects + 5, value, HOW);                               \
    SEEN(6) = atomic_fetch_xor_explicit(objects + 6, value, HOW);                              \
    SEEN(7) = atomic_exchange_explicit(objects + 7, value, HOW);                               \
    T seen = 0;                                                                                \
    while (!atomic_compare_exchange_strong_explicit(objects + 8, &seen, seen ^ value,          \
                                                    memory_order_relaxed, HOW)) {}             \
    SEEN(8) = seen;                                                                            \
    /* A load and a store, which only the lock makes one operation. */                         \
    volatile space atomic_flag *lock = (volatile space atomic_flag *)(words + 11);             \
    while (atomic_flag_test_and_set_explicit(lock, HOW)) {}                                    \
    SEEN(9) = seen = atomic_load_explicit(objects + 9, HOW);                                   \
    atomic_store_explicit(objects + 9, seen + 1, HOW);                                         \
    atomic_flag_clear_explicit(lock, HOW);                                                     \
    SEEN(10) = atomic_fetch_sub_explicit(objects + 10, 1, HOW);

#define KERNELS(name, T, on_global, on_local)                                                  \
    kernel void name##_global_##T(global T *data, global const T *values) {                    \
        T value = values[get_global_id(0)];                                                    \
        on_global                                                                              \
    }                                                                                          \
    kernel void name##_local_##T(global T *data, global const T *values) {                     \
        local T words[WORDS];                                                                  \
        size_t i = get_global_id(0);                                                           \
        T value = values[i];                                                                   \
        if (i < WORDS) words[i] = data[i];                                                     \
        barrier(CLK_LOCAL_MEM_FENCE);                                                          \
        on_local                                                                               \
        barrier(CLK_LOCAL_MEM_FENCE);                                                          \
        if (i < WORDS) data[i] = words[i];                                                     \
    }
#define EVERY_FORM(T)                                                                          \
    KERNELS(atomic, T, CLASSIC(atomic_, T, data), CLASSIC(atomic_, T, words))                  \
    KERNELS(atom, T, CLASSIC(atom_, T, data), CLASSIC(atom_, T, words))                        \
    KERNELS(explicit, T, EXPLICIT(global, T, data), EXPLICIT(local, T, words))

EVERY_FORM(int)
EVERY_FORM(uint)

#define WIDE_FORMS(T)                                                                          \
    KERNELS(atom, T, CLASSIC(atom_, T, data), CLASSIC(atom_, T, words))                        \
    KERNELS(explicit, T, EXPLICIT(global, T, data), EXPLICIT(local, T, words))

WIDE_FORMS(long)
WIDE_FORMS(ulong)

// Every step carries into the high word, so a torn update would show.
kernel void tickets(global ulong *counter, global ulong *seen) {
    seen[get_global_id(0)] = atom_add(counter, 0xffffffffUL);
}

// Clang declares these only for an extension that SPIR-V can use without.
#define FLOAT_FETCH(operation) \
    __attribute__((overloadable)) float atomic_fetch_##operation(volatile global atomic_float *, float);
FLOAT_FETCH(add) FLOAT_FETCH(sub) FLOAT_FETCH(min) FLOAT_FETCH(max)

kernel void floats(global float *data, global const float *values) {
    volatile global atomic_float *objects = (volatile global atomic_float *)data;
    float value = values[get_global_id(0)];
    SEEN(0) = atomic_fetch_add(objects + 0, value);
    SEEN(1) = atomic_fetch_sub(objects + 1, value);
    SEEN(2) = atomic_fetch_min(objects + 2, value);
    SEEN(3) = atomic_fetch_max(objects + 3, value);
    SEEN(7) = atomic_xchg(data + 7, value);
}
