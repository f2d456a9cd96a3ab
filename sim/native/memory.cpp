#include "memory.h"

Memory::Memory(const Design& design, const Settings& settings, Probes& probes, const Guard& guard)
    : settings_(settings),
      probes_(probes),
      guard_(guard),
      back_pressure_(settings.jitter_seed, 1),
      latency_(settings.jitter_seed, 2),
      request_valid_(design.port("memory_request_valid")),
      request_ready_(design.port("memory_request_ready")),
      request_write_(design.port("memory_request_write")),
      request_address_(design.port("memory_request_address")),
      request_mask_(design.port("memory_request_mask")),
      request_data_(design.port("memory_request_data")),
      response_valid_(design.port("memory_response_valid")),
      response_ready_(design.port("memory_response_ready")),
      response_data_(design.port("memory_response_data")),
      response_error_(design.port("memory_response_error")),
      writes_pending_(design.port("memory_writes_pending")),
      write_error_(design.port("memory_write_error")),
      write_error_address_(design.port("memory_write_error_address")),
      starts_(design.port("memory_probe_starts")),
      bus_bytes_(request_data_.bytes) {}

void Memory::drive() {
    ++now_;
    backlog_ -= std::min(backlog_, settings_.memory_bandwidth);
    if (dram_) dram_->tick();
    while (dram_ && dram_->answering())
        answer(*(responses_.end() - unanswered_--), dram_->take_answer(), 0);
    const bool has_room = dram_ ? dram_->ready() : backlog_ < settings_.memory_bandwidth;
    request_ready_.set(!back_pressure_.stall() && has_room);

    const bool answering = !responses_.empty() && responses_.front().due <= now_;
    response_valid_.set(answering);
    response_error_.set(answering && responses_.front().error);
    if (answering) std::memcpy(response_data_.data(), responses_.front().data.data(), bus_bytes_);

    writes_pending_.set(now_ < writes_land_ || failed_write_ || (dram_ && dram_->writing()));
    write_error_.set(failed_write_.has_value());
    write_error_address_.set(failed_write_.value_or(0));
    failed_write_.reset();
}

void Memory::sample() {
    if (starts_.get()) begin_run();
    if (response_valid_.get() && response_ready_.get()) responses_.pop_front();
    if (!request_valid_.get() || !request_ready_.get()) return;
    const uint32_t address = request_address_.get() & ~(bus_bytes_ - 1);
    if (request_write_.get()) accept_write(address, request_mask_.get());
    else accept_read(address);
}

void Memory::reset() {
    responses_.clear();
    failed_write_.reset();
    backlog_ = writes_land_ = unanswered_ = 0;
    begin_run();
}

Events Memory::events() const {
    Events events = events_;
    if (!dram_) return events;
    events[Event::DRAM_ROW_HITS] = dram_->events.row_hits;
    events[Event::DRAM_ROW_MISSES] = dram_->events.row_misses;
    events[Event::DRAM_REFRESHES] = dram_->events.refreshes;
    return events;
}

// Every run finds the DRAM alike, so that its cycles do not depend on the runs before it.
void Memory::begin_run() {
    events_ = {};
    if (settings_.dram && !unanswered_) dram_.emplace(*settings_.dram);
}

// `wait` is the part of the latency that has yet to pass.
void Memory::answer(Response& response, uint64_t latency, uint64_t wait) {
    const uint32_t extra = latency_.delay(2 * settings_.memory_latency + 16);
    response.due = now_ + wait + extra;
    events_[Event::MEMORY_READ_CYCLES] += latency + extra;
}

void Memory::accept_read(uint32_t address) {
    Response& response = responses_.emplace_back();
    if (dram_) {
        response.due = UINT64_MAX;
        dram_->read(address, bus_bytes_), ++unanswered_;
    } else {
        answer(response, settings_.memory_latency, settings_.memory_latency);
        backlog_ += bus_bytes_;
    }
    response.error = is_unmapped(address, address + bus_bytes_ - 1);
    if (!response.error) storage.read(address, response.data.data(), bus_bytes_);
    ++events_[Event::MEMORY_READS], events_[Event::MEMORY_BYTES_READ] += bus_bytes_;
    probes_.transfer(false, address, 0, response.data.data(), bus_bytes_);
}

void Memory::accept_write(uint32_t address, uint64_t mask) {
    const uint8_t* data = request_data_.data();
    uint8_t* target = storage.at(address);
    for (unsigned byte = 0; byte < bus_bytes_; ++byte) {
        if (!dram_ && byte % 4 == 0 && (mask >> byte & 15)) backlog_ += 4;
        if (!(mask >> byte & 1) || guard_.frozen()) continue;
        if (!is_unmapped(address + byte, address + byte)) target[byte] = data[byte];
        else if (!failed_write_) failed_write_ = address + byte;
    }
    if (dram_) dram_->write(address, mask);
    ++events_[Event::MEMORY_WRITES], events_[Event::MEMORY_BYTES_WRITTEN] += __builtin_popcountll(mask);
    writes_land_ = std::max(writes_land_, now_ + latency_.delay(settings_.memory_latency + 16));
    probes_.transfer(true, address, mask, data, bus_bytes_);
}

bool Memory::is_unmapped(uint32_t first, uint32_t last) const {
    for (const auto& hole : settings_.unmapped)
        if (first <= hole.last && hole.first <= last) return true;
    return false;
}
