// The twins of the kernels of apps.cl.

#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

__global__ void matmul(const float *a, const float *b, float *c, int n) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y, column = X, row = Y;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

__global__ void reduce(const int *in, int *out) {
    __shared__ int part[256];
    int me = threadIdx.x;
    part[me] = in[X];
    for (int half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (me < half) part[me] += part[me + half];
    }
    if (me == 0) out[blockIdx.x] = part[0];
}

__global__ void scan(const int *in, int *out) {
    __shared__ int sums[256];
    int me = threadIdx.x;
    sums[me] = in[X];
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        int earlier = me >= step ? sums[me - step] : 0;
        __syncthreads();
        sums[me] += earlier;
    }
    out[X] = sums[me];
}

__global__ void histogram(const unsigned char *in, int *bins, int n) {
    __shared__ int counts[256];
    int me = threadIdx.x;
    counts[me] = 0;
    __syncthreads();
    for (int i = X; i < n; i += gridDim.x * blockDim.x) atomicAdd(&counts[in[i]], 1);
    __syncthreads();
    atomicAdd(&bins[me], counts[me]);
}

__global__ void spmv(const int *starts, const int *columns, const float *values, const float *x, float *y) {
    int row = X;
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
    y[row] = sum;
}

__global__ void heat(const float *in, float *out, int n) {
    int x = X, y = Y, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i]);
}

__global__ void bodies(const float4 *position, float4 *pull, int n) {
    __shared__ float4 tile[256];
    float4 mine = position[X], sum = {};
    for (int start = 0; start < n; start += 256) {
        tile[threadIdx.x] = position[start + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 256; k++) {
            float3 d = {tile[k].x - mine.x, tile[k].y - mine.y, tile[k].z - mine.z};
            float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 0.25f);
            float weight = tile[k].w * inverse * inverse * inverse;
            sum.x += d.x * weight, sum.y += d.y * weight, sum.z += d.z * weight;
        }
        __syncthreads();
    }
    pull[X] = sum;
}

__global__ void activate(const float *in, float *out, int n) {
    int i = X;
    if (i < n) out[i] = in[i] * tanhf(logf(1 + expf(in[i])));
}
