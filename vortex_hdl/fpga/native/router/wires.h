// The wires as the search needs them: what each leads to, and what it costs while nets contend for it.
#pragma once

#include <cctype>
#include <map>
#include <numeric>
#include <string_view>
#include <vector>

#include "chip.h"

// A wire is a track, which leads across the chip; or local to a cell's pins; or part of the clock tree, which is
// left to nextpnr. Tracks of one name are of one kind.
constexpr uint8_t kLocal = 0, kClock = 1, kFirstTrack = 2;

struct Wire {
  uint8_t x, y, kind;
  // Nets that use it. More than one is a conflict.
  uint8_t users = 0;
  // Rises with every round that ends in a conflict here.
  float price;
  bool is_track() const { return kind >= kFirstTrack; }
};

struct Exit {
  uint32_t to : 22, delay_class : 10;
};

class Wires {
 public:
  explicit Wires(const Chip& chip) : starts_(chip.wire_count() + 1) {
    std::map<std::string_view, uint8_t> kinds;
    for (int wire = 0; wire < chip.wire_count(); wire++) {
      const std::string_view name = chip.name(wire);
      const bool is_track = name.size() == 8 && (name[0] == 'H' || name[0] == 'V') && name[1] == '0';
      const bool is_clock = name.size() > 1 && name[1] == '_';
      const uint8_t kind = is_track   ? kinds.emplace(name, kFirstTrack + kinds.size()).first->second
                           : is_clock ? kClock
                                      : kLocal;
      wires_.push_back(
          {uint8_t(chip.x(wire)), uint8_t(chip.y(wire)), kind, 0, is_track ? track_price(name[2] - '0') : kPinPrice});
    }
    kind_count_ = kFirstTrack + kinds.size();

    for_each_exit(chip, [&](int from, Exit) { starts_[from]++; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    exits_.resize(starts_.back());
    for_each_exit(chip, [&](int from, Exit exit) { exits_[--starts_[from]] = exit; });
  }

  static float track_price(int span) { return .7f + .15f * span; }

  Wire& operator[](int wire) { return wires_[wire]; }
  const Wire& operator[](int wire) const { return wires_[wire]; }
  int kind_count() const { return kind_count_; }

  // The ways on from a wire. Those from a track down to a pin are left out, since the search finds them backwards.
  const Exit* first_exit(int wire) const { return &exits_[0] + starts_[wire]; }
  const Exit* last_exit(int wire) const { return first_exit(wire + 1); }

  float cost(int wire) const { return wires_[wire].price * (1 + pressure_ * wires_[wire].users); }
  bool is_contested(int wire) const { return wires_[wire].users > 1; }

  // Ends a round. Returns the number of wires in conflict.
  int raise_prices() {
    int conflicts = 0;
    for (Wire& wire : wires_) {
      if (wire.users > 1) conflicts++, wire.price += kPriceRise * (wire.users - 1);
    }
    pressure_ = std::min(pressure_ * kPressureGrowth, kMostPressure);
    return conflicts;
  }

 private:
  static constexpr float kPinPrice = .4f;
  static constexpr float kPriceRise = 1, kPressureGrowth = 1.15f, kMostPressure = 20;

  template <class Visit>
  void for_each_exit(const Chip& chip, Visit visit) const {
    for (int to = 0; to < chip.wire_count(); to++) {
      if (wires_[to].kind == kClock) continue;
      chip.for_each_driver(to, [&](const Driver& driver) {
        const Wire& from = wires_[driver.wire];
        if (from.is_track() ? wires_[to].is_track() : from.kind == kLocal && !driver.record->exchanges_inputs()) {
          visit(driver.wire, Exit{uint32_t(to), uint32_t(driver.record->delay_class)});
        }
      });
    }
  }

  std::vector<Wire> wires_;
  std::vector<int> starts_;
  std::vector<Exit> exits_;
  int kind_count_;
  float pressure_ = .5f;
};
