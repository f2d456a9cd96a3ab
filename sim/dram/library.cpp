// The DRAM for a testbench in Python. vortex_hdl/backends/dram/timing.py calls these.
#include <new>

#include "dram.h"

#pragma GCC visibility push(default)
extern "C" {

bool dram_new(Dram** dram, const DramPart* part) { return (*dram = new (std::nothrow) Dram(*part)); }
void dram_delete(Dram* dram) { delete dram; }
void dram_tick(Dram* dram) { dram->tick(); }
bool dram_ready(Dram* dram) { return dram->ready(); }
void dram_read(Dram* dram, uint32_t address, uint32_t bytes) { dram->read(address, bytes); }
void dram_write(Dram* dram, uint32_t address, uint64_t mask) { dram->write(address, mask); }
bool dram_answering(Dram* dram) { return dram->answering(); }
uint64_t dram_take_answer(Dram* dram) { return dram->take_answer(); }
bool dram_writing(Dram* dram) { return dram->writing(); }
bool dram_flush(Dram* dram) { return dram->flush(); }
DramEvents* dram_events(Dram* dram) { return &dram->events; }
}
#pragma GCC visibility pop
