/* The launch descriptor: everything that an OpenCL program needs to know to run one kernel.
 *
 * A host puts it in memory at a multiple of 128 and writes its address to the ARGUMENT register.
 * docs/launch.md says how to choose the values. The Python launcher reads the layout from this file, so
 * keep to one `unsigned` field on a line.
 */
#pragma once

/* The kernel's arguments lie at this offset from the descriptor. */
#define ARGUMENTS_OFFSET 384

#ifndef __ASSEMBLER__

/* A divisor d is three words: d, ceil(2^(31 + s) / d), and s = ceil(log2 d). */
struct descriptor {
    unsigned entry;               /* where every thread goes, once it has a stack */
    unsigned stack_top;           /* as the launch register */
    unsigned stack_stride;        /* as the launch register */
    unsigned warps;               /* the warps to start on each core */

    /* Work is dealt out in rounds. A unit of work is an item, or a group if the kernel's items cooperate. */
    unsigned core_units;          /* units that one core takes in a round */
    unsigned round_units;         /* units that all cores take in a round */
    unsigned whole_units;         /* units in the whole rounds */
    unsigned last_units;          /* units left for a last, partial round */

    /* For items that do not cooperate. */
    unsigned repeats;             /* items in y and z, if the kernel never asks for those ids */
    unsigned tile_x[3];           /* otherwise the box of items that a round takes; x and y as divisors */
    unsigned tile_y[3];
    unsigned tile_z;

    unsigned pointer_high;        /* the upper half of the host's pointers to device memory */
    unsigned global_offset[3];
    unsigned dimensions;
    unsigned global_x[3];         /* the global size, as divisors */
    unsigned global_y[3];
    unsigned global_z[3];
    unsigned local_x[3];          /* the local size, as divisors */
    unsigned local_y[3];
    unsigned local_z[3];
    unsigned groups_x[3];         /* the number of groups, as divisors */
    unsigned groups_y[3];
    unsigned groups_z[3];

    /* For kernels whose items cooperate. */
    unsigned group_entry;         /* the kernel's own entry, to which `entry` leads */
    unsigned group_items;
    unsigned group_threads[3];    /* threads set aside for a group, as a divisor */
    unsigned group_warps;         /* warps that meet at a barrier */
    unsigned end_barrier;         /* added to a group's barrier number where the group ends */
    unsigned window_bytes;        /* distance between the local memories of a core's groups */
    unsigned lane_bits;           /* log2 of the lanes set aside for a sub-group */
    unsigned shuffle_control;     /* the clamp and segment fields that keep a shuffle within those lanes */
    unsigned busy_threads;        /* those of a slot's threads that have an item */

    /* For groups larger than a core, whose items are laid out in rows. */
    unsigned rows;
    unsigned row_items;
    unsigned rows_at_once[3];     /* the rows that a slot's threads cover, as a divisor */
    unsigned items_at_once;       /* and the items that they cover in each */
    unsigned context_offset;      /* where the contexts start in the group's local memory */
    unsigned context_spacing; /* from one thread's to the next thread's there; 0 if they are on the stacks */
    unsigned context_step;        /* from a thread's item to its next */
    unsigned context_row_step;    /* from its first item to its first in its next row */

    unsigned matrix_unit;         /* 1 to use the matrix unit, 0 for the software that stands in for it */
};

#endif

/* The start-up code's view of the first fields. */
#define DESCRIPTOR_ENTRY 0
#define DESCRIPTOR_STACK_TOP 4
#define DESCRIPTOR_STACK_STRIDE 8
#define DESCRIPTOR_WARPS 12

/* The room that the compiler leaves for a `struct item`. */
#define ITEM_BYTES 64

/* In warps.cl, the label of an item that has yet to start. Those of the barriers follow it. */
#define FIRST_BARRIER_LABEL 1048576
