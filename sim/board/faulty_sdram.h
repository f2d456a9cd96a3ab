// The SDRAM model behind the faults that a real board may have, for the tests of `vortex-hdl selftest`.
#pragma once

#include <string>

#include "sdram_model.h"

class FaultySdram {
 public:
  template <class... Arguments>
  explicit FaultySdram(Arguments... arguments) : chip_(arguments...) {}

  // Takes "KIND=A,B", and returns whether there is such a fault.
  bool plant(const char* text) {
    char name[16] = "";
    unsigned a = 0, b = 0;
    std::sscanf(text, "%15[a-z-]=%u,%u", name, &a, &b);
    const std::string kind = name;
    chip_.forgiving = true;
    if (kind == "stuck-dq") data_.stick(a, b);  // a line, and its level
    else if (kind == "stuck-a") address_.stick(a, b);
    else if (kind == "stuck-ba") bank_.stick(a, b);
    else if (kind == "stuck-dqm") mask_.stick(a, b);
    else if (kind == "joined-dq") data_.joined = 1 << a | 1 << b;  // two lines
    else if (kind == "joined-a") address_.joined = 1 << a | 1 << b;
    else if (kind == "swapped-a") address_.swapped = 1 << a | 1 << b;
    else if (kind == "cut-dq") cut_ = 1 << a;
    else if (kind == "late") late_ = a, percent_ = b;  // a mask of data lines, and how often they are
    else if (kind == "early") early_ = a, percent_ = b;
    else if (kind == "bursts") weak_in_bursts_ = a, percent_ = b;
    else if (kind == "bad-cell") bad_cell_ = a, bad_bit_ = 1 << b;  // its number, and a bit that stays 0
    else if (kind == "weak-cells") weak_cells_ = a, weak_bit_ = 1 << b;  // the first so many, and a bit
    else if (kind == "charge") keeps_charge_ = true;  // no fault: lines that nothing drives keep their level
    else return false;
    return true;
  }

  void leak() {
    for (uint16_t& cell : chip_.cells())
      if (chance(2)) cell &= cell - 1;
  }

  uint16_t clock(SdramPins pins) {
    if (!chip_.forgiving) return chip_.clock(pins);
    pins.address = address_.carry(pins.address);
    pins.bank = bank_.carry(pins.bank);
    pins.mask = mask_.carry(pins.mask);
    pins.data = data_.carry(pins.data);
    chip_.cells().at(bad_cell_) &= ~bad_bit_;
    if (weak_cells_ && chance(1)) chip_.cells().at(noise_() % weak_cells_) ^= weak_bit_;

    const uint16_t before = level_, from_chip = chip_.clock(pins);
    if (pins.data_enable) level_ = pins.data;
    else if (chip_.drove() || !keeps_charge_) level_ = (from_chip & ~cut_) | (level_ & cut_);
    const uint16_t after = chip_.next_data().value_or(keeps_charge_ ? level_ : noise_());
    beats_in_a_row_ = chip_.drove() ? beats_in_a_row_ + 1 : 0;

    uint16_t sampled = level_;
    if (chance(percent_)) {
      sampled = (sampled & ~(late_ | early_)) | (before & late_) | (after & early_);
      if (beats_in_a_row_ > 2) sampled ^= weak_in_bursts_;
    }
    return data_.carry(sampled);
  }

 private:
  // Each field is a mask of lines.
  struct Wires {
    unsigned low = 0, high = 0, joined = 0, swapped = 0;

    void stick(unsigned line, bool level) { (level ? high : low) |= 1 << line; }

    unsigned carry(unsigned value) const {
      if (__builtin_parity(value & swapped)) value ^= swapped;
      if (~value & joined) value &= ~joined;
      return (value & ~low) | high;
    }
  };

  bool chance(unsigned percent) { return noise_() % 100 < percent; }

  SdramModel chip_;
  std::minstd_rand noise_{2};
  Wires data_, address_, bank_, mask_;
  uint16_t cut_ = 0, late_ = 0, early_ = 0, weak_in_bursts_ = 0, bad_bit_ = 0, weak_bit_ = 0, level_ = 0;
  unsigned percent_ = 0, bad_cell_ = 0, weak_cells_ = 0, beats_in_a_row_ = 0;
  bool keeps_charge_ = false;
};
