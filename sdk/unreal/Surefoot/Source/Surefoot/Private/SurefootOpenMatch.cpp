#include "SurefootOpenMatch.h"

#include "Engine/World.h"
#include "HAL/FileManager.h"
#include "HAL/PlatformMisc.h"
#include "Kismet/GameplayStatics.h"
#include "Misc/App.h"
#include "Misc/CommandLine.h"
#include "Misc/Parse.h"
#include "Misc/Paths.h"
#include "SurefootConversions.h"
#include "SurefootHttpTransport.h"
#include "SurefootModule.h"
#include "SurefootSettings.h"

#include "surefoot/recording.h"

namespace
{
/** From the command line, or else the environment, or else the fallback. */
FString Option(const TCHAR* Switch, const TCHAR* Variable, const FString& Fallback)
{
	FString Value;
	if (!FParse::Value(FCommandLine::Get(), Switch, Value))
	{
		Value = FPlatformMisc::GetEnvironmentVariable(Variable);
	}
	Value.TrimStartAndEndInline();
	return Value.IsEmpty() ? Fallback : Value;
}

void LogProblem(const surefoot::Problem& Problem)
{
	if (Problem.kind == surefoot::ProblemKind::MatchFailed || Problem.kind == surefoot::ProblemKind::Refused)
	{
		UE_LOG(LogSurefoot, Error, TEXT("%s"), *FromSdk(Problem.message));
	}
	else
	{
		UE_LOG(LogSurefoot, Warning, TEXT("%s"), *FromSdk(Problem.message));
	}
}

std::shared_ptr<surefoot::Transport> RecordingOf(const FString& MatchId)
{
	const FString Directory = FPaths::Combine(FPaths::ProjectSavedDir(), TEXT("Surefoot"));
	IFileManager::Get().MakeDirectory(*Directory, /*Tree=*/true);
	const FString File = FPaths::Combine(Directory, MatchId + TEXT(".sfrec"));
	const FString Path = IFileManager::Get().ConvertToAbsolutePathForExternalAppForWrite(*File);
	UE_LOG(LogSurefoot, Display, TEXT("Recording to %s"), *Path);

	surefoot::RecordingOptions Recording;
	Recording.path = ToSdk(Path);
	return surefoot::MakeRecordingTransport(std::move(Recording));
}
}

std::shared_ptr<surefoot::Match> OpenSurefootMatch(const UWorld& World, const FString& MatchId, std::function<void(const surefoot::Incident&)> OnIncident)
{
	const USurefootSettings& Settings = *GetDefault<USurefootSettings>();
	const FString Server = Option(TEXT("-SurefootServer="), TEXT("SUREFOOT_SERVER"), Settings.Server);
	const FString Token = Option(TEXT("-SurefootToken="), TEXT("SUREFOOT_TOKEN"), FString());
	const FString Build = Option(TEXT("-SurefootBuild="), TEXT("SUREFOOT_BUILD"), FApp::GetBuildVersion());
	const FString Level = UGameplayStatics::GetCurrentLevelName(&World);

	surefoot::MatchOptions Options;
	Options.match_id = ToSdk(MatchId);
	Options.level = ToSdk(Level);
	Options.build = ToSdk(Build);
	Options.reports_all_effects = Settings.bReportsAllEffects;
	Options.on_incident = std::move(OnIncident);
	Options.on_problem = &LogProblem;

	if (FParse::Param(FCommandLine::Get(), TEXT("SurefootRecord")))
	{
		return std::make_shared<surefoot::Match>(std::move(Options), RecordingOf(MatchId));
	}
	if (Server.IsEmpty() || Token.IsEmpty())
	{
		UE_LOG(LogSurefoot, Display, TEXT("Not streaming: that needs both SUREFOOT_SERVER and SUREFOOT_TOKEN."));
		return nullptr;
	}
	UE_LOG(LogSurefoot, Display, TEXT("Streaming match %s to %s, as level %s of build %s."), *MatchId, *Server, *Level, *Build);
	Options.url = ToSdk(Server);
	Options.token = ToSdk(Token);
	return std::make_shared<surefoot::Match>(std::move(Options), std::make_shared<FSurefootHttpTransport>());
}
