// A request or a reply. host/server/channel.py describes the encoding.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace client {

// A request that failed. `kind` is one of the statuses of host/server/channel.py.
struct Failure {
    std::string kind;
    std::string message;
};

class Message {
public:
    Message() = default;

    template <class... Fields>
    explicit Message(std::string_view operation, const Fields &...fields) {
        add(operation);
        (add(fields), ...);
    }

    static Message decoded(std::string encoding) {
        Message message;
        message.encoding_ = std::move(encoding);
        return message;
    }

    const std::string &encoding() const { return encoding_; }

    Message &add(uint64_t number) { return add_head(NUMBER, number); }

    Message &add(std::string_view bytes) {
        add_head(BYTES, bytes.size()).encoding_ += bytes;
        return *this;
    }

    // These take the fields in order.
    uint64_t number() { return take_head(NUMBER); }
    std::string_view bytes() { return take(take_head(BYTES)); }
    std::string text() { return std::string(bytes()); }
    bool at_end() const { return position_ == encoding_.size(); }

private:
    static constexpr char NUMBER = 'n', BYTES = 'b';

    Message &add_head(char tag, uint64_t value) {
        encoding_ += tag;
        encoding_.append(reinterpret_cast<const char *>(&value), sizeof value);
        return *this;
    }

    uint64_t take_head(char tag) {
        uint64_t value;
        if (take(1)[0] != tag) throw malformed();
        take(sizeof value).copy(reinterpret_cast<char *>(&value), sizeof value);
        return value;
    }

    std::string_view take(uint64_t size) {
        if (size > encoding_.size() - position_) throw malformed();
        position_ += size;
        return std::string_view(encoding_).substr(position_ - size, size);
    }

    static Failure malformed() { return {"internal", "The server's reply is malformed"}; }

    std::string encoding_;
    size_t position_ = 0;
};

}  // namespace client
