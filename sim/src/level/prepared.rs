//! Shapes, checked and put into the form that queries need.

use glam::DVec3;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use parry3d_f64::shape::Cuboid;
use parry3d_f64::transformation::try_convex_hull;

use super::heightfield::Heightfield;
use super::{Bounds, Shape, WORLD_LIMIT};

/// Most points of a convex shape. A hull is handled whole, so its size bounds the cost of a move.
const MAX_HULL_POINTS: usize = 4096;

/// A hull whose volume is below this share of its largest extent cubed is flat.
const FLAT_HULL: f64 = 1e-9;

#[derive(Debug)]
pub(crate) enum Prepared {
    Mesh { surface: Surface, tree: Bvh, double_sided: bool },
    Hull { surface: Surface, is_box: bool },
    Heightfield(Heightfield),
    Sphere { radius: f64 },
    Capsule { radius: f64, half_height: f64 },
}

/// Triangles in a shape's own frame. Those of a hull face outward.
#[derive(Debug)]
pub(crate) struct Surface {
    pub(crate) vertices: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Surface {
    pub(crate) fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|vertex| self.vertices[vertex as usize])
    }

    pub(crate) fn faces(&self) -> impl ExactSizeIterator<Item = [DVec3; 3]> + Clone {
        (0..self.triangles.len()).map(|triangle| self.corners(triangle))
    }

    /// The same surface without the vertices that no triangle uses.
    fn compacted(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        let mut kept = Vec::new();
        let mut new_index = vec![None; vertices.len()];
        let mut keep = |old: u32| {
            *new_index[old as usize].get_or_insert_with(|| {
                kept.push(vertices[old as usize]);
                kept.len() as u32 - 1
            })
        };
        let triangles = triangles.iter().map(|triangle| triangle.map(&mut keep)).collect();
        Self { vertices: kept, triangles }
    }
}

impl Prepared {
    pub(crate) fn cuboid(half_extent: DVec3) -> Self {
        let (vertices, triangles) = Cuboid::new(half_extent).to_trimesh();
        Self::Hull { surface: facing_outward(vertices, triangles), is_box: true }
    }

    /// The error is the rest of a sentence about the shape.
    pub(crate) fn new(shape: &Shape) -> Result<Self, String> {
        match *shape {
            Shape::Box { half_extent } => {
                half_extent
                    .to_array()
                    .into_iter()
                    .try_for_each(|half| size("half extent", half))?;
                Ok(Self::cuboid(half_extent))
            }
            Shape::Heightfield { columns, spacing, ref heights, ref holes } => {
                size("spacing", spacing.x)?;
                size("spacing", spacing.y)?;
                Heightfield::new(columns, spacing, heights, holes).map(Self::Heightfield)
            }
            Shape::Sphere { radius } => size("radius", radius).map(|()| Self::Sphere { radius }),
            Shape::Capsule { radius, half_height } => {
                size("radius", radius)?;
                size("half height", half_height)?;
                Ok(Self::Capsule { radius, half_height })
            }
            Shape::Convex { ref vertices } => hull(vertices),
            Shape::Mesh { ref vertices, ref triangles, double_sided } => {
                if let Some(index) =
                    triangles.iter().flatten().find(|&&i| i as usize >= vertices.len())
                {
                    let count = vertices.len();
                    return Err(format!(
                        "uses vertex {index}, but has only {count}, counted from 0"
                    ));
                }
                let surface = Surface::compacted(vertices, triangles);
                within_world(&surface.vertices)?;
                Ok(mesh(surface, double_sided))
            }
        }
    }
}

fn size(name: &str, value: f64) -> Result<(), String> {
    if value > 0.0 && value <= WORLD_LIMIT {
        return Ok(());
    }
    Err(format!("has a {name} of {value}, which must be above 0 and at most {WORLD_LIMIT:e}"))
}

fn within_world(vertices: &[DVec3]) -> Result<(), String> {
    match vertices.iter().find(|&&vertex| !super::is_in_world(vertex)) {
        Some(vertex) => Err(format!("has a vertex at {vertex}, which is not a place in the world")),
        None => Ok(()),
    }
}

fn mesh(surface: Surface, double_sided: bool) -> Prepared {
    let leaves: Vec<_> = surface.faces().map(|face| Bounds::around(face).to_parry()).collect();
    let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &leaves);
    Prepared::Mesh { surface, tree, double_sided }
}

fn hull(points: &[DVec3]) -> Result<Prepared, String> {
    within_world(points)?;
    if !(3..=MAX_HULL_POINTS).contains(&points.len()) {
        let count = points.len();
        return Err(format!("is a hull of {count} points, but needs 3 to {MAX_HULL_POINTS}"));
    }
    let (vertices, triangles) = try_convex_hull(points)
        .map_err(|error| format!("has points that make no convex hull ({error})"))?;
    if vertices.len() < 3 {
        return Err("has points that all lie on one line, which make no convex hull".to_owned());
    }
    let surface = facing_outward(vertices, triangles);

    let bounds = Bounds::around(points.iter().copied());
    let extent = (bounds.max - bounds.min).max_element();
    let volume: f64 = (surface.faces())
        .map(|face| face.map(|corner| corner - points[0]))
        .map(|[a, b, c]| a.dot(b.cross(c)).abs() / 6.0)
        .sum();
    // A flat hull has no inside for its planes to bound, and blocks as a sheet.
    if volume <= FLAT_HULL * extent * extent * extent {
        return Ok(mesh(surface, true));
    }
    Ok(Prepared::Hull { surface, is_box: false })
}

fn facing_outward(vertices: Vec<DVec3>, mut triangles: Vec<[u32; 3]>) -> Surface {
    let inside = vertices.iter().sum::<DVec3>() / vertices.len() as f64;
    for triangle in &mut triangles {
        let [a, b, c] = triangle.map(|vertex| vertices[vertex as usize]);
        if (b - a).cross(c - a).dot(a - inside) < 0.0 {
            triangle.swap(1, 2);
        }
    }
    Surface { vertices, triangles }
}
