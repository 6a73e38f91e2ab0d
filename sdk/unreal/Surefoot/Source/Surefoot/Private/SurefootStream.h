#pragma once

#include "CoreMinimal.h"
#include "SurefootBodies.h"
#include "Templates/UniquePtr.h"

#include <memory>

#include "Plain/player_reporter.h"

class ACharacter;
class APlayerController;
class UCharacterMovementComponent;
class USurefootSubsystem;

/** Knows which remote player has which character in one match, and gives each a reporter. */
class FSurefootStream
{
public:
	/** What is kept for a character, whoever controls it. */
	struct FPawn
	{
		surefoot::unreal::PawnConditions Conditions;
		bool bSuspendedByGame = false;
	};

	FSurefootStream(USurefootSubsystem& InOwner, std::shared_ptr<surefoot::Match> InMatch);

	/** Null unless the component has a character, in a world whose match is open. */
	static FSurefootStream* Of(const UCharacterMovementComponent& Movement);

	void Tick();

	/** Starts a move or forced update, and before that the player or the pawn if it is new. Null if it has no remote player. */
	surefoot::unreal::PlayerReporter* BeginStep(UCharacterMovementComponent& Movement);
	/** Null until the character's first step under its present player. */
	surefoot::unreal::PlayerReporter* FindReporter(const ACharacter& Character);

	FPawn& PawnOf(ACharacter& Character);
	APlayerController* FindController(const FString& PlayerId) const;
	FSurefootBodies& GetBodies() { return Bodies; }
	surefoot::Match& GetMatch() { return *Match; }

private:
	struct FRemotePlayer
	{
		FString Id;
		TWeakObjectPtr<APlayerController> Controller;
		/** The one that the service has been told of. */
		TWeakObjectPtr<ACharacter> Character;
		surefoot::unreal::PlayerReporter Reporter;
	};

	surefoot::unreal::EventSink SinkFor(surefoot::Slot Slot) const;
	FRemotePlayer& PlayerOf(APlayerController& Controller);
	FString IdOf(const APlayerController& Controller, surefoot::Slot Slot) const;
	void SpawnPawn(FRemotePlayer& Player, ACharacter& Character);
	void DespawnPawn(FRemotePlayer& Player);

	USurefootSubsystem& Owner;
	std::shared_ptr<surefoot::Match> Match;
	FSurefootBodies Bodies;
	surefoot::unreal::KeySet UnreportedKeys;
	// Boxed, because a TMap moves its values with memcpy, which standard containers do not survive.
	// Entries are removed only in Tick, so a reporter stays valid throughout a step.
	TMap<FObjectKey, TUniquePtr<FRemotePlayer>> Players;
	TMap<FObjectKey, TUniquePtr<FPawn>> Pawns;
	surefoot::Slot NextSlot = 0;
};
