// The cost of a placement, as weighted links between pairs of cells.
#pragma once

#include <algorithm>
#include <vector>

#include "design.h"

struct Spring {
  int from, to;
  float weight;
};

// Each net's minimum spanning tree, which stands for the wire that it takes.
class Trees {
 public:
  explicit Trees(const Design& design) : design_(design), nets_(design.pins.size()) {
    for (const Arc& arc : design.arcs) {
      if (!arc.is_wire()) continue;
      if (nets_[arc.from].empty()) nets_[arc.from].push_back(design.pins[arc.from].cell);
      nets_[arc.from].push_back(design.pins[arc.to].cell);
    }
    nets_.erase(std::remove_if(nets_.begin(), nets_.end(), [](auto& net) { return net.empty(); }), nets_.end());
  }

  // By Prim's method.
  std::vector<Spring> branches() const {
    struct Outsider {
      int cell, nearest, gap;
      Point position;
    };
    std::vector<Spring> branches;
    std::vector<Outsider> outside;
    for (const auto& net : nets_) {
      for (int cell : net) outside.push_back({cell, kNone, 1 << 16, design_.positions[cell]});
      for (size_t next = 0; !outside.empty();) {
        const Outsider joined = outside[next];
        outside[next] = outside.back();
        outside.pop_back();
        if (joined.nearest != kNone && joined.nearest != joined.cell)
          branches.push_back({joined.nearest, joined.cell, 1});
        next = 0;
        for (size_t index = 0; index < outside.size(); index++) {
          Outsider& other = outside[index];
          if (const int gap = distance(joined.position, other.position); gap < other.gap) {
            other.gap = gap;
            other.nearest = joined.cell;
          }
          if (other.gap < outside[next].gap) next = index;
        }
      }
    }
    return branches;
  }

 private:
  const Design& design_;
  std::vector<std::vector<int>> nets_;
};

// The springs by cell.
class Springs {
 public:
  explicit Springs(const Design& design) : design_(design) {
    for (int tiles = 0; tiles < design.width + design.height; tiles++) delays_.push_back(wire_delay(tiles));
  }

  void assign(const std::vector<Spring>& springs) {
    starts_.assign(design_.cells.size() + 1, 0);
    for (const Spring& spring : springs) starts_[spring.from]++, starts_[spring.to]++;
    for (size_t cell = 1; cell < starts_.size(); cell++) starts_[cell] += starts_[cell - 1];
    ends_.resize(2 * springs.size());
    for (const Spring& spring : springs) {
      ends_[--starts_[spring.from]] = {spring.to, spring.weight};
      ends_[--starts_[spring.to]] = {spring.from, spring.weight};
    }
  }

  // What the cell's springs would cost more, with all cells at their `planned` positions.
  float rise(int cell, const std::vector<Point>& planned) const {
    const Point from = design_.positions[cell], to = planned[cell];
    float sum = 0;
    for (int end = starts_[cell]; end < starts_[cell + 1]; end++) {
      const auto [other, weight] = ends_[end];
      sum += weight * (delays_[distance(to, planned[other])] - delays_[distance(from, design_.positions[other])]);
    }
    return sum;
  }

  // One of the cells that pull on this one, or itself if there is none.
  int neighbour(int cell, uint32_t choice) const {
    const int count = starts_[cell + 1] - starts_[cell];
    return count ? ends_[starts_[cell] + choice % count].cell : cell;
  }

 private:
  struct End {
    int cell;
    float weight;
  };

  const Design& design_;
  std::vector<float> delays_;
  std::vector<int> starts_;
  std::vector<End> ends_;
};
