"""As much of the editor's `unreal` module as the exporter uses, modelled on its documentation.

It exercises the exporter's own decisions. It cannot show that the real editor behaves this way.
"""

import contextlib
import enum
from types import SimpleNamespace as Record

CollisionChannel = enum.Enum(
    "CollisionChannel", "ECC_PAWN ECC_VISIBILITY ECC_WORLD_STATIC ECC_DEBRIS"
)
CollisionResponseType = enum.Enum("CollisionResponseType", "ECR_IGNORE ECR_BLOCK")
CollisionEnabled = enum.Enum(
    "CollisionEnabled", "PHYSICS_ONLY QUERY_ONLY QUERY_AND_PHYSICS QUERY_AND_PROBE"
)
CollisionTraceFlag = enum.Enum(
    "CollisionTraceFlag", "CTF_USE_DEFAULT CTF_USE_SIMPLE_AND_COMPLEX CTF_USE_COMPLEX_AS_SIMPLE"
)
CanBeCharacterBase = enum.Enum("CanBeCharacterBase", "ECB_NO ECB_YES")
ComponentMobility = enum.Enum("ComponentMobility", "STATIC MOVABLE")
WalkableSlopeBehavior = enum.Enum(
    "WalkableSlopeBehavior",
    [f"WALKABLE_SLOPE_{it}" for it in ("DEFAULT", "INCREASE", "DECREASE", "UNWALKABLE")],
)

state = Record(actors=[], unloaded=[], body_setups=[], saved="", log=[])
log = log_warning = state.log.append


def vector(x=0.0, y=0.0, z=0.0):
    return Record(x=x, y=y, z=z)


def transform(location=(0, 0, 0), scale=(1, 1, 1)):
    rotation = Record(x=0, y=0, z=0, w=1)
    return Record(translation=vector(*location), rotation=rotation, scale3d=vector(*scale))


class Object:
    """A property `p` is also what `get_p()` returns."""

    def __init__(self, name="", **properties):
        self.__dict__.update(name=name, **properties)

    def __getattr__(self, getter):
        value = getattr(self, getter[4:]) if getter.startswith("get_") else None
        if value is None:
            raise AttributeError(getter)
        return lambda: value

    def get_editor_property(self, name):
        return getattr(self, name)

    def get_path_name(self):
        return f"{self.outer.name}.{self.name}" if "outer" in self.__dict__ else self.name

    def get_class(self):
        return Object(type(self).__name__)

    def export_text(self):
        return self.text


class Element(Object):
    collision_enabled = CollisionEnabled.QUERY_AND_PHYSICS
    center = vector()
    rotation = Record(pitch=0, yaw=0, roll=0)


class Aggregate(Object):
    box_elems = sphere_elems = sphyl_elems = convex_elems = ()
    text = "(TaperedCapsuleElems=)"


class BodySetup(Object):
    collision_trace_flag = CollisionTraceFlag.CTF_USE_DEFAULT
    double_sided_geometry = False


class StaticMesh(Object):
    complex_collision_mesh = None
    lod_for_collision = 0
    num_lods = 1

    def get_num_sections(self, _lod):
        return len(self.sections)


class PrimitiveComponent(Object):
    is_editor_only = False
    blocks = (CollisionChannel.ECC_PAWN, CollisionChannel.ECC_VISIBILITY)
    collision_object_type = CollisionChannel.ECC_WORLD_STATIC
    can_character_step_up_on = CanBeCharacterBase.ECB_YES
    mobility = ComponentMobility.STATIC
    world_transform = transform()
    walkable_slope_override = Object(
        walkable_slope_behavior=WalkableSlopeBehavior.WALKABLE_SLOPE_DEFAULT, walkable_slope_angle=0
    )

    def is_query_collision_enabled(self):
        return True

    def get_collision_response_to_channel(self, channel):
        return CollisionResponseType(1 + (channel in self.blocks))


class StaticMeshComponent(PrimitiveComponent): ...


class SplineMeshComponent(StaticMeshComponent): ...


class InstancedStaticMeshComponent(StaticMeshComponent):
    def get_instance_count(self):
        return len(self.instances)

    def get_instance_transform(self, index, world_space=False):
        return self.instances[index] if world_space else transform()


class ShapeComponent(PrimitiveComponent): ...


class BoxComponent(ShapeComponent): ...


class SphereComponent(ShapeComponent): ...


class CapsuleComponent(ShapeComponent): ...


class LandscapeHeightfieldCollisionComponent(PrimitiveComponent):
    def line_trace_component(self, start, end, trace_complex=True, show_trace=True):
        hit = self.terrain.trace((start.x, start.y, start.z), end)
        return (vector(*hit), None) if hit and not trace_complex and not show_trace else None


class Actor(Object):
    is_editor_only_actor = False
    actor_enable_collision = True

    def __init__(self, name, *components, **properties):
        super().__init__(name, actor_label=name.lower(), components=components, **properties)
        self.root_component = next(iter(components), None)
        for component in components:
            component.outer = self

    def get_components_by_class(self, kind):
        return [it for it in self.components if isinstance(it, kind)]


class Character(Actor):
    capsule_component = CapsuleComponent(
        collision_object_type=CollisionChannel.ECC_PAWN,
        blocks=set(CollisionChannel) - {CollisionChannel.ECC_VISIBILITY},
    )


class Brush(Actor): ...


class Volume(Brush): ...


class PhysicsVolume(Volume): ...


class DefaultPhysicsVolume(PhysicsVolume): ...


Vector = vector
UnrealEditorSubsystem = Object(editor_world=Object("Arena"))
PhysicsSettings = Object(default_shape_complexity=CollisionTraceFlag.CTF_USE_SIMPLE_AND_COMPLEX)
EditorActorSubsystem = Record(
    get_all_level_actors=lambda: [it for it in state.actors if it.name != "Builder"]
)
StaticMeshEditorSubsystem = Record(
    is_section_collision_enabled=lambda mesh, _lod, index: mesh.sections[index].collides
)
ProceduralMeshLibrary = Record(
    get_section_from_static_mesh=lambda mesh, _lod, index: mesh.sections[index].buffers
)
GameplayStatics = Record(get_all_actors_of_class=lambda _world, _kind: state.actors)
SystemLibrary = Record(
    get_project_saved_directory=lambda: state.saved,
    get_component_bounds=lambda component: (None, component.half_extent, None),
)
WorldPartitionBlueprintLibrary = Record(
    get_actor_descs=lambda: [Record(guid=it) for it in state.unloaded] or None,
    load_actors=lambda guids: state.actors.extend(guids),
)


def collect_garbage(): ...


def get_default_object(kind):
    return kind("Default") if isinstance(kind, type) else kind


get_editor_subsystem = get_default_object


def ObjectIterator(_kind):  # noqa: N802
    return state.body_setups


def ScopedSlowTask(_work, _text):  # noqa: N802
    task = Record(make_dialog=bool, should_cancel=bool, enter_progress_frame=bool)
    return contextlib.nullcontext(task)
