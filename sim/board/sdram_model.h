// A 16-bit, four-bank SDR SDRAM that ends the simulation on any breach of its protocol or timing.
// No limit is looser than in the data sheet of the AS4C16M16SA-7, and none is taken from the controller.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <random>
#include <vector>

// What the controller drives, all active high.
struct SdramPins {
  bool clock_enable = false, ras = false, cas = false, we = false, data_enable = false;
  unsigned bank = 0, address = 0, mask = 3, data = 0;
};

class SdramModel {
 public:
  static constexpr int kBreachStatus = 3;

  SdramModel(double clock_hz, unsigned row_bits, unsigned column_bits)
      : period_(1e9 / clock_hz), row_bits_(row_bits), column_bits_(column_bits),
        cells_(size_t{4} << (row_bits + column_bits)) {
    for (auto& cell : cells_) cell = noise_();
  }

  // One rising edge. Returns what the data pins hold at that edge.
  uint16_t clock(const SdramPins& pins) {
    ++cycle_;
    check_deadlines();
    const unsigned command = pins.ras | pins.cas << 1 | pins.we << 2;
    if (!pins.clock_enable) {
      require(!precharged_once_ && command == kNop, "CKE is low after power-up");
      enabled_ = now();
      return noise_();
    }
    if (command != kNop) execute(command, pins);
    return transfer(pins);
  }

  // Whether the chip drove the data pins at the last edge, and what they will hold at the next.
  bool drove() const { return was_reading_; }
  std::optional<uint16_t> next_data() {
    return beat(1).reading ? std::optional(cells_[beat(1).cell]) : std::nullopt;
  }
  std::vector<uint16_t>& cells() { return cells_; }

  uint64_t activations = 0, refreshes = 0;
  // For faulty wiring, where breaches are to be expected: the chip then carries on, as a real one would.
  bool forgiving = false;

 private:
  enum { kNop, kActivate, kRead, kRefresh, kBurstStop, kPrecharge, kWrite, kSetMode };
  // Nanoseconds.
  static constexpr double kPowerUp = 200e3, kRefreshInterval = 7800, kRasMost = 100e3;
  static constexpr double kRcd = 21, kRp = 21, kRas = 45, kRc = 67.5, kRfc = 70, kRrd = 15, kWr = 20;
  static constexpr double kMrd = 15, kPeriodAtLatency2 = 10, kPeriodAtLatency3 = 7, kLongAgo = -1e9;
  static constexpr unsigned kPowerUpRefreshes = 8, kA10 = 1 << 10;

  struct Bank {
    bool open = false;
    unsigned row = 0;
    double activated = kLongAgo, precharged = kLongAgo, written = kLongAgo;
  };
  struct Beat {
    bool reading = false, writing = false;
    uint16_t masked = 0;
    size_t cell = 0;
    unsigned bank = 0;
  };

  double now() const { return cycle_ * period_; }
  Beat& beat(uint64_t ahead) { return beats_[(cycle_ + ahead) % 16]; }

  void require(bool condition, const char* breach) const {
    if (condition || forgiving) return;
    std::fprintf(stderr, "SDRAM breach in cycle %llu: %s\n", static_cast<unsigned long long>(cycle_), breach);
    std::exit(kBreachStatus);
  }

  void require_gap(double since, double least, const char* name) const {
    require(now() - since > least - 1e-3, name);
  }

  void require_idle() const {
    for (const Bank& bank : banks_) {
      require(!bank.open, "a refresh or mode change with a row open");
      require_gap(bank.precharged, kRp, "tRP");
    }
  }

  void check_deadlines() const {
    for (const Bank& bank : banks_) require(!bank.open || now() - bank.activated <= kRasMost, "tRAS(max)");
    if (burst_) require(now() - mode_set_ <= (refreshes + 2) * kRefreshInterval, "tREF");
  }

  void execute(unsigned command, const SdramPins& pins) {
    require_gap(enabled_, kPowerUp, "a command during the power-up pause");
    require(precharged_once_ || (command == kPrecharge && pins.address & kA10), "no PRECHARGE ALL at first");
    require_gap(refreshed_, kRfc, "tRFC");
    require_gap(mode_set_, kMrd, "tMRD");
    require_gap(mode_set_, 2 * period_, "tMRD");
    require(command != kBurstStop && cycle_ >= burst_end_, "a burst was cut short");
    if (command == kActivate) activate(banks_[pins.bank], pins.address);
    if (command == kRead || command == kWrite) start_burst(command == kWrite, pins);
    if (command == kSetMode) set_mode(pins);
    if (command == kPrecharge) {
      for (unsigned index = 0; index < 4; ++index)
        if (pins.address & kA10 || index == pins.bank) precharge(banks_[index]);
      precharged_once_ = true;
    }
    if (command == kRefresh) {
      require_idle();
      refreshed_ = now();
      ++refreshes;
    }
  }

  void activate(Bank& bank, unsigned row) {
    require(burst_, "ACTIVATE before the mode is set");
    require(!bank.open, "ACTIVATE with a row open");
    require(row >> row_bits_ == 0, "no such row");
    require_gap(bank.precharged, kRp, "tRP");
    require_gap(bank.activated, kRc, "tRC");
    for (const Bank& other : banks_) require_gap(other.activated, kRrd, "tRRD");
    if (bank.open) return;
    bank.open = true;
    bank.row = row % (1u << row_bits_);
    bank.activated = now();
    ++activations;
  }

  void precharge(Bank& bank) {
    require_gap(bank.activated, kRas, "tRAS");
    require_gap(bank.written, kWr, "tWR");
    require_gap(bank.written, 2 * period_, "tWR");
    bank.open = false;
    bank.precharged = now();
  }

  void set_mode(const SdramPins& pins) {
    require_idle();
    require(burst_ || refreshes >= kPowerUpRefreshes, "too few refreshes at power-up");
    require(pins.bank == 0 && (pins.address & ~0x33u) == 0 && pins.address & 0x20, "an unknown mode");
    burst_ = 1 << (pins.address & 3);
    latency_ = pins.address >> 4 & 7;
    require(period_ >= (latency_ == 2 ? kPeriodAtLatency2 : kPeriodAtLatency3), "tCK");
    mode_set_ = now();
    refreshes = 0;
  }

  void start_burst(bool writing, const SdramPins& pins) {
    Bank& bank = banks_[pins.bank];
    require(bank.open, "READ or WRITE with no row open");
    require(pins.address >> column_bits_ == 0, "no such column, or auto-precharge");
    require_gap(bank.activated, kRcd, "tRCD");
    if (!bank.open || latency_ < 2 || latency_ > 3) return;
    bank.open = !(pins.address & kA10);
    const unsigned column = pins.address % (1u << column_bits_);
    const size_t row_start = (size_t{pins.bank} << row_bits_ | bank.row) << column_bits_;
    for (unsigned index = 0; index < burst_; ++index) {
      Beat& later = beat(writing ? index : latency_ + index);
      (writing ? later.writing : later.reading) = true;
      later.bank = pins.bank;
      later.cell = row_start | (column & ~(burst_ - 1)) | ((column + index) & (burst_ - 1));
    }
    burst_end_ = cycle_ + burst_;
  }

  uint16_t transfer(const SdramPins& pins) {
    const Beat current = beat(0);
    beat(0) = Beat{};
    const uint16_t kept = (pins.mask & 1 ? 0x00FF : 0) | (pins.mask & 2 ? 0xFF00 : 0);
    beat(2).masked = kept;
    require(!pins.data_enable || !(current.reading || was_reading_), "both ends drive the data pins");
    was_reading_ = current.reading;
    if (current.writing) {
      require(pins.data_enable, "nothing drives the data pins during a WRITE");
      cells_[current.cell] = (cells_[current.cell] & kept) | (pins.data & ~kept);
      banks_[current.bank].written = now();
    }
    const uint16_t floating = current.reading ? current.masked : 0xFFFF;
    return (cells_[current.cell] & ~floating) | (noise_() & floating);
  }

  const double period_;
  const unsigned row_bits_, column_bits_;
  std::minstd_rand noise_;
  std::vector<uint16_t> cells_;
  Bank banks_[4];
  Beat beats_[16];
  uint64_t cycle_ = 0, burst_end_ = 0;
  unsigned burst_ = 0, latency_ = 0;
  double enabled_ = 0, refreshed_ = kLongAgo, mode_set_ = kLongAgo;
  bool precharged_once_ = false, was_reading_ = false;
};

// The chip behind a register in each pad. `Top` is a Verilated design with `sdram_*` ports.
template <class Top, class Chip = SdramModel>
class PaddedSdram {
 public:
  template <class... Arguments>
  explicit PaddedSdram(Arguments... arguments) : chip(arguments...) {}

  // Gives the design and the chip one rising edge, and leaves the clock low but not yet evaluated.
  void clock(Top& top) {
    const uint16_t sampled = chip.clock(pads_);
    pads_.clock_enable = top.sdram_clock_enable;
    pads_.ras = top.sdram_ras;
    pads_.cas = top.sdram_cas;
    pads_.we = top.sdram_we;
    pads_.bank = top.sdram_bank;
    pads_.address = top.sdram_address;
    pads_.mask = top.sdram_mask;
    pads_.data = top.sdram_data_out;
    pads_.data_enable = top.sdram_data_enable;
    top.clk = 1;
    top.eval();
    top.sdram_data_in = sampled;
    top.clk = 0;
  }

  Chip chip;

 private:
  SdramPins pads_;
};
