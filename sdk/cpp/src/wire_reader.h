// Reads protobuf's wire format, from bytes that may be anything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The Surefoot SDK needs a little-endian machine."
#endif

namespace surefoot::detail {

enum class WireType : std::uint8_t { Varint = 0, Fixed64 = 1, Bytes = 2, Fixed32 = 5 };

template <typename To, typename From>
To BitCast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to = 0;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

inline std::string_view ViewOf(const std::vector<std::uint8_t>& bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Read as a type that it does not have, a field gives a harmless value.
struct WireField {
    std::uint64_t number = 0;
    WireType type = WireType::Varint;
    std::uint64_t bits = 0;
    std::string_view bytes;  ///< The content of a string, a message or a packed list.
    std::string_view whole;  ///< The field as it was written, tag included.

    [[nodiscard]] std::uint32_t Uint32() const { return static_cast<std::uint32_t>(bits); }
    [[nodiscard]] float Float() const { return BitCast<float>(Uint32()); }
    [[nodiscard]] double Double() const { return BitCast<double>(bits); }
};

// Each `Take` removes something from the front of `rest`, or returns false.

inline bool TakeVarint(std::string_view& rest, std::uint64_t& value) {
    value = 0;
    for (unsigned shift = 0; shift < 64 && !rest.empty(); shift += 7) {
        const auto byte = static_cast<std::uint8_t>(rest.front());
        rest.remove_prefix(1);
        value |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) return true;
    }
    return false;
}

inline bool TakeBytes(std::string_view& rest, std::uint64_t count, std::string_view& bytes) {
    if (count > rest.size()) return false;
    bytes = {rest.data(), static_cast<std::size_t>(count)};
    rest.remove_prefix(bytes.size());
    return true;
}

inline bool TakeFixed(std::string_view& rest, std::size_t count, std::uint64_t& bits) {
    std::string_view bytes;
    if (!TakeBytes(rest, count, bytes)) return false;
    std::memcpy(&bits, bytes.data(), count);
    return true;
}

inline bool TakeValue(std::string_view& rest, WireField& field) {
    std::uint64_t length = 0;
    switch (field.type) {
        case WireType::Varint: return TakeVarint(rest, field.bits);
        case WireType::Fixed64: return TakeFixed(rest, 8, field.bits);
        case WireType::Fixed32: return TakeFixed(rest, 4, field.bits);
        case WireType::Bytes:
            return TakeVarint(rest, length) && TakeBytes(rest, length, field.bytes);
    }
    return false;
}

/// Steps through the fields of a message.
class WireReader {
public:
    explicit WireReader(std::string_view message) : rest_(message) {}

    /// False at the end of the message, or where it is broken.
    bool Next(WireField& field) {
        std::string_view rest = rest_;
        std::uint64_t tag = 0;
        if (!TakeVarint(rest, tag)) return false;
        field = {tag >> 3U, static_cast<WireType>(tag & 7U), 0, {}, {}};
        return field.number != 0 && TakeValue(rest, field) &&
               TakeBytes(rest_, rest_.size() - rest.size(), field.whole);
    }

    /// Once `Next` has returned false, whether the message was whole.
    [[nodiscard]] bool AtEnd() const { return rest_.empty(); }

private:
    std::string_view rest_;
};

/// The first field with that number, or an empty one.
inline WireField FindWireField(std::string_view message, std::uint64_t number) {
    WireReader reader(message);
    for (WireField field; reader.Next(field);) {
        if (field.number == number) return field;
    }
    return {};
}

}  // namespace surefoot::detail
