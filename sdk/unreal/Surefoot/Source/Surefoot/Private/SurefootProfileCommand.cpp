// The console command Surefoot.WriteProfile.

#include "CoreMinimal.h"
#include "Engine/World.h"
#include "GameFramework/Character.h"
#include "GameFramework/CharacterMovementComponent.h"
#include "GameFramework/GameNetworkManager.h"
#include "GameFramework/PlayerController.h"
#include "HAL/IConsoleManager.h"
#include "Misc/FileHelper.h"
#include "Misc/Paths.h"
#include "SurefootCharacterState.h"
#include "SurefootConversions.h"
#include "SurefootModule.h"

#include "Plain/profile_text.h"

namespace
{
surefoot::unreal::Profile ReadProfile(const ACharacter& Character)
{
	const UCharacterMovementComponent& Movement = *Character.GetCharacterMovement();
	const AGameNetworkManager& Network = *GetDefault<AGameNetworkManager>();
	const FVector Normal = Movement.GetPlaneConstraintNormal();
	const FVector Origin = Movement.GetPlaneConstraintOrigin();
	surefoot::unreal::PawnConditions Conditions;
	ReadConditions(Movement, Conditions);

	surefoot::unreal::Profile Profile;
	Profile.movement = Conditions.settings;
	Profile.class_defaults = ReadClassSettings(Character);
	Profile.plane_constraint_normal = {Normal.X, Normal.Y, Normal.Z};
	Profile.plane_constraint_origin = {Origin.X, Origin.Y, Origin.Z};
	Profile.max_position_error_squared = Network.MAXPOSITIONERRORSQUARED;
	Profile.max_move_delta_time = Network.MaxMoveDeltaTime;
	Profile.min_time_between_time_stamp_resets = Movement.MinTimeBetweenTimeStampResets;
	return Profile;
}

void WriteProfile(const TArray<FString>& Arguments, UWorld* World)
{
	const APlayerController* Controller = World != nullptr ? World->GetFirstPlayerController() : nullptr;
	const ACharacter* Character = Controller != nullptr ? Controller->GetCharacter() : nullptr;
	if (Character == nullptr || Character->GetCharacterMovement() == nullptr)
	{
		UE_LOG(LogSurefoot, Error, TEXT("The first player has no character. Run this during play."));
		return;
	}
	const FString Name = Arguments.IsEmpty() ? Character->GetClass()->GetName() : Arguments[0];
	const FString File = FPaths::MakeValidFileName(Name) + TEXT(".toml");
	const FString Path = FPaths::ConvertRelativePathToFull(FPaths::Combine(FPaths::ProjectSavedDir(), TEXT("Surefoot"), File));
	const FString Text = FromSdk(surefoot::unreal::ProfileText(ReadProfile(*Character)));
	if (FFileHelper::SaveStringToFile(Text, *Path, FFileHelper::EEncodingOptions::ForceUTF8WithoutBOM))
	{
		UE_LOG(LogSurefoot, Display, TEXT("Wrote the profile of %s to %s"), *Character->GetClass()->GetName(), *Path);
	}
	else
	{
		UE_LOG(LogSurefoot, Error, TEXT("Could not write %s"), *Path);
	}
}

FAutoConsoleCommandWithWorldAndArgs WriteProfileCommand(
	TEXT("Surefoot.WriteProfile"),
	TEXT("Surefoot.WriteProfile [NAME]: writes the first player's movement settings to Saved/Surefoot/NAME.toml."),
	FConsoleCommandWithWorldAndArgsDelegate::CreateStatic(&WriteProfile));
}
