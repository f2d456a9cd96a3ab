// A tiled matrix multiply in SYCL, which knows nothing of this GPU:
//
//     vortex-hdl setup --sycl
//     eval "$(vortex-hdl env)"
//     icpx -fsycl matmul.cpp && ./a.out
#include <iostream>
#include <sycl/sycl.hpp>
#include <vector>

constexpr size_t SIZE = 24, TILE = 8;

int main() {
    // Small whole numbers, so that every sum is exact.
    std::vector<float> a(SIZE * SIZE), b(SIZE * SIZE), product(SIZE * SIZE);
    for (size_t i = 0; i < a.size(); i++) a[i] = i % 7 - 3.0f, b[i] = i % 11 - 5.0f;

    sycl::queue queue;
    {
        const sycl::range<2> whole(SIZE, SIZE), tile(TILE, TILE);
        sycl::buffer a_buffer(a.data(), whole), b_buffer(b.data(), whole),
            product_buffer(product.data(), whole);
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor left(a_buffer, handler, sycl::read_only),
                right(b_buffer, handler, sycl::read_only);
            sycl::accessor result(product_buffer, handler, sycl::write_only, sycl::no_init);
            sycl::local_accessor<float, 2> left_tile(tile, handler), right_tile(tile, handler);
            handler.parallel_for(sycl::nd_range<2>(whole, tile), [=](sycl::nd_item<2> item) {
                const size_t row = item.get_global_id(0), column = item.get_global_id(1);
                const size_t y = item.get_local_id(0), x = item.get_local_id(1);
                float sum = 0;
                for (size_t start = 0; start < SIZE; start += TILE) {
                    left_tile[y][x] = left[row][start + x];
                    right_tile[y][x] = right[start + y][column];
                    sycl::group_barrier(item.get_group());
                    for (size_t k = 0; k < TILE; k++) sum += left_tile[y][k] * right_tile[k][x];
                    sycl::group_barrier(item.get_group());
                }
                result[row][column] = sum;
            });
        });
    }

    size_t right = 0;
    for (size_t i = 0; i < product.size(); i++) {
        float sum = 0;
        for (size_t k = 0; k < SIZE; k++) sum += a[i / SIZE * SIZE + k] * b[k * SIZE + i % SIZE];
        right += product[i] == sum;
    }
    std::cout << queue.get_device().get_info<sycl::info::device::name>() << ": " << right << " of "
              << product.size() << " right\n";
    return right != product.size();
}
