// A netlist of cells in the place of the Verilated GPU, so that the usual testbench runs kernels on it.
// Gates have no delay. It counts how often each net changes, and each RAM is used, while the GPU is busy.
// gates.py writes the netlist that GATES names, and reads the counts from the file that COUNTS names.
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "../../sim/native/design.h"

namespace {

using Nets = std::vector<uint32_t>;

// A flip-flop is a gate of one input that is evaluated only at the clock's edge.
struct Gate {
    uint64_t truth;
    uint32_t output, inputs = 0;
};

struct Ram {
    uint32_t words, write_words, bits_per_enable;
    Nets write_enable, write_address, write_data, read_enable, read_address, read_data;
    std::vector<uint8_t> bits;
    uint64_t bits_read = 0, bits_written = 0;
};

struct Pins {
    bool is_input;
    Nets nets;
    std::vector<uint8_t> storage;
};

Nets read_nets(std::istream& file) {
    size_t count = 0;
    file >> count;
    Nets nets(count);
    for (uint32_t& net : nets) file >> net;
    return nets;
}

const char* variable(const char* name) {
    if (const char* value = std::getenv(name)) return value;
    throw std::runtime_error(std::string(name) + " is not set");
}

}  // namespace

struct Design::Model {
    // Each gate follows those that drive it. The flip-flops come last, from a multiple of 64.
    std::vector<Gate> gates;
    size_t first_flip_flop = 0;
    // A bit for each gate whose inputs have changed.
    std::vector<uint64_t> stale;
    // Of net n, from `first_reader[n]`: eight times a gate's number, plus that of its input.
    Nets readers, first_reader;
    std::vector<uint8_t> values;
    std::vector<uint32_t> toggles;
    std::vector<Ram> rams;
    std::map<std::string, Pins> ports;
    std::vector<std::pair<uint32_t, uint8_t>> clocked;
    uint32_t busy = 0;
    uint64_t cycles = 0;
    bool counting = false;

    void read(std::istream& file) {
        size_t nets = 0, gate_count = 0, ram_count = 0, port_count = 0;
        file >> nets >> gate_count >> first_flip_flop >> ram_count >> port_count;
        values.resize(nets), toggles.resize(nets), gates.resize(gate_count), rams.resize(ram_count);
        for (Gate& gate : gates) file >> gate.truth >> gate.output;
        readers = read_nets(file), first_reader = read_nets(file);
        for (Ram& ram : rams) {
            file >> ram.words >> ram.write_words >> ram.bits_per_enable;
            for (Nets* port : {&ram.write_enable, &ram.write_address, &ram.write_data, &ram.read_enable,
                               &ram.read_address, &ram.read_data})
                *port = read_nets(file);
            ram.bits.resize(ram.words * ram.read_data.size());
        }
        for (std::string name; port_count-- && file >> name;) {
            Pins& pins = ports[name];
            file >> pins.is_input;
            pins.nets = read_nets(file);
            // As large as Verilator's would be.
            const size_t bits = pins.nets.size();
            pins.storage.resize(bits <= 8 ? 1 : bits <= 16 ? 2 : (bits + 31) / 32 * 4);
        }
        if (!file) throw std::runtime_error("Cannot read the netlist");
        stale.assign(gate_count / 64, ~0ull);
        busy = ports.at("busy").nets.at(0);
        set(1, 1);
    }

    void set(uint32_t net, uint8_t value) {
        if (values[net] == value) return;
        values[net] = value;
        toggles[net] += counting;
        for (uint32_t at = first_reader[net], end = first_reader[net + 1]; at < end; ++at) {
            const uint32_t gate = readers[at] / 8;
            gates[gate].inputs ^= 1 << readers[at] % 8;
            stale[gate / 64] |= 1ull << gate % 64;
        }
    }

    template <typename Use>
    void evaluate(size_t first, size_t end, Use use) {
        for (size_t word = first / 64; word < end / 64; ++word)
            while (const uint64_t bits = stale[word]) {
                stale[word] = bits & (bits - 1);
                const Gate& gate = gates[64 * word + __builtin_ctzll(bits)];
                use(gate.output, gate.truth >> gate.inputs & 1);
            }
    }

    void propagate() {
        evaluate(0, first_flip_flop, [this](uint32_t net, uint8_t value) { set(net, value); });
        for (auto& [name, pins] : ports) {
            if (pins.is_input) continue;
            std::fill(pins.storage.begin(), pins.storage.end(), 0);
            for (size_t bit = 0; bit < pins.nets.size(); ++bit)
                pins.storage[bit / 8] |= values[pins.nets[bit]] << bit % 8;
        }
    }

    uint32_t number(const Nets& nets) const {
        uint32_t value = 0;
        for (size_t bit = 0; bit < nets.size(); ++bit) value |= values[nets[bit]] << bit;
        return value;
    }

    void clock(Ram& ram) {
        const size_t width = ram.read_data.size();
        if (number(ram.read_enable)) {
            const uint8_t* word = &ram.bits[number(ram.read_address) % ram.words * width];
            for (size_t bit = 0; bit < width; ++bit) clocked.emplace_back(ram.read_data[bit], word[bit]);
            ram.bits_read += counting * width;
        }
        const size_t start = number(ram.write_address) * ram.write_words % ram.words * width;
        for (size_t group = 0; group < ram.write_enable.size(); ++group) {
            if (!values[ram.write_enable[group]]) continue;
            for (size_t bit = group * ram.bits_per_enable; bit < (group + 1) * ram.bits_per_enable; ++bit)
                ram.bits[start + bit] = values[ram.write_data[bit]];
            ram.bits_written += counting * ram.bits_per_enable;
        }
    }
};

Design::Design(std::optional<uint32_t>, const char*) : model_(new Model) {
    std::ifstream file(variable("GATES"));
    model_->read(file);
    for (auto& [name, pins] : model_->ports)
        ports_[name] = {pins.storage.data(), unsigned(pins.storage.size())};
}

Design::~Design() {
    std::ofstream file(variable("COUNTS"));
    file << model_->cycles << '\n';
    for (const Ram& ram : model_->rams) file << ram.bits_read + ram.bits_written << '\n';
    for (const uint32_t count : model_->toggles) file << count << '\n';
}

void Design::settle() {
    for (const auto& [name, pins] : model_->ports)
        for (size_t bit = 0; pins.is_input && bit < pins.nets.size(); ++bit)
            model_->set(pins.nets[bit], pins.storage[bit / 8] >> bit % 8 & 1);
    model_->propagate();
}

void Design::clock_edge() {
    Model& model = *model_;
    model.cycles += model.counting = model.values[model.busy];
    model.clocked.clear();
    model.evaluate(model.first_flip_flop, model.gates.size(),
                   [&](uint32_t net, uint8_t value) { model.clocked.emplace_back(net, value); });
    for (Ram& ram : model.rams) model.clock(ram);
    for (const auto& [net, value] : model.clocked) model.set(net, value);
    model.propagate();
}

Port Design::port(const std::string& name) const {
    if (has(name)) return ports_.at(name);
    // A chip lacks these. The testbench then keeps no cache warm, and its own counts mean nothing.
    static uint64_t zero = 0;
    if (name.rfind("keeper_", 0) == 0 || name.rfind("memory_probe_", 0) == 0) return {&zero, sizeof zero};
    throw std::runtime_error("The netlist has no port " + name);
}
