// Simulates a board: its system, its SDRAM, and a serial adapter whose far end is stdin and stdout.
// Arguments: the clock in hertz, cycles per bit, the SDRAM's row and column bits, and any faults to plant.
// SIGUSR1 stands for a long time without refresh.
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <memory>

#include "Vboard.h"
#include "faulty_sdram.h"
#include "verilated.h"

namespace {

class SerialAdapter {
 public:
  explicit SerialAdapter(unsigned cycles_per_bit) : cycles_per_bit_(cycles_per_bit) {}

  // One cycle. Takes the level of the board's transmit line, and returns that of its receive line.
  bool clock(bool from_board) {
    listen(from_board);
    if (sending_cycle_ == 0 && to_board_.empty()) return true;
    const unsigned bits = 1 << 9 | to_board_.front() << 1;
    const bool level = bits >> (sending_cycle_ / cycles_per_bit_) & 1;
    if (++sending_cycle_ == 10 * cycles_per_bit_) {
      sending_cycle_ = 0;
      to_board_.pop_front();
    }
    return level;
  }

  bool idle() const { return to_board_.empty() && hearing_cycle_ == 0; }

  // Exchanges bytes with the host. Returns false when that has gone.
  bool exchange(bool wait) {
    for (size_t sent = 0; sent < to_host_.size();) {
      const ssize_t count = write(STDOUT_FILENO, to_host_.data() + sent, to_host_.size() - sent);
      if (count <= 0) return false;
      sent += count;
    }
    to_host_.clear();
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (poll(&input, 1, wait ? -1 : 0) <= 0) return true;
    uint8_t bytes[4096];
    const ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    if (count > 0) to_board_.insert(to_board_.end(), bytes, bytes + count);
    return count > 0;
  }

 private:
  void listen(bool level) {
    if (hearing_cycle_ == 0 && level) return;
    if (hearing_cycle_++ % cycles_per_bit_ != cycles_per_bit_ / 2) return;
    heard_ = heard_ >> 1 | level << 9;
    if (hearing_cycle_ <= 9 * cycles_per_bit_) return;
    if (level) to_host_.push_back(heard_ >> 1);
    hearing_cycle_ = 0;
  }

  const unsigned cycles_per_bit_;
  std::deque<uint8_t> to_board_;
  std::vector<uint8_t> to_host_;
  unsigned sending_cycle_ = 0, hearing_cycle_ = 0, heard_ = 0;
};

// A system on block RAM has no SDRAM pins, and only the last of these applies to it.
template <class Top>
auto rising_edge(Top& top, PaddedSdram<Top, FaultySdram>& sdram, int) -> decltype(void(top.sdram_ras)) {
  sdram.clock(top);
}

template <class Top>
void rising_edge(Top& top, PaddedSdram<Top, FaultySdram>&, long) {
  top.clk = 1;
  top.eval();
  top.clk = 0;
}

constexpr unsigned kCyclesBetweenPolls = 256;
volatile std::sig_atomic_t leaking = false;

}  // namespace

int main(int argc, char** argv) {
  if (argc < 5) return 2;
  VerilatedContext context;
  context.randReset(2);
  context.randSeed(1);
  const auto board = std::make_unique<Vboard>(&context);
  SerialAdapter adapter(std::atoi(argv[2]));
  PaddedSdram<Vboard, FaultySdram> sdram(std::atof(argv[1]), std::atoi(argv[3]), std::atoi(argv[4]));
  for (int index = 5; index < argc; ++index)
    if (!sdram.chip.plant(argv[index])) return 2;
  std::signal(SIGUSR1, [](int) { leaking = true; });

  board->rx = board->rst = 1;
  for (int edge = 0; edge < 17; ++edge) {
    board->clk = edge & 1;
    board->eval();
  }
  board->rst = 0;

  // Simulated time stands still while the board has nothing to do, so that waiting for the host is free.
  for (bool quiet = false; adapter.exchange(quiet);) {
    if (leaking) sdram.chip.leak();
    leaking = false;
    quiet = true;
    for (unsigned cycle = 0; cycle < kCyclesBetweenPolls; ++cycle) {
      rising_edge(*board, sdram, 0);
      board->rx = adapter.clock(board->tx);
      board->eval();
      quiet &= adapter.idle() && board->leds_ready && !board->leds_running && !board->leds_link;
    }
  }
  board->final();
}
