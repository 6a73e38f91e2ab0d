// Reports a component that can move, appear or vanish, in the frames in which it does.
#pragma once

#include <optional>

#include "event_sink.h"

namespace surefoot::unreal {

/// A match can have only so many placed bodies, so one of the level's is left where the level has
/// it until it first moves.
class BodyReporter {
public:
    /// `in_level` is its pose in the exported level, if it is there.
    explicit BodyReporter(const std::optional<PlaceBody>& in_level) : known_(in_level) {}

    /// Call it once a frame. `now` is absent while it does not block pawns, and once it is gone.
    void Report(const std::optional<PlaceBody>& now, const EventSink& sink);

private:
    /// What the service takes it to be.
    std::optional<PlaceBody> known_;
};

/// A box that the service accepts, however flat the component is.
[[nodiscard]] BoxShape SolidBox(const Vector& half_extent);
/// The same for a capsule.
[[nodiscard]] CapsuleShape SolidCapsule(double radius, double half_height);

}  // namespace surefoot::unreal
