// Whether a component and a pawn's capsule block each other.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace surefoot::unreal {

/// A component's collision settings. Channels are numbered as in the engine, and are under 64.
struct CollisionFilter {
    unsigned object_type = 0;
    /// A bit for each channel that its response to is Block.
    std::uint64_t blocked_channels = 0;

    [[nodiscard]] bool Blocks(const CollisionFilter& other) const {
        return other.object_type < 64 && (blocked_channels >> other.object_type & 1U) != 0;
    }
};

/// The weaker of two responses holds, so each must block the other's object type.
[[nodiscard]] inline bool BlocksAny(const CollisionFilter& object,
                                    const std::vector<CollisionFilter>& capsules) {
    return std::any_of(capsules.begin(), capsules.end(), [&](const CollisionFilter& capsule) {
        return object.Blocks(capsule) && capsule.Blocks(object);
    });
}

}  // namespace surefoot::unreal
