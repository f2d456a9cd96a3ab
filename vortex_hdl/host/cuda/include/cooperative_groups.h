/* Thread blocks, and tiles of up to a warp. */
#pragma once
#include "cuda_runtime.h"

#ifdef __CUDA__
namespace cooperative_groups {

/* A block, or some lanes of a warp. */
class thread_group {
public:
    __VX_DEVICE void sync() const { is_block_ ? __syncthreads() : __syncwarp(lanes_); }
    __VX_DEVICE unsigned thread_rank() const { return rank_; }
    __VX_DEVICE unsigned num_threads() const { return size_; }
    __VX_DEVICE unsigned size() const { return size_; }

    __VX_DEVICE thread_group(bool is_block, unsigned lanes, unsigned rank, unsigned size)
        : is_block_(is_block), lanes_(lanes), rank_(rank), size_(size) {}

protected:
    bool is_block_;
    unsigned lanes_, rank_, size_;
};

class thread_block : public thread_group {
public:
    __VX_DEVICE thread_block() : thread_group(true, 0, __cuda_thread_rank(), __vx::block_threads()) {}
    static __VX_DEVICE void sync() { __syncthreads(); }
    static __VX_DEVICE dim3 group_index() { return blockIdx; }
    static __VX_DEVICE dim3 thread_index() { return threadIdx; }
    static __VX_DEVICE dim3 dim_threads() { return blockDim; }
    static __VX_DEVICE dim3 group_dim() { return blockDim; }
};

class grid_group {
public:
    void sync() const __VX_ABSENT("barrier over a whole grid");
    static __VX_DEVICE size_t block_rank() {
        return (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static __VX_DEVICE size_t num_blocks() { return size_t(gridDim.x) * gridDim.y * gridDim.z; }
    static __VX_DEVICE size_t num_threads() { return num_blocks() * blockDim.x * blockDim.y * blockDim.z; }
    static __VX_DEVICE size_t size() { return num_threads(); }
    static __VX_DEVICE size_t thread_rank() {
        return block_rank() * __vx::block_threads() + (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x +
               threadIdx.x;
    }
};

/* What tiles and coalesced groups share. `Group` maps its ranks to lanes, and its lanes to bits. */
template <class Group> class __lanes : public thread_group {
public:
    using thread_group::thread_group;
    __VX_DEVICE void sync() const { __syncwarp(lanes_); }
    __VX_DEVICE unsigned __mask() const { return lanes_; }

    template <class T> __VX_DEVICE T shfl(T value, unsigned rank) const {
        return __vx::shuffle(lanes_, value, self().lane_of(rank % size_));
    }
    template <class T> __VX_DEVICE T shfl_up(T value, unsigned by) const { return from(value, rank_ - by); }
    template <class T> __VX_DEVICE T shfl_down(T value, unsigned by) const { return from(value, rank_ + by); }
    template <class T> __VX_DEVICE T shfl_xor(T value, unsigned by) const { return from(value, rank_ ^ by); }
    __VX_DEVICE int any(int predicate) const { return __any_sync(lanes_, predicate); }
    __VX_DEVICE int all(int predicate) const { return __all_sync(lanes_, predicate); }
    __VX_DEVICE unsigned ballot(int predicate) const {
        return self().ranks_of(__ballot_sync(lanes_, predicate));
    }
    template <class T> __VX_DEVICE unsigned match_any(T value) const {
        return self().ranks_of(__match_any_sync(lanes_, value));
    }

private:
    __VX_DEVICE const Group &self() const { return *static_cast<const Group *>(this); }
    template <class T> __VX_DEVICE T from(T value, unsigned rank) const {
        return __vx::shuffle(lanes_, value, self().lane_of(rank < size_ ? rank : rank_));
    }
};

__VX_DEVICE unsigned __tile_lanes(unsigned size) { return ~0u >> (32 - size) << (__vx::lane() & -size); }

template <unsigned count, class Parent = void>
class thread_block_tile : public __lanes<thread_block_tile<count, Parent>> {
    static_assert(count && count <= 32 && !(count & (count - 1)),
                  "this GPU has no tiles but of 1, 2, 4, 8, 16 or 32 threads");

public:
    __VX_DEVICE thread_block_tile(unsigned rank, unsigned parent_size)
        : __lanes<thread_block_tile>(false, __tile_lanes(count), rank % count, count), index_(rank / count),
          tiles_((parent_size + count - 1) / count) {}
    template <class Other>
    __VX_DEVICE thread_block_tile(const thread_block_tile<count, Other> &other)
        : thread_block_tile(other.meta_group_rank() * count + other.thread_rank(),
                            other.meta_group_size() * count) {}

    static __VX_BOTH constexpr unsigned size() { return count; }
    static __VX_BOTH constexpr unsigned num_threads() { return count; }
    __VX_DEVICE unsigned meta_group_rank() const { return index_; }
    __VX_DEVICE unsigned meta_group_size() const { return tiles_; }

    __VX_DEVICE unsigned lane_of(unsigned rank) const { return (__vx::lane() & -count) + rank; }
    __VX_DEVICE unsigned ranks_of(unsigned lanes) const { return lanes >> lane_of(0); }

private:
    unsigned index_, tiles_;
};

class coalesced_group : public __lanes<coalesced_group> {
public:
    __VX_DEVICE explicit coalesced_group(unsigned lanes)
        : __lanes(false, lanes, __popc(lanes & ((1u << __vx::lane()) - 1)), __popc(lanes)) {}

    __VX_DEVICE unsigned lane_of(unsigned rank) const {
        unsigned lanes = lanes_;
        while (rank--) lanes &= lanes - 1;
        return __ffs(lanes) - 1;
    }
    __VX_DEVICE unsigned ranks_of(unsigned lanes) const {
        unsigned ranks = 0;
        for (unsigned rest = lanes_, bit = 1; rest; rest &= rest - 1, bit *= 2)
            ranks |= lanes & rest & -rest ? bit : 0;
        return ranks;
    }
};

__VX_DEVICE thread_block this_thread_block() { return {}; }
__VX_DEVICE grid_group this_grid() { return {}; }
__VX_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
template <class Group> __VX_DEVICE void sync(const Group &group) { group.sync(); }

template <unsigned count, class Parent>
__VX_DEVICE thread_block_tile<count, Parent> tiled_partition(const Parent &parent) {
    static_assert(!__is_same(Parent, coalesced_group), "this GPU has no tiles of a coalesced group");
    return {parent.thread_rank(), parent.size()};
}

__VX_DEVICE thread_group tiled_partition(const thread_group &parent, unsigned count) {
    assert(count <= 32 && parent.thread_rank() % count == __vx::lane() % count);
    return {false, __tile_lanes(count), parent.thread_rank() % count, count};
}

template <class Group> __VX_DEVICE coalesced_group labeled_partition(const __lanes<Group> &parent, int label) {
    return coalesced_group(__match_any_sync(parent.__mask(), label));
}

template <class Group> __VX_DEVICE coalesced_group binary_partition(const __lanes<Group> &parent, bool side) {
    unsigned chosen = __ballot_sync(parent.__mask(), side);
    return coalesced_group(side ? chosen : parent.__mask() & ~chosen);
}

/* A thread has done its share of the copy when this returns. */
template <class Group, class T>
__VX_DEVICE void memcpy_async(const Group &group, T *to, const T *from, size_t bytes) {
    unsigned size = bytes, whole = size / sizeof(T);
    for (unsigned index = group.thread_rank(); index < whole; index += group.size()) to[index] = from[index];
    if (!group.thread_rank()) __builtin_memcpy(to + whole, from + whole, size % sizeof(T));
}
template <class Group> __VX_DEVICE void wait(const Group &group) { group.sync(); }
template <unsigned pending, class Group> __VX_DEVICE void wait_prior(const Group &group) { group.sync(); }

#define __VX_OPERATION(name, result) \
    template <class T> struct name { __VX_DEVICE T operator()(T a, T b) const { return result; } };
__VX_OPERATION(plus, a + b)
__VX_OPERATION(less, b < a ? b : a)
__VX_OPERATION(greater, a < b ? b : a)
__VX_OPERATION(bit_and, a & b)
__VX_OPERATION(bit_or, a | b)
__VX_OPERATION(bit_xor, a ^ b)

template <class Group, class T, class Operation = plus<T>>
__VX_DEVICE T inclusive_scan(const Group &group, T value, Operation combine = {}) {
    for (unsigned by = 1; by < group.size(); by *= 2) {
        T before = group.shfl_up(value, by);
        if (group.thread_rank() >= by) value = combine(before, value);
    }
    return value;
}

template <class Group, class T, class Operation = plus<T>>
__VX_DEVICE T exclusive_scan(const Group &group, T value, Operation combine = {}) {
    T before = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() ? before : T();
}

template <class Group, class T, class Operation>
__VX_DEVICE T reduce(const Group &group, T value, Operation combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

template <unsigned count, class Parent, class T, class Operation>
__VX_DEVICE T reduce(const thread_block_tile<count, Parent> &tile, T value, Operation combine) {
    for (unsigned by = count / 2; by; by /= 2) value = combine(value, tile.shfl_xor(value, by));
    return value;
}

}  // namespace cooperative_groups
#endif
