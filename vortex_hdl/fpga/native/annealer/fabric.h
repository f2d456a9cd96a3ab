// Which cell is where, and the exchanges that keep a placement legal on an ECP5.
#pragma once

#include <array>
#include <vector>

#include "design.h"

// Two places whose cells, if they have any, change over.
struct Swap {
  Point a, b;
  int slot_a, slot_b;
};

class Fabric {
 public:
  explicit Fabric(Design& design) : design_(design), tiles_(design.tiles.size()) {
    for (auto& tile : tiles_) tile.fill(kNone);
    for (size_t cell = 0; cell < design.cells.size(); cell++) {
      if (kind(design.positions[cell]) != TileKind::kFrozen) at(design.positions[cell], design.cells[cell].slot) = cell;
    }
  }

  TileKind kind(Point point) const {
    return design_.contains(point) ? design_.tiles[design_.tile(point)] : TileKind::kFrozen;
  }
  int& at(Point point, int slot) { return tiles_[design_.tile(point)][slot]; }

  // Plans to move a LUT or flip-flop, with its partner if need be, to the `pair`th place of a tile.
  bool plan_cell(int cell, Point to, int pair, std::vector<Swap>& swaps) {
    const Point from = design_.positions[cell];
    const int slot = design_.cells[cell].slot, own_pair = slot % kPairs, layer = slot - own_pair;
    if (kind(to) != TileKind::kLogic) return false;
    const Tie strongest = std::max(tie(cell), tie(at(to, layer + pair)));
    if (strongest > Tie::kToPair) return false;
    swaps.push_back({from, to, slot, layer + pair});
    if (strongest == Tie::kToPair) {
      const int other = kPairs - layer;
      if (std::max(tie(at(from, other + own_pair)), tie(at(to, other + pair))) > Tie::kToPair) return false;
      swaps.push_back({from, to, other + own_pair, other + pair});
    }
    return true;
  }

  // Plans to exchange two whole tiles, and as many beside them as it takes to keep carry chains in one piece.
  bool plan_tiles(Point a, Point b, std::vector<Swap>& swaps) {
    int first = 0, last = 0;
    while (is_chained(beside(a, first - 1)) || is_chained(beside(b, first - 1))) first--;
    while (is_chained(beside(a, last)) || is_chained(beside(b, last))) last++;
    if (a.y == b.y && std::abs(a.x - b.x) <= last - first) return false;
    for (int step = first; step <= last; step++) {
      const Point here = beside(a, step), there = beside(b, step);
      if (kind(here) != kind(there) || kind(here) == TileKind::kFrozen) return false;
      for (int slot = 0; slot < kSlots; slot++) {
        if (at(here, slot) != kNone || at(there, slot) != kNone) swaps.push_back({here, there, slot, slot});
      }
    }
    return true;
  }

  // Unless flip-flops would then have to share what they cannot.
  bool carry_out(const std::vector<Swap>& swaps) {
    if (swaps.empty()) return false;
    apply(swaps);
    if (is_legal(swaps[0].a) && is_legal(swaps[0].b)) return true;
    apply(swaps);
    return false;
  }

 private:
  // Doing it again undoes it.
  void apply(const std::vector<Swap>& swaps) {
    for (const Swap& swap : swaps) {
      std::swap(at(swap.a, swap.slot_a), at(swap.b, swap.slot_b));
      settle(swap.a, swap.slot_a);
      settle(swap.b, swap.slot_b);
    }
  }

  // Whether the tile's flip-flops can share their control inputs.
  bool is_legal(Point point) {
    int reset = kNone, enable = kNone;
    for (int pair = 0; pair < kPairs; pair++) {
      if (pair % 2 == 0) enable = kNone;
      const int cell = at(point, kPairs + pair);
      if (cell == kNone) continue;
      const Cell& flip_flop = design_.cells[cell];
      if ((reset != kNone && reset != flip_flop.reset) || (enable != kNone && enable != flip_flop.enable)) return false;
      reset = flip_flop.reset;
      enable = flip_flop.enable;
    }
    return true;
  }

  static Point beside(Point point, int step) { return {int16_t(point.x + step), point.y}; }
  Tie tie(int cell) const { return cell == kNone ? Tie::kFree : design_.cells[cell].tie; }
  bool is_chained(Point point) {
    return kind(point) == TileKind::kLogic && tie(at(point, kPairs - 1)) == Tie::kToNextTile;
  }

  void settle(Point point, int slot) {
    if (const int cell = at(point, slot); cell != kNone) {
      design_.positions[cell] = point;
      design_.cells[cell].slot = slot;
    }
  }

  Design& design_;
  std::vector<std::array<int, kSlots>> tiles_;
};
