// Keeps a cell from a far move that would make its path one of the slowest.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "design.h"

// Where a region is full, some cells must lie far from it, and one that returns sends another out in its place. The
// springs would choose any whose path is not slow yet.
class Deadlines {
 public:
  explicit Deadlines(const Design& design) : design_(design), wires_(design.cells.size()) {
    for (const Arc& arc : design.arcs) {
      if (!arc.is_wire()) continue;
      const int from = design.pins[arc.from].cell, to = design.pins[arc.to].cell;
      wires_[to][kInputs].push_back({from, arc.to});
      wires_[from][kOutputs].push_back({to, arc.to});
    }
  }

  // `times` has the slowest path through each pin, with the cells where they are now.
  void update(std::vector<float> times, float deadline) {
    times_ = std::move(times);
    timed_ = design_.positions;
    deadline_ = deadline;
  }

  bool allow(int cell, const std::vector<Point>& planned) const {
    if (distance(design_.positions[cell], planned[cell]) <= kNear) return true;
    const float time = slowest_through(cell, planned);
    return time <= deadline_ || time <= slowest_through(cell, design_.positions);
  }

 private:
  enum Side { kInputs, kOutputs };
  static constexpr int kNear = 4;

  struct Wire {
    int other_cell, sink;
  };

  // A path through a LUT is delayed on both of its sides. Those of other cells end at one and begin at the other.
  float slowest_through(int cell, const std::vector<Point>& positions) const {
    float before[2] = {}, after[2] = {};
    for (Side side : {kInputs, kOutputs}) {
      for (const auto [other, sink] : wires_[cell][side]) {
        const float was = wire_delay(distance(timed_[cell], timed_[other]));
        const float is = wire_delay(distance(positions[cell], positions[other]));
        before[side] = std::max(before[side], times_[sink]);
        after[side] = std::max(after[side], times_[sink] - was + is);
      }
    }
    if (design_.cells[cell].slot >= kPairs) return std::max(after[kInputs], after[kOutputs]);
    return after[kInputs] + after[kOutputs] - std::min(before[kInputs], before[kOutputs]);
  }

  const Design& design_;
  std::vector<std::array<std::vector<Wire>, 2>> wires_;
  std::vector<float> times_;
  std::vector<Point> timed_;
  float deadline_ = 0;
};
