// Values that events and findings share. Units are Unreal's: centimetres, seconds and degrees,
// with Z up. Later versions append fields to the SDK's structs, so set fields by name.
#pragma once

#include <cstddef>
#include <cstdint>

// A build that puts the SDK in a shared library defines this as its export or import attribute.
#ifndef SUREFOOT_SDK_EXPORT
#define SUREFOOT_SDK_EXPORT
#endif

namespace surefoot {

/// The game's own number for a player in one match, bound by `Join`.
using Slot = std::uint32_t;

struct Vector {
    double x = 0;
    double y = 0;
    double z = 0;
};

/// A rotation of length 1, as in FQuat.
struct Quaternion {
    double x = 0;
    double y = 0;
    double z = 0;
    double w = 1;
};

/// The game's number for a component that can move, from 1, and for one bone of it.
struct BodyId {
    std::uint32_t component = 0;
    std::uint32_t bone = 0;
};

/// Borrows an array for the length of one call.
template <typename T>
class Span {
public:
    constexpr Span() = default;
    constexpr Span(const T* data, std::size_t size) : data_(data), size_(size) {}

    [[nodiscard]] constexpr const T* begin() const { return data_; }
    [[nodiscard]] constexpr const T* end() const { return data_ + size_; }
    [[nodiscard]] constexpr std::size_t size() const { return size_; }

private:
    const T* data_ = nullptr;
    std::size_t size_ = 0;
};

}  // namespace surefoot
