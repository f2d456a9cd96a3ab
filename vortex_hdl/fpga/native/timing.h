// Static timing of a design with one clock. Times are in nanoseconds.
#pragma once

#include <algorithm>
#include <istream>
#include <vector>

constexpr int kNone = -1;

struct Pin {
  int cell;
  // After the clock edge, and before the next; negative where no path begins or ends.
  float launch, setup;
};

// A wire of the general routing has a negative `delay`, since that depends on the layout.
struct Arc {
  int from, to;
  float delay;
  bool is_wire() const { return delay < 0; }
};

struct TimingGraph {
  std::vector<Pin> pins;
  // Every arc into a pin comes before any arc out of it.
  std::vector<Arc> arcs;
};

inline int read_number(std::istream& in) {
  int value = 0;
  in >> value;
  return value;
}

// As delays.py writes it.
inline TimingGraph read_timing_graph(std::istream& in) {
  const auto time = [&] { return read_number(in) / 1000.f; };
  TimingGraph graph;
  for (int n = read_number(in); n > 0; n--) graph.pins.push_back({read_number(in), time(), time()});
  for (int n = read_number(in); n > 0; n--) graph.arcs.push_back({read_number(in), read_number(in), time()});
  return graph;
}

// What a wire takes before it has been routed. The first tiles cost most, since the long wires are the quick ones.
inline float wire_delay(int tiles) { return tiles ? .42f + .05f * tiles + .07f * std::min(tiles, 5) : .3f; }

class Timing {
 public:
  explicit Timing(const TimingGraph& graph) : graph_(graph), delays_(graph.arcs.size()), arrivals_(graph.pins.size()) {}

  // Returns the slowest path's time. `delay_of` takes the index of an arc that is a wire.
  template <class DelayOf>
  float analyse(DelayOf delay_of) {
    const auto& [pins, arcs] = graph_;
    for (size_t pin = 0; pin < pins.size(); pin++) arrivals_[pin] = pins[pin].launch < 0 ? -kNever : pins[pin].launch;
    for (size_t index = 0; index < arcs.size(); index++) {
      const Arc& arc = arcs[index];
      delays_[index] = arc.is_wire() ? delay_of(index) : arc.delay;
      arrivals_[arc.to] = std::max(arrivals_[arc.to], arrivals_[arc.from] + delays_[index]);
    }
    float slowest = 0;
    for (size_t pin = 0; pin < pins.size(); pin++) slowest = std::max(slowest, ending_at(pin));
    return slowest;
  }

  float delay(size_t arc) const { return delays_[arc]; }
  float arrival(size_t pin) const { return arrivals_[pin]; }
  // The time of the slowest path that ends at the pin, which is negative if none does.
  float ending_at(size_t pin) const {
    return graph_.pins[pin].setup < 0 ? -kNever : arrivals_[pin] + graph_.pins[pin].setup;
  }

  // The time of the slowest path through each pin, which is negative if there is none.
  std::vector<float> through_pins() const {
    const auto& [pins, arcs] = graph_;
    std::vector<float> times;
    for (const Pin& pin : pins) times.push_back(pin.setup < 0 ? -kNever : pin.setup);
    for (size_t index = arcs.size(); index--;) {
      times[arcs[index].from] = std::max(times[arcs[index].from], delays_[index] + times[arcs[index].to]);
    }
    for (size_t pin = 0; pin < pins.size(); pin++) times[pin] += arrivals_[pin];
    return times;
  }

 private:
  static constexpr float kNever = 1e6f;

  const TimingGraph& graph_;
  std::vector<float> delays_, arrivals_;
};
