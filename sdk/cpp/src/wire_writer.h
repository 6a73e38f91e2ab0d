// Writes protobuf's wire format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "wire_reader.h"

namespace surefoot::detail {

/// Its memory outlasts `Clear`, so a writer that is used again stops allocating.
class WireWriter {
public:
    // These leave out a field that has its default value, as proto3 does.
    void Uint(std::uint32_t field, std::uint64_t value) {
        if (value != 0) PresentUint(field, value);
    }
    void Bool(std::uint32_t field, bool value) { Uint(field, value ? 1 : 0); }
    void Float(std::uint32_t field, float value) {
        const auto bits = BitCast<std::uint32_t>(value);
        if (bits != 0) Fixed(field, WireType::Fixed32, bits);
    }
    void Double(std::uint32_t field, double value) {
        if (BitCast<std::uint64_t>(value) != 0) PresentDouble(field, value);
    }
    void String(std::uint32_t field, std::string_view value) {
        if (value.empty()) return;
        Tag(field, WireType::Bytes);
        Varint(value.size());
        Raw(value);
    }

    // These are for optional fields and the members of a oneof, where 0 differs from nothing.
    void PresentUint(std::uint32_t field, std::uint64_t value) {
        Tag(field, WireType::Varint);
        Varint(value);
    }
    void PresentDouble(std::uint32_t field, double value) {
        Fixed(field, WireType::Fixed64, BitCast<std::uint64_t>(value));
    }

    /// Opens a nested message. Give the result to `End`.
    [[nodiscard]] std::size_t Begin(std::uint32_t field) {
        Tag(field, WireType::Bytes);
        Extend(1);  // Most lengths fit in a byte, and `End` makes room for the others.
        return size_;
    }
    void End(std::size_t start) {
        const std::size_t length = size_ - start;
        if (const std::size_t more = VarintSize(length) - 1; more > 0) {
            Extend(more);
            std::memmove(&storage_[start + more], &storage_[start], length);
        }
        PutVarint(&storage_[start - 1], length);
    }

    void Raw(std::string_view bytes) {
        if (!bytes.empty()) std::memcpy(Extend(bytes.size()), bytes.data(), bytes.size());
    }

    void Clear() { size_ = 0; }
    void Reserve(std::size_t bytes) {
        if (storage_.size() < bytes) storage_.resize(bytes);
    }
    /// Valid until the next write.
    [[nodiscard]] std::string_view View() const { return {storage_.data(), size_}; }

private:
    static std::size_t VarintSize(std::uint64_t value) {
        std::size_t size = 1;
        for (; value >= 0x80; value >>= 7U) ++size;
        return size;
    }
    static void PutVarint(char* out, std::uint64_t value) {
        for (; value >= 0x80; value >>= 7U) *out++ = static_cast<char>(value | 0x80U);
        *out = static_cast<char>(value);
    }

    char* Extend(std::size_t bytes) {
        if (storage_.size() - size_ < bytes) Reserve(2 * (size_ + bytes));
        size_ += bytes;
        return &storage_[size_ - bytes];
    }
    void Varint(std::uint64_t value) { PutVarint(Extend(VarintSize(value)), value); }
    void Tag(std::uint32_t field, WireType type) {
        Varint(field << 3U | static_cast<std::uint32_t>(type));
    }
    template <typename Bits>
    void Fixed(std::uint32_t field, WireType type, Bits bits) {
        Tag(field, type);
        std::memcpy(Extend(sizeof bits), &bits, sizeof bits);
    }

    std::vector<char> storage_;
    std::size_t size_ = 0;
};

}  // namespace surefoot::detail
