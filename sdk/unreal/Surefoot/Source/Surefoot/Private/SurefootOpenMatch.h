#pragma once

#include "CoreMinimal.h"

#include <functional>
#include <memory>

#include "surefoot/match.h"

class UWorld;

/** A match as the command line, the environment and the settings ask for it. Null if they ask for none. */
std::shared_ptr<surefoot::Match> OpenSurefootMatch(const UWorld& World, const FString& MatchId, std::function<void(const surefoot::Incident&)> OnIncident);
