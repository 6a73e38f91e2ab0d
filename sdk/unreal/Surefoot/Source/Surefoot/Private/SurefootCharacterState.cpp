#include "SurefootCharacterState.h"

#include "Components/CapsuleComponent.h"
#include "Engine/World.h"
#include "GameFramework/Character.h"
#include "GameFramework/CharacterMovementComponent.h"
#include "GameFramework/DefaultPhysicsVolume.h"
#include "GameFramework/GameNetworkManager.h"
#include "Misc/EngineVersionComparison.h"
#include "PhysicsEngine/PhysicsSettings.h"
#include "SurefootConversions.h"
#include "UObject/UnrealType.h"

using surefoot::unreal::Key;
using surefoot::unreal::MovementSettings;

namespace
{
/**
 * The properties of a class that have the name of a profile's key. Reflection reaches private ones,
 * and leaves a key at its stock value in an engine that does not have it yet.
 */
class FKeyedProperties
{
public:
	explicit FKeyedProperties(const UClass* Class)
	{
		for (TFieldIterator<FProperty> It(Class); It; ++It)
		{
			if (const std::optional<Key> Found = surefoot::unreal::FindKey(ToSdk(It->GetName())))
			{
				AddIfOfType(*It, *Found, Floats);
				AddIfOfType(*It, *Found, Integers);
				AddIfOfType(*It, *Found, Booleans);
			}
		}
	}

	void Read(const UObject& Object, MovementSettings& Settings) const
	{
		ReadAll(Floats, Object, Settings);
		ReadAll(Integers, Object, Settings);
		ReadAll(Booleans, Object, Settings);
	}

private:
	template <typename PropertyType>
	using TKeyed = TArray<TPair<Key, const PropertyType*>>;

	template <typename PropertyType>
	static void AddIfOfType(const FProperty* Property, Key Found, TKeyed<PropertyType>& List)
	{
		if (const PropertyType* Typed = CastField<PropertyType>(Property))
		{
			List.Emplace(Found, Typed);
		}
	}

	template <typename PropertyType>
	static void ReadAll(const TKeyed<PropertyType>& List, const UObject& Object, MovementSettings& Settings)
	{
		for (const TPair<Key, const PropertyType*>& Entry : List)
		{
			Settings.Set(Entry.Key, Entry.Value->GetPropertyValue_InContainer(&Object));
		}
	}

	TKeyed<FFloatProperty> Floats;
	TKeyed<FIntProperty> Integers;
	TKeyed<FBoolProperty> Booleans;
};

const ACharacter& ClassDefaultOf(const ACharacter& Character)
{
	return *GetDefault<ACharacter>(Character.GetClass());
}

/** All but the keys that belong to the world. */
void ReadOwnSettings(const ACharacter& Character, MovementSettings& Settings)
{
	static const FKeyedProperties OfCharacter(ACharacter::StaticClass());
	static const FKeyedProperties OfMovement(UCharacterMovementComponent::StaticClass());

	const UCharacterMovementComponent& Movement = *Character.GetCharacterMovement();
	OfCharacter.Read(Character, Settings);
	OfMovement.Read(Movement, Settings);

	// Standing up restores the class's capsule.
	const UCapsuleComponent& Standing = *(Character.bIsCrouched ? ClassDefaultOf(Character) : Character).GetCapsuleComponent();
	const FVector Scale = Character.GetCapsuleComponent()->GetRelativeScale3D().GetAbs();
	Settings.Set(Key::capsule_radius, Standing.GetUnscaledCapsuleRadius() * FMath::Min(Scale.X, Scale.Y));
	Settings.Set(Key::capsule_half_height, Standing.GetUnscaledCapsuleHalfHeight() * Scale.Z);
	Settings.Set(Key::crouched_half_height, Movement.GetCrouchedHalfHeight() * Scale.Z);

	Settings.Set(Key::can_crouch, Movement.CanEverCrouch());
	Settings.Set(Key::can_swim, Movement.CanEverSwim());
	Settings.Set(Key::rotation_rate_yaw, Movement.RotationRate.Yaw);
	Settings.Set(Key::rotation_rate_pitch, Movement.RotationRate.Pitch);
	Settings.Set(Key::rotation_rate_roll, Movement.RotationRate.Roll);
	Settings.Set(Key::edge_landing_needs_sweep, !(UE_VERSION_OLDER_THAN(5, 5, 0)));
}
}

std::optional<surefoot::unreal::PawnMotion> ReadMotion(const UCharacterMovementComponent& Movement)
{
	if (!Movement.HasValidData())
	{
		return std::nullopt;
	}
	const FVector Location = Movement.GetCharacterOwner()->GetActorLocation();
	return surefoot::unreal::PawnMotion{ToSdk(Location), ToSdk(Movement.Velocity), Movement.PackNetworkMovementMode()};
}

void ReadConditions(const UCharacterMovementComponent& Movement, surefoot::unreal::PawnConditions& Conditions)
{
	const ACharacter& Character = *Movement.GetCharacterOwner();
	ReadOwnSettings(Character, Conditions.settings);
	// The level has the other volumes' friction and terminal velocity, but not their gravity.
	const APhysicsVolume& Outdoors = *Character.GetWorld()->GetDefaultPhysicsVolume();
	const APhysicsVolume* Around = Movement.GetPhysicsVolume();
	Conditions.settings.Set(Key::gravity_z, (Around != nullptr ? *Around : Outdoors).GetGravityZ());
	Conditions.settings.Set(Key::terminal_velocity, Outdoors.TerminalVelocity);
	Conditions.settings.Set(Key::fluid_friction, Outdoors.FluidFriction);

	const bool bAdoptsClaims = Movement.bServerAcceptClientAuthoritativePosition || GetDefault<AGameNetworkManager>()->ClientAuthorativePosition;
	Conditions.is_trusted = bAdoptsClaims && Movement.bIgnoreClientMovementErrorChecksAndCorrection;
	Conditions.is_suspended = Character.GetAttachParentActor() != nullptr || Character.GetCapsuleComponent()->IsSimulatingPhysics();
	Conditions.gravity_direction = ToSdk(Movement.GetGravityDirection());
	Conditions.time_dilation = Character.GetActorTimeDilation();
}

MovementSettings ReadClassSettings(const ACharacter& Character)
{
	MovementSettings Settings;
	ReadOwnSettings(ClassDefaultOf(Character), Settings);
	const UPhysicsSettings& Project = *UPhysicsSettings::Get();
	Settings.Set(Key::gravity_z, Project.DefaultGravityZ);
	Settings.Set(Key::terminal_velocity, Project.DefaultTerminalVelocity);
	Settings.Set(Key::fluid_friction, Project.DefaultFluidFriction);
	return Settings;
}
