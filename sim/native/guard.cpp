#include "guard.h"

Guard::Guard(const Design& design) {
    static uint8_t zero = 0;
    for (uint32_t index = 0;; ++index) {
        const std::string probe = "probes_" + std::to_string(index) + "_access_";
        if (!design.has(probe + "stores")) return;
        const auto port = [&](const std::string& name) { return design.port(probe + name); };
        // With one warp its number has no bits, and so no port.
        const Port warp = design.has(probe + "warp") ? port("warp") : Port{&zero, 1};
        Core core{index, port("stores"), warp, port("mask"), port("size"), port("pc"), {}};
        for (int lane = 0; design.has(probe + "address_" + std::to_string(lane)); ++lane)
            core.addresses.push_back(port("address_" + std::to_string(lane)));
        cores_.push_back(core);
    }
}

void Guard::instruct(const std::vector<uint32_t>& words) {
    const Stores stores{words.at(0)};
    watching_ = stores == Stores::ONLY || stores == Stores::ALSO;
    frozen_ = stores == Stores::NOWHERE;
    if (stores != Stores::ALSO) allowed_.clear();
    for (size_t at = 1; at + 1 < words.size(); at += 2) allowed_[words[at + 1]] = words[at];
}

void Guard::check(const Core& core) {
    const uint32_t mask = core.mask.get(), bytes = 1 << core.size.get();
    for (uint32_t lane = 0; lane < core.addresses.size(); ++lane) {
        if (!(mask >> lane & 1)) continue;
        const uint32_t address = core.addresses[lane].get();
        const auto range = allowed_.lower_bound(address + bytes - 1);
        if (range != allowed_.end() && range->second <= address) continue;
        const uint32_t thread = core.index | core.warp.get() << 8 | lane << 16 | bytes << 24;
        suspects.insert(suspects.end(), {thread, uint32_t(core.pc.get()), address});
    }
}
