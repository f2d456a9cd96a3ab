/* What DPC++ emits for SYCL's shuffles, and for reductions with other operations. */
#define DECLARE __attribute__((overloadable, convergent))

DECLARE short4 intel_sub_group_shuffle(short4, uint);
DECLARE long intel_sub_group_shuffle_xor(long, uint);
DECLARE int intel_sub_group_shuffle_down(int, int, uint);
DECLARE int intel_sub_group_shuffle_up(int, int, uint);
DECLARE int work_group_reduce_mul(int);
DECLARE int work_group_scan_inclusive_xor(int);

kernel void exchange(global long *out) {
    int id = get_global_id(0);
    out += 6 * id;
    out[0] = intel_sub_group_shuffle((short4)(id, 1, 2, -id), 3u).w;
    out[1] = intel_sub_group_shuffle_xor((long)id << 33, 5u);
    out[2] = intel_sub_group_shuffle_down(id, id + 100, 3u);
    out[3] = intel_sub_group_shuffle_up(id + 100, id, 2u);
    out[4] = work_group_reduce_mul(id % 2 + 1);
    out[5] = work_group_scan_inclusive_xor(id);
}
