#include "SurefootModule.h"

#include "HAL/PlatformProcess.h"
#include "HAL/PlatformTime.h"
#include "HttpManager.h"
#include "HttpModule.h"
#include "Misc/CoreDelegates.h"
#include "Modules/ModuleManager.h"

#include <utility>

DEFINE_LOG_CATEGORY(LogSurefoot);
IMPLEMENT_MODULE(FSurefootModule, Surefoot)

FSurefootModule& FSurefootModule::Get()
{
	return FModuleManager::GetModuleChecked<FSurefootModule>(TEXT("Surefoot"));
}

bool FSurefootModule::IsUnderWay(const surefoot::Match& Match)
{
	return Match.State() == surefoot::MatchState::Open || Match.State() == surefoot::MatchState::Finishing;
}

void FSurefootModule::Deliver(std::shared_ptr<surefoot::Match> Match)
{
	Matches.push_back(std::move(Match));
}

void FSurefootModule::StartupModule()
{
	TickHandle = FTSTicker::GetCoreTicker().AddTicker(FTickerDelegate::CreateRaw(this, &FSurefootModule::Tick));
	ExitHandle = FCoreDelegates::OnEnginePreExit.AddRaw(this, &FSurefootModule::FlushBeforeExit);
}

void FSurefootModule::ShutdownModule()
{
	FTSTicker::GetCoreTicker().RemoveTicker(TickHandle);
	FCoreDelegates::OnEnginePreExit.Remove(ExitHandle);
	Matches.clear();
}

bool FSurefootModule::Tick(float /*DeltaTime*/)
{
	// Each holds its own buffer, and a long outage must not let one pile up for every map played.
	constexpr std::size_t MostMatches = 4;

	// Callbacks run game code, so the list is not iterated in place.
	for (const std::shared_ptr<surefoot::Match>& Match : std::exchange(Matches, {}))
	{
		Match->Tick(FPlatformTime::Seconds());
		if (IsUnderWay(*Match))
		{
			Matches.push_back(Match);
		}
	}
	if (Matches.size() > MostMatches && Matches.front()->State() == surefoot::MatchState::Finishing)
	{
		UE_LOG(LogSurefoot, Warning, TEXT("Gave up the rest of an earlier match, which the service has not taken."));
		Matches.erase(Matches.begin());
	}
	return true;
}

void FSurefootModule::FlushBeforeExit()
{
	// In seconds: well within the 30 that Kubernetes gives a pod to stop.
	constexpr double LongestWait = 5.0;
	constexpr float Pause = 0.01f;

	for (const std::shared_ptr<surefoot::Match>& Match : Matches)
	{
		Match->Finish();
	}
	const double Deadline = FPlatformTime::Seconds() + LongestWait;
	while (!Matches.empty() && FPlatformTime::Seconds() < Deadline)
	{
		FHttpModule::Get().GetHttpManager().Tick(Pause);
		Tick(Pause);
		FPlatformProcess::Sleep(Pause);
	}
	UE_CLOG(!Matches.empty(), LogSurefoot, Warning, TEXT("Exiting before the service has stored all of the match."));
}
