/* Adds up `count` values in three steps: within an item, within a sub-group, and within a group. */
kernel void sum(global const int *values, uint count, local int *parts, global int *total) {
    int mine = 0;
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        mine += values[i];

    /* A sub-group is a warp, so this runs on the shuffle hardware. */
    mine = sub_group_reduce_add(mine);
    if (get_sub_group_local_id() == 0)
        parts[get_sub_group_id()] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (get_local_id(0) == 0) {
        for (uint part = 1; part < get_num_sub_groups(); part++)
            mine += parts[part];
        atomic_add(total, mine);
    }
}
