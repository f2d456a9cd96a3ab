// Reads the records that observe/probes.py lays out.
#pragma once
#include <span>

#include "protocol.h"
#include "word.h"

struct Record {
    Probe kind;
    Word core, warp, detail, cycle;
    // The words after the first two.
    const Word* rest;
};

inline Lanes lanes_from(const Word* words, unsigned threads) {
    Lanes lanes{};
    for (unsigned lane = 0; lane < threads; ++lane) lanes[lane] = words[lane];
    return lanes;
}

void each_record(std::span<const Word> words, unsigned threads, unsigned bus_bytes, auto visit) {
    for (size_t at = 0; at < words.size();) {
        const Word head = words[at];
        const Record record{Probe(head & 0xFF), head >> 8 & 0xFF, head >> 16 & 0xFF,
                            head >> 24,         words[at + 1],    words.data() + at + 2};
        visit(record);
        switch (record.kind) {
        case Probe::ISSUE: at += 4; break;
        case Probe::WRITE: at += 3 + threads; break;
        case Probe::ACCESS: at += 3 + 2 * threads; break;
        case Probe::PASS: at += 2; break;
        case Probe::STALL: at += 3; break;
        case Probe::TRANSFER: at += 5 + bus_bytes / 4; break;
        }
    }
}
