//! Notices a level whose size suggests that it was read in the wrong unit.

use surefoot_sim::{DVec3, LevelSource, Shape};

use super::extent::Extent;

/// A level narrower than this, in cm, is hardly a room. A 400 m map in metres read as cm is this.
const NARROWEST: f64 = 400.0;
/// Unreal's classic world is 21 km across. A 250 m map in cm read as metres is wider. In cm.
const WIDEST: f64 = 2_500_000.0;
/// The width and height, in cm, of a room of 20 m by 2 m that is in cm and was read as metres.
const SWOLLEN_ROOM: [f64; 2] = [200_000.0, 20_000.0];

/// A warning, if the level is implausibly small or large.
pub(super) fn doubt(level: &LevelSource, was_read_as_metres: bool) -> Option<String> {
    let size = rough_size(level);
    let width = size.truncate().max_element();
    let is_swollen = was_read_as_metres && width > SWOLLEN_ROOM[0] && size.z > SWOLLEN_ROOM[1];
    if (0.0..NARROWEST).contains(&width) {
        Some(format!(
            "the level is only {width:.0} cm across, and a character is about 70 cm wide; check \
             its unit: a file in metres needs either --axes y-up-m or --scale 100"
        ))
    } else if (width > WIDEST || is_swollen) && width.is_finite() {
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
    let extents: Vec<_> = level.shapes.iter().map(local_extent).collect();
    let corners = (level.instances.iter())
        .filter_map(|instance| Some(extents.get(instance.shape)?.corners(instance.transform)));
    Extent::around(corners.flatten()).size()
}

fn local_extent(shape: &Shape) -> Extent {
    let half_extent = match shape {
        Shape::Convex { vertices } | Shape::Mesh { vertices, .. } if !vertices.is_empty() => {
            return Extent::around(vertices.iter().copied());
        }
        Shape::Heightfield { columns, spacing, heights, .. } => {
            let rows = heights.len() / (*columns as usize).max(1);
            let far = DVec3::new(spacing.x * f64::from(*columns), spacing.y * rows as f64, 0.0);
            return Extent::around([DVec3::ZERO, far]);
        }
        Shape::Box { half_extent } => *half_extent,
        Shape::Sphere { radius } => DVec3::splat(*radius),
        Shape::Capsule { radius, half_height } => DVec3::new(*radius, *radius, *half_height),
        _ => DVec3::ZERO,
    };
    Extent::around([-half_extent, half_extent])
}
