#pragma once

#include "CoreMinimal.h"

#include <vector>

#include "Plain/collision_filter.h"

class UPrimitiveComponent;
class UWorld;

surefoot::unreal::CollisionFilter ReadFilter(const UPrimitiveComponent& Component);

/** Of the game mode's default pawn and the classes that have profiles. With none of those, of the engine's character. */
std::vector<surefoot::unreal::CollisionFilter> ReadPlayerCapsules(const UWorld& World);
