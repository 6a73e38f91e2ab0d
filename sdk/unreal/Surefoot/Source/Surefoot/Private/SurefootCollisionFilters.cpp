#include "SurefootCollisionFilters.h"

#include "Components/CapsuleComponent.h"
#include "Engine/World.h"
#include "GameFramework/Character.h"
#include "GameFramework/GameModeBase.h"
#include "SurefootSettings.h"

using surefoot::unreal::CollisionFilter;

CollisionFilter ReadFilter(const UPrimitiveComponent& Component)
{
	const FCollisionResponseContainer& Responses = Component.GetCollisionResponseToChannels();
	CollisionFilter Filter;
	Filter.object_type = static_cast<unsigned>(Component.GetCollisionObjectType());
	for (uint32 Channel = 0; Channel < UE_ARRAY_COUNT(Responses.EnumArray) && Channel < 64; ++Channel)
	{
		if (Responses.EnumArray[Channel] == ECR_Block)
		{
			Filter.blocked_channels |= std::uint64_t{1} << Channel;
		}
	}
	return Filter;
}

std::vector<CollisionFilter> ReadPlayerCapsules(const UWorld& World)
{
	std::vector<CollisionFilter> Capsules;
	const auto Add = [&Capsules](const UClass* Class)
	{
		const ACharacter* Character = Class != nullptr ? Cast<ACharacter>(Class->GetDefaultObject()) : nullptr;
		if (Character != nullptr && Character->GetCapsuleComponent() != nullptr)
		{
			Capsules.push_back(ReadFilter(*Character->GetCapsuleComponent()));
		}
	};
	if (const AGameModeBase* Mode = World.GetAuthGameMode())
	{
		Add(Mode->DefaultPawnClass.Get());
	}
	for (const TPair<TSoftClassPtr<ACharacter>, FString>& Entry : GetDefault<USurefootSettings>()->Profiles)
	{
		Add(Entry.Key.LoadSynchronous());
	}
	if (Capsules.empty())
	{
		Add(ACharacter::StaticClass());
	}
	return Capsules;
}
