#include "SurefootStream.h"

#include "Components/CapsuleComponent.h"
#include "Engine/World.h"
#include "GameFramework/Character.h"
#include "GameFramework/CharacterMovementComponent.h"
#include "GameFramework/PlayerController.h"
#include "GameFramework/PlayerState.h"
#include "HAL/PlatformTime.h"
#include "SurefootCharacterState.h"
#include "SurefootConversions.h"
#include "SurefootModule.h"
#include "SurefootSettings.h"
#include "SurefootSubsystem.h"

using surefoot::unreal::PlayerReporter;

FSurefootStream::FSurefootStream(USurefootSubsystem& InOwner, std::shared_ptr<surefoot::Match> InMatch)
	: Owner(InOwner)
	, Match(std::move(InMatch))
	, Bodies(*InOwner.GetWorld(), SinkFor(0))
{
	for (const FString& Name : GetDefault<USurefootSettings>()->UnreportedParameters)
	{
		if (const std::optional<surefoot::unreal::Key> Found = surefoot::unreal::FindKey(ToSdk(Name)))
		{
			UnreportedKeys.set(static_cast<std::size_t>(*Found));
		}
		else
		{
			UE_LOG(LogSurefoot, Warning, TEXT("Unreported Parameters has %s, which is no key of a profile's [movement]."), *Name);
		}
	}
}

FSurefootStream* FSurefootStream::Of(const UCharacterMovementComponent& Movement)
{
	const UWorld* World = Movement.HasValidData() ? Movement.GetWorld() : nullptr;
	const USurefootSubsystem* Subsystem = World != nullptr ? World->GetSubsystem<USurefootSubsystem>() : nullptr;
	FSurefootStream* Stream = Subsystem != nullptr ? Subsystem->Stream.Get() : nullptr;
	return Stream != nullptr && Stream->Match->State() == surefoot::MatchState::Open ? Stream : nullptr;
}

void FSurefootStream::Tick()
{
	for (auto It = Players.CreateIterator(); It; ++It)
	{
		FRemotePlayer& Player = *It.Value();
		const APlayerController* Controller = Player.Controller.Get();
		if (Controller == nullptr || !Player.Character.IsValid() || Player.Character->GetController() != Controller)
		{
			DespawnPawn(Player);
		}
		if (Controller == nullptr)
		{
			Player.Reporter.LeaveMatch();
			It.RemoveCurrent();
		}
		else if (const APlayerState* State = Controller->PlayerState)
		{
			Player.Reporter.OfferRoundTrip(FPlatformTime::Seconds(), State->GetPingInMilliseconds() / 1000.0f);
		}
	}
	for (auto It = Pawns.CreateIterator(); It; ++It)
	{
		if (It.Key().ResolveObjectPtr() == nullptr)
		{
			It.RemoveCurrent();
		}
	}
	Bodies.Tick();
}

PlayerReporter* FSurefootStream::BeginStep(UCharacterMovementComponent& Movement)
{
	ACharacter& Character = *Movement.GetCharacterOwner();
	APlayerController* Controller = Cast<APlayerController>(Character.GetController());
	const std::optional<surefoot::unreal::PawnMotion> Motion = ReadMotion(Movement);
	if (Controller == nullptr || Controller->IsLocalController() || !Motion)
	{
		return nullptr;
	}
	FRemotePlayer& Player = PlayerOf(*Controller);
	if (Player.Character.Get() != &Character)
	{
		SpawnPawn(Player, Character);
	}
	FPawn& Pawn = PawnOf(Character);
	ReadConditions(Movement, Pawn.Conditions);
	Pawn.Conditions.is_suspended = Pawn.Conditions.is_suspended || Pawn.bSuspendedByGame;
	Player.Reporter.BeginStep(*Motion, Pawn.Conditions);
	return &Player.Reporter;
}

PlayerReporter* FSurefootStream::FindReporter(const ACharacter& Character)
{
	const TUniquePtr<FRemotePlayer>* Player = Players.Find(FObjectKey(Character.GetController()));
	return Player != nullptr && (*Player)->Character.Get() == &Character ? &(*Player)->Reporter : nullptr;
}

FSurefootStream::FPawn& FSurefootStream::PawnOf(ACharacter& Character)
{
	TUniquePtr<FPawn>& Pawn = Pawns.FindOrAdd(FObjectKey(&Character));
	if (!Pawn.IsValid())
	{
		Pawn = MakeUnique<FPawn>();
	}
	return *Pawn;
}

APlayerController* FSurefootStream::FindController(const FString& PlayerId) const
{
	for (const TPair<FObjectKey, TUniquePtr<FRemotePlayer>>& Entry : Players)
	{
		if (Entry.Value->Controller.IsValid() && Entry.Value->Id.Equals(PlayerId, ESearchCase::CaseSensitive))
		{
			return Entry.Value->Controller.Get();
		}
	}
	return nullptr;
}

surefoot::unreal::EventSink FSurefootStream::SinkFor(surefoot::Slot Slot) const
{
	return [Target = Match, Slot](const surefoot::unreal::Event& Event)
	{
		surefoot::unreal::Record(*Target, Slot, FPlatformTime::Seconds(), Event);
	};
}

FSurefootStream::FRemotePlayer& FSurefootStream::PlayerOf(APlayerController& Controller)
{
	if (const TUniquePtr<FRemotePlayer>* Known = Players.Find(FObjectKey(&Controller)))
	{
		return **Known;
	}
	const surefoot::Slot Slot = NextSlot++;
	const FString Id = IdOf(Controller, Slot);
	FRemotePlayer Player{Id, &Controller, nullptr, PlayerReporter(ToSdk(Id), UnreportedKeys, SinkFor(Slot))};
	return *Players.Add(FObjectKey(&Controller), MakeUnique<FRemotePlayer>(MoveTemp(Player)));
}

FString FSurefootStream::IdOf(const APlayerController& Controller, surefoot::Slot Slot) const
{
	FString Id;
	if (Owner.PlayerId.IsBound())
	{
		Id = Owner.PlayerId.Execute(Controller);
	}
	else if (Controller.PlayerState != nullptr && Controller.PlayerState->GetUniqueId().IsValid())
	{
		Id = Controller.PlayerState->GetUniqueId().ToString();
	}
	// Never a display name, with which one player could pass for another.
	return Id.IsEmpty() ? FString::Printf(TEXT("%s/%u"), *Owner.GetMatchId(), Slot) : Id;
}

void FSurefootStream::SpawnPawn(FRemotePlayer& Player, ACharacter& Character)
{
	DespawnPawn(Player);
	// It may have passed from another player within this frame.
	for (TPair<FObjectKey, TUniquePtr<FRemotePlayer>>& Entry : Players)
	{
		if (Entry.Value->Character.Get() == &Character)
		{
			DespawnPawn(*Entry.Value);
		}
	}

	surefoot::unreal::NewPawn Pawn;
	const UClass* ListedClass = nullptr;
	Pawn.profile = ToSdk(GetDefault<USurefootSettings>()->FindProfile(Character, ListedClass));
	if (!Pawn.profile.empty())
	{
		// The profile describes the listed class, so what a subclass overrides must be reported.
		Pawn.profile_settings = ReadClassSettings(*CastChecked<ACharacter>(ListedClass->GetDefaultObject()));
	}
	Pawn.class_settings = ReadClassSettings(Character);
	Pawn.location = ToSdk(Character.GetActorLocation());
	Pawn.yaw = static_cast<float>(Character.GetActorRotation().Yaw);
	Pawn.body = Bodies.GiveToPlayer(*Character.GetCapsuleComponent());
	Player.Character = &Character;
	Player.Reporter.SpawnPawn(Pawn);
}

void FSurefootStream::DespawnPawn(FRemotePlayer& Player)
{
	if (const ACharacter* Character = Player.Character.Get())
	{
		Bodies.TakeFromPlayer(*Character->GetCapsuleComponent());
	}
	Player.Character.Reset();
	Player.Reporter.DespawnPawn();
}
