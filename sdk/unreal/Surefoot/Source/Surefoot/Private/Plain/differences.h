// Whether a value has changed by enough to report.
#pragma once

#include <cmath>

#include "surefoot/types.h"

namespace surefoot::unreal {

/// By more than the engine's own rounding, in cm, cm/s or degrees a second.
inline bool Differ(const Vector& a, const Vector& b) {
    return std::abs(a.x - b.x) + std::abs(a.y - b.y) + std::abs(a.z - b.z) > 1e-4;
}

/// By enough to move a point 100 m away by 0.002 cm.
inline bool Differ(const Quaternion& a, const Quaternion& b) {
    return std::abs(a.x - b.x) + std::abs(a.y - b.y) + std::abs(a.z - b.z) + std::abs(a.w - b.w) >
           1e-7;
}

}  // namespace surefoot::unreal
