#pragma once

#include "CoreMinimal.h"
#include "UObject/ObjectKey.h"
#include "UObject/WeakObjectPtrTemplates.h"

#include <optional>
#include <vector>

#include "Plain/body_numbers.h"
#include "Plain/body_reporter.h"
#include "Plain/collision_filter.h"

class AActor;
class ULevel;
class UPrimitiveComponent;
class UWorld;

/** Finds the components of a world that block pawns and can move, appear or vanish, and reports them. */
class FSurefootBodies
{
public:
	/** Make it before actors begin play, while they are where the exported level has them. */
	FSurefootBodies(UWorld& InWorld, surefoot::unreal::EventSink InSink);
	~FSurefootBodies();
	UE_NONCOPYABLE(FSurefootBodies);

	/** Call it once a frame, after things have moved and so before the next frame's moves. */
	void Tick();
	void Track(UPrimitiveComponent& Component);

	/** From now on the capsule is placed by a player's moves. Returns its number, or 0 if it blocks no pawn. */
	uint32 GiveToPlayer(UPrimitiveComponent& Capsule);
	void TakeFromPlayer(const UPrimitiveComponent& Capsule);

	/** Also takes a location from the component's frame into the body's. */
	surefoot::BodyId IdentifyBase(const UPrimitiveComponent& Base, FName Bone, FVector& InOutLocation) const;
	/** How near to a pawn a location comes, in cm, if it is relative to whichever movable body suits it best. */
	double LeastDistance(const FVector& Relative, const AActor& Pawn) const;

private:
	struct FBody
	{
		TWeakObjectPtr<UPrimitiveComponent> Component;
		uint32 Number = 0;
		/** The level's body whose shape it has: its own number, a twin's, or 0 for none. */
		uint32 ShapeNumber = 0;
		/** Its number while it is a player's pawn, and otherwise 0. */
		uint32 PlayerNumber = 0;
		/** The box that stands in for a shape that the level does not have, unscaled. */
		FVector Centre = FVector::ZeroVector;
		FVector HalfExtent = FVector::ZeroVector;
		surefoot::unreal::BodyReporter Reporter{std::nullopt};
	};

	/** By its responses alone, whether or not its collision is on. */
	bool WouldBlockPawns(const UPrimitiveComponent& Component) const;
	bool BlocksPawns(const UPrimitiveComponent& Component) const;
	void TrackActor(const AActor& Actor, bool bAtRest);
	void OnLevelAdded(ULevel* Level, UWorld* AddedTo);
	FBody& Add(UPrimitiveComponent& Component, bool bAtRest);
	uint32 FindTwin(const UPrimitiveComponent& Component) const;
	std::optional<surefoot::PlaceBody> Read(const FBody& Body) const;

	TWeakObjectPtr<UWorld> World;
	surefoot::unreal::EventSink Sink;
	/** Of the classes that players have. Never empty. */
	std::vector<surefoot::unreal::CollisionFilter> Capsules;
	surefoot::unreal::RuntimeBodyNumbers RuntimeNumbers;
	TMap<FObjectKey, FBody> Bodies;
	/** Looked at in the next tick, by when their construction scripts have run. */
	TArray<TWeakObjectPtr<AActor>> Arrivals;
	FDelegateHandle SpawnHandle;
	FDelegateHandle LevelHandle;
};
