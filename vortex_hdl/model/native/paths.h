// Automatic reconvergence, as docs/divergence.md defines it.
#pragma once
#include <optional>

#include "word.h"

// Lanes at one PC and call depth.
struct Path {
    Word depth, pc;
    Mask mask;

    // Of two paths, the one with the lower rank runs first: the deeper, and then the one with the lower PC.
    uint64_t rank() const { return uint64_t{~depth} << 32 | pc; }
};

// Paths that merge where they meet. The one that runs first is the last.
class PathSet {
public:
    bool empty() const { return count_ == 0; }
    const Path* begin() const { return paths_; }
    const Path* end() const { return paths_ + count_; }
    const Path& next() const { return paths_[count_ - 1]; }
    Path take() { return paths_[--count_]; }
    void clear() { count_ = 0; }

    void add(Path path) {
        if (!path.mask) return;
        unsigned place = count_;
        while (place > 0 && paths_[place - 1].rank() < path.rank()) --place;
        if (place > 0 && paths_[place - 1].rank() == path.rank()) {
            paths_[place - 1].mask |= path.mask;
            return;
        }
        for (unsigned later = count_++; later > place; --later) paths_[later] = paths_[later - 1];
        paths_[place] = path;
    }

    void move_to(PathSet& other) {
        while (!empty()) other.add(take());
    }

private:
    unsigned count_ = 0;
    Path paths_[MOST_LANES];
};

// The live lanes of a warp that are not on its current path.
struct Paths {
    // The call depth of the current path.
    Word depth = BASE_DEPTH;
    Word loop_count = 0;
    bool did_atomic = false;
    Mask dropped = 0;
    PathSet runnable, yielded, synced;

    // Makes lanes of the current path runnable at `pc`.
    void add(Word pc, Mask mask, int depth_change = 0) {
        runnable.add({(depth + depth_change) & low_bits(DEPTH_BITS), pc, mask});
    }
    void add_synced(Word pc, Mask mask) { synced.add({depth, pc, mask}); }
    void add_yielded(Word pc, Mask mask) { yielded.add({depth, pc, mask}); }

    // Sends lanes back to `pc`. The rest of the current path must have been added already.
    void back_edge(Word pc, Mask mask, bool directed) {
        if (directed || (runnable.empty() && yielded.empty())) {
            loop_count = 0;
            add(pc, mask);
        } else if (did_atomic || !yielded.empty() || loop_count == YIELD_INTERVAL - 1) {
            loop_count = 0;
            add_yielded(pc, mask);
        } else {
            ++loop_count;
            add(pc, mask);
        }
        did_atomic = false;
    }

    void forget_yields() { yielded.move_to(runnable); }
    void release_synced() { synced.move_to(runnable); }

    // Ends every lane that is not on the current path.
    void clear() {
        runnable.clear(), yielded.clear(), synced.clear();
        dropped = 0;
        depth = BASE_DEPTH;
    }

    // Whether the current path, once at `pc`, would meet another or have to let one run first.
    bool would_change_at(Word pc) const {
        return !runnable.empty() && runnable.next().rank() <= Path{depth, pc, 0}.rank();
    }

    // Removes the path that runs next, if any lane is runnable.
    std::optional<Path> take() {
        if (runnable.empty()) forget_yields();
        if (runnable.empty()) return std::nullopt;
        const Path path = runnable.take();
        depth = runnable.empty() && yielded.empty() && synced.empty() ? BASE_DEPTH : path.depth;
        return path;
    }
};
