// Reads a character into the plain types.
#pragma once

#include "CoreMinimal.h"

#include <optional>

#include "Plain/player_reporter.h"

class ACharacter;
class UCharacterMovementComponent;

/** Absent once the character has been destroyed. */
std::optional<surefoot::unreal::PawnMotion> ReadMotion(const UCharacterMovementComponent& Movement);

/** Updates all but the grants, which only the game knows. */
void ReadConditions(const UCharacterMovementComponent& Movement, surefoot::unreal::PawnConditions& Conditions);

/** What the character's class and the project's physics settings give, before any play. */
surefoot::unreal::MovementSettings ReadClassSettings(const ACharacter& Character);
