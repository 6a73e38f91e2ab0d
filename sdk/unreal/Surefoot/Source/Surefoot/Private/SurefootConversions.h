// Between the engine's types and the core's.
#pragma once

#include "CoreMinimal.h"

#include <string>

#include "surefoot/types.h"

inline surefoot::Vector ToSdk(const FVector& Vector)
{
	return {Vector.X, Vector.Y, Vector.Z};
}

inline surefoot::Quaternion ToSdk(const FQuat& Rotation)
{
	return {Rotation.X, Rotation.Y, Rotation.Z, Rotation.W};
}

inline std::string ToSdk(const FString& Text)
{
	return std::string(TCHAR_TO_UTF8(*Text));
}

inline FString FromSdk(const std::string& Text)
{
	return FString(UTF8_TO_TCHAR(Text.c_str()));
}
