#pragma once

#include <vector>

#include "Plain/source_reporter.h"

class UCharacterMovementComponent;

/** The sources that will act in this move. The result borrows them, so use it at once. */
std::vector<surefoot::unreal::RunningSource> ReadRootMotionSources(const UCharacterMovementComponent& Movement);
