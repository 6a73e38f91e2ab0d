#pragma once

#include "CoreMinimal.h"
#include "Subsystems/WorldSubsystem.h"
#include "SurefootIncident.h"
#include "SurefootSubsystem.generated.h"

class ACharacter;
class APlayerController;
class FSurefootStream;
class UPrimitiveComponent;

DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FSurefootIncidentEvent, const FSurefootIncident&, Incident);
DECLARE_DELEGATE_RetVal_OneParam(FString, FSurefootPlayerId, const APlayerController&);

/**
 * Streams one world's play as one match, from the start of play until the world ends.
 *
 * On a client, or with no service configured, every call does nothing.
 */
UCLASS()
class SUREFOOT_API USurefootSubsystem : public UTickableWorldSubsystem
{
	GENERATED_BODY()

public:
	/** Fires on the server. An incident is evidence for review: the service may yet hold it back as a fault of the level. */
	UPROPERTY(BlueprintAssignable, Category = "Surefoot")
	FSurefootIncidentEvent OnIncident;

	/** Gives a player's stable account id, before their first move. Unbound, it is their unique net id. */
	FSurefootPlayerId PlayerId;

	/** Gives or takes a right that the character's profile names. A new character has none. */
	UFUNCTION(BlueprintCallable, BlueprintAuthorityOnly, Category = "Surefoot")
	void SetGrant(ACharacter* Character, const FString& Grant, bool bGranted);

	/** Leaves moves unverified while something that the plugin cannot see moves the character. */
	UFUNCTION(BlueprintCallable, BlueprintAuthorityOnly, Category = "Surefoot")
	void SetSuspended(ACharacter* Character, bool bSuspended);

	/** Reports a component that was added to an actor after it spawned, or only then came to block pawns. */
	UFUNCTION(BlueprintCallable, BlueprintAuthorityOnly, Category = "Surefoot")
	void TrackBody(UPrimitiveComponent* Component);

	/** Ends the match before the world does. Wait until IsStreaming is false before stopping the server. */
	UFUNCTION(BlueprintCallable, BlueprintAuthorityOnly, Category = "Surefoot")
	void FinishMatch();

	/** Whether the match is open, or still being delivered. */
	UFUNCTION(BlueprintPure, Category = "Surefoot")
	bool IsStreaming() const;

	/** The id under which the service knows this match. Empty if there is none. */
	UFUNCTION(BlueprintPure, Category = "Surefoot")
	FString GetMatchId() const { return MatchId; }

	virtual void OnWorldBeginPlay(UWorld& InWorld) override;
	virtual void Deinitialize() override;
	virtual void Tick(float DeltaTime) override;
	virtual TStatId GetStatId() const override;

protected:
	virtual bool DoesSupportWorldType(const EWorldType::Type WorldType) const override;

private:
	friend class FSurefootStream;

	TSharedPtr<FSurefootStream> Stream;
	FString MatchId;
};
