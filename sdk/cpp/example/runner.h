// Stands in for a game's client: a character that runs in circles on a flat floor.
#pragma once

#include <algorithm>
#include <cmath>

#include "surefoot/events.h"

namespace example {

/// It has the settings of the profile "stock".
class Runner {
public:
    /// A `boost` above 1 is a speed hack.
    Runner(double x, double boost) : location_{x, 0, kStandingHeight}, boost_(boost) {}

    [[nodiscard]] surefoot::Vector Location() const { return location_; }
    void SetTopSpeed(double speed) { top_speed_ = speed; }

    /// Runs until the client's clock shows `timestamp`, and gives the move that it would send.
    surefoot::Move RunUntil(float timestamp) {
        const auto seconds = static_cast<double>(timestamp - timestamp_);
        timestamp_ = timestamp;
        heading_ += kTurnRate * seconds;
        const double x = std::cos(heading_);
        const double y = std::sin(heading_);

        // Friction turns the velocity towards the input, which then adds to it.
        const double speed = std::hypot(velocity_.x, velocity_.y);
        const double grip = std::min(kFriction * seconds, 1.0);
        velocity_.x += (x * speed - velocity_.x) * grip + x * kAcceleration * seconds;
        velocity_.y += (y * speed - velocity_.y) * grip + y * kAcceleration * seconds;
        const double limit = std::min(top_speed_ / std::hypot(velocity_.x, velocity_.y), 1.0);
        velocity_ = {velocity_.x * limit, velocity_.y * limit, 0};
        location_.x += velocity_.x * seconds * boost_;
        location_.y += velocity_.y * seconds * boost_;

        surefoot::Move move;
        move.timestamp = timestamp;
        move.acceleration = {x * kAcceleration, y * kAcceleration, 0};
        move.location = location_;
        move.packed_mode = kWalking;
        return move;
    }

private:
    /// The capsule's half height and its gap to the floor, in cm.
    static constexpr double kStandingHeight = 88 + 2.15;
    static constexpr double kAcceleration = 2048;  ///< In cm/s^2.
    static constexpr double kFriction = 8;         ///< Per second.
    static constexpr double kTurnRate = 1;         ///< In radians a second.
    static constexpr std::uint8_t kWalking = 1;

    surefoot::Vector location_;
    surefoot::Vector velocity_;
    double boost_;
    double top_speed_ = 600;  ///< In cm/s.
    double heading_ = 0;
    float timestamp_ = 0;
};

}  // namespace example
