// Sparse memory that reads as zero where it is unwritten.
#pragma once
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "word.h"

// A `Page` for every PAGE_BYTES of the address space, made when it is first asked for.
template <class Page, class Address = Word, uint64_t SPACE = uint64_t{1} << 32>
class Paged {
public:
    Paged() {
        if (!table_) throw std::bad_alloc();
    }
    ~Paged() { clear(); }

    Page* find(Address address) const { return table_[address / PAGE_BYTES]; }

    Page& at(Address address) {
        Page*& page = table_[address / PAGE_BYTES];
        if (!page) [[unlikely]] {
            addresses_.push_back(address - address % PAGE_BYTES);
            page = new Page();
        }
        return *page;
    }

    // Where the pages that exist begin.
    const std::vector<Address>& addresses() const { return addresses_; }

    void clear() {
        for (Address address : addresses_) delete std::exchange(table_[address / PAGE_BYTES], nullptr);
        addresses_.clear();
    }

private:
    static constexpr size_t PAGES = SPACE / PAGE_BYTES;
    struct Free {
        void operator()(void* block) const { std::free(block); }
    };
    // From calloc, so that the host gives room only to the parts that are used.
    std::unique_ptr<Page* [], Free> table_ { static_cast<Page**>(std::calloc(PAGES, sizeof(Page*))) };
    std::vector<Address> addresses_;
};

class Memory {
public:
    // The bytes from `address` to the end of its page.
    const uint8_t* to_read(Word address) const {
        static constexpr Page ZEROS{};
        const Page* page = pages_.find(address);
        return (page ? page : &ZEROS)->bytes + address % PAGE_BYTES;
    }
    uint8_t* to_write(Word address) {
        Page& page = pages_.at(address);
        page.written = true;
        return page.bytes + address % PAGE_BYTES;
    }

    void read(Word address, uint8_t* data, uint64_t size) const {
        in_pieces(address, size,
                  [&](Word at, Word bytes) { std::memcpy(data + at, to_read(address + at), bytes); });
    }
    void write(Word address, const uint8_t* data, uint64_t size) {
        in_pieces(address, size,
                  [&](Word at, Word bytes) { std::memcpy(to_write(address + at), data + at, bytes); });
    }

    Word word_at(Word address) const {
        Word word;
        std::memcpy(&word, to_read(address & ~3), 4);
        return word;
    }

    // The pages that were written since the last call.
    std::vector<Word> take_written() {
        std::vector<Word> written;
        for (Word address : pages_.addresses())
            if (std::exchange(pages_.find(address)->written, false)) written.push_back(address);
        return written;
    }

private:
    struct Page {
        alignas(Word) uint8_t bytes[PAGE_BYTES];
        bool written;
    };

    static void in_pieces(Word address, uint64_t size, auto move) {
        for (uint64_t done = 0, bytes; done < size; done += bytes) {
            bytes = std::min<uint64_t>(size - done, PAGE_BYTES - (address + done) % PAGE_BYTES);
            move(done, bytes);
        }
    }

    Paged<Page> pages_;
};
