#include "probes.h"

namespace {

std::string prefix_of(uint32_t core) { return "probes_" + std::to_string(core) + "_"; }

}  // namespace

Probes::Probes(const Design& design, uint32_t observe, const uint64_t& cycle)
    : observe_(observe), cycle_(cycle) {
    if (!observe) return;
    do cores_.push_back(find_core(design, cores_.size()));
    while (design.has(prefix_of(cores_.size()) + "access_valid"));
}

Probes::Core Probes::find_core(const Design& design, uint32_t index) const {
    const auto port = [&](const std::string& name) { return design.port(prefix_of(index) + name); };
    // With one warp its number has no bits, and so no port.
    const auto warp = [&](const std::string& name) {
        static uint8_t zero = 0;
        return design.has(prefix_of(index) + name + "_warp") ? port(name + "_warp") : Port{&zero, 1};
    };
    const auto lanes = [&](const std::string& name) {
        Lanes found;
        do found.push_back(port(name + "_" + std::to_string(found.size())));
        while (design.has(prefix_of(index) + name + "_" + std::to_string(found.size())));
        return found;
    };
    const auto file = [&](const std::string& name) {
        return RegisterFile{port(name + "_valid"), warp(name), port(name + "_register"),
                            port(name + "_mask"), port(name + "_last"), lanes(name + "_data")};
    };
    Core core{
        index, {}, {},
        port("access_valid"), warp("access"), port("access_mask"),
        lanes("access_address"), lanes("access_data"),
        port("pass_valid"), port("pass_last"), port("pass_kind"),
    };
    for (std::string number = "0"; design.has(prefix_of(index) + "slot" + number + "_valid"); ++number[0]) {
        const std::string slot = "slot" + number;
        core.slots.push_back({port(slot + "_valid"), warp(slot), port(slot + "_pc"), port(slot + "_mask"),
                              port(slot + "_stall"), port(slot + "_stall_pc")});
        if (design.has(prefix_of(index) + "integer" + number + "_valid"))
            core.files.insert(core.files.end(), {file("integer" + number), file("float" + number)});
    }
    return core;
}

void Probes::sample(const Core& core, bool busy) {
    for (uint32_t index = 0; index < core.files.size() && observes(Probe::WRITE); ++index) {
        const RegisterFile& file = core.files[index];
        if (!file.valid.get()) continue;
        begin(Probe::WRITE, core.index, file.warp.get(),
              file.number.get() | index % 2 << 5 | LAST * file.last.get());
        add(file.mask);
        add(file.data);
    }
    if (observes(Probe::PASS) && core.pass_valid.get())
        begin(Probe::PASS, core.index, 0, core.pass_kind.get() | LAST * core.pass_last.get());
    for (const Slot& slot : core.slots) sample(core, slot, busy);
}

// An access comes directly before the issue of its instruction.
void Probes::sample(const Core& core, const Slot& slot, bool busy) {
    if (!slot.valid.get()) {
        if (!observes(Probe::STALL) || !busy) return;
        begin(Probe::STALL, core.index, slot.warp.get(), slot.stall.get());
        add(slot.stall_pc);
        return;
    }
    if (observes(Probe::ACCESS) && core.access_valid.get() && core.access_warp.get() == slot.warp.get()) {
        begin(Probe::ACCESS, core.index, core.access_warp.get(), 0);
        add(core.access_mask);
        add(core.access_addresses);
        add(core.access_data);
    }
    if (observes(Probe::ISSUE)) {
        begin(Probe::ISSUE, core.index, slot.warp.get(), 0);
        add(slot.pc);
        add(slot.mask);
    }
}

void Probes::transfer(bool write, uint32_t address, uint64_t mask, const uint8_t* data, unsigned bytes) {
    if (!observes(Probe::TRANSFER)) return;
    begin(Probe::TRANSFER, 0, 0, write);
    records.insert(records.end(), {address, uint32_t(mask), uint32_t(mask >> 32)});
    records.resize(records.size() + bytes / 4);
    std::memcpy(&records[records.size() - bytes / 4], data, bytes);
}

void Probes::begin(Probe kind, uint32_t core, uint32_t warp, uint32_t detail) {
    records.push_back(uint32_t(kind) | core << 8 | warp << 16 | detail << 24);
    records.push_back(cycle_);
}

void Probes::add(const Lanes& lanes) {
    for (const Port& lane : lanes) add(lane);
}
