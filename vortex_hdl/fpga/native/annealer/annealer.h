// Simulated annealing: random exchanges, of which those that cost more are taken less as it cools.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "congestion.h"
#include "deadlines.h"
#include "design.h"
#include "fabric.h"
#include "springs.h"

class Annealer {
 public:
  Annealer(Design& design, const Springs& springs, const Congestion& congestion, const Deadlines& deadlines,
           uint64_t seed)
      : design_(design),
        springs_(springs),
        congestion_(congestion),
        deadlines_(deadlines),
        fabric_(design),
        planned_(design.positions),
        state_(seed) {
    for (int16_t y = 0; y < design.height; y++) {
      for (int16_t x = 0; x < design.width; x++) sites_[int(fabric_.kind({x, y}))].push_back({x, y});
    }
  }

  // Tries one move for each cell.
  void sweep(float temperature) {
    temperature_ = temperature;
    int tried = 0, taken = 0;
    for (size_t cell = 0; cell < design_.cells.size(); cell++) {
      const Point here = design_.positions[cell];
      const TileKind kind = fabric_.kind(here);
      if (kind == TileKind::kFrozen) continue;
      if (kind != TileKind::kLogic) {
        for (int turn = 0; turn < kBlockTurns; turn++) move_tiles(design_.positions[cell], site_near(cell, kind));
      } else if (design_.cells[cell].tie > Tie::kToPair) {
        if (below(kChainOdds) == 0) move_tiles(here, near(here, below(4) ? 1 + below(2) : reach_));
      } else if (below(kTileOdds) == 0) {
        move_tiles(here, near(here, 1 + below(2)));
      } else if (below(kPullOdds) == 0) {
        move_cell(cell, near(design_.positions[springs_.neighbour(cell, below(1 << 30))], below(2)));
      } else {
        tried++;
        taken += move_cell(cell, near(here, reach_));
      }
    }
    if (tried) reach_ = std::clamp(reach_ * (1 - kTaken + float(taken) / tried), 1.5f, 30.f);
  }

 private:
  static constexpr int kBlockTurns = 4, kChainOdds = 8, kTileOdds = 64, kPullOdds = 4;
  // The reach of a random move is set so that this share of them is taken.
  static constexpr float kTaken = .2f;

  // SplitMix64, so that a seed gives the same moves with any C++ library.
  uint32_t random() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    return (bits ^ bits >> 27) * 0x94d049bb133111eb >> 32;
  }
  int below(uint32_t limit) { return uint64_t(random()) * limit >> 32; }

  Point near(Point point, int reach) {
    return {int16_t(point.x + below(2 * reach + 1) - reach), int16_t(point.y + below(2 * reach + 1) - reach)};
  }

  // The nearest of a few.
  Point site_near(int cell, TileKind kind) {
    const auto& sites = sites_[int(kind)];
    const Point aim = design_.positions[springs_.neighbour(cell, below(1 << 30))];
    Point best = sites[below(sites.size())];
    for (int draws = below(32); draws > 0; draws--) {
      if (const Point site = sites[below(sites.size())]; distance(site, aim) < distance(best, aim)) best = site;
    }
    return best;
  }

  bool move_cell(int cell, Point to) {
    swaps_.clear();
    return fabric_.plan_cell(cell, to, below(kPairs), swaps_) && attempt();
  }

  void move_tiles(Point from, Point to) {
    swaps_.clear();
    if (fabric_.plan_tiles(from, to, swaps_)) attempt();
  }

  bool attempt() {
    moved_.clear();
    for (const Swap& swap : swaps_) {
      plan(fabric_.at(swap.a, swap.slot_a), swap.b);
      plan(fabric_.at(swap.b, swap.slot_b), swap.a);
    }
    float rise = 0;
    for (int cell : moved_) {
      rise += springs_.rise(cell, planned_) + congestion_.rent(cell, planned_[cell]) -
              congestion_.rent(cell, design_.positions[cell]);
    }
    rise /= temperature_;
    const auto is_in_time = [&](int cell) { return deadlines_.allow(cell, planned_); };
    const bool is_taken = (rise <= 0 || (rise < 12 && random() < 0x1p32f * std::exp(-rise))) &&
                          std::all_of(moved_.begin(), moved_.end(), is_in_time) && fabric_.carry_out(swaps_);
    for (int cell : moved_) planned_[cell] = design_.positions[cell];
    return is_taken;
  }

  void plan(int cell, Point to) {
    if (cell == kNone) return;
    planned_[cell] = to;
    moved_.push_back(cell);
  }

  Design& design_;
  const Springs& springs_;
  const Congestion& congestion_;
  const Deadlines& deadlines_;
  Fabric fabric_;
  std::vector<Point> planned_, sites_[4];
  std::vector<Swap> swaps_;
  std::vector<int> moved_;
  uint64_t state_;
  float temperature_ = 0, reach_ = 3;
};
