// The ranges that the service accepts. Checking them here saves a refused batch for each mistake,
// and keeps a recording readable.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "surefoot/events.h"

namespace surefoot::detail {

inline constexpr std::size_t kMostCustomData = 32;
inline constexpr std::size_t kMostPlayers = 1024;
/// In one change. It is more than there are settings, and bounds the size of an event.
inline constexpr std::size_t kMostParameters = 256;

/// Up to 256 bytes of UTF-8 with no NUL. It may be empty.
bool IsLegalName(std::string_view name);
bool IsLegalServerTime(double seconds);

// Each names what is wrong with an event, or gives null.
const char* FaultOf(const Move& event);
const char* FaultOf(const Join& event);
const char* FaultOf(const Spawn& event);
const char* FaultOf(const Teleport& event);
const char* FaultOf(const Launch& event);
const char* FaultOf(const TimeDilation& event);
const char* FaultOf(const Push& event);
const char* FaultOf(const ModeChange& event);
const char* FaultOf(const Gravity& event);
const char* FaultOf(const Grant& event);
const char* FaultOf(const Animation& event);
const char* FaultOf(const RootMotionSource& event);
const char* FaultOf(const RemoveRootMotion& event);
const char* FaultOf(const RetargetRootMotion& event);
const char* FaultOf(const ForcedUpdate& event);
const char* FaultOf(const CorrectionSent& event);
const char* FaultOf(const PlaceBody& event);
const char* FaultOf(const RemoveBody& event);
const char* FaultOf(const ParameterChange& event);
const char* FaultOf(const RoundTrip& event);
inline const char* FaultOf(const Leave& /*event*/) { return nullptr; }
inline const char* FaultOf(const Despawn& /*event*/) { return nullptr; }
inline const char* FaultOf(const Suspension& /*event*/) { return nullptr; }
inline const char* FaultOf(const ClientAuthority& /*event*/) { return nullptr; }

/// The move without its faulty parts. A move is never left out whole, or a client that can spoil
/// one part could hide the rest. The result borrows `custom`.
Move WithoutFaults(Move move, std::array<CustomData, kMostCustomData>& custom);

}  // namespace surefoot::detail
