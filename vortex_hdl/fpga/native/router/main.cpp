// Routes a placed ECP5 design for the clock: `router CHIP SPEED_GRADE`, from timing.txt and wires.txt to routes.txt.
//
// wires.txt has a line for each pin: x, y, the wire's name and its `Exchange`. A name that the tile lacks leaves
// the pin to nextpnr. routes.txt has a line for each net: its driver's pin, and nextpnr's ROUTING attribute.
#include <cstdio>
#include <fstream>
#include <string>

#include "router.h"

namespace {

// After these, it only resolves conflicts.
constexpr int kHurriedRounds = 60;
constexpr int kMostRounds = 400;
// The strength at which nextpnr leaves a route alone. In a full chip, it could not lay again what it tore up.
constexpr int kFixed = 4;

std::vector<Net> read_nets(std::istream& in, const Chip& chip, const TimingGraph& graph) {
  std::vector<Sink> ends;
  for (int pin = 0; pin < int(graph.pins.size()); pin++) {
    const int x = read_number(in), y = read_number(in);
    std::string name;
    in >> name;
    ends.push_back({pin, chip.find(x, y, name), Exchange(read_number(in))});
  }
  std::vector<Net> nets;
  std::vector<int> net_of(ends.size(), kNone);
  for (const Arc& arc : graph.arcs) {
    if (!arc.is_wire() || ends[arc.from].wire == kNone || ends[arc.to].wire == kNone) continue;
    if (net_of[arc.from] == kNone) {
      net_of[arc.from] = nets.size();
      nets.push_back({arc.from, {}, {{ends[arc.from].wire, kNone, kNone, 0}}});
    }
    nets[net_of[arc.from]].sinks.push_back(ends[arc.to]);
  }
  // Nets that follow each other then search the same part of the chip, which stays in the processor's cache.
  std::sort(nets.begin(), nets.end(), [](auto& a, auto& b) { return a.tree[0].wire < b.tree[0].wire; });
  return nets;
}

bool write_routes(const Chip& chip, const std::vector<Net>& nets) {
  std::ofstream out("routes.txt");
  for (const Net& net : nets) {
    out << net.pin << ' ' << chip.wire_name(net.tree[0].wire) << ";;" << kFixed;
    for (size_t index = 1; index < net.tree.size(); index++) {
      const Node& node = net.tree[index];
      out << ';' << chip.wire_name(node.wire) << ';' << chip.switch_name(net.tree[node.parent].wire, node.wire) << ';'
          << kFixed;
    }
    out << '\n';
  }
  return bool(out.flush());
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const Chip chip(arguments[1], std::stoi(arguments[2]));
  std::ifstream timing("timing.txt"), wires("wires.txt");
  const TimingGraph graph = read_timing_graph(timing);
  std::vector<Net> nets = read_nets(wires, chip, graph);
  if (!timing || !wires) return std::puts("ERROR: the design is cut short"), 1;

  Router router(chip, graph, nets);
  float best = INFINITY;
  for (int round = 1; round <= kMostRounds; round++) {
    router.round(round <= kHurriedRounds);
    std::printf("Round %d: %d wires in conflict, slowest path %.2f ns\n", round, router.conflicts(), router.slowest());
    std::fflush(stdout);
    if (router.conflicts()) continue;
    if (router.slowest() < best) {
      best = router.slowest();
      if (!write_routes(chip, nets)) return std::puts("ERROR: cannot write the routes"), 1;
    }
    if (round >= kHurriedRounds) break;
  }
  if (best == INFINITY) {
    std::printf("ERROR: the design is too crowded to route: %d wires are still in conflict\n", router.conflicts());
    return 1;
  }
  std::printf("The slowest path takes %.2f ns.\n", best);
}
