// Finds the movement settings that game code has written, which no hook announces.
#pragma once

#include <bitset>

#include "event_sink.h"
#include "movement_settings.h"

namespace surefoot::unreal {

using KeySet = std::bitset<kMovementKeys.size()>;

class ParameterReporter {
public:
    /// The service gives a new pawn its profile's settings. An `unreported` key is taken to keep
    /// the value that it has in the pawn's `own_class`.
    void Reset(const MovementSettings& profile, const MovementSettings& own_class,
               KeySet unreported);

    void Report(const MovementSettings& now, const EventSink& sink);

    /// Whether a value in the last report is one that the service cannot replay.
    [[nodiscard]] bool IsBeyondReplay() const { return is_beyond_replay_; }

private:
    KeySet unreported_;
    MovementSettings own_class_;
    /// What the service takes the pawn to have.
    MovementSettings known_;
    bool is_beyond_replay_ = false;
};

}  // namespace surefoot::unreal
