#include "SurefootBodies.h"

#include "Components/BrushComponent.h"
#include "Components/CapsuleComponent.h"
#include "Components/SphereComponent.h"
#include "Components/StaticMeshComponent.h"
#include "Engine/Level.h"
#include "Engine/StaticMesh.h"
#include "Engine/World.h"
#include "EngineUtils.h"
#include "GameFramework/Character.h"
#include "SurefootBases.h"
#include "SurefootCollisionFilters.h"
#include "SurefootConversions.h"
#include "SurefootModule.h"

using surefoot::unreal::RuntimeBodyNumbers;

namespace
{
bool IsOfCharacter(const UPrimitiveComponent& Component)
{
	return Cast<ACharacter>(Component.GetOwner()) != nullptr;
}

/** The first test holds in the editor too, and the second for an actor that clients do not load. */
bool IsFromMap(const AActor* Actor)
{
	return Actor != nullptr && (Actor->IsNetStartupActor() || Actor->HasAnyFlags(RF_WasLoaded));
}

/** Whether the exporter makes it a body of the level, if it blocks pawns. */
bool IsExportable(const UPrimitiveComponent& Component)
{
	const bool bReadable = Component.IsA<UStaticMeshComponent>() || Component.IsA<UShapeComponent>() || Component.IsA<UBrushComponent>();
	return bReadable && IsFromMap(Component.GetOwner()) && Component.Mobility == EComponentMobility::Movable && !IsOfCharacter(Component);
}

/** The mesh of a component that is nothing but one mesh. */
const UStaticMesh* PlainMeshOf(const UPrimitiveComponent* Component)
{
	const bool bPlain = Component != nullptr && Component->GetClass() == UStaticMeshComponent::StaticClass();
	return bPlain ? static_cast<const UStaticMesh*>(static_cast<const UStaticMeshComponent*>(Component)->GetStaticMesh()) : nullptr;
}

/** What the engine passes on to a character that leaves it, in cm/s. */
FVector VelocityOf(UPrimitiveComponent& Component)
{
	FVector Velocity = Component.GetComponentVelocity();
	if (Velocity.IsZero() && Component.GetOwner() != nullptr)
	{
		Velocity = Component.GetOwner()->GetVelocity();
	}
	return Velocity.IsZero() ? Component.GetPhysicsLinearVelocity() : Velocity;
}
}

FSurefootBodies::FSurefootBodies(UWorld& InWorld, surefoot::unreal::EventSink InSink)
	: World(&InWorld)
	, Sink(std::move(InSink))
	, Capsules(ReadPlayerCapsules(InWorld))
{
	for (TActorIterator<AActor> It(&InWorld); It; ++It)
	{
		TrackActor(**It, /*bAtRest=*/true);
	}
	SpawnHandle = InWorld.AddOnActorSpawnedHandler(FOnActorSpawned::FDelegate::CreateLambda([this](AActor* Actor) { Arrivals.Add(Actor); }));
	LevelHandle = FWorldDelegates::LevelAddedToWorld.AddRaw(this, &FSurefootBodies::OnLevelAdded);
}

FSurefootBodies::~FSurefootBodies()
{
	FWorldDelegates::LevelAddedToWorld.Remove(LevelHandle);
	if (UWorld* Ending = World.Get(/*bEvenIfPendingKill=*/true))
	{
		Ending->RemoveOnActorSpawnedHandler(SpawnHandle);
	}
}

void FSurefootBodies::Tick()
{
	for (const TWeakObjectPtr<AActor>& Actor : Arrivals)
	{
		if (Actor.IsValid())
		{
			TrackActor(*Actor, /*bAtRest=*/false);
		}
	}
	Arrivals.Reset();

	for (auto It = Bodies.CreateIterator(); It; ++It)
	{
		FBody& Body = It.Value();
		Body.Reporter.Report(Read(Body), Sink);
		if (!Body.Component.IsValid())
		{
			It.RemoveCurrent();
		}
	}
}

void FSurefootBodies::Track(UPrimitiveComponent& Component)
{
	Add(Component, /*bAtRest=*/false);
}

uint32 FSurefootBodies::GiveToPlayer(UPrimitiveComponent& Capsule)
{
	FBody& Body = Add(Capsule, /*bAtRest=*/false);
	Body.PlayerNumber = RuntimeNumbers.Next();
	// At once, or the pawn would make its first move inside itself.
	Body.Reporter.Report(std::nullopt, Sink);
	return BlocksPawns(Capsule) ? Body.PlayerNumber : 0;
}

void FSurefootBodies::TakeFromPlayer(const UPrimitiveComponent& Capsule)
{
	if (FBody* Body = Bodies.Find(FObjectKey(&Capsule)))
	{
		Body->PlayerNumber = 0;
	}
}

surefoot::BodyId FSurefootBodies::IdentifyBase(const UPrimitiveComponent& Base, FName Bone, FVector& InOutLocation) const
{
	const FBody* Body = Bodies.Find(FObjectKey(&Base));
	if (Body == nullptr || !Bone.IsNone())
	{
		return {RuntimeBodyNumbers::kUnknown, 0};
	}
	InOutLocation -= Body->Centre * Base.GetComponentScale();
	return {Body->PlayerNumber != 0 ? Body->PlayerNumber : Body->Number, 0};
}

double FSurefootBodies::LeastDistance(const FVector& Relative, const AActor& Pawn) const
{
	double Least = TNumericLimits<double>::Max();
	for (const TPair<FObjectKey, FBody>& Entry : Bodies)
	{
		const UPrimitiveComponent* Base = IfDynamic(Entry.Value.Component.Get());
		if (Base != nullptr && Base->GetOwner() != &Pawn)
		{
			const FVector Claim = Base->GetComponentTransform().TransformPositionNoScale(Relative);
			Least = FMath::Min(Least, FVector::Dist(Claim, Pawn.GetActorLocation()));
		}
	}
	return Least;
}

bool FSurefootBodies::WouldBlockPawns(const UPrimitiveComponent& Component) const
{
	return surefoot::unreal::BlocksAny(ReadFilter(Component), Capsules);
}

bool FSurefootBodies::BlocksPawns(const UPrimitiveComponent& Component) const
{
	return Component.IsRegistered() && Component.IsQueryCollisionEnabled() && WouldBlockPawns(Component);
}

void FSurefootBodies::TrackActor(const AActor& Actor, bool bAtRest)
{
	const TInlineComponentArray<UPrimitiveComponent*> Components(&Actor);
	for (UPrimitiveComponent* Component : Components)
	{
		const bool bFixedInLevel = IsFromMap(&Actor) && Component->Mobility != EComponentMobility::Movable;
		// A character's sweeps ignore its other components, which a body could not express.
		const bool bCarried = IsOfCharacter(*Component) && Component != Actor.GetRootComponent();
		// Its collision may be off for now, and switched on later.
		if (!bFixedInLevel && !bCarried && WouldBlockPawns(*Component))
		{
			Add(*Component, bAtRest);
		}
	}
}

void FSurefootBodies::OnLevelAdded(ULevel* Level, UWorld* AddedTo)
{
	if (Level != nullptr && AddedTo == World.Get())
	{
		for (AActor* Actor : Level->Actors)
		{
			Arrivals.Add(Actor);
		}
	}
}

FSurefootBodies::FBody& FSurefootBodies::Add(UPrimitiveComponent& Component, bool bAtRest)
{
	if (FBody* Known = Bodies.Find(FObjectKey(&Component)))
	{
		return *Known;
	}
	FBody Body;
	Body.Component = &Component;
	if (IsExportable(Component) && BlocksPawns(Component))
	{
		Body.Number = surefoot::unreal::LevelBodyNumber(ToSdk(Component.GetOwner()->GetName()), ToSdk(Component.GetName()));
		Body.ShapeNumber = Body.Number;
		Body.Reporter = surefoot::unreal::BodyReporter(bAtRest ? Read(Body) : std::nullopt);
		return Bodies.Add(FObjectKey(&Component), Body);
	}

	Body.Number = RuntimeNumbers.Next();
	Body.ShapeNumber = FindTwin(Component);
	if (Body.ShapeNumber == 0)
	{
		const FBoxSphereBounds Bounds = Component.CalcBounds(FTransform::Identity);
		Body.Centre = Bounds.Origin;
		Body.HalfExtent = Bounds.BoxExtent;
		UE_CLOG(!Component.IsA<UShapeComponent>() && BlocksPawns(Component), LogSurefoot, Verbose, TEXT("%s is reported as its bounding box."), *Component.GetPathName());
	}
	return Bodies.Add(FObjectKey(&Component), Body);
}

uint32 FSurefootBodies::FindTwin(const UPrimitiveComponent& Component) const
{
	const UStaticMesh* Mesh = PlainMeshOf(&Component);
	if (Mesh == nullptr)
	{
		return 0;
	}
	for (const TPair<FObjectKey, FBody>& Entry : Bodies)
	{
		const UPrimitiveComponent* Other = Entry.Value.Component.Get();
		if (Entry.Value.ShapeNumber != 0 && PlainMeshOf(Other) == Mesh && Other->GetComponentScale().Equals(Component.GetComponentScale()))
		{
			return Entry.Value.ShapeNumber;
		}
	}
	return 0;
}

std::optional<surefoot::PlaceBody> FSurefootBodies::Read(const FBody& Body) const
{
	UPrimitiveComponent* Component = Body.Component.Get();
	if (Component == nullptr || Body.PlayerNumber != 0 || !BlocksPawns(*Component))
	{
		return std::nullopt;
	}
	const FTransform& Transform = Component->GetComponentTransform();
	surefoot::PlaceBody Placed;
	Placed.id.component = Body.Number;
	Placed.location = ToSdk(Transform.TransformPosition(Body.Centre));
	Placed.rotation = ToSdk(Transform.GetRotation());
	Placed.velocity = ToSdk(VelocityOf(*Component));
	Placed.angular_velocity = ToSdk(Component->GetPhysicsAngularVelocityInDegrees());
	Placed.no_step_up = Component->CanCharacterStepUpOn == ECB_No;
	Placed.unwalkable = Component->GetWalkableSlopeOverride().GetWalkableSlopeBehavior() == WalkableSlope_Unwalkable;
	if (IsOfCharacter(*Component))
	{
		Placed.role = surefoot::BodyRole::Pawn;
	}
	else if (Component->IsSimulatingPhysics())
	{
		Placed.role = surefoot::BodyRole::Physics;
	}

	if (Body.ShapeNumber != 0)
	{
		Placed.shape = surefoot::BodyId{Body.ShapeNumber, 0};
	}
	else if (const UCapsuleComponent* Capsule = Cast<UCapsuleComponent>(Component))
	{
		Placed.shape = surefoot::unreal::SolidCapsule(Capsule->GetScaledCapsuleRadius(), Capsule->GetScaledCapsuleHalfHeight());
	}
	else if (const USphereComponent* Sphere = Cast<USphereComponent>(Component))
	{
		Placed.shape = surefoot::unreal::SolidCapsule(Sphere->GetScaledSphereRadius(), 0.0);
	}
	else
	{
		Placed.shape = surefoot::unreal::SolidBox(ToSdk(Body.HalfExtent * Transform.GetScale3D()));
	}
	return Placed;
}
