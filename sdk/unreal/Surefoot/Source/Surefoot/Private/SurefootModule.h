#pragma once

#include "CoreMinimal.h"
#include "Containers/Ticker.h"
#include "Modules/ModuleInterface.h"

#include <memory>
#include <vector>

#include "surefoot/match.h"

DECLARE_LOG_CATEGORY_EXTERN(LogSurefoot, Log, All);

/** Delivers matches. It outlives their worlds, so a change of map neither waits nor loses the end of one. */
class FSurefootModule final : public IModuleInterface
{
public:
	static FSurefootModule& Get();
	static bool IsUnderWay(const surefoot::Match& Match);

	/** Ticks the match until it has finished or failed. */
	void Deliver(std::shared_ptr<surefoot::Match> Match);

	virtual void StartupModule() override;
	virtual void ShutdownModule() override;

private:
	bool Tick(float DeltaTime);
	void FlushBeforeExit();

	std::vector<std::shared_ptr<surefoot::Match>> Matches;
	FTSTicker::FDelegateHandle TickHandle;
	FDelegateHandle ExitHandle;
};
