#include "SurefootSubsystem.h"

#include "Components/PrimitiveComponent.h"
#include "Engine/World.h"
#include "GameFramework/Character.h"
#include "GameFramework/PlayerController.h"
#include "Misc/Guid.h"
#include "SurefootConversions.h"
#include "SurefootModule.h"
#include "SurefootOpenMatch.h"
#include "SurefootStream.h"

void USurefootSubsystem::OnWorldBeginPlay(UWorld& InWorld)
{
	Super::OnWorldBeginPlay(InWorld);
	if (!InWorld.IsNetMode(NM_DedicatedServer) && !InWorld.IsNetMode(NM_ListenServer))
	{
		return;
	}

	// The match is still being delivered after its world has gone.
	const TWeakObjectPtr<USurefootSubsystem> WeakThis(this);
	const auto Announce = [WeakThis](const surefoot::Incident& Found)
	{
		FSurefootIncident Incident;
		Incident.Player = FromSdk(Found.player);
		Incident.Number = static_cast<int32>(Found.number);
		Incident.Rule = FromSdk(Found.rule);
		Incident.Summary = FromSdk(Found.summary);
		Incident.Measured = Found.measured;
		Incident.Limit = Found.limit;
		Incident.Unit = FromSdk(Found.unit);
		Incident.bShadow = Found.shadow;
		Incident.bApproximateLevel = Found.approximate_level;
		UE_LOG(LogSurefoot, Verbose, TEXT("%s: %s"), *Incident.Player, *Incident.Summary);
		if (WeakThis.IsValid() && WeakThis->Stream.IsValid())
		{
			Incident.Controller = WeakThis->Stream->FindController(Incident.Player);
			WeakThis->OnIncident.Broadcast(Incident);
		}
	};

	const FString Id = FGuid::NewGuid().ToString(EGuidFormats::DigitsWithHyphens);
	if (const std::shared_ptr<surefoot::Match> Match = OpenSurefootMatch(InWorld, Id, Announce))
	{
		MatchId = Id;
		FSurefootModule::Get().Deliver(Match);
		Stream = MakeShared<FSurefootStream>(*this, Match);
	}
}

void USurefootSubsystem::Deinitialize()
{
	FinishMatch();
	Stream.Reset();
	Super::Deinitialize();
}

void USurefootSubsystem::Tick(float DeltaTime)
{
	Super::Tick(DeltaTime);
	if (Stream.IsValid())
	{
		Stream->Tick();
	}
}

TStatId USurefootSubsystem::GetStatId() const
{
	RETURN_QUICK_DECLARE_CYCLE_STAT(USurefootSubsystem, STATGROUP_Tickables);
}

bool USurefootSubsystem::DoesSupportWorldType(const EWorldType::Type WorldType) const
{
	return WorldType == EWorldType::Game || WorldType == EWorldType::PIE;
}

void USurefootSubsystem::SetGrant(ACharacter* Character, const FString& Grant, bool bGranted)
{
	if (!Stream.IsValid() || Character == nullptr || Grant.IsEmpty())
	{
		return;
	}
	std::set<std::string>& Grants = Stream->PawnOf(*Character).Conditions.grants;
	if (bGranted)
	{
		Grants.insert(ToSdk(Grant));
	}
	else
	{
		Grants.erase(ToSdk(Grant));
	}
}

void USurefootSubsystem::SetSuspended(ACharacter* Character, bool bSuspended)
{
	if (Stream.IsValid() && Character != nullptr)
	{
		Stream->PawnOf(*Character).bSuspendedByGame = bSuspended;
	}
}

void USurefootSubsystem::TrackBody(UPrimitiveComponent* Component)
{
	if (Stream.IsValid() && Component != nullptr)
	{
		Stream->GetBodies().Track(*Component);
	}
}

void USurefootSubsystem::FinishMatch()
{
	if (Stream.IsValid())
	{
		Stream->GetMatch().Finish();
	}
}

bool USurefootSubsystem::IsStreaming() const
{
	return Stream.IsValid() && FSurefootModule::IsUnderWay(Stream->GetMatch());
}
