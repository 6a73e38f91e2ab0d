//! A level in the metres and f32 that the peers are tuned for.

use anyhow::{Result, bail};
use surefoot_sim::{DVec3, Instance, LevelSource, Shape};

pub(super) const METRES_PER_CM: f32 = 0.01;

pub(super) type Point = [f32; 3];

pub(super) fn in_metres(vector: DVec3) -> Point {
    vector.to_array().map(|part| part as f32 * METRES_PER_CM)
}

pub(super) fn in_cm(point: Point) -> DVec3 {
    point.map(|part| f64::from(part / METRES_PER_CM)).into()
}

#[repr(C)]
pub(super) struct Placement {
    pub(super) centre: Point,
    /// A quaternion, with its real part last.
    pub(super) rotation: [f32; 4],
}

/// One instance, in world space. A sphere is a capsule with no axis.
pub(super) enum Solid {
    Mesh { vertices: Vec<Point>, triangles: Vec<[u32; 3]> },
    Hull { vertices: Vec<Point> },
    Box { at: Placement, half_extent: Point },
    Capsule { at: Placement, radius: f32, half_axis: f32 },
}

pub(super) fn solids(source: &LevelSource) -> impl Iterator<Item = Result<Solid>> {
    source.instances.iter().map(|instance| solid(&source.shapes[instance.shape], instance))
}

fn solid(shape: &Shape, instance: &Instance) -> Result<Solid> {
    let placed = |points: Vec<DVec3>| {
        points.into_iter().map(|it| in_metres(instance.transform.transform_point3(it))).collect()
    };
    let (scale, rotation, centre) = instance.transform.to_scale_rotation_translation();
    let at = Placement { centre: in_metres(centre), rotation: rotation.as_quat().to_array() };
    let metres = |cm: f64| (cm * scale.x) as f32 * METRES_PER_CM;
    Ok(match surefoot_samples::without_heightfield(shape) {
        Shape::Mesh { vertices, triangles, .. } => {
            Solid::Mesh { vertices: placed(vertices), triangles }
        }
        Shape::Convex { vertices } => Solid::Hull { vertices: placed(vertices) },
        Shape::Box { half_extent } => {
            Solid::Box { at, half_extent: in_metres(half_extent * scale) }
        }
        Shape::Sphere { radius } => Solid::Capsule { at, radius: metres(radius), half_axis: 0.0 },
        Shape::Capsule { radius, half_height } => {
            Solid::Capsule { at, radius: metres(radius), half_axis: metres(half_height - radius) }
        }
        _ => bail!("the level has a shape that the benchmark cannot give to the peers"),
    })
}
