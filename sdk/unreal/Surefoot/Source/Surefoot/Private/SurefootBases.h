// The only code that asks the engine about movement bases, whose types change in Unreal 5.8.
#pragma once

#include "CoreMinimal.h"
#include "Components/PrimitiveComponent.h"
#include "GameFramework/CharacterMovementComponent.h"
#include "GameFramework/CharacterMovementReplication.h"

/** Locations are relative to a base only if it is movable. */
inline const UPrimitiveComponent* IfDynamic(const UPrimitiveComponent* Base)
{
	return Base != nullptr && Base->Mobility == EComponentMobility::Movable ? Base : nullptr;
}

PRAGMA_DISABLE_DEPRECATION_WARNINGS

inline const UPrimitiveComponent* ClaimedDynamicBase(const FCharacterNetworkMoveData& MoveData)
{
	return IfDynamic(MoveData.MovementBase);
}

inline bool IsOnDynamicBase(const UCharacterMovementComponent& Movement)
{
	return IfDynamic(Movement.GetMovementBase()) != nullptr;
}

PRAGMA_ENABLE_DEPRECATION_WARNINGS
