// The cheapest way from a net's tree to one more sink: backwards from the sink to the tracks that pass it, and
// then by A* from the tree to one of those.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "lookahead.h"
#include "net.h"

class Search {
 public:
  Search(const Chip& chip, Wires& wires)
      : chip_(chip), wires_(wires), lookahead_(chip, wires), marks_(chip.wire_count()) {}

  // Routes each sink that has no node, in order. One that the tracks cannot reach stays so.
  void complete(Net& net) {
    net_ = &net;
    for (size_t node = 0; node < net.tree.size(); node++) marks_[net.tree[node].wire].node = node;
    for (Sink& sink : net.sinks) {
      if (sink.node == kNone) connect_in_time(sink);
    }
    for (const Node& node : net.tree) marks_[node.wire].node = kNone;
  }

 private:
  // Above 1, the search is quicker and may miss the very cheapest way.
  static constexpr float kGreed = 1.3f;
  // The search begins only at those nodes of the tree that look this near to the best.
  static constexpr float kSeedMargin = 6;
  // A sink that arrives too late tries again with this many times its weight, up to a limit.
  static constexpr float kInsistence = 4, kInsistentWeight = 300;

  struct Mark {
    // `cost` and `from` hold only if this is the number of the present search.
    uint32_t search = 0;
    float cost;
    int from;
    // Its index in the net's tree, and in `approaches_`.
    int node = kNone, approach = kNone;
  };
  // A wire with a way to the sink that takes no further track.
  struct Approach {
    int wire, next;
    float cost;
  };
  struct Lead {
    float estimate, cost;
    int wire;
    bool operator<(const Lead& other) const {
      return estimate != other.estimate ? estimate > other.estimate : wire > other.wire;
    }
  };

  // A sink with time to spare weighs little, and would go round a crowd however long that took.
  void connect_in_time(Sink& sink) {
    auto& tree = net_->tree;
    const size_t size = tree.size();
    connect(sink);
    while (sink.node != kNone && tree[sink.node].delay > sink.allowance && sink.weight < kInsistentWeight) {
      for (; tree.size() > size; tree.pop_back()) {
        wires_[tree.back().wire].users--;
        marks_[tree.back().wire].node = kNone;
      }
      sink.weight *= kInsistence;
      connect(sink);
    }
  }

  void connect(Sink& sink) {
    search_++;
    weight_ = sink.routed_weight = sink.weight;
    approach(sink.wire, kNone, 0, sink.exchange);
    toll_ = INFINITY;
    for (const Approach& way : approaches_) {
      if (wires_[way.wire].is_track()) toll_ = std::min(toll_, way.cost - ahead(way.wire));
    }
    if (toll_ == INFINITY) toll_ = 0;

    best_cost_ = INFINITY;
    seed();
    while (!leads_.empty() && leads_[0].estimate < best_cost_) expand();
    if (best_cost_ < INFINITY) sink.node = lay(best_wire_);

    leads_.clear();
    for (const Approach& way : approaches_) marks_[way.wire].approach = kNone;
    approaches_.clear();
  }

  void approach(int wire, int next, float cost, Exchange exchange) {
    Mark& mark = marks_[wire];
    if (mark.approach == kNone) {
      mark.approach = approaches_.size();
      approaches_.push_back({wire, next, cost});
    } else if (cost < approaches_[mark.approach].cost) {
      approaches_[mark.approach] = {wire, next, cost};
    } else {
      return;
    }
    if (wires_[wire].is_track()) goal_ = wires_[next];
    if (wires_[wire].kind != kLocal || mark.node != kNone) return;
    chip_.for_each_driver(wire, [&](const Driver& driver) {
      const bool is_allowed = !driver.record->exchanges_inputs() || exchange == Exchange::kAny ||
                              (exchange == Exchange::kInPairs && driver.record->keeps_to_pair());
      if (is_allowed) approach(driver.wire, wire, cost + step(wire, driver.record->delay_class), exchange);
    });
  }

  void seed() {
    estimates_.clear();
    float least = INFINITY;
    for (const Node& node : net_->tree) {
      estimates_.push_back(wires_[node.wire].is_track() ? weight_ * node.delay + ahead(node.wire) : INFINITY);
      least = std::min(least, estimates_.back());
    }
    for (size_t node = 0; node < estimates_.size(); node++) {
      const int wire = net_->tree[node].wire;
      if (node == 0 || marks_[wire].approach != kNone || estimates_[node] < least + kSeedMargin) reach(wire, kNone, 0);
    }
  }

  void expand() {
    std::pop_heap(leads_.begin(), leads_.end());
    const Lead lead = leads_.back();
    leads_.pop_back();
    if (lead.cost > marks_[lead.wire].cost) return;
    for (const Exit *exit = wires_.first_exit(lead.wire), *last = wires_.last_exit(lead.wire); exit != last; exit++) {
      reach(exit->to, lead.wire, lead.cost + step(exit->to, exit->delay_class));
    }
  }

  void reach(int wire, int from, float cost) {
    Mark& mark = marks_[wire];
    if (mark.node != kNone) cost = weight_ * net_->tree[mark.node].delay;
    if (mark.search == search_ && cost >= mark.cost) return;
    mark.search = search_, mark.cost = cost, mark.from = from;
    if (mark.approach != kNone && cost + approaches_[mark.approach].cost < best_cost_) {
      best_cost_ = cost + approaches_[mark.approach].cost;
      best_wire_ = wire;
    }
    const float estimate = wires_[wire].is_track() ? cost + ahead(wire) + toll_ : cost;
    if (estimate >= best_cost_) return;
    leads_.push_back({estimate, cost, wire});
    std::push_heap(leads_.begin(), leads_.end());
  }

  // Adds the way through `meeting` to the tree. Returns the sink's node.
  int lay(int meeting) {
    std::vector<int> way{meeting};
    while (marks_[way.back()].node == kNone) way.push_back(marks_[way.back()].from);
    std::reverse(way.begin(), way.end());
    for (int next; (next = approaches_[marks_[way.back()].approach].next) != kNone;) way.push_back(next);
    for (size_t index = 1; index < way.size(); index++) {
      marks_[way[index]].node = net_->tree.size();
      net_->grow(way[index], marks_[way[index - 1]].node, chip_, wires_);
    }
    return marks_[way.back()].node;
  }

  float step(int wire, int delay_class) const { return wires_.cost(wire) + weight_ * chip_.delay(delay_class); }
  float ahead(int track) const { return kGreed * lookahead_.cost(wires_[track], goal_.x, goal_.y, weight_); }

  const Chip& chip_;
  Wires& wires_;
  const Lookahead lookahead_;
  std::vector<Mark> marks_;
  std::vector<Approach> approaches_;
  std::vector<Lead> leads_;
  std::vector<float> estimates_;
  Net* net_ = nullptr;
  uint32_t search_ = 0;
  // The local wire at which the sink leaves the tracks.
  Wire goal_{};
  // `toll_` is the least that the sink's own wires add to the lookahead.
  float weight_ = 0, toll_ = 0, best_cost_ = 0;
  int best_wire_ = kNone;
};
