// Drives one of several SDRAM controllers with reads and writes, and checks what is read.
// Arguments: which controller, its clock in hertz, row bits, column bits, the pattern, and how many accesses.
// Prints the cycles that the accesses took, and the chip's activations and refreshes.
#include <deque>
#include <string>
#include <unordered_map>

#include "../../../sim/board/sdram_model.h"
#include "Vcontrollers.h"
#include "verilated.h"

int main(int, char** argv) {
  VerilatedContext context;
  context.randReset(2);
  Vcontrollers top(&context);
  const unsigned row_bits = std::atoi(argv[3]), column_bits = std::atoi(argv[4]);
  PaddedSdram<Vcontrollers> sdram(std::atof(argv[2]), row_bits, column_bits);
  const std::string pattern = argv[5];
  const unsigned count = std::atoi(argv[6]), words = 2u << (row_bits + column_bits);

  top.choice = std::atoi(argv[1]);
  top.valid = 0;
  top.rst = 1;
  for (int edge = 0; edge < 5; ++edge) {
    top.clk = edge & 1;
    top.eval();
  }
  top.rst = 0;

  std::minstd_rand random;
  std::unordered_map<uint32_t, uint32_t> memory;
  std::vector<uint32_t> known;
  std::deque<uint32_t> expected;
  uint64_t cycles = 0;
  unsigned accepted = 0, pause = 0;
  while (accepted < count || !expected.empty()) {
    if (!top.valid && accepted < count && (pause == 0 || --pause == 0)) {
      top.valid = 1;
      if (pattern == "stream") {
        top.write = accepted < count / 2;
        top.address = accepted % (count / 2);
      } else {
        const bool fresh = known.size() < 8 || random() % 8 == 0;
        // A new word is one bit away from an old one, which shows up any address line that is lost.
        top.address = known.empty() ? 0 : known[known.size() - 1 - random() % std::min<size_t>(known.size(), 6)];
        if (fresh) top.address = (top.address ^ 1u << random() % (row_bits + column_bits + 1)) % words;
        else if (random() % 4 == 0) top.address = known[random() % known.size()];
        top.write = !memory.count(top.address) || random() % 2;
        if (fresh) known.push_back(top.address);
        if (random() % 16 == 0) pause = random() % (random() % 64 ? 12 : 2000);
      }
      top.mask = memory.count(top.address) ? random() % 16 : 15;
      top.data = random() << 8 ^ random();
    }
    top.eval();
    if (top.answered) {
      if (expected.empty() || top.answer != expected.front()) return std::puts("wrong data"), 1;
      expected.pop_front();
    }
    const bool taken = top.valid && top.ready;
    if (taken && top.write) {
      for (unsigned byte = 0; byte < 4; ++byte)
        if (top.mask >> byte & 1) memory[top.address] ^= (memory[top.address] ^ top.data) & 0xFFu << 8 * byte;
    } else if (taken) {
      expected.push_back(memory[top.address]);
    }
    sdram.clock(top);
    if (taken) top.valid = 0, ++accepted;
    if ((cycles += top.initialized) > 1000ull * count) return std::puts("hung"), 1;
  }
  std::printf("%llu %llu %llu\n", (unsigned long long)cycles, (unsigned long long)sdram.chip.activations,
              (unsigned long long)sdram.chip.refreshes);
}
