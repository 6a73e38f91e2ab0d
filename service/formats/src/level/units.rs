//! Notices a level whose size suggests that it was read in the wrong unit.

use surefoot_sim::{DVec3, LevelSource, Shape};

/// A level narrower than this, in cm, is hardly a room. A 400 m map in metres read as cm is this.
const NARROWEST: f64 = 400.0;
/// Unreal's classic world is 21 km across. A 250 m map in cm read as metres is wider. In cm.
const WIDEST: f64 = 2_500_000.0;

/// A warning, if the level is implausibly small or large.
pub(super) fn doubt(level: &LevelSource) -> Option<String> {
    let width = rough_size(level).truncate().max_element();
    if (0.0..NARROWEST).contains(&width) {
        Some(format!(
            "the level is only {width:.0} cm across, and a character is about 70 cm wide; if the \
             file is in metres, use --axes y-up-m or --scale 100"
        ))
    } else if width > WIDEST && width.is_finite() {
        Some(format!(
            "the level is {:.0} km across; if the file is in centimetres, use other --axes or \
             --scale 0.01",
            width / 100_000.0
        ))
    } else {
        None
    }
}

/// The size of a box around the boxes of all instances, in cm.
fn rough_size(level: &LevelSource) -> DVec3 {
    let boxes: Vec<_> = level.shapes.iter().map(local_box).collect();
    let corners = level.instances.iter().filter_map(|instance| {
        let (min, max) = *boxes.get(instance.shape)?;
        let centre = instance.transform.transform_point3(min.midpoint(max));
        let reach = instance.transform.matrix3.abs() * (max - min) / 2.0;
        Some([centre - reach, centre + reach])
    });
    let (min, max) = box_around(corners.flatten());
    max - min
}

fn local_box(shape: &Shape) -> (DVec3, DVec3) {
    let half_extent = match shape {
        Shape::Convex { vertices } | Shape::Mesh { vertices, .. } if !vertices.is_empty() => {
            return box_around(vertices.iter().copied());
        }
        Shape::Heightfield { columns, spacing, heights, .. } => {
            let rows = heights.len() / (*columns as usize).max(1);
            return (
                DVec3::ZERO,
                DVec3::new(spacing.x * f64::from(*columns), spacing.y * rows as f64, 0.0),
            );
        }
        Shape::Box { half_extent } => *half_extent,
        Shape::Sphere { radius } => DVec3::splat(*radius),
        Shape::Capsule { radius, half_height } => DVec3::new(*radius, *radius, *half_height),
        _ => DVec3::ZERO,
    };
    (-half_extent, half_extent)
}

fn box_around(points: impl Iterator<Item = DVec3>) -> (DVec3, DVec3) {
    points.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(min, max), point| {
        (min.min(point), max.max(point))
    })
}
