// Random numbers that are the same on every run and with every standard library.
#pragma once

#include <cstdint>

namespace surefoot::test {

class Dice {
public:
    explicit Dice(std::uint64_t seed) : state_(seed) {}

    /// From 0 to `sides` - 1.
    std::uint32_t Roll(std::size_t sides) {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<std::uint32_t>((state_ >> 33U) % sides);
    }

private:
    std::uint64_t state_;
};

}  // namespace surefoot::test
