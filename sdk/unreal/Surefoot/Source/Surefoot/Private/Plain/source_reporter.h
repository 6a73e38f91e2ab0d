// Finds the root motion sources that have begun, changed their target or ended.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "event_sink.h"

namespace surefoot::unreal {

/// Samples curve assets from 0 to 1, and keeps the keys for as long as it lives.
class CurveSampler {
public:
    Span<CurveKey> Factors(const std::function<double(float)>& curve);
    Span<OffsetKey> Offsets(const std::function<Vector(float)>& curve);

private:
    std::deque<std::vector<CurveKey>> factors_;
    std::deque<std::vector<OffsetKey>> offsets_;
};

/// A source in the movement component's list.
struct RunningSource {
    /// The engine's local id. Instance names need not be unique, so they are not used.
    std::uint16_t id = 0;
    /// The end of a move-to or the centre of a radial force, in cm.
    Vector target;
    /// Called when the source is new. Gives nothing for a kind that the service cannot replay.
    std::function<std::optional<RootMotionSource>(CurveSampler&)> describe;
};

class SourceReporter {
public:
    /// A new pawn has no sources.
    void Reset() { known_.clear(); }

    void Report(const std::vector<RunningSource>& running, const EventSink& sink);

    /// Whether one is running that the service could not be told of.
    [[nodiscard]] bool IsBeyondReplay() const;

private:
    struct Known {
        std::uint16_t id = 0;
        Vector target;
        bool is_replayed = false;
    };

    std::vector<Known> known_;
};

}  // namespace surefoot::unreal
