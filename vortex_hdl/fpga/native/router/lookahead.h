// The least delay and the least price from a track to a tile's LUTs, which steer the search.
#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "wires.h"

// Measured once, around a tile in the middle of the chip. Further out it adds whole six-tile tracks.
class Lookahead {
 public:
  Lookahead(const Chip& chip, const Wires& wires) : table_(wires.kind_count() * kSide * kSide) {
    int x = chip.width() / 2, y = chip.height() / 2;
    while (chip.find(x, y, "A0_SLICE") == kNone) x++, y++;
    const auto delays =
        distances(chip, wires, x, y, [&](int, const Driver& by) { return chip.delay(by.record->delay_class); });
    const auto prices = distances(chip, wires, x, y, [&](int to, const Driver&) { return wires[to].price; });
    for (int wire = 0; wire < chip.wire_count(); wire++) {
      const int dx = wires[wire].x - x, dy = wires[wire].y - y;
      if (std::abs(dx) > kReach || std::abs(dy) > kReach || delays[wire] == kFar) continue;
      table_[(wires[wire].kind * kSide + dy + kReach) * kSide + dx + kReach] = {delays[wire], prices[wire]};
    }
    for (int offset = -kLongest; offset <= kLongest; offset++) {
      const int hops = std::max(std::abs(offset) - kReach + kSpan - 1, 0) / kSpan;
      folds_.push_back({offset + (offset < 0 ? hops : -hops) * kSpan + kReach, hops});
    }
  }

  // To the tile at `x`, `y`, where a nanosecond costs `weight`.
  float cost(const Wire& track, int x, int y, float weight) const {
    const Fold across = folds_[track.x - x + kLongest], down = folds_[track.y - y + kLongest];
    const Entry entry = table_[(track.kind * kSide + down.index) * kSide + across.index];
    const int hops = across.hops + down.hops;
    return weight * (entry.delay + hops * kHopDelay) + entry.price + hops * Wires::track_price(kSpan);
  }

 private:
  static constexpr int kReach = 18, kSide = 2 * kReach + 1, kSpan = 6, kLongest = 255;
  static constexpr float kHopDelay = .3f, kFar = 1e9f;

  // The defaults are for the few tracks that the middle of the chip lacks.
  struct Entry {
    float delay = 1.5f, price = 6;
  };
  struct Fold {
    int index, hops;
  };

  // By Dijkstra's method, backwards.
  template <class Length>
  static std::vector<float> distances(const Chip& chip, const Wires& wires, int x, int y, Length length) {
    using Item = std::pair<float, int>;
    std::vector<float> found(chip.wire_count(), kFar);
    std::priority_queue<Item, std::vector<Item>, std::greater<Item>> queue;
    for (char input : {'A', 'B', 'C', 'D'}) {
      for (char lut = '0'; lut < '8'; lut++) queue.push({0, chip.find(x, y, {input, lut})});
    }
    while (!queue.empty()) {
      const float distance = queue.top().first;
      const int wire = queue.top().second;
      queue.pop();
      if (distance > found[wire]) continue;
      chip.for_each_driver(wire, [&](const Driver& driver) {
        const float further = distance + length(wire, driver);
        if (wires[driver.wire].is_track() && further < found[driver.wire])
          queue.push({found[driver.wire] = further, driver.wire});
      });
    }
    return found;
  }

  std::vector<Entry> table_;
  std::vector<Fold> folds_;
};
