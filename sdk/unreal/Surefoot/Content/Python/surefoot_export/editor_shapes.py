"""Reads a component's collision shapes from the editor."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import unreal

from . import landscape
from .geometry import Quaternion, Transform, Vector, from_rotator, times
from .hull_text import parse_hull
from .level import Collision
from .report import Finding, Report
from .shapes import Box, Capsule, Mesh, Shape, Sphere, UnusableShapeError, mesh_from_sections

LANDSCAPE_TOLERANCE = 0.5
"""How far a rebuilt landscape may be from its traces without a remark, in cm."""

UNREADABLE_ELEMENTS = ("TaperedCapsuleElems=((", "LevelSetElems=((", "TriangleMeshElems=((")
"""As an aggregate's text shows them. Which of these lists exist depends on the engine's version."""


def to_vector(vector: Any) -> Vector:
    return (vector.x, vector.y, vector.z)


def to_transform(transform: Any) -> Transform:
    turn = transform.rotation
    rotation = (turn.x, turn.y, turn.z, turn.w)
    return Transform(to_vector(transform.translation), rotation, to_vector(transform.scale3d))


class ShapeReader:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._assets: dict[str, Collision] = {}
        # Brushes and spline meshes hide the property that holds their body setup, but own it.
        unreal.collect_garbage()
        self._own_setups = {
            setup.get_outer().get_path_name(): setup
            for setup in unreal.ObjectIterator(unreal.BodySetup)
        }

    def read(self, component: Any, label: str) -> Collision:
        """Raises `UnusableShapeError` if the component's collision is out of Python's reach."""
        path = component.get_path_name()
        if isinstance(component, unreal.LandscapeHeightfieldCollisionComponent):
            return Collision(path, [self._heightfield(component, label)])
        if isinstance(component, unreal.ShapeComponent):
            return Collision(path, [_primitive(component)])
        is_bent = isinstance(component, unreal.SplineMeshComponent)
        if isinstance(component, unreal.StaticMeshComponent) and not is_bent:
            mesh = component.get_editor_property("static_mesh")
            return self._asset(mesh, label) if mesh else Collision(path, [])
        setup = self._own_setups.get(path)
        if setup is None or _is_complex_as_simple(setup):
            kind = component.get_class().get_name()
            raise UnusableShapeError(f"this {kind}'s collision cannot be read: use a static mesh")
        return Collision(path, list(self._simple_shapes(setup, label)))

    def _asset(self, mesh: Any, label: str) -> Collision:
        path = mesh.get_path_name()
        if path not in self._assets:
            setup = mesh.get_editor_property("body_setup")
            shapes: list[Shape] = []
            if setup and _is_complex_as_simple(setup):
                shapes = [_triangles(mesh, setup.get_editor_property("double_sided_geometry"))]
            elif setup:
                shapes = list(self._simple_shapes(setup, f"{label}, and every use of {path}"))
            self._assets[path] = Collision(path, shapes)
        return self._assets[path]

    def _simple_shapes(self, setup: Any, label: str) -> Iterator[Shape]:
        aggregate = setup.get_editor_property("agg_geom")
        text = aggregate.export_text()
        if any(kind in text for kind in UNREADABLE_ELEMENTS):
            self._report.add(Finding.MISSING, label, "it has a tapered capsule or a level set")
        for box in _queried(aggregate, "box_elems"):
            get = box.get_editor_property
            half_extent = times((get("x"), get("y"), get("z")), 0.5)
            yield Box(half_extent, to_vector(get("center")), _rotation(get("rotation")))
        for sphere in _queried(aggregate, "sphere_elems"):
            get = sphere.get_editor_property
            yield Sphere(get("radius"), to_vector(get("center")))
        for capsule in _queried(aggregate, "sphyl_elems"):
            get = capsule.get_editor_property
            half_height = get("length") / 2.0 + get("radius")
            centre, rotation = to_vector(get("center")), _rotation(get("rotation"))
            yield Capsule(get("radius"), half_height, centre, rotation)
        for hull in _queried(aggregate, "convex_elems"):
            try:
                yield parse_hull(hull.export_text())
            except UnusableShapeError as error:
                self._report.add(Finding.MISSING, label, str(error))

    def _heightfield(self, component: Any, label: str) -> Shape:
        def trace(start: Vector, end: Vector) -> Vector | None:
            ends = unreal.Vector(*start), unreal.Vector(*end)
            hit = component.line_trace_component(*ends, trace_complex=False, show_trace=False)
            return to_vector(hit[0]) if hit else None

        transform = to_transform(component.get_world_transform())
        _, half_extent, _ = unreal.SystemLibrary.get_component_bounds(component)
        quads = landscape.quads_across(transform, to_vector(half_extent))
        get = component.get_render_component().get_editor_property
        mip_level = max(get("collision_mip_level"), get("simple_collision_mip_level"))
        cells = landscape.cells_across(quads, mip_level)
        field, error = landscape.sample(transform, quads, cells, trace)
        if error > LANDSCAPE_TOLERANCE:
            reason = f"the landscape is over {LANDSCAPE_TOLERANCE} cm from traces between vertices"
            self._report.add(Finding.DOUBTFUL, f"{label}, by {error:.1f} cm", reason)
        return field


def _rotation(rotator: Any) -> Quaternion:
    return from_rotator(pitch=rotator.pitch, yaw=rotator.yaw, roll=rotator.roll)


def _queried(aggregate: Any, kind: str) -> list[Any]:
    """The elements of one kind that a sweep can hit."""
    enabled = unreal.CollisionEnabled
    queried = (enabled.QUERY_ONLY, enabled.QUERY_AND_PHYSICS, enabled.QUERY_AND_PROBE)
    elements = aggregate.get_editor_property(kind)
    return [it for it in elements if it.get_editor_property("collision_enabled") in queried]


def _primitive(component: Any) -> Shape:
    if isinstance(component, unreal.BoxComponent):
        return Box(to_vector(component.get_unscaled_box_extent()))
    if isinstance(component, unreal.SphereComponent):
        return Sphere(component.get_unscaled_sphere_radius())
    if isinstance(component, unreal.CapsuleComponent):
        return Capsule(*component.get_unscaled_capsule_size())
    raise UnusableShapeError("a shape component is no box, sphere or capsule")


def _is_complex_as_simple(setup: Any) -> bool:
    flag = setup.get_editor_property("collision_trace_flag")
    if flag == unreal.CollisionTraceFlag.CTF_USE_DEFAULT:
        project = unreal.get_default_object(unreal.PhysicsSettings)
        flag = project.get_editor_property("default_shape_complexity")
    return bool(flag == unreal.CollisionTraceFlag.CTF_USE_COMPLEX_AS_SIMPLE)


def _triangles(mesh: Any, double_sided: bool) -> Mesh:
    mesh = mesh.get_editor_property("complex_collision_mesh") or mesh
    lod = max(min(mesh.get_editor_property("lod_for_collision"), mesh.get_num_lods() - 1), 0)
    meshes = unreal.get_editor_subsystem(unreal.StaticMeshEditorSubsystem)
    sections = []
    for section in range(mesh.get_num_sections(lod)):
        if meshes.is_section_collision_enabled(mesh, lod, section):
            buffers = unreal.ProceduralMeshLibrary.get_section_from_static_mesh(mesh, lod, section)
            sections.append(([to_vector(vertex) for vertex in buffers[0]], list(buffers[1])))
    return mesh_from_sections(sections, double_sided=double_sided)
