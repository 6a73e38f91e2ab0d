#pragma once

#include "CoreMinimal.h"
#include "Misc/TVariant.h"
#include "Templates/Function.h"

class UCharacterMovementComponent;
struct FCharacterNetworkMoveData;

/** The game's own data in one move, under the names that its profile uses. Up to 32 pieces. */
class FSurefootCustomData
{
public:
	/** The name is not copied, so pass a literal. A boolean is 0 or 1. */
	void Add(const ANSICHAR* Name, double Value) { Pieces.Add({Name, FValue(TInPlaceType<double>(), Value)}); }
	void Add(const ANSICHAR* Name, const FVector& Value) { Pieces.Add({Name, FValue(TInPlaceType<FVector>(), Value)}); }

private:
	friend struct FSurefootHooks;

	using FValue = TVariant<double, FVector>;
	struct FPiece
	{
		const ANSICHAR* Name;
		FValue Value;
	};
	TArray<FPiece, TInlineAllocator<8>> Pieces;
};

/**
 * For a movement component that cannot derive from USurefootMovementComponent. Call each from the
 * override of the same name, as SurefootMovementComponent.cpp does. All eight are needed.
 *
 * Those that take a function call it exactly once. The rest go before the call to Super. On a
 * client, or for a character with no remote player, they report nothing.
 */
struct SUREFOOT_API FSurefootHooks
{
	static void ServerMove_PerformMovement(UCharacterMovementComponent& Movement, const FCharacterNetworkMoveData& MoveData, const FSurefootCustomData& CustomData, TFunctionRef<void()> CallSuper);
	static bool ForcePositionUpdate(UCharacterMovementComponent& Movement, float DeltaTime, TFunctionRef<bool()> CallSuper);
	static void UpdateBasedMovement(UCharacterMovementComponent& Movement, TFunctionRef<void()> CallSuper);

	static void MoveAutonomous(UCharacterMovementComponent& Movement, float DeltaTime, const FVector& NewAccel);
	static void ApplyAccumulatedForces(UCharacterMovementComponent& Movement, float DeltaSeconds, const FVector& PendingImpulse, const FVector& PendingForce);
	static void HandlePendingLaunch(UCharacterMovementComponent& Movement, const FVector& PendingLaunch);
	static void UpdateCharacterStateAfterMovement(UCharacterMovementComponent& Movement);
	static void OnTeleported(UCharacterMovementComponent& Movement);
};
