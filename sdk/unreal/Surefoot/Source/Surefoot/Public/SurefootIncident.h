#pragma once

#include "CoreMinimal.h"
#include "SurefootIncident.generated.h"

class APlayerController;

/** One cause of violations. It comes again as it grows, under the same player and number. */
USTRUCT(BlueprintType)
struct SUREFOOT_API FSurefootIncident
{
	GENERATED_BODY()

	/** The player's account id. */
	UPROPERTY(BlueprintReadOnly, Category = "Surefoot")
	FString Player;

	/** Null if they have left. */
	UPROPERTY(BlueprintReadOnly, Category = "Surefoot")
	TObjectPtr<APlayerController> Controller = nullptr;

	/** Counts this player's incidents in the match, from 0. */
	UPROPERTY(BlueprintReadOnly, Category = "Surefoot")
	int32 Number = 0;

	/** Such as "speed". Later versions add rules. */
	UPROPERTY(BlueprintReadOnly, Category = "Surefoot")
	FString Rule;

	/** One plain sentence. */
	UPROPERTY(BlueprintReadOnly, Category = "Surefoot")
	FString Summary;

	/** The worst value so far, in Unit. */
	UPROPERTY(BlueprintReadOnly, Category = "Surefoot")
	double Measured = 0;

	/** What the rule allows, in Unit. */
	UPROPERTY(BlueprintReadOnly, Category = "Surefoot")
	double Limit = 0;

	/** Such as "cm/s". */
	UPROPERTY(BlueprintReadOnly, Category = "Surefoot")
	FString Unit;

	/** Whether its rule is in shadow, so that it counts against nobody. */
	UPROPERTY(BlueprintReadOnly, Category = "Surefoot")
	bool bShadow = false;

	/** Whether the level was made from render meshes, so that the geometry may be at fault and not the player. */
	UPROPERTY(BlueprintReadOnly, Category = "Surefoot")
	bool bApproximateLevel = false;
};
