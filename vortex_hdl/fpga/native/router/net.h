// A net, and the tree of wires that it has been given so far.
#pragma once

#include <vector>

#include "wires.h"

// Which of a LUT's other inputs may stand in for one.
enum class Exchange { kNever, kInPairs, kAny };

struct Sink {
  int pin, wire;
  Exchange exchange;
  // What a nanosecond on the way here costs now, and what it did when the way was chosen.
  float weight = 0, routed_weight = 0;
  // The most delay that keeps its paths from becoming the slowest.
  float allowance = 0;
  // Its place in the tree.
  int node = kNone;
};

struct Node {
  int wire, parent, delay_class;
  // From the net's driver.
  float delay;
};

struct Net {
  int pin;
  std::vector<Sink> sinks;
  // The driver's wire, and then every node after its parent.
  std::vector<Node> tree;

  void grow(int wire, int parent, const Chip& chip, Wires& wires) {
    const int delay_class = chip.driver(tree[parent].wire, wire).record->delay_class;
    tree.push_back({wire, parent, delay_class, tree[parent].delay + chip.delay(delay_class)});
    wires[wire].users++;
  }

  // Cuts off the sinks whose way has a conflict.
  void drop_contested(const Wires& wires) {
    std::vector<bool> is_lost(tree.size());
    for (size_t node = 1; node < tree.size(); node++)
      is_lost[node] = is_lost[tree[node].parent] || wires.is_contested(tree[node].wire);
    for (Sink& sink : sinks) sink.node = sink.node != kNone && is_lost[sink.node] ? kNone : sink.node;
  }

  // Gives up the wires that lead to no sink.
  void prune(Wires& wires) {
    std::vector<int> moved(tree.size(), kNone);
    for (const Sink& sink : sinks) {
      for (int node = sink.node; node > 0 && moved[node] == kNone; node = tree[node].parent) moved[node] = node;
    }
    int kept = 1;
    moved[0] = 0;
    for (size_t node = 1; node < tree.size(); node++) {
      if (moved[node] == kNone) {
        wires[tree[node].wire].users--;
      } else {
        tree[moved[node] = kept++] = tree[node];
        tree[moved[node]].parent = moved[tree[node].parent];
      }
    }
    tree.resize(kept);
    for (Sink& sink : sinks) sink.node = sink.node == kNone ? kNone : moved[sink.node];
  }

  // Counts in the load that branches put on each other.
  void retime(const Chip& chip) {
    std::vector<int> loads(tree.size());
    for (size_t node = 1; node < tree.size(); node++) loads[tree[node].parent]++;
    for (size_t node = 1; node < tree.size(); node++) {
      tree[node].delay = tree[tree[node].parent].delay + chip.delay(tree[node].delay_class, loads[tree[node].parent]);
    }
  }
};
