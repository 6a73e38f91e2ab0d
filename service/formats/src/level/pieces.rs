//! Splits a collider's mesh into the pieces that do not hang together, as Unreal's importer does.

use std::collections::HashMap;

use surefoot_sim::Shape;

use super::mesh::MeshBuilder;
use crate::error::Result;

/// In the order of their first triangles.
pub(super) fn split(mesh: &Shape) -> Result<Vec<Shape>> {
    let Shape::Mesh { vertices, triangles, .. } = mesh else { return Ok(vec![mesh.clone()]) };
    let mut sets = Sets((0..triangles.len()).collect());
    let numbered = || triangles.iter().copied().enumerate();

    // What is closed is a whole solid, even if it touches another.
    let rims = sets.join_along_edges(numbered());
    let mut is_open = vec![false; triangles.len()];
    rims.into_iter().for_each(|triangle| is_open[sets.first_of(triangle)] = true);
    let open = Vec::from_iter(numbered().filter(|&(triangle, _)| is_open[sets.first_of(triangle)]));

    // Exporters repeat a vertex for each normal and material that it has. Adding 0 turns −0 into 0.
    let place = |corner: u32| (vertices[corner as usize] + 0.0).to_array().map(f64::to_bits);
    let mut welded = HashMap::new();
    let mut weld = |corner| *welded.entry(place(corner)).or_insert(corner);
    sets.join_along_edges(
        open.into_iter().map(|(triangle, corners)| (triangle, corners.map(&mut weld))),
    );

    let mut sorted = Vec::from_iter(numbered().map(|(triangle, it)| (sets.first_of(triangle), it)));
    sorted.sort_by_key(|&(piece, _)| piece);
    // Cutting a face up can leave empty triangles, which join nothing.
    let has_area = |&(_, corners): &(usize, [u32; 3])| {
        let [a, b, c] = corners.map(|corner| vertices[corner as usize]);
        (b - a).cross(c - a).length_squared() > 0.0
    };
    let solid = sorted.chunk_by(|a, b| a.0 == b.0).filter(|piece| piece.iter().any(has_area));
    if solid.clone().nth(1).is_none() {
        return Ok(vec![mesh.clone()]);
    }
    let mut pieces = Vec::new();
    for piece in solid {
        let mut builder = MeshBuilder::default();
        builder.add(vertices, piece.iter().map(|&(_, corners)| corners))?;
        pieces.extend(builder.finish());
    }
    Ok(pieces)
}

/// Disjoint sets of triangles. Each points to an earlier one of its set, or to itself.
struct Sets(Vec<usize>);

impl Sets {
    fn first_of(&mut self, mut triangle: usize) -> usize {
        while self.0[triangle] != triangle {
            self.0[triangle] = self.0[self.0[triangle]];
            triangle = self.0[triangle];
        }
        triangle
    }

    /// Returns a triangle for each edge that is left with an open side.
    fn join_along_edges(
        &mut self,
        triangles: impl Iterator<Item = (usize, [u32; 3])>,
    ) -> Vec<usize> {
        let mut edges = HashMap::new();
        for (triangle, [a, b, c]) in triangles {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let (other, is_open) =
                    edges.entry((from.min(to), from.max(to))).or_insert((triangle, false));
                *is_open ^= from != to;
                let (one, another) = (self.first_of(triangle), self.first_of(*other));
                self.0[one.max(another)] = one.min(another);
            }
        }
        edges.into_values().filter_map(|(triangle, is_open)| is_open.then_some(triangle)).collect()
    }
}
