#include "SurefootRootMotion.h"

#include "Curves/CurveFloat.h"
#include "Curves/CurveVector.h"
#include "GameFramework/Actor.h"
#include "GameFramework/CharacterMovementComponent.h"
#include "GameFramework/RootMotionSource.h"
#include "SurefootConversions.h"

using surefoot::unreal::CurveSampler;

namespace
{
using FDrive = decltype(surefoot::RootMotionSource::drive);

/** Only the engine's own kind: a subclass may move in any way. */
template <typename SourceType>
const SourceType* Exactly(const FRootMotionSource& Source)
{
	return Source.GetScriptStruct() == SourceType::StaticStruct() ? static_cast<const SourceType*>(&Source) : nullptr;
}

surefoot::Span<surefoot::CurveKey> Factors(const UCurveFloat* Curve, CurveSampler& Curves)
{
	if (Curve == nullptr)
	{
		return {};
	}
	return Curves.Factors([Curve](float At) { return static_cast<double>(Curve->GetFloatValue(At)); });
}

/** The engine stretches the curve of a path over the path, whatever times its keys have. */
float TimeAtShare(const UCurveBase& Curve, float Share)
{
	float First = 0.0f;
	float Last = 1.0f;
	Curve.GetTimeRange(First, Last);
	return FMath::Lerp(First, Last, Share);
}

surefoot::Span<surefoot::CurveKey> TimeMapping(const UCurveFloat* Curve, CurveSampler& Curves)
{
	if (Curve == nullptr)
	{
		return {};
	}
	return Curves.Factors([Curve](float At) { return static_cast<double>(Curve->GetFloatValue(TimeAtShare(*Curve, At))); });
}

surefoot::Span<surefoot::OffsetKey> Offsets(const UCurveVector* Curve, CurveSampler& Curves)
{
	if (Curve == nullptr)
	{
		return {};
	}
	return Curves.Offsets([Curve](float At) { return ToSdk(Curve->GetVectorValue(TimeAtShare(*Curve, At))); });
}

/** The point that can change while the source runs. */
FVector TargetOf(const FRootMotionSource& Source)
{
	if (const auto* Radial = Exactly<FRootMotionSource_RadialForce>(Source))
	{
		return Radial->LocationActor != nullptr ? Radial->LocationActor->GetActorLocation() : Radial->Location;
	}
	const auto* Dynamic = Exactly<FRootMotionSource_MoveToDynamicForce>(Source);
	return Dynamic != nullptr ? Dynamic->TargetLocation : FVector::ZeroVector;
}

surefoot::RadialDrive RadialDriveOf(const FRootMotionSource_RadialForce& Source, CurveSampler& Curves)
{
	surefoot::RadialDrive Drive;
	Drive.centre = ToSdk(TargetOf(Source));
	Drive.radius = Source.Radius;
	Drive.strength = Source.bIsPush && !Source.bUseFixedWorldDirection ? -Source.Strength : Source.Strength;
	if (Source.bUseFixedWorldDirection)
	{
		Drive.direction = ToSdk(Source.FixedWorldDirection.Vector());
	}
	Drive.horizontal = Source.bNoZForce;
	Drive.over_distance = Factors(Source.StrengthDistanceFalloff, Curves);
	Drive.over_time = Factors(Source.StrengthOverTime, Curves);
	return Drive;
}

template <typename SourceType>
surefoot::MoveToDrive MoveToDriveOf(const SourceType& Source, CurveSampler& Curves)
{
	surefoot::MoveToDrive Drive;
	Drive.start = ToSdk(Source.StartLocation);
	Drive.end = ToSdk(Source.TargetLocation);
	Drive.restrict_speed = Source.bRestrictSpeedToExpected;
	Drive.offset = Offsets(Source.PathOffsetCurve, Curves);
	return Drive;
}

surefoot::JumpDrive JumpDriveOf(const FRootMotionSource_JumpForce& Source, CurveSampler& Curves)
{
	surefoot::JumpDrive Drive;
	Drive.yaw = static_cast<float>(Source.Rotation.Yaw);
	Drive.distance = Source.Distance;
	Drive.height = Source.Height;
	Drive.offset = Offsets(Source.PathOffsetCurve, Curves);
	Drive.time_mapping = TimeMapping(Source.TimeMappingCurve, Curves);
	Drive.until_removed = Source.bDisableTimeout;
	return Drive;
}

std::optional<FDrive> DriveOf(const FRootMotionSource& Source, CurveSampler& Curves)
{
	if (const auto* Constant = Exactly<FRootMotionSource_ConstantForce>(Source))
	{
		return FDrive(surefoot::ConstantDrive{ToSdk(Constant->Force), Factors(Constant->StrengthOverTime, Curves)});
	}
	if (const auto* Radial = Exactly<FRootMotionSource_RadialForce>(Source))
	{
		return FDrive(RadialDriveOf(*Radial, Curves));
	}
	// The rest follow a path, which needs a duration, in seconds, that the service accepts.
	if (Source.Duration < 1e-4f)
	{
		return std::nullopt;
	}
	if (const auto* Fixed = Exactly<FRootMotionSource_MoveToForce>(Source))
	{
		return FDrive(MoveToDriveOf(*Fixed, Curves));
	}
	if (const auto* Dynamic = Exactly<FRootMotionSource_MoveToDynamicForce>(Source))
	{
		surefoot::MoveToDrive Drive = MoveToDriveOf(*Dynamic, Curves);
		Drive.time_mapping = TimeMapping(Dynamic->TimeMappingCurve, Curves);
		return FDrive(Drive);
	}
	if (const auto* Jump = Exactly<FRootMotionSource_JumpForce>(Source))
	{
		return FDrive(JumpDriveOf(*Jump, Curves));
	}
	return std::nullopt;
}

std::optional<surefoot::RootMotionSource> Describe(const FRootMotionSource& Source, CurveSampler& Curves)
{
	const std::optional<FDrive> Drive = DriveOf(Source, Curves);
	if (!Drive)
	{
		return std::nullopt;
	}
	surefoot::RootMotionSource Result;
	Result.drive = *Drive;
	Result.duration = Source.Duration;
	Result.additive = Source.AccumulateMode == ERootMotionAccumulateMode::Additive;
	Result.priority = Source.Priority;
	Result.local_space = Source.bInLocalSpace;
	Result.ignore_z = Source.Settings.HasFlag(ERootMotionSourceSettingsFlags::IgnoreZAccumulate);
	Result.sensitive_lift_off = Source.Settings.HasFlag(ERootMotionSourceSettingsFlags::UseSensitiveLiftoffCheck);
	Result.whole_last_move = Source.Settings.HasFlag(ERootMotionSourceSettingsFlags::DisablePartialEndTick);

	const FRootMotionFinishVelocitySettings& Finish = Source.FinishVelocityParams;
	if (Finish.Mode == ERootMotionFinishVelocityMode::ClampVelocity)
	{
		Result.finish = surefoot::ClampSpeed{FMath::Max(Finish.ClampVelocity, 0.0f)};
	}
	else if (Finish.Mode == ERootMotionFinishVelocityMode::SetVelocity)
	{
		Result.finish = surefoot::SetVelocity{ToSdk(Finish.SetVelocity)};
	}
	return Result;
}

template <typename ListType>
void Append(const ListType& Sources, std::vector<surefoot::unreal::RunningSource>& Running)
{
	for (const TSharedPtr<FRootMotionSource>& Shared : Sources)
	{
		if (const FRootMotionSource* Source = Shared.Get())
		{
			Running.push_back({Source->LocalID, ToSdk(TargetOf(*Source)), [Source](CurveSampler& Curves) { return Describe(*Source, Curves); }});
		}
	}
}
}

std::vector<surefoot::unreal::RunningSource> ReadRootMotionSources(const UCharacterMovementComponent& Movement)
{
	std::vector<surefoot::unreal::RunningSource> Running;
	Append(Movement.CurrentRootMotion.RootMotionSources, Running);
	Append(Movement.CurrentRootMotion.PendingAddRootMotionSources, Running);
	return Running;
}
