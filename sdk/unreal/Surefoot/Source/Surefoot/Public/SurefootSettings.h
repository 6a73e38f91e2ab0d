#pragma once

#include "CoreMinimal.h"
#include "Engine/DeveloperSettings.h"
#include "GameFramework/Character.h"
#include "SurefootSettings.generated.h"

/**
 * Project Settings > Plugins > Surefoot.
 *
 * These are saved in DefaultGame.ini, which ships to players. So the token is not among them: it
 * comes from SUREFOOT_TOKEN or -SurefootToken=.
 */
UCLASS(Config = Game, DefaultConfig, meta = (DisplayName = "Surefoot"))
class SUREFOOT_API USurefootSettings : public UDeveloperSettings
{
	GENERATED_BODY()

public:
	/** The service's URL, unless -SurefootServer= or SUREFOOT_SERVER gives one. With none, nothing is sent. */
	UPROPERTY(Config, EditAnywhere, Category = "Service")
	FString Server;

	/**
	 * The uploaded profile of each character class, and of its subclasses. Any other has the stock
	 * profile, and all that it differs in is reported as a change.
	 */
	UPROPERTY(Config, EditAnywhere, Category = "Movement")
	TMap<TSoftClassPtr<ACharacter>, FString> Profiles;

	/** Whether the plugin sees all that the game does to its characters. If not, whatever that could explain is unverified. */
	UPROPERTY(Config, EditAnywhere, Category = "Movement")
	bool bReportsAllEffects = false;

	/** Settings, such as MaxWalkSpeed, that predicted code writes and the profile already explains. Their changes are not reported, unless the class has no profile. */
	UPROPERTY(Config, EditAnywhere, Category = "Movement")
	TArray<FString> UnreportedParameters;

	virtual FName GetCategoryName() const override { return TEXT("Plugins"); }

	/** The profile of the nearest listed class, and that class. With none, an empty string and null. */
	FString FindProfile(const ACharacter& Character, const UClass*& OutListedClass) const;
};
