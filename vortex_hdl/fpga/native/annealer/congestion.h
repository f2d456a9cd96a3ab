// A price for each tile, which rises while more wires want to cross it than the router could lay.
#pragma once

#include <algorithm>
#include <vector>

#include "design.h"
#include "springs.h"

// Columns and rows, of which `right` and `bottom` are the first outside.
struct Box {
  int left, top, right, bottom;
  int area() const { return (right - left) * (bottom - top); }
};

// A number for each tile. Through running sums, it adds to a box or totals one in constant time.
class Map {
 public:
  explicit Map(const Design& design) : stride_(design.width + 1), values_(stride_ * (design.height + 1)) {}

  double& at(int x, int y) { return values_[y * stride_ + x]; }

  // Shows after `accumulate`.
  void add(const Box& box, double amount) {
    at(box.left, box.top) += amount, at(box.right, box.bottom) += amount;
    at(box.right, box.top) -= amount, at(box.left, box.bottom) -= amount;
  }

  void accumulate() {
    for (size_t index = 0; index < values_.size(); index++) values_[index] += index % stride_ ? values_[index - 1] : 0;
    for (size_t index = stride_; index < values_.size(); index++) values_[index] += values_[index - stride_];
  }

  // After `accumulate`, of values that were stored a column and a row further on.
  double mean(const Box& box) {
    return (at(box.right, box.bottom) - at(box.left, box.bottom) - at(box.right, box.top) + at(box.left, box.top)) /
           box.area();
  }

 private:
  size_t stride_;
  std::vector<double> values_;
};

class Congestion {
 public:
  explicit Congestion(const Design& design)
      : design_(design), prices_(design.tiles.size()), sizes_(design.cells.size()) {
    for (const Arc& arc : design.arcs) sizes_[design.pins[arc.to].cell] += arc.is_wire();
    for (float& size : sizes_) size = kRent * std::min(size, 4.f);
  }

  // Makes the branches that cross dear tiles pull harder. Returns the most wires across a tile in one axis.
  float update(std::vector<Spring>& branches) {
    Map across(design_), down(design_), prices(design_);
    for (const Spring& branch : branches) {
      const Point a = design_.positions[branch.from], b = design_.positions[branch.to];
      const Box box = around(branch);
      across.add(box, double(std::abs(a.x - b.x)) / box.area());
      down.add(box, double(std::abs(a.y - b.y)) / box.area());
    }
    across.accumulate();
    down.accumulate();
    float most = 0;
    for (int16_t y = 0; y < design_.height; y++) {
      for (int16_t x = 0; x < design_.width; x++) {
        const float wires = std::max(across.at(x, y), down.at(x, y));
        float& price = prices_[design_.tile({x, y})];
        prices.at(x + 1, y + 1) = price = std::clamp(price * kKept + kRise * (wires / kTracks - 1), 0.f, kDearest);
        most = std::max(most, wires);
      }
    }
    prices.accumulate();
    for (Spring& branch : branches) branch.weight += prices.mean(around(branch));
    return most;
  }

  // The rent that drives cells out of dear tiles.
  float rent(int cell, Point position) const { return sizes_[cell] * prices_[design_.tile(position)]; }

 private:
  // How far a route strays from the box between its ends.
  static constexpr int kStray = 2;
  // Of the 84 tracks that cross a tile in each axis, those that can be used before routes grow slow.
  static constexpr float kTracks = 48, kRise = .2f, kDearest = 4, kKept = .98f;
  static constexpr float kRent = .1f;

  Box around(const Spring& branch) const {
    const Point a = design_.positions[branch.from], b = design_.positions[branch.to];
    return {std::max(std::min(a.x, b.x) - kStray, 0), std::max(std::min(a.y, b.y) - kStray, 0),
            std::min(std::max(a.x, b.x) + kStray + 1, design_.width),
            std::min(std::max(a.y, b.y) + kStray + 1, design_.height)};
  }

  const Design& design_;
  std::vector<float> prices_, sizes_;
};
