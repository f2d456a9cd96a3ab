// Improves a placement for the clock: `annealer SEED`, from timing.txt and cells.txt to places.txt, which gets each
// cell's x, y and slot.
#include <cmath>
#include <cstdio>
#include <fstream>
#include <string>

#include "annealer.h"
#include "weights.h"

namespace {

constexpr int kRounds = 400, kSweeps = 5, kRoundsPerReport = 20;
// The best of the last rounds is kept.
constexpr int kLastRounds = 60;
constexpr float kHot = 8, kCold = .08f;
// What the slow paths weigh, beside the length of all wires.
constexpr float kTimingShare = 1;
// A wire that weighs less pulls only as part of its net.
constexpr float kLeastWeight = .03f;
// In the cooler half of the rounds, no far move may make a path take more than this share of what the slow ones take.
constexpr float kDeadline = .95f;

bool write_places(const Design& design) {
  std::ofstream out("places.txt");
  for (size_t cell = 0; cell < design.cells.size(); cell++) {
    out << design.positions[cell].x << ' ' << design.positions[cell].y << ' ' << design.cells[cell].slot << '\n';
  }
  return bool(out.flush());
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  std::ifstream timing("timing.txt"), cells("cells.txt");
  Design design = read_design(timing, cells);
  if (!timing || !cells) return std::puts("ERROR: the design is cut short"), 1;
  const Trees trees(design);
  Weights weights(design);
  Springs springs(design);
  Congestion congestion(design);
  Deadlines deadlines(design);
  Annealer annealer(design, springs, congestion, deadlines, std::stoull(arguments[1]));

  float best = INFINITY;
  for (int round = 0; round <= kRounds; round++) {
    std::vector<Spring> pulls = trees.branches();
    const float slowest = weights.analyse(), densest = congestion.update(pulls);
    long length = 0;
    float wire_cost = 0;
    for (const Spring& branch : pulls) {
      const int tiles = distance(design.positions[branch.from], design.positions[branch.to]);
      length += tiles;
      wire_cost += wire_delay(tiles);
    }
    if (round % kRoundsPerReport == 0) {
      std::printf("Round %d of %d: slowest path %.2f ns, %ld tiles of wire, at most %.0f across one\n", round, kRounds,
                  slowest, length, densest);
      std::fflush(stdout);
    }
    if (round > kRounds - kLastRounds && slowest < best) {
      best = slowest;
      if (!write_places(design)) return std::puts("ERROR: cannot write the places"), 1;
    }

    weights.update(kTimingShare * wire_cost);
    deadlines.update(weights.times(), round < kRounds / 2 ? INFINITY : kDeadline * weights.mean());
    for (size_t index = 0; index < design.arcs.size(); index++) {
      if (weights[index] < kLeastWeight) continue;
      const Arc& arc = design.arcs[index];
      pulls.push_back({design.pins[arc.from].cell, design.pins[arc.to].cell, weights[index]});
    }
    springs.assign(pulls);
    for (int sweep = 0; sweep < kSweeps; sweep++) annealer.sweep(kHot * std::pow(kCold / kHot, float(round) / kRounds));
  }
  std::printf("The slowest path should take about %.2f ns.\n", best);
}
