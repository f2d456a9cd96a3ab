// Negotiated routing. Nets may share a wire at first, and its price rises until the one in most hurry keeps it.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "search.h"

class Router {
 public:
  Router(const Chip& chip, const TimingGraph& graph, std::vector<Net>& nets)
      : chip_(chip),
        graph_(graph),
        nets_(nets),
        wires_(chip),
        search_(chip, wires_),
        timing_(graph),
        delays_(graph.pins.size()) {
    reweigh();
  }

  // Routes again whatever is in conflict; and with `hurry`, whatever has become more urgent than it was.
  void round(bool hurry) {
    for (Net& net : nets_) {
      net.drop_contested(wires_);
      bool is_open = false;
      for (Sink& sink : net.sinks) {
        if (hurry && (sink.weight > kUrgentRise * sink.routed_weight || sink.weight > kUrgent)) sink.node = kNone;
        is_open |= sink.node == kNone;
      }
      if (!is_open) continue;
      net.prune(wires_);
      std::stable_sort(net.sinks.begin(), net.sinks.end(), [](auto& a, auto& b) { return a.weight > b.weight; });
      search_.complete(net);
      net.sinks.erase(std::remove_if(net.sinks.begin(), net.sinks.end(), [](auto& sink) { return sink.node == kNone; }),
                      net.sinks.end());
      net.retime(chip_);
    }
    conflicts_ = wires_.raise_prices();
    reweigh();
  }

  int conflicts() const { return conflicts_; }
  float slowest() const { return slowest_; }

 private:
  // A nanosecond costs from the least weight to the most, as a path's time goes from `kRelaxed` of the target to all
  // of it.
  static constexpr float kLeastWeight = .5f, kMostWeight = 1000, kRelaxed = .6f;
  // A weight falls no faster than this in a round, or paths would take turns at being slow.
  static constexpr float kKept = .9f;
  static constexpr float kUrgentRise = 1.5f, kUrgent = 400;
  // The target is the best time so far, and gives way to the slowest path by this much in a round.
  static constexpr float kYield = 1.002f;
  // Other wires of a path may move in the same round, so each gets only a share of the time that it has to spare.
  static constexpr float kSlackShare = .5f, kLeeway = .1f;

  void reweigh() {
    for (const Net& net : nets_) {
      const Wire& driver = wires_[net.tree[0].wire];
      for (const Sink& sink : net.sinks) {
        const int tiles = std::abs(driver.x - wires_[sink.wire].x) + std::abs(driver.y - wires_[sink.wire].y);
        delays_[sink.pin] = sink.node == kNone ? wire_delay(tiles) : net.tree[sink.node].delay;
      }
    }
    slowest_ = timing_.analyse([&](size_t arc) { return delays_[graph_.arcs[arc].to]; });
    target_ = std::min(target_ * kYield, slowest_);
    const std::vector<float> times = timing_.through_pins();
    for (Net& net : nets_) {
      for (Sink& sink : net.sinks) {
        const float urgency = std::clamp((times[sink.pin] / target_ - kRelaxed) / (1 - kRelaxed), 0.f, 1.f);
        sink.allowance = delays_[sink.pin] + kSlackShare * std::max(target_ - times[sink.pin], 0.f) + kLeeway;
        sink.weight = std::max(kKept * sink.weight, kLeastWeight * std::pow(kMostWeight / kLeastWeight, urgency));
      }
    }
  }

  const Chip& chip_;
  const TimingGraph& graph_;
  std::vector<Net>& nets_;
  Wires wires_;
  Search search_;
  Timing timing_;
  // Of the wire to each pin.
  std::vector<float> delays_;
  int conflicts_ = 0;
  float slowest_ = 0, target_ = INFINITY;
};
