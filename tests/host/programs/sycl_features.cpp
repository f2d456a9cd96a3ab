// SYCL's features, each against a computation on the host.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <sycl/sycl.hpp>
#include <vector>

#include "expect.h"

using namespace sycl;

constexpr int COUNT = 96, GROUP = 48;

static int value_of(int index) { return index * 37 % 101 - 50; }

static void ranges_and_accessors(queue &queue) {
    buffer<int, 3> box(range<3>(3, 5, 7));
    queue.submit([&](handler &handler) {
        accessor all(box, handler, write_only, no_init);
        handler.parallel_for(box.get_range(), [=](item<3> item) { all[item] = item.get_linear_id(); });
    });
    queue.submit([&](handler &handler) {
        accessor part(box, handler, range<3>(1, 2, 3), id<3>(2, 1, 4));
        handler.parallel_for(part.get_range(), [=](id<3> index) { part[index] *= -1; });
    });
    host_accessor result(box);
    for (int i = 0; i < 105; i++) {
        int z = i / 35, y = i / 7 % 5, x = i % 7;
        EXPECT(z == 2 && y >= 1 && y < 3 && x >= 4 ? -i : i, result[z][y][x]);
    }
}

// What one work-item learns from its group, or from its sub-group.
struct Collective {
    int size, broadcast, sum, greatest, inclusive, exclusive, any, all;
};

template <class Group>
static Collective collect(Group group, int x) {
    return {int(group.get_local_range()[0]),
            group_broadcast(group, x, 1),
            reduce_over_group(group, x, plus<>()),
            reduce_over_group(group, x, maximum<>()),
            inclusive_scan_over_group(group, x, plus<>()),
            exclusive_scan_over_group(group, x, plus<>()),
            any_of_group(group, x > 47),
            all_of_group(group, x > -45)};
}

static void check(const Collective &got, int index, int size) {
    std::vector<int> values(size);
    for (int i = 0; i < size; i++) values[i] = value_of(index / size * size + i);
    int before = std::accumulate(values.begin(), values.begin() + index % size, 0);
    auto [least, greatest] = std::minmax_element(values.begin(), values.end());
    EXPECT(size, got.size);
    EXPECT(values[1], got.broadcast);
    EXPECT(std::accumulate(values.begin(), values.end(), 0), got.sum);
    EXPECT(*greatest, got.greatest);
    EXPECT(before + value_of(index), got.inclusive);
    EXPECT(before, got.exclusive);
    EXPECT(*greatest > 47, got.any);
    EXPECT(*least > -45, got.all);
}

static void group_algorithms(queue &queue) {
    struct Result {
        Collective group, sub_group;
        int mirrored, left, right;
        signed char narrow;
        long wide;
    };
    buffer<Result> results(COUNT);
    queue.submit([&](handler &handler) {
        accessor out(results, handler, write_only, no_init);
        local_accessor<int> shared(GROUP, handler);
        handler.parallel_for(nd_range<1>(COUNT, GROUP), [=](nd_item<1> item) {
            const int x = value_of(item.get_global_id(0));
            const sub_group warp = item.get_sub_group();
            shared[item.get_local_id(0)] = x;
            group_barrier(item.get_group());
            out[item.get_global_id()] = {collect(item.get_group(), x),
                                         collect(warp, x),
                                         shared[GROUP - 1 - item.get_local_id(0)],
                                         shift_group_left(warp, x),
                                         shift_group_right(warp, x),
                                         permute_group_by_xor(warp, static_cast<signed char>(x), 1),
                                         select_from_group(warp, x * (1l << 40), 1)};
        });
    });
    const int lanes = queue.get_device().get_info<info::device::sub_group_sizes>().at(0);
    host_accessor got(results);
    for (int i = 0; i < COUNT; i++) {
        check(got[i].group, i, GROUP);
        check(got[i].sub_group, i, lanes);
        EXPECT(value_of(i / GROUP * GROUP + GROUP - 1 - i % GROUP), got[i].mirrored);
        if (i % lanes < lanes - 1) EXPECT(value_of(i + 1), got[i].left);
        if (i % lanes > 0) EXPECT(value_of(i - 1), got[i].right);
        EXPECT(value_of(i ^ 1), got[i].narrow);
        EXPECT(value_of(i - i % lanes + 1) * (1l << 40), got[i].wide);
    }
}

template <class Value, access::address_space SPACE = access::address_space::global_space>
using Atomic = atomic_ref<Value, memory_order::relaxed, memory_scope::device, SPACE>;

static void atomics(queue &queue) {
    struct Totals {
        int sum, least;
        float quarters;
    } totals{};
    Totals *device = malloc_device<Totals>(1, queue);
    queue.memset(device, 0, sizeof totals).wait();
    queue
        .submit([&](handler &handler) {
            local_accessor<int> partial(1, handler);
            handler.parallel_for(nd_range<1>(COUNT, GROUP), [=](nd_item<1> item) {
                const int x = value_of(item.get_global_id(0));
                if (item.get_group().leader()) partial[0] = 0;
                group_barrier(item.get_group());
                Atomic<int, access::address_space::local_space>{partial[0]} += x;
                Atomic<int>(device->least).fetch_min(x);
                Atomic<float>(device->quarters) += 0.25f;
                group_barrier(item.get_group());
                if (item.get_group().leader()) Atomic<int>(device->sum) += partial[0];
            });
        })
        .wait();
    queue.memcpy(&totals, device, sizeof totals).wait();
    free(device, queue);
    int sum = 0;
    for (int i = 0; i < COUNT; i++) sum += value_of(i);
    EXPECT(sum, totals.sum);
    EXPECT(-50, totals.least);
    EXPECT(COUNT, totals.quarters * 4);
}

static void math_on_device_memory(queue &queue) {
    std::vector<float> x(COUNT), y(COUNT);
    for (int i = 0; i < COUNT; i++) x[i] = (i + 1) / 16.0f;
    // Pointers inside a structure keep the host's layout.
    struct {
        char tag;
        float *in, *out;
    } arrays{1, malloc_device<float>(COUNT, queue), malloc_device<float>(2 * COUNT, queue)};
    event step = queue.memcpy(arrays.in, x.data(), COUNT * sizeof(float));
    step = queue.parallel_for(range<1>(COUNT), step, [=](id<1> i) {
        float v = arrays.in[i] * arrays.tag;
        arrays.out[i] =
            sycl::exp(-v) + sycl::sin(v) * sycl::log(v) + sycl::pow(v, 1.5f) + sycl::sqrt(v) + std::cos(v);
    });
    step = queue.copy(arrays.out, arrays.out + COUNT, COUNT, step);
    queue.copy(arrays.out + COUNT, y.data(), COUNT, step).wait();
    for (int i = 0; i < COUNT; i++) {
        double v = x[i], wanted = std::exp(-v) + std::sin(v) * std::log(v) + std::pow(v, 1.5) + std::sqrt(v) +
                                  std::cos(v);
        EXPECT(1, std::abs(y[i] - wanted) < 1e-5 * wanted);
    }
    free(arrays.in, queue);
    free(arrays.out, queue);
}

static void a_reduction_in_shared_memory(queue &queue) {
    int *values = malloc_host<int>(COUNT, queue), *sum = malloc_shared<int>(1, queue);
    std::iota(values, values + COUNT, 1);
    *sum = 1000;
    queue
        .parallel_for(range<1>(COUNT), reduction(sum, plus<>()),
                      [=](id<1> i, auto &total) { total += values[i]; })
        .wait();
    EXPECT(1000 + COUNT * (COUNT + 1) / 2, *sum);
    free(values, queue);
    free(sum, queue);
}

int main() {
    queue queue;
    for (auto part : {ranges_and_accessors, group_algorithms, atomics, math_on_device_memory,
                      a_reduction_in_shared_memory}) {
        part(queue);
    }
    return verdict();
}
