// A weight for each wire: how much the slow paths gain if it is shortened.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "design.h"

// The weights are Lagrange multipliers. Each endpoint has one, which grows for as long as it is among the
// latest, and which flows back along the arcs that make it late.
class Weights {
 public:
  explicit Weights(const Design& design)
      : design_(design),
        timing_(design),
        loads_(design.pins.size()),
        weights_(design.arcs.size()),
        urgencies_(design.pins.size(), kLeastUrgency) {
    for (const Arc& arc : design.arcs) loads_[arc.from] += arc.is_wire();
    for (float& load : loads_) load = kLoadDelay * std::sqrt(load);
  }

  // Returns the slowest path's time.
  float analyse() {
    return timing_.analyse([&](size_t index) {
      const Arc& arc = design_.arcs[index];
      return wire_delay(distance(position(arc.from), position(arc.to))) + loads_[arc.from];
    });
  }

  // After `analyse`. The weights tend towards those with which the wires' weighted delays sum to `budget`.
  void update(float budget) {
    const auto& arcs = design_.arcs;
    std::vector<float> flows = urge(budget), shares(arcs.size()), totals(flows.size());
    for (size_t index = 0; index < arcs.size(); index++) {
      const float lead = timing_.arrival(arcs[index].to) - timing_.arrival(arcs[index].from) - timing_.delay(index);
      totals[arcs[index].to] += shares[index] = std::exp(-std::clamp(lead / kNearTie, 0.f, 20.f));
    }
    times_ = timing_.through_pins();
    spent_ = 0;
    for (size_t index = arcs.size(); index--;) {
      const float flow = flows[arcs[index].to] * shares[index] / totals[arcs[index].to];
      flows[arcs[index].from] += flow;
      if (!arcs[index].is_wire()) continue;
      const float lateness = std::clamp(times_[arcs[index].to] / mean_, 0.f, kLatest), squared = lateness * lateness;
      const float wanted = flow + kTether * squared * squared;
      weights_[index] += (wanted > weights_[index] ? kRise : kFall) * (wanted - weights_[index]);
      spent_ += weights_[index] * timing_.delay(index);
    }
  }

  // After `update`: the slowest path through each pin, and the mean time of the endpoints that weigh most.
  const std::vector<float>& times() const { return times_; }
  float mean() const { return mean_; }

  float operator[](size_t arc) const { return weights_[arc]; }

 private:
  // Times the root of a net's number of sinks.
  static constexpr float kLoadDelay = .04f;
  // The most keeps a path that no placement can mend from taking the whole budget.
  static constexpr float kLeastUrgency = .02f, kMostUrgency = 300;
  // Every wire of a slow path also weighs a little for its own sake. Otherwise a LUT between two long nets could
  // jump anywhere along them, and its path would take nanoseconds more.
  static constexpr float kTether = .3f, kLatest = 1.5f;
  // An input that arrives this much before the latest still gets 1/e of the latest's share.
  static constexpr float kNearTie = .7f;
  static constexpr float kGrowth = .7f, kRise = .2f, kFall = .04f;

  Point position(int pin) const { return design_.positions[design_.pins[pin].cell]; }

  // Each endpoint's multiplier. Those later than their weighted mean grow, and all are scaled to keep to the budget.
  std::vector<float> urge(float budget) {
    double sum = 0, weighted = 0;
    for (size_t pin = 0; pin < urgencies_.size(); pin++) {
      if (timing_.ending_at(pin) < 0) continue;
      sum += urgencies_[pin];
      weighted += urgencies_[pin] * timing_.ending_at(pin);
    }
    mean_ = weighted / std::max(sum, 1e-9);
    const float thrift = std::clamp(std::pow(budget / (spent_ + 1e-9f), .1f), .9f, 1.1f);
    std::vector<float> flows(urgencies_.size());
    for (size_t pin = 0; pin < flows.size(); pin++) {
      if (timing_.ending_at(pin) < 0) continue;
      const float growth = thrift * std::exp(kGrowth * (timing_.ending_at(pin) / mean_ - 1));
      flows[pin] = urgencies_[pin] = std::clamp(urgencies_[pin] * growth, kLeastUrgency, kMostUrgency);
    }
    return flows;
  }

  const Design& design_;
  Timing timing_;
  std::vector<float> loads_, weights_, urgencies_, times_;
  float spent_ = 0, mean_ = 1;
};
