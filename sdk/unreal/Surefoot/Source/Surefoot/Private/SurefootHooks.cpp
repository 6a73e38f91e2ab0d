#include "SurefootHooks.h"

#include "Components/PrimitiveComponent.h"
#include "GameFramework/Character.h"
#include "GameFramework/CharacterMovementComponent.h"
#include "GameFramework/CharacterMovementReplication.h"
#include "SurefootBases.h"
#include "SurefootCharacterState.h"
#include "SurefootConversions.h"
#include "SurefootRootMotion.h"
#include "SurefootStream.h"

using surefoot::unreal::BaseClues;
using surefoot::unreal::PawnMotion;
using surefoot::unreal::PlayerReporter;

namespace
{
PlayerReporter* FindReporter(const UCharacterMovementComponent& Movement)
{
	FSurefootStream* Stream = FSurefootStream::Of(Movement);
	return Stream != nullptr ? Stream->FindReporter(*Movement.GetCharacterOwner()) : nullptr;
}

surefoot::MoveKind KindOf(const FCharacterNetworkMoveData& MoveData)
{
	using EType = FCharacterNetworkMoveData::ENetworkMoveType;
	if (MoveData.NetworkMoveType == EType::OldMove)
	{
		return surefoot::MoveKind::Old;
	}
	return MoveData.NetworkMoveType == EType::PendingMove ? surefoot::MoveKind::Pending : surefoot::MoveKind::New;
}

surefoot::Move ReadMove(const FCharacterNetworkMoveData& MoveData, const FSurefootBodies& Bodies, BaseClues& OutClues)
{
	const FRotator& Look = MoveData.ControlRotation;
	surefoot::Move Move;
	Move.timestamp = MoveData.TimeStamp;
	Move.kind = KindOf(MoveData);
	Move.acceleration = ToSdk(MoveData.Acceleration);
	Move.flags = MoveData.CompressedMoveFlags;
	Move.control_rotation = surefoot::ControlRotation{
		static_cast<float>(Look.Yaw), static_cast<float>(FRotator::NormalizeAxis(Look.Pitch)), static_cast<float>(Look.Roll)};
	Move.packed_mode = MoveData.MovementMode;

	FVector Claim = MoveData.Location;
	if (const UPrimitiveComponent* Base = ClaimedDynamicBase(MoveData))
	{
		Move.acceleration = ToSdk(Base->GetComponentQuat().RotateVector(MoveData.Acceleration));
		Move.base = Bodies.IdentifyBase(*Base, MoveData.MovementBaseBoneName, Claim);
		OutClues.body_centre = ToSdk(FVector(MoveData.Location) - Claim);
	}
	Move.location = ToSdk(Claim);
	return Move;
}

bool HasQueuedCorrection(const UCharacterMovementComponent& Movement, float TimeStamp)
{
	if (!Movement.HasPredictionData_Server())
	{
		return false;
	}
	const FClientAdjustment& Answer = Movement.GetPredictionData_Server_Character()->PendingAdjustment;
	return Answer.TimeStamp == TimeStamp && !Answer.bAckGoodMove;
}
}

void FSurefootHooks::ServerMove_PerformMovement(UCharacterMovementComponent& Movement, const FCharacterNetworkMoveData& MoveData, const FSurefootCustomData& CustomData, TFunctionRef<void()> CallSuper)
{
	FSurefootStream* Stream = FSurefootStream::Of(Movement);
	PlayerReporter* Reporter = Stream != nullptr ? Stream->BeginStep(Movement) : nullptr;
	CallSuper();
	if (Reporter == nullptr)
	{
		return;
	}

	TArray<surefoot::CustomData, TInlineAllocator<8>> Custom;
	for (const FSurefootCustomData::FPiece& Piece : CustomData.Pieces)
	{
		if (Piece.Value.IsType<double>())
		{
			Custom.Add(surefoot::CustomData{Piece.Name, Piece.Value.Get<double>()});
		}
		else
		{
			Custom.Add(surefoot::CustomData{Piece.Name, ToSdk(Piece.Value.Get<FVector>())});
		}
	}
	const FSurefootBodies& Bodies = Stream->GetBodies();
	BaseClues Clues;
	Clues.is_pawn_on_one = IsOnDynamicBase(Movement);
	if (Movement.HasValidData())
	{
		Clues.least_distance = [&] { return Bodies.LeastDistance(MoveData.Location, *Movement.GetCharacterOwner()); };
	}
	surefoot::Move Move = ReadMove(MoveData, Bodies, Clues);
	Move.custom = {Custom.GetData(), static_cast<std::size_t>(Custom.Num())};
	Reporter->EndMove(Move, ReadMotion(Movement), HasQueuedCorrection(Movement, MoveData.TimeStamp), Clues);
}

bool FSurefootHooks::ForcePositionUpdate(UCharacterMovementComponent& Movement, float DeltaTime, TFunctionRef<bool()> CallSuper)
{
	FSurefootStream* Stream = FSurefootStream::Of(Movement);
	PlayerReporter* Reporter = Stream != nullptr ? Stream->BeginStep(Movement) : nullptr;
	const bool bMoved = CallSuper();
	if (Reporter != nullptr)
	{
		Reporter->EndForcedUpdate(bMoved ? DeltaTime : 0.0f, ReadMotion(Movement));
	}
	return bMoved;
}

void FSurefootHooks::UpdateBasedMovement(UCharacterMovementComponent& Movement, TFunctionRef<void()> CallSuper)
{
	PlayerReporter* Reporter = FindReporter(Movement);
	if (Reporter == nullptr)
	{
		CallSuper();
		return;
	}
	const std::optional<PawnMotion> Before = ReadMotion(Movement);
	CallSuper();
	const std::optional<PawnMotion> After = ReadMotion(Movement);
	if (Before && After)
	{
		Reporter->Carried(*Before, *After);
	}
}

void FSurefootHooks::MoveAutonomous(UCharacterMovementComponent& Movement, float DeltaTime, const FVector& NewAccel)
{
	if (PlayerReporter* Reporter = FindReporter(Movement))
	{
		Reporter->Simulated(DeltaTime, ToSdk(NewAccel));
	}
}

void FSurefootHooks::ApplyAccumulatedForces(UCharacterMovementComponent& Movement, float DeltaSeconds, const FVector& PendingImpulse, const FVector& PendingForce)
{
	if (PlayerReporter* Reporter = FindReporter(Movement))
	{
		// The engine has already divided both by the mass.
		Reporter->Pushed(ToSdk(PendingImpulse + PendingForce * DeltaSeconds));
	}
}

void FSurefootHooks::HandlePendingLaunch(UCharacterMovementComponent& Movement, const FVector& PendingLaunch)
{
	if (PlayerReporter* Reporter = FindReporter(Movement))
	{
		Reporter->Launched(ToSdk(PendingLaunch));
		// This is the last hook before sources act, so it sees those begun earlier in the same move.
		Reporter->RunsSources(ReadRootMotionSources(Movement));
	}
}

void FSurefootHooks::UpdateCharacterStateAfterMovement(UCharacterMovementComponent& Movement)
{
	if (PlayerReporter* Reporter = Movement.HasAnimRootMotion() ? FindReporter(Movement) : nullptr)
	{
		// By now it is in world space, and not yet cleared.
		const FTransform Motion = Movement.RootMotionParams.GetRootMotionTransform();
		Reporter->Animated({ToSdk(Motion.GetTranslation()), ToSdk(Motion.GetRotation())});
	}
}

void FSurefootHooks::OnTeleported(UCharacterMovementComponent& Movement)
{
	if (PlayerReporter* Reporter = FindReporter(Movement))
	{
		Reporter->Teleported(ToSdk(Movement.GetCharacterOwner()->GetActorLocation()));
	}
}
