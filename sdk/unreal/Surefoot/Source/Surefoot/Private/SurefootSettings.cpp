#include "SurefootSettings.h"

FString USurefootSettings::FindProfile(const ACharacter& Character, const UClass*& OutListedClass) const
{
	OutListedClass = nullptr;
	for (const UClass* Class = Character.GetClass(); Class != nullptr; Class = Class->GetSuperClass())
	{
		for (const TPair<TSoftClassPtr<ACharacter>, FString>& Entry : Profiles)
		{
			if (Entry.Key.Get() == Class)
			{
				OutListedClass = Class;
				return Entry.Value;
			}
		}
	}
	return FString();
}
