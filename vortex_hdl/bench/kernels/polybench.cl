/* Our own kernels for PolyBench's computations, written from their definitions: a work-item for each result,
   and no tiles. Matrices are n x n, by rows. bench/polybench/computations.py puts them together. */
#define ROW ((int)get_global_id(1))
#define COLUMN ((int)get_global_id(0))
#define ITEM ((int)get_global_id(0))

/* c = alpha a b + beta c */
kernel void product(global const float *a, global const float *b, global float *c, float alpha, float beta,
                    int n) {
    int i = ROW, j = COLUMN;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = alpha * sum + beta * c[i * n + j];
}

/* The lower triangle of c = alpha a a' + beta c */
kernel void rank_k(global const float *a, global float *c, float alpha, float beta, int n) {
    int i = ROW, j = COLUMN;
    if (j > i)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[i * n + k] * a[j * n + k];
    c[i * n + j] = alpha * sum + beta * c[i * n + j];
}

/* The lower triangle of c = alpha (a b' + b a') + beta c */
kernel void rank_2k(global const float *a, global const float *b, global float *c, float alpha, float beta,
                    int n) {
    int i = ROW, j = COLUMN;
    if (j > i)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[j * n + k] + b[i * n + k] * a[j * n + k];
    c[i * n + j] = alpha * sum + beta * c[i * n + j];
}

/* y += alpha a x */
kernel void times_vector(global const float *a, global const float *x, global float *y, float alpha, int n) {
    int i = ITEM;
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[i * n + j] * x[j];
    y[i] += alpha * sum;
}

/* y += alpha a' x */
kernel void transposed_times_vector(global const float *a, global const float *x, global float *y,
                                    float alpha, int n) {
    int j = ITEM;
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i * n + j] * x[i];
    y[j] += alpha * sum;
}

/* y = alpha a x + beta b x */
kernel void two_times_vector(global const float *a, global const float *b, global const float *x,
                             global float *y, float alpha, float beta, int n) {
    int i = ITEM;
    float of_a = 0, of_b = 0;
    for (int j = 0; j < n; j++) {
        of_a += a[i * n + j] * x[j];
        of_b += b[i * n + j] * x[j];
    }
    y[i] = alpha * of_a + beta * of_b;
}

/* a += u1 v1' + u2 v2' */
kernel void add_outer_products(global float *a, global const float *u1, global const float *v1,
                               global const float *u2, global const float *v2, int n) {
    int i = ROW, j = COLUMN;
    a[i * n + j] += u1[i] * v1[j] + u2[i] * v2[j];
}

kernel void add_vector(global float *x, global const float *z) { x[ITEM] += z[ITEM]; }

/* Each column of `data` is a variable, and each row a sample. */
kernel void column_means(global const float *data, global float *means, int n) {
    int j = ITEM;
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += data[i * n + j];
    means[j] = sum / n;
}

/* A variable that hardly varies counts as having a deviation of 1. */
kernel void column_deviations(global const float *data, global const float *means, global float *deviations,
                              int n) {
    int j = ITEM;
    float sum = 0;
    for (int i = 0; i < n; i++) {
        float apart = data[i * n + j] - means[j];
        sum += apart * apart;
    }
    float deviation = sqrt(sum / n);
    deviations[j] = deviation <= 0.1f ? 1 : deviation;
}

kernel void centre(global float *data, global const float *means, int n) {
    data[ROW * n + COLUMN] -= means[COLUMN];
}

kernel void standardise(global float *data, global const float *means, global const float *deviations, int n) {
    int at = ROW * n + COLUMN;
    data[at] = (data[at] - means[COLUMN]) / deviations[COLUMN];
}

/* result = scale data' data, which is symmetric */
kernel void column_products(global const float *data, global float *result, float scale, int n) {
    int i = ROW, j = COLUMN;
    if (j < i)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += data[k * n + i] * data[k * n + j];
    result[i * n + j] = result[j * n + i] = scale * sum;
}

/* Step k of the modified Gram-Schmidt method is these three, of which the first has one work-item. */
kernel void column_length(global const float *a, global float *r, int k, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i * n + k] * a[i * n + k];
    r[k * n + k] = sqrt(sum);
}

kernel void unit_column(global const float *a, global const float *r, global float *q, int k, int n) {
    q[ITEM * n + k] = a[ITEM * n + k] / r[k * n + k];
}

kernel void project_out(global float *a, global float *r, global const float *q, int k, int n) {
    int j = k + 1 + ITEM;
    float along = 0;
    for (int i = 0; i < n; i++)
        along += q[i * n + k] * a[i * n + j];
    r[k * n + j] = along;
    for (int i = 0; i < n; i++)
        a[i * n + j] -= q[i * n + k] * along;
}

kernel void smooth(global const float *from, global float *to, int n) {
    int i = ROW, j = COLUMN, at = i * n + j;
    if (i > 0 && j > 0 && i < n - 1 && j < n - 1)
        to[at] = 0.2f * (from[at] + from[at - 1] + from[at + 1] + from[at - n] + from[at + n]);
}

/* A step of a wave in two dimensions, which `source` drives along the first row. */
kernel void electric_field(global float *ex, global float *ey, global const float *hz,
                           global const float *source, int step, int n) {
    int i = ROW, j = COLUMN, at = i * n + j;
    ey[at] = i ? ey[at] - 0.5f * (hz[at] - hz[at - n]) : source[step];
    if (j)
        ex[at] -= 0.5f * (hz[at] - hz[at - 1]);
}

kernel void magnetic_field(global const float *ex, global const float *ey, global float *hz, int n) {
    int i = ROW, j = COLUMN, at = i * n + j;
    if (i < n - 1 && j < n - 1)
        hz[at] -= 0.7f * (ex[at + 1] - ex[at] + ey[at + n] - ey[at]);
}
