/* The loops of a kernel whose items never cooperate. Such items need not run beside their group, so the
 * threads stride through the whole range. */
#include "loops.h"

INLINE void place_in_range(struct item *item, uint dimension, uint id, constant uint *local_size) {
    uint position = id - item->launch->global_offset[dimension];
    item->global_id[dimension] = id;
    item->local_id[dimension] = take_digit(&position, local_size);
    item->group_id[dimension] = position;
}

INLINE void run_item(launch_t launch, invoke_t invoke, uint x, uint y, uint z) {
    struct item item = {launch};
    place_in_range(&item, 0, x, launch->local_x);
    place_in_range(&item, 1, y, launch->local_y);
    place_in_range(&item, 2, z, launch->local_z);
    invoke(&item, launch);
}

/* If it knew that the end is fixed, the compiler would add a counter to count down to it. If nothing here
 * seemed to read memory, it would move a store that all items make out of the loop, and lose its source line.
 */
INLINE uint next_trip(launch_t launch, uint end) {
    __asm__("" : "+r"(end) : "m"(launch->entry));
    return end;
}

INLINE void run_line(launch_t launch, invoke_t invoke, uint thread) {
    uint first = launch->global_offset[0] + thread, repeats = launch->repeats;
    uint end = launch->global_offset[0] + end_of_units(launch, thread);
    if (first == end)
        return;
#pragma nounroll
    do {
        uint x = first;
#pragma nounroll
        do {
            run_item(launch, invoke, x, 0, 0);
            end = next_trip(launch, end);
        } while ((x += launch->round_units) != end);
    } while (--repeats);
}

/* The threads form a tile, which moves through the range with y fastest. So what a kernel computes from x
 * alone leaves the inner loop, and its addresses move by a fixed step. */
INLINE void run_tiles(launch_t launch, invoke_t invoke, uint thread) {
    uint first[3];
    unravel(first, thread, launch->tile_x, launch->tile_y);
    if (thread >= launch->round_units)
        return;
    uint step_y = launch->tile_y[0], first_y = launch->global_offset[1] + first[1];
    uint end_y = first_y + (quotient(launch->global_y[0] - 1 - first[1], launch->tile_y) + 1) * step_y;
    uint z = first[2];
#pragma nounroll
    do {
        uint x = first[0];
#pragma nounroll
        do {
            uint y = first_y;
#pragma nounroll
            do {
                run_item(launch, invoke, launch->global_offset[0] + x, y, launch->global_offset[2] + z);
                end_y = next_trip(launch, end_y);
            } while ((y += step_y) != end_y);
        } while ((x += launch->tile_x[0]) < launch->global_x[0]);
    } while ((z += launch->tile_z) < launch->global_z[0]);
}

/* `rank` counts the dimensions that the kernel asks about. */
LOOP void __run_items(launch_t launch, invoke_t invoke, uint rank) {
    uint thread = CSR(CORE_ID) * launch->core_units + core_thread();
    if (rank == 1)
        run_line(launch, invoke, thread);
    else
        run_tiles(launch, invoke, thread);
    stop_lanes();
}
