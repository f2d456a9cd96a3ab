// 4 GiB of memory that reads as zero where it is unwritten, and takes room only where it is not.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>

class Storage {
public:
    void read(uint32_t address, uint8_t* data, size_t size) const {
        while (size) {
            const size_t length = within_page(address, size);
            if (const Page* page = find(address)) std::memcpy(data, &(*page)[address % PAGE_BYTES], length);
            else std::memset(data, 0, length);
            address += length, data += length, size -= length;
        }
    }

    void write(uint32_t address, const uint8_t* data, size_t size) {
        while (size) {
            const size_t length = within_page(address, size);
            if (find(address) || std::any_of(data, data + length, [](uint8_t byte) { return byte; }))
                std::memcpy(at(address), data, length);
            address += length, data += length, size -= length;
        }
    }

    // The byte at an address, which the rest of its page follows.
    uint8_t* at(uint32_t address) {
        auto& table = tables_[address / PAGE_BYTES / TABLE_PAGES];
        if (!table) table = std::make_unique<Table>();
        auto& page = (*table)[address / PAGE_BYTES % TABLE_PAGES];
        if (!page) page = std::make_unique<Page>();
        return &(*page)[address % PAGE_BYTES];
    }

private:
    static constexpr uint32_t PAGE_BYTES = 4096, TABLE_PAGES = 1024;
    using Page = std::array<uint8_t, PAGE_BYTES>;
    using Table = std::array<std::unique_ptr<Page>, TABLE_PAGES>;

    static size_t within_page(uint32_t address, size_t size) {
        return std::min<size_t>(size, PAGE_BYTES - address % PAGE_BYTES);
    }

    const Page* find(uint32_t address) const {
        const auto& table = tables_[address / PAGE_BYTES / TABLE_PAGES];
        return table ? (*table)[address / PAGE_BYTES % TABLE_PAGES].get() : nullptr;
    }

    std::array<std::unique_ptr<Table>, 1024> tables_;
};
