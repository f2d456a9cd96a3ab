// An ECP5's wires and the switches between them, from the chip database of the nextpnr that we depend on.
#pragma once

#include <cstdint>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

#include "../timing.h"

// The file is these records. Each pointer in it counts bytes from its own address.
namespace database {

template <class T>
struct Pointer {
  int32_t offset;
  const T* get() const { return reinterpret_cast<const T*>(reinterpret_cast<const char*>(this) + offset); }
};

template <class T>
struct List {
  Pointer<T> first;
  uint32_t size;
  const T* begin() const { return first.get(); }
  const T* end() const { return begin() + size; }
  const T& operator[](size_t index) const { return begin()[index]; }
};

struct Unread;
struct Step {
  int16_t x, y;
};

struct Switch {
  Step from_tile, to_tile;
  int16_t from, to, delay_class, unread, flags, padding;

  // Not a real switch: nextpnr rewrites a LUT's table, so that another of its inputs serves.
  bool exchanges_inputs() const { return flags & 0x4000; }
  // Whether that is A for B, or C for D.
  bool keeps_to_pair() const { return (flags >> 1 & 1) == (flags >> 3 & 1); }
};

struct SwitchLink {
  Step tile;
  int32_t index;
};

struct Wire {
  Pointer<char> name;
  int32_t unread;
  List<SwitchLink> drivers, loads;
  List<Unread> pins;
};

struct Tile {
  List<Unread> cells;
  List<Wire> wires;
  List<Switch> switches;
};

// In picoseconds.
struct Delay {
  int32_t least, most, least_per_load, most_per_load;
};

struct SpeedGrade {
  List<Unread> cells;
  List<Delay> delays;
};

struct Root {
  int32_t width, height, tile_count, name_count;
  List<Tile> layouts;
  List<int32_t> layout_of_tile;
  List<Unread> unread[5];
  List<SpeedGrade> speed_grades;
};

}  // namespace database

// A switch, seen from the wire that it drives.
struct Driver {
  int wire;
  const database::Switch* record;
  int x, y;
};

// Numbers the wires tile by tile.
class Chip {
 public:
  Chip(const char* path, int speed_grade) {
    std::ifstream in(path, std::ios::binary | std::ios::ate);
    bytes_.resize(in.tellg());
    in.seekg(0).read(bytes_.data(), bytes_.size());
    root_ = reinterpret_cast<const database::Pointer<database::Root>*>(bytes_.data())->get();
    delays_ = root_->speed_grades[speed_grade].delays.begin();
    for (int index = 0; index < root_->tile_count; index++) {
      firsts_.push_back(tiles_.size());
      tiles_.resize(tiles_.size() + layout(index).wires.size, index);
    }
  }

  int width() const { return root_->width; }
  int height() const { return root_->height; }
  int wire_count() const { return tiles_.size(); }
  int x(int wire) const { return tiles_[wire] % width(); }
  int y(int wire) const { return tiles_[wire] / width(); }
  const char* name(int wire) const { return record(wire).name.get(); }

  int find(int x, int y, const std::string& wanted) const {
    const int first = firsts_[tile(x, y)];
    for (int wire = first + layout(tile(x, y)).wires.size - 1; wire >= first; wire--) {
      if (wanted == name(wire)) return wire;
    }
    return kNone;
  }

  template <class Visit>
  void for_each_driver(int wire, Visit visit) const {
    const int wire_x = x(wire), wire_y = y(wire);
    for (const auto& link : record(wire).drivers) {
      const int x = wire_x + link.tile.x, y = wire_y + link.tile.y;
      const database::Switch& found = layout(tile(x, y)).switches[link.index];
      visit(Driver{firsts_[tile(x + found.from_tile.x, y + found.from_tile.y)] + found.from, &found, x, y});
    }
  }

  Driver driver(int from, int to) const {
    Driver found{};
    for_each_driver(to, [&](const Driver& driver) { found = driver.wire == from ? driver : found; });
    return found;
  }

  // Of a switch whose input feeds `loads` switches in all.
  float delay(int delay_class, int loads = 1) const {
    return (delays_[delay_class].most + loads * delays_[delay_class].most_per_load) * .001f;
  }

  // nextpnr's names.
  std::string wire_name(int wire) const { return place(x(wire), y(wire)) + name(wire); }
  std::string switch_name(int from, int to) const {
    const auto end = [&](database::Step step, int wire) {
      return std::to_string(step.x) + '_' + std::to_string(step.y) + '_' + name(wire);
    };
    const Driver found = driver(from, to);
    return place(found.x, found.y) + end(found.record->from_tile, from) + "->" + end(found.record->to_tile, to);
  }

 private:
  static std::string place(int x, int y) { return 'X' + std::to_string(x) + "/Y" + std::to_string(y) + '/'; }
  int tile(int x, int y) const { return y * width() + x; }
  const database::Tile& layout(int tile) const { return root_->layouts[root_->layout_of_tile[tile]]; }
  const database::Wire& record(int wire) const { return layout(tiles_[wire]).wires[wire - firsts_[tiles_[wire]]]; }

  std::vector<char> bytes_;
  const database::Root* root_;
  const database::Delay* delays_;
  std::vector<int> firsts_;
  std::vector<uint16_t> tiles_;
};
