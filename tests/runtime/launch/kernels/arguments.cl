typedef struct {
    char tag;
    long big;
    float3 point;
    short pair[2];
} record;

typedef float real;
enum colour { RED, GREEN };

kernel void scalars(global long *out, char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h,
                    real i, enum colour j) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g, out[7] = h;
    out[8] = i * 4, out[9] = j;
}

kernel void vectors(global float *out, char flag, float3 point, uchar2 bytes, long16 longs) {
    vstore3(point * flag, 0, out);
    out[3] = bytes.x * bytes.y;
    out[4] = longs.sf - longs.s0;
}

/* Each item changes its own copy. */
kernel void structure(global record *out, char before, record value, char after) {
    value.pair[get_global_id(0) & 1] += get_global_id(0) + before * after;
    out[get_global_id(0)] = value;
}

constant int squares[] = {0, 1, 4, 9, 16, 25, 36, 49};

kernel void constants(global int *out, constant int *table) {
    out[get_global_id(0)] = squares[table[get_global_id(0)]];
}

kernel void private_sort(global int *rows) {
    int row[12];
    rows += 12 * get_global_id(0);
    for (int i = 0; i < 12; i++) {
        int value = rows[i], j = i;
        for (; j && row[j - 1] > value; j--)
            row[j] = row[j - 1];
        row[j] = value;
    }
    for (int i = 0; i < 12; i++)
        rows[i] = row[i];
}

kernel void large_private(global int *x) {
    volatile int array[20000];
    array[x[get_global_id(0)]] = get_global_id(0);
    x[get_global_id(0)] = array[x[get_global_id(0)]];
}

kernel void longs(global const long *a, global const long *b, global long4 *out) {
    size_t i = get_global_id(0);
    out[i] = (long4)(a[i] * b[i], a[i] / b[i], a[i] % b[i], (long)(float)a[i] >> (b[i] & 63));
}

kernel void add(global const int *a, global const int *b, global int *sum) {
    sum[get_global_id(0)] = a[get_global_id(0)] + (b ? b[get_global_id(0)] : -1);
}

kernel void two_outputs(global int *a, global int *b) { a[0] = 1, b[1] = 2; }

typedef struct {
    int words[100];
} text;

/* The copy becomes a call of memcpy, and the loop must not become one of wcslen. */
kernel void length_of(global const text *in, global int *out) {
    text own = in[get_global_id(0)];
    own.words[out[get_global_id(0)]] = 0;
    int *end = own.words;
    while (*end)
        end++;
    out[get_global_id(0)] = 100 * (end - own.words);
}
