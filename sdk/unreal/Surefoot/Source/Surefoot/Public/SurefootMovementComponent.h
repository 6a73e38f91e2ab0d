#pragma once

#include "CoreMinimal.h"
#include "GameFramework/CharacterMovementComponent.h"
#include "SurefootHooks.h"
#include "SurefootMovementComponent.generated.h"

/** Moves exactly as its parent does, and on a server reports to Surefoot. Overrides must call Super. */
UCLASS()
class SUREFOOT_API USurefootMovementComponent : public UCharacterMovementComponent
{
	GENERATED_BODY()

public:
	virtual void ServerMove_PerformMovement(const FCharacterNetworkMoveData& MoveData) override;
	virtual bool ForcePositionUpdate(float DeltaTime) override;
	virtual void UpdateBasedMovement(float DeltaSeconds) override;
	virtual void ApplyAccumulatedForces(float DeltaSeconds) override;
	virtual bool HandlePendingLaunch() override;
	virtual void UpdateCharacterStateAfterMovement(float DeltaSeconds) override;
	virtual void OnTeleported() override;

protected:
	virtual void MoveAutonomous(float ClientTimeStamp, float DeltaTime, uint8 CompressedFlags, const FVector& NewAccel) override;

	/** Override it to name what the game has added to a move. Give what the client sent, unchecked. */
	virtual void GetSurefootCustomData(const FCharacterNetworkMoveData& MoveData, FSurefootCustomData& OutData) const {}
};
