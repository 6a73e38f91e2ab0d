#include "SurefootMovementComponent.h"

void USurefootMovementComponent::ServerMove_PerformMovement(const FCharacterNetworkMoveData& MoveData)
{
	FSurefootCustomData CustomData;
	GetSurefootCustomData(MoveData, CustomData);
	FSurefootHooks::ServerMove_PerformMovement(*this, MoveData, CustomData, [&] { Super::ServerMove_PerformMovement(MoveData); });
}

bool USurefootMovementComponent::ForcePositionUpdate(float DeltaTime)
{
	return FSurefootHooks::ForcePositionUpdate(*this, DeltaTime, [&] { return Super::ForcePositionUpdate(DeltaTime); });
}

void USurefootMovementComponent::UpdateBasedMovement(float DeltaSeconds)
{
	FSurefootHooks::UpdateBasedMovement(*this, [&] { Super::UpdateBasedMovement(DeltaSeconds); });
}

void USurefootMovementComponent::MoveAutonomous(float ClientTimeStamp, float DeltaTime, uint8 CompressedFlags, const FVector& NewAccel)
{
	FSurefootHooks::MoveAutonomous(*this, DeltaTime, NewAccel);
	Super::MoveAutonomous(ClientTimeStamp, DeltaTime, CompressedFlags, NewAccel);
}

void USurefootMovementComponent::ApplyAccumulatedForces(float DeltaSeconds)
{
	FSurefootHooks::ApplyAccumulatedForces(*this, DeltaSeconds, PendingImpulseToApply, PendingForceToApply);
	Super::ApplyAccumulatedForces(DeltaSeconds);
}

bool USurefootMovementComponent::HandlePendingLaunch()
{
	FSurefootHooks::HandlePendingLaunch(*this, PendingLaunchVelocity);
	return Super::HandlePendingLaunch();
}

void USurefootMovementComponent::UpdateCharacterStateAfterMovement(float DeltaSeconds)
{
	FSurefootHooks::UpdateCharacterStateAfterMovement(*this);
	Super::UpdateCharacterStateAfterMovement(DeltaSeconds);
}

void USurefootMovementComponent::OnTeleported()
{
	FSurefootHooks::OnTeleported(*this);
	Super::OnTeleported();
}
