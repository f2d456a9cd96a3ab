// The commands that move data.
#include <algorithm>

#include "queue.h"

using namespace vortex;

namespace {

constexpr uint64_t FILL_BYTES = 1 << 20;

// One side of a rectangular transfer.
class Rectangle {
public:
    Rectangle(const size_t *origin, const size_t *region, size_t row_pitch, size_t slice_pitch)
        : width_(region[0]), height_(region[1]), depth_(region[2]),
          row_pitch_(row_pitch ? row_pitch : width_) {
        require(width_ && height_ && depth_, "The region is empty");
        size_t packed = sum(height_, row_pitch_, 0);
        slice_pitch_ = slice_pitch ? slice_pitch : packed;
        require(row_pitch_ >= width_ && slice_pitch_ >= packed, "A pitch is too small for the region");
        start_ = sum(origin[2], slice_pitch_, sum(origin[1], row_pitch_, origin[0]));
    }

    size_t offset_of(size_t row) const {
        return start_ + row / height_ * slice_pitch_ + row % height_ * row_pitch_;
    }

    Spans rows_in(const Buffer &buffer) const {
        buffer.locate(start_, sum(depth_ - 1, slice_pitch_, sum(height_ - 1, row_pitch_, width_)));
        Spans rows;
        for (size_t row = 0; row < height_ * depth_; row++)
            rows.push_back({buffer.address + offset_of(row), nullptr, width_});
        return rows;
    }

private:
    static size_t sum(size_t count, size_t pitch, size_t offset) {
        size_t result;
        require(!__builtin_mul_overflow(count, pitch, &result) &&
                    !__builtin_add_overflow(result, offset, &result),
                "The rectangle is larger than any memory");
        return result;
    }

    size_t width_, height_, depth_, row_pitch_, slice_pitch_, start_;
};

Rectangle buffer_side(const vx_rect_info_t &info) {
    return {info.buffer_origin, info.region, info.buffer_row_pitch, info.buffer_slice_pitch};
}

Rectangle host_side(const vx_rect_info_t &info) {
    return {info.host_origin, info.region, info.host_row_pitch, info.host_slice_pitch};
}

Spans paired_rows(const Buffer &buffer, const void *host, const vx_rect_info_t &info) {
    require(host, "The host pointer is null");
    Spans rows = buffer_side(info).rows_in(buffer);
    Rectangle there = host_side(info);
    for (size_t row = 0; row < rows.size(); row++)
        rows[row].host = static_cast<char *>(const_cast<void *>(host)) + there.offset_of(row);
    return rows;
}

// `kept` is whatever the spans point into.
Command reading(std::shared_ptr<Buffer> buffer, Spans spans, std::shared_ptr<void> kept = nullptr) {
    return {[buffer, spans = std::move(spans), kept] { buffer->device->server.read(spans); }};
}

Command writing(std::shared_ptr<Buffer> buffer, Spans spans, std::shared_ptr<void> kept = nullptr) {
    return {[buffer, spans = std::move(spans), kept] { buffer->device->server.write(spans); }};
}

Command copying(std::shared_ptr<Buffer> target, Spans to, std::shared_ptr<Buffer> source, Spans from) {
    return {
        [target, source, to = std::move(to), from = std::move(from)] { copy(*target->device, to, from); }};
}

}  // namespace

vx_result_t vx_enqueue_read(vx_queue_h queue, void *host, vx_buffer_h handle, uint64_t offset, uint64_t size,
                            VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [&](auto &device) {
        auto buffer = handles::get<Buffer>(handle, device);
        return reading(buffer, {buffer->span(host, offset, size)});
    });
}

vx_result_t vx_enqueue_write(vx_queue_h queue, vx_buffer_h handle, uint64_t offset, const void *host,
                             uint64_t size, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [&](auto &device) {
        auto buffer = handles::get<Buffer>(handle, device);
        return writing(buffer, {buffer->span(host, offset, size)});
    });
}

vx_result_t vx_enqueue_copy(vx_queue_h queue, vx_buffer_h target_handle, uint64_t target_offset,
                            vx_buffer_h source_handle, uint64_t source_offset, uint64_t size, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [&](auto &device) {
        auto target = handles::get<Buffer>(target_handle, device),
             source = handles::get<Buffer>(source_handle, device);
        return copying(target, {{target->locate(target_offset, size), nullptr, size}},
                       source, {{source->locate(source_offset, size), nullptr, size}});
    });
}

vx_result_t vx_enqueue_fill_buffer(vx_queue_h queue, vx_buffer_h handle, uint64_t offset, uint64_t size,
                                   const void *pattern, size_t pattern_size, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [&](auto &device) {
        auto buffer = handles::get<Buffer>(handle, device);
        require(pattern && pattern_size && size % pattern_size == 0,
                "The size must be a multiple of the pattern's");
        uint64_t address = buffer->locate(offset, size);
        auto piece = std::make_shared<std::string>();
        while (piece->size() < std::min(size, FILL_BYTES))
            piece->append(static_cast<const char *>(pattern), pattern_size);
        Spans spans;
        for (uint64_t done = 0; done < size; done += piece->size())
            spans.push_back({address + done, piece->data(), std::min<uint64_t>(piece->size(), size - done)});
        return writing(buffer, spans, piece);
    });
}

vx_result_t vx_enqueue_read_rect(vx_queue_h queue, void *host, vx_buffer_h handle, const vx_rect_info_t *info,
                                 VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [&](auto &device) {
        auto buffer = handles::get<Buffer>(handle, device);
        return reading(buffer, paired_rows(*buffer, host, checked(info)));
    });
}

vx_result_t vx_enqueue_write_rect(vx_queue_h queue, vx_buffer_h handle, const void *host,
                                  const vx_rect_info_t *info, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [&](auto &device) {
        auto buffer = handles::get<Buffer>(handle, device);
        return writing(buffer, paired_rows(*buffer, host, checked(info)));
    });
}

vx_result_t vx_enqueue_copy_rect(vx_queue_h queue, vx_buffer_h target_handle, vx_buffer_h source_handle,
                                 const vx_rect_info_t *info, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [&](auto &device) {
        auto target = handles::get<Buffer>(target_handle, device),
             source = handles::get<Buffer>(source_handle, device);
        Spans to = buffer_side(checked(info)).rows_in(*target);
        return copying(target, std::move(to), source, host_side(*info).rows_in(*source));
    });
}

vx_result_t vx_enqueue_map(vx_queue_h queue, vx_buffer_h handle, uint64_t offset, uint64_t size,
                           uint32_t flags, VX_ORDERING, void **result) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [&](auto &device) {
        void *&host = output(result);
        std::shared_ptr<Buffer> buffer = handles::get<Buffer>(handle, device);
        auto mapping = buffer->add_mapping(offset, size, flags);
        host = mapping->bytes.data();
        return reading(buffer, {mapping->span()}, mapping);
    });
}

vx_result_t vx_enqueue_unmap(vx_queue_h queue, vx_buffer_h handle, void *host, VX_ORDERING) {
    return enqueue(__func__, queue, wait_count, wait_events, event, [&](auto &device) {
        auto buffer = handles::get<Buffer>(handle, device);
        auto mapping = buffer->remove_mapping(host);
        return writing(buffer, mapping->writes ? Spans{mapping->span()} : Spans{}, mapping);
    });
}
