// The Verilated GPU, behind an interface that is the same for every shape. Only design.cpp sees the
// model's own header, so the rest of the harness is compiled once for all shapes.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <string>

// A top-level port. Verilator keeps one in an integer, or above 64 bits in an array of words.
struct Port {
    void* storage = nullptr;
    unsigned bytes = 0;

    uint64_t get() const {
        switch (bytes) {
        case 1: return *static_cast<uint8_t*>(storage);
        case 2: return *static_cast<uint16_t*>(storage);
        case 4: return *static_cast<uint32_t*>(storage);
        default: return *static_cast<uint64_t*>(storage);
        }
    }

    void set(uint32_t value) const {
        if (bytes == 1) *static_cast<uint8_t*>(storage) = value;
        else *static_cast<uint32_t*>(storage) = value;
    }

    uint8_t* data() const { return static_cast<uint8_t*>(storage); }
};

class Design {
public:
    // With a seed, every register and RAM starts with random contents. `waves` names an FST file, or is null.
    Design(std::optional<uint32_t> state_seed, const char* waves);
    ~Design();

    // Propagates the inputs with the clock low, and then raises the clock.
    void settle();
    void clock_edge();

    bool has(const std::string& name) const { return ports_.count(name); }
    Port port(const std::string& name) const;

private:
    struct Model;
    std::unique_ptr<Model> model_;
    std::map<std::string, Port> ports_;
};
