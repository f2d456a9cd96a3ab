// Serves the requests of backends/simulator/protocol.py. The one argument, if any, is the file of waves.
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "protocol.h"
#include "testbench.h"

namespace {

using Words = std::vector<uint32_t>;

// Moves all of `size` bytes. Returns false once the host has gone.
template <typename Call>
bool move_all(Call call, int channel, void* data, size_t size) {
    for (char* next = static_cast<char*>(data); size;) {
        const ssize_t moved = call(channel, next, size);
        if (moved < 0 && errno == EINTR) continue;
        if (moved <= 0) return false;
        next += moved, size -= moved;
    }
    return true;
}

Settings parse_settings(const Words& words) {
    const auto seed = [&](size_t at) {
        return words.at(at) ? std::optional(words.at(at + 1)) : std::nullopt;
    };
    Settings settings{words.at(0), words.at(1), seed(2), seed(4), words.at(6), {}, {}};
    const size_t holes = 8 + words.at(7);
    if (words[7]) std::memcpy(&settings.dram.emplace(), &words.at(8), sizeof(DramPart));
    for (size_t at = holes; at + 1 < words.size(); at += 2)
        settings.unmapped.push_back({words[at], words[at + 1]});
    return settings;
}

void control(Testbench& bench, const Words& steps, Words& reply) {
    for (size_t at = 0; at + 2 < steps.size(); at += 3) {
        const Step step{steps[at]};
        const uint32_t address = steps[at + 1], value = steps[at + 2];
        if (step == Step::READ) reply.push_back(bench.read_register(address));
        if (step == Step::WRITE) bench.write_register(address, value);
        for (uint32_t cycle = 0; step == Step::WAIT && cycle < value; ++cycle) bench.tick();
    }
}

template <typename Move>
void move_rows(Move move, Storage& storage, const Words& rows, uint32_t* packed) {
    const uint32_t address = rows[0], width = rows[1], height = rows[2], pitch = rows[3];
    for (uint32_t row = 0; row < height; ++row)
        (storage.*move)(address + row * pitch, reinterpret_cast<uint8_t*>(packed) + row * width, width);
}

void run(Testbench& bench, uint32_t cycles, Words& reply) {
    bench.run(cycles);
    const uint64_t cycle = bench.cycle();
    reply.insert(reply.end(), {bench.busy(), uint32_t(cycle), uint32_t(cycle >> 32)});
    reply.push_back(bench.console.size());
    reply.push_back(bench.guard().suspects.size());
    for (Words* output : {&bench.console, &bench.guard().suspects, &bench.records()}) {
        reply.insert(reply.end(), output->begin(), output->end());
        output->clear();
    }
}

void serve(int channel, const char* waves) {
    std::unique_ptr<Testbench> bench;
    Words payload, reply;
    uint32_t header[2];
    while (move_all(read, channel, header, sizeof header) && Request(header[0]) != Request::QUIT) {
        const Request request{header[0]};
        const uint32_t size = header[1];
        payload.resize((size + 3) / 4);
        if (!move_all(read, channel, payload.data(), size)) return;

        // The reply's first word is the size of the rest.
        reply.assign(1, 0);
        switch (request) {
        case Request::SETUP: bench = std::make_unique<Testbench>(parse_settings(payload), waves); break;
        case Request::READ:
            reply.resize(1 + (payload[1] + 3) / 4);
            bench->storage().read(payload[0], reinterpret_cast<uint8_t*>(reply.data() + 1), payload[1]);
            break;
        case Request::WRITE:
            bench->storage().write(payload[0], reinterpret_cast<uint8_t*>(payload.data() + 1), size - 4);
            break;
        case Request::READ_ROWS:
            reply.resize(1 + (payload[1] * payload[2] + 3) / 4);
            move_rows(&Storage::read, bench->storage(), payload, reply.data() + 1);
            break;
        case Request::WRITE_ROWS:
            move_rows(&Storage::write, bench->storage(), payload, payload.data() + 4);
            break;
        case Request::CONTROL: control(*bench, payload, reply); break;
        case Request::RUN: run(*bench, payload[0], reply); break;
        case Request::GUARD: bench->guard().instruct(payload); break;
        case Request::KEEP: bench->keep(payload); break;
        case Request::EVENTS:
            for (const uint64_t count : bench->events())
                reply.insert(reply.end(), {uint32_t(count), uint32_t(count >> 32)});
            break;
        case Request::RESET: bench->reset(); break;
        default: throw std::runtime_error("Unknown request");
        }
        reply[0] = request == Request::READ ? payload[1] : 4 * (reply.size() - 1);
        if (request == Request::READ_ROWS) reply[0] = payload[1] * payload[2];
        if (!move_all(write, channel, reply.data(), 4 + reply[0])) return;
    }
}

}  // namespace

int main(int count, char** arguments) {
    try {
        const char* channel = std::getenv(CHANNEL_VARIABLE);
        if (!channel) throw std::runtime_error("This simulator is started by vortex-hdl");
        serve(std::atoi(channel), count > 1 ? arguments[1] : nullptr);
    } catch (const std::bad_alloc&) {
        std::fprintf(stderr, "The host is out of memory\n");
        return 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
