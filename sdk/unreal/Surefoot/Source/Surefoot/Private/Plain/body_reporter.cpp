#include "body_reporter.h"

#include <algorithm>
#include <cmath>

#include "differences.h"

namespace surefoot::unreal {
namespace {

/// Within the service's range for a body, in cm.
double Size(double length) { return std::clamp(std::abs(length), 0.01, 1e7); }

/// A box's or a capsule's, which change with a scale or a crouch.
Vector Dimensions(const PlaceBody& body) {
    if (const auto* box = std::get_if<BoxShape>(&body.shape)) {
        return box->half_extent;
    }
    if (const auto* capsule = std::get_if<CapsuleShape>(&body.shape)) {
        return {capsule->radius, capsule->radius, capsule->half_height};
    }
    return {};
}

bool HasChanged(const PlaceBody& a, const PlaceBody& b) {
    return Differ(a.location, b.location) || Differ(a.rotation, b.rotation) ||
           Differ(a.velocity, b.velocity) || Differ(a.angular_velocity, b.angular_velocity) ||
           Differ(Dimensions(a), Dimensions(b)) || a.role != b.role;
}

}  // namespace

void BodyReporter::Report(const std::optional<PlaceBody>& now, const EventSink& sink) {
    if (now && (!known_ || HasChanged(*now, *known_))) {
        known_ = now;
        sink(*now);
    } else if (!now && known_) {
        sink(RemoveBody{known_->id});
        known_.reset();
    }
}

BoxShape SolidBox(const Vector& half_extent) {
    return {{Size(half_extent.x), Size(half_extent.y), Size(half_extent.z)}};
}

CapsuleShape SolidCapsule(double radius, double half_height) {
    return {Size(radius), std::max(Size(radius), Size(half_height))};
}

}  // namespace surefoot::unreal
