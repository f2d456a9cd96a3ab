// Follows the functions check_0, check_1 ... that harness.py writes.

#define TABLE_COLUMNS 5

static void run_check(uint check, uint first, uint stride, global uint *table, global uchar *data) {
    global uint *row = table + check * TABLE_COLUMNS;
    for (uint i = first; i < row[0]; i += stride) {
#define CHECK(index) case index: check_##index(i, row, data); break;
        switch (check) { EACH_CHECK }
    }
}

#ifdef ON_HOST
void evaluate_all(global uint *table, global uchar *data, uint checks) {
    for (uint check = 0; check < checks; check++) run_check(check, 0, 1, table, data);
}
#else
kernel void evaluate(global uint *table, global uchar *data) {
    run_check(get_global_id(1), get_global_id(0), get_global_size(0), table, data);
}
#endif
