// A placed design, as placement.py writes it.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <istream>
#include <vector>

#include "../timing.h"

// Nothing moves into or out of a frozen tile.
enum class TileKind { kFrozen, kLogic, kBlockRam, kMultiplier };

// A tile has eight LUTs, then their eight flip-flops, then one place for anything else.
constexpr int kPairs = 8, kSlots = 2 * kPairs + 1;

struct Point {
  int16_t x, y;
};

inline int distance(Point a, Point b) { return std::abs(a.x - b.x) + std::abs(a.y - b.y); }

enum class Tie { kFree, kToPair, kToTile, kToNextTile };

struct Cell {
  int slot;
  // What must move with it: the other cell of its LUT and flip-flop pair; its tile; or the next tile too.
  Tie tie;
  // Flip-flops of one slice must have the same `enable`, and those of one tile the same `reset`.
  int enable, reset;
};

struct Design : TimingGraph {
  int width, height;
  std::vector<TileKind> tiles;
  std::vector<Cell> cells;
  std::vector<Point> positions;

  int tile(Point point) const { return point.y * width + point.x; }
  bool contains(Point point) const { return point.x >= 0 && point.x < width && point.y >= 0 && point.y < height; }
};

inline Design read_design(std::istream& timing, std::istream& in) {
  const auto number = [&] { return read_number(in); };
  Design design{read_timing_graph(timing), number(), number(), {}, {}, {}};
  for (int n = design.width * design.height; n > 0; n--) design.tiles.push_back(TileKind(number()));
  for (int n = number(); n > 0; n--) {
    design.positions.push_back({int16_t(number()), int16_t(number())});
    design.cells.push_back({number(), Tie(number()), number(), number()});
  }
  return design;
}
