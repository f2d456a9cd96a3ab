// Objects that kernels make and take, and kernels that the host keeps in pointers.
#include <cuComplex.h>

#include "check.cuh"

struct Term {
    __device__ virtual int at(int x) const { return x; }
    __device__ virtual ~Term() {}
};

struct Table : Term {
    int *values;
    __device__ Table(int count) : values(new int[count]) {
        for (int index = 0; index < count; index++) values[index] = count + index;
    }
    __device__ int at(int x) const override { return values[x]; }
    __device__ ~Table() { delete[] values; }
};

__global__ void create(Term **terms) {
    int me = blockIdx.x * blockDim.x + threadIdx.x;
    terms[me] = me % 3 ? new Table(me + 1) : new Term;
    CHECK(size_t(terms[me]) % 16 == 0);
}

__global__ void destroy(Term **terms) {
    int other = 39 - blockIdx.x * blockDim.x - threadIdx.x;
    CHECK(terms[other]->at(other) == (other % 3 ? 2 * other + 1 : other));
    delete terms[other];
}

// In all, more than the heap holds.
__global__ void borrow() {
    CHECK(!malloc(64 << 20));
    for (int trip = 0; trip < 5; trip++) {
        volatile int *room = (int *)malloc(130000);
        room[0] = threadIdx.x, room[32499] = trip;
        CHECK(room[0] == threadIdx.x && room[32499] == trip);
        free((void *)room);
    }
}

struct Point {
    int x = -1, y = -1;
};

// No thread runs the constructors, or a late one would undo what the others wrote.
template <int count> __global__ void share() {
    static __shared__ Point points[count],
        last;
    points[threadIdx.x].x = threadIdx.x, last.y = 7;
    __syncthreads();
    CHECK(points[count - 1 - threadIdx.x].x == count - 1 - threadIdx.x && last.y == 7);
}

// It is not trivial to copy.
struct Turn {
    char tag = 't';
    cuFloatComplex by[2];
    Turn(float x, float y) : by{make_cuComplex(x, y), make_cuComplex(0, 2)} {}
    __host__ __device__ Turn(const Turn &other) : by{other.by[0], other.by[1]} {}
};
typedef const Turn Given;

template <int which> __global__ void turn(short before, Given turn, cuFloatComplex *z) {
    *z = which ? cuCdivf(*z, turn.by[1]) : cuCmulf(*z, turn.by[0]);
    CHECK(before == -7 && turn.tag == 't');
}

int main() {
    Term **terms = managed<Term *>(40);
    void (*steps[])(Term **) = {create, destroy, create, destroy};
    for (auto step : steps) RUN(step<<<2, 20>>>(terms));
    RUN(borrow<<<2, 20>>>());
    RUN(share<100><<<1, 100>>>());

    cuFloatComplex *z = managed<cuFloatComplex>(1);
    cudaDeviceSynchronize();
    *z = make_cuComplex(1, 2);
    void (*turns[])(short, Turn, cuFloatComplex *) = {turn<0>, turn<1>};
    for (auto each : turns) RUN(each<<<1, 1>>>(-7, Turn(3, 4), z));
    EXPECT(true, cuCrealf(*z) == 5 && cuCimagf(*z) == 2.5f);
    return verdict();
}
