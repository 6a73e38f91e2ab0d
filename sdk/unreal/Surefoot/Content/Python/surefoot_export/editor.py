"""Walks the editor's world, and sorts its components into solids, volumes and the rest."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import unreal

from .body_numbers import level_body_number
from .editor_shapes import ShapeReader, to_transform
from .geometry import Transform
from .level import Body, Level, Solid, Surface, Volume
from .report import Finding, Report
from .shapes import UnusableShapeError


def export_open_level(
    path: str | Path | None,
    characters: list[object],
    pawn_channel: object,
    grip_channel: object,
    load_all: bool,
) -> list[str]:
    world = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem).get_editor_world()
    if world is None:
        raise RuntimeError("no level is being edited; open one, or stop playing in the editor")
    if path is None:
        saved = Path(unreal.SystemLibrary.get_project_saved_directory())
        path = saved / "Surefoot" / f"{world.get_name()}.json"
    if load_all and (descriptions := unreal.WorldPartitionBlueprintLibrary.get_actor_descs()):
        unreal.WorldPartitionBlueprintLibrary.load_actors([it.guid for it in descriptions])

    report = Report()
    level = Level(report)
    capsules = [_Capsule(it, pawn_channel) for it in characters or [unreal.Character]]
    sorter = _Sorter(level, report, capsules, grip_channel)
    actors = _in_order(unreal.GameplayStatics.get_all_actors_of_class(world, unreal.Actor))
    with unreal.ScopedSlowTask(len(actors), "Exporting collision for Surefoot") as task:
        task.make_dialog(True)
        for actor in actors:
            if task.should_cancel():
                raise RuntimeError("the export was cancelled, and nothing was written")
            task.enter_progress_frame()
            sorter.add_actor(actor)

    report_path = level.write(Path(path))
    missing = report.labels(Finding.MISSING)
    log = unreal.log_warning if missing else unreal.log
    log(f"Surefoot wrote {path}. {report.summary()} See {report_path}")
    return missing


class _Capsule:
    def __init__(self, character: object, object_type: object) -> None:
        default = unreal.get_default_object(character)
        if not isinstance(default, unreal.Character):
            raise TypeError(f"characters has {character!r}, which is not a class of character")
        self._component = default.get_editor_property("capsule_component")
        own_type = self._component.get_collision_object_type()
        self._object_type = own_type if object_type is None else object_type

    def is_blocked_by(self, component: Any) -> bool:
        """The weaker of two responses holds, so each must block the other's object type."""
        return _blocks(component, self._object_type) and _blocks(
            self._component, component.get_collision_object_type()
        )


class _Sorter:
    def __init__(
        self, level: Level, report: Report, capsules: list[_Capsule], grip_channel: object
    ) -> None:
        self._level = level
        self._report = report
        self._shapes = ShapeReader(report)
        self._capsules = capsules
        self._grip_channel = grip_channel
        # Every level has a builder brush, which is no part of it. The editor does not list that.
        listed = unreal.get_editor_subsystem(unreal.EditorActorSubsystem).get_all_level_actors()
        self._listed = {actor.get_path_name() for actor in listed}

    def add_actor(self, actor: Any) -> None:
        name = f"{actor.get_actor_label()} ({actor.get_name()})"
        if isinstance(actor, unreal.Brush) and not isinstance(actor, unreal.Volume):
            if actor.get_path_name() in self._listed:
                self._report.add(Finding.MISSING, name, "it is BSP: convert it to a static mesh")
            return
        for component in _in_order(actor.get_components_by_class(unreal.PrimitiveComponent)):
            label = f"{name}.{component.get_name()}"
            try:
                self._add_component(actor, component, label)
            except UnusableShapeError as error:
                self._report.add(Finding.MISSING, label, str(error))

    def _add_component(self, actor: Any, component: Any, label: str) -> None:
        if reason := _why_left_out(actor, component):
            self._report.add(Finding.LEFT_OUT, label, reason)
            return
        is_volume = isinstance(actor, unreal.PhysicsVolume) and component == actor.root_component
        if is_volume:
            self._level.add_volume(self._volume(actor, component, label))
        if any(capsule.is_blocked_by(component) for capsule in self._capsules):
            self._level.add_solid(self._solid(actor, component, label))
        elif not is_volume:
            self._report.add(Finding.LEFT_OUT, label, "it does not block pawns")

    def _volume(self, actor: Any, component: Any, label: str) -> Volume:
        return Volume(
            label,
            self._shapes.read(component, label),
            to_transform(component.get_world_transform()),
            water=actor.get_editor_property("water_volume"),
            priority=actor.get_editor_property("priority"),
            fluid_friction=actor.get_editor_property("fluid_friction"),
            terminal_velocity=actor.get_editor_property("terminal_velocity"),
        )

    def _solid(self, actor: Any, component: Any, label: str) -> Solid:
        step_up = component.get_editor_property("can_character_step_up_on")
        surface = Surface(
            _walkable_slope(component.get_walkable_slope_override()),
            can_step_up=step_up != unreal.CanBeCharacterBase.ECB_NO,
            can_grip=self._grip_channel is None or _blocks(component, self._grip_channel),
        )
        body = None
        if component.get_editor_property("mobility") == unreal.ComponentMobility.MOVABLE:
            number = level_body_number(actor.get_name(), component.get_name())
            body = Body(number, to_transform(component.get_world_transform()))
        collision = self._shapes.read(component, label)
        return Solid(label, collision, _transforms(component), surface, body)


def _in_order(objects: Any) -> list[Any]:
    """The editor's own order changes from one load to the next, and would change the hash."""
    return sorted(objects, key=lambda it: str(it.get_path_name()))


def _why_left_out(actor: Any, component: Any) -> str | None:
    if actor.get_editor_property("is_editor_only_actor") or component.is_editor_only:
        return "it exists only in the editor"
    if isinstance(actor, unreal.Character):
        return "it is part of a character, which the plugin reports during play"
    if isinstance(actor, unreal.DefaultPhysicsVolume):
        return "it is the default physics volume, which the profile describes"
    if not (actor.get_actor_enable_collision() and component.is_query_collision_enabled()):
        return "its collision is off"
    return None


def _blocks(component: Any, channel: object) -> bool:
    response = component.get_collision_response_to_channel(channel)
    return bool(response == unreal.CollisionResponseType.ECR_BLOCK)


def _transforms(component: Any) -> list[Transform]:
    if not isinstance(component, unreal.InstancedStaticMeshComponent):
        return [to_transform(component.get_world_transform())]
    indices = range(component.get_instance_count())
    return [to_transform(component.get_instance_transform(it, world_space=True)) for it in indices]


def _walkable_slope(override: Any) -> str | dict[str, float] | None:
    behaviour = override.get_editor_property("walkable_slope_behavior")
    degrees = min(max(override.get_editor_property("walkable_slope_angle"), 0.0), 90.0)
    if behaviour == unreal.WalkableSlopeBehavior.WALKABLE_SLOPE_UNWALKABLE:
        return "unwalkable"
    if behaviour == unreal.WalkableSlopeBehavior.WALKABLE_SLOPE_INCREASE:
        return {"increase": degrees}
    if behaviour == unreal.WalkableSlopeBehavior.WALKABLE_SLOPE_DECREASE:
        return {"decrease": degrees}
    return None
