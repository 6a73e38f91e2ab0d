//! Building triangle meshes from a modelling tool's faces.

use std::collections::HashMap;

use earcut::Earcut;
use surefoot_sim::{DVec2, DVec3, Shape};

use crate::error::{Result, refuse};

/// Most corners of a concave face. The time to cut one up can grow with their square.
const MOST_CONCAVE_CORNERS: usize = 10_000;

/// Gathers triangles into one double-sided mesh that has only the vertices they use.
#[derive(Default)]
pub(super) struct MeshBuilder {
    vertices: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
}

impl MeshBuilder {
    /// Adds triangles whose corners are indices into `points`.
    pub(super) fn add(
        &mut self,
        points: &[DVec3],
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<()> {
        let mut renumbered = HashMap::new();
        for mut triangle in triangles {
            for corner in &mut triangle {
                let Some(&point) = points.get(*corner as usize) else {
                    refuse!("a triangle uses vertex {corner}, but there are only {}", points.len());
                };
                if !point.is_finite() {
                    refuse!("vertex {corner} is {point}, but must be finite");
                }
                *corner = *renumbered.entry(*corner).or_insert_with(|| {
                    self.vertices.push(point);
                    (self.vertices.len() - 1) as u32
                });
            }
            self.triangles.push(triangle);
        }
        Ok(())
    }

    /// The mesh, unless it has no triangles.
    pub(super) fn finish(self) -> Option<Shape> {
        let Self { vertices, triangles } = self;
        (!triangles.is_empty()).then_some(Shape::Mesh { vertices, triangles, double_sided: true })
    }
}

/// Cuts a face of n ≥ 3 corners, each an index into `points`, into n − 2 triangles.
pub(super) fn triangulate(
    points: &[DVec3],
    face: &[u32],
    triangles: &mut Vec<[u32; 3]>,
) -> Result<()> {
    if let &[a, b, c] = face {
        triangles.push([a, b, c]);
        return Ok(());
    }
    let outline = flatten(points, face);
    if is_convex(&outline) {
        triangles.extend(face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]]));
        return Ok(());
    }
    if face.len() > MOST_CONCAVE_CORNERS {
        refuse!(
            "a concave face has {} corners, and the limit is {MOST_CONCAVE_CORNERS}; \
             triangulate the level when you export it",
            face.len()
        );
    }

    let mut corners: Vec<usize> = Vec::new();
    Earcut::new().earcut(outline.iter().map(DVec2::to_array), &[], &mut corners);
    let end = triangles.len() + face.len() - 2;
    triangles.extend(corners.as_chunks().0.iter().map(|triangle| triangle.map(|at| face[at])));
    // Corners on a straight edge give no triangle. Empty ones keep the count that other tools show.
    triangles.resize(end.max(triangles.len()), [face[0]; 3]);
    Ok(())
}

/// A face as seen from its front, where it runs anticlockwise.
fn flatten(points: &[DVec3], face: &[u32]) -> Vec<DVec2> {
    // Relative to a corner, so that a small face far from the origin keeps its precision.
    let origin = points[face[0] as usize];
    let corners: Vec<_> = face.iter().map(|&corner| points[corner as usize] - origin).collect();
    let area: DVec3 = corners.windows(2).map(|edge| edge[0].cross(edge[1])).sum();
    let (right, up) = area.normalize_or(DVec3::Z).any_orthonormal_pair();
    corners.iter().map(|corner| DVec2::new(corner.dot(right), corner.dot(up))).collect()
}

/// Whether every corner turns left. One that is repeated may hide a turn, and so does not count.
fn is_convex(outline: &[DVec2]) -> bool {
    (0..outline.len()).all(|first| {
        let [a, b, c] = [0, 1, 2].map(|step| outline[(first + step) % outline.len()]);
        (b - a).perp_dot(c - b) > 0.0
    })
}
