//! The part of a level that matters in a few places.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3};

use super::heightfield::Heightfield;
use super::{
    BodyId, Bounds, Instance, LevelError, LevelSource, Placed, Prepared, Shape, Volume,
    sorted_leaves,
};

/// How far from its capsule a character feels for floors, steps, ledges and walls, in cm.
const REACH: f64 = 300.0;

/// A mesh of up to this many triangles is kept whole, so that its instances can share it.
const SMALL_MESH: usize = 128;

/// A triangle of a mesh takes about as many bytes as this many cells of a heightfield.
const CELLS_PER_TRIANGLE: usize = 4;

/// A heightfield is kept whole rather than as more triangles than this.
const MOST_TERRAIN_TRIANGLES: usize = 1 << 20;

impl LevelSource {
    /// A small level in which a capsule that stays inside `regions` moves bit for bit as in this one.
    ///
    /// It holds what is within 3 m of them, so the regions must also cover anything that is felt
    /// for from further off, such as the line of a grapple. Bodies are whole: those that rest that
    /// near, and those in `bodies`. Its bounds are this level's, but for rounding where a piece of a
    /// heightfield reaches them.
    pub fn excerpt(
        &self,
        regions: &[Bounds],
        bodies: &BTreeSet<BodyId>,
    ) -> Result<Self, LevelError> {
        let shapes = self.prepared_shapes()?;
        let regions: Vec<_> = regions.iter().map(|it| it.grown(DVec3::splat(REACH))).collect();
        let is_near = |placed: &Placed| regions.iter().any(|it| it.overlaps(&placed.bounds));

        let (mut bounds, mut bodies, mut candidates) = (None, bodies.clone(), Vec::new());
        for (index, instance) in self.instances.iter().enumerate() {
            let Some(placed) = Placed::new(index, instance, &shapes)? else { continue };
            bounds = Some(placed.bounds.merged(bounds.unwrap_or(Bounds::EMPTY)));
            if is_near(&placed) {
                bodies.extend(instance.body);
            } else if instance.body.is_none() {
                continue;
            }
            candidates.push((instance, placed));
        }

        let mut excerpt = Excerpt { whole: self, part: Self::default(), copies: BTreeMap::new() };
        for (instance, placed) in candidates {
            let piece = match instance.body {
                Some(id) if !bodies.contains(&id) => continue,
                Some(_) => None,
                None => piece_of(&placed, &shapes[instance.shape], &regions),
            };
            let shape = match piece {
                Some(Shape::Mesh { triangles, .. }) if triangles.is_empty() => continue,
                Some(piece) => excerpt.part.add_shape(piece),
                None => excerpt.copy(instance.shape),
            };
            excerpt.part.instances.push(Instance { shape, ..*instance });
        }
        excerpt.mark(bounds.ok_or(LevelError::Empty)?);
        excerpt.add_volumes(&shapes, is_near)?;
        excerpt.add_navigation(&shapes, &regions)?;
        let rest_poses = self.rest_poses.iter().filter(|(id, _)| bodies.contains(id));
        excerpt.part.rest_poses.extend(rest_poses);
        Ok(excerpt.part)
    }
}

struct Excerpt<'a> {
    whole: &'a LevelSource,
    part: LevelSource,
    /// Where the part has the shapes that it keeps whole.
    copies: BTreeMap<usize, usize>,
}

impl Excerpt<'_> {
    fn copy(&mut self, shape: usize) -> usize {
        let add = || self.part.add_shape(self.whole.shapes[shape].clone());
        *self.copies.entry(shape).or_insert_with(add)
    }

    /// Triangles with no area block nothing, but count towards a level's bounds.
    fn mark(&mut self, Bounds { min, max }: Bounds) {
        self.part.place(mesh_of([[min; 3], [max; 3]], false), DAffine3::IDENTITY);
    }

    fn add_volumes(
        &mut self,
        shapes: &[Prepared],
        is_near: impl Fn(&Placed) -> bool,
    ) -> Result<(), LevelError> {
        let volumes = &self.whole.volumes;
        super::Volumes::new(volumes, shapes)?;
        for (index, volume) in volumes.iter().enumerate() {
            let placed = Placed::new(index, &Instance::new(volume.shape, volume.transform), shapes);
            if placed?.as_ref().is_some_and(&is_near) {
                let shape = self.copy(volume.shape);
                self.part.volumes.push(Volume { shape, ..*volume });
            }
        }
        Ok(())
    }

    fn add_navigation(
        &mut self,
        shapes: &[Prepared],
        regions: &[Bounds],
    ) -> Result<(), LevelError> {
        // How far up and down it is searched depends on the capsule.
        let columns = regions.iter().map(|it| it.grown(DVec3::new(0.0, 0.0, f64::INFINITY)));
        let columns: Vec<_> = columns.collect();
        for (index, instance) in self.whole.navigation.iter().enumerate() {
            let (Some(mesh @ Prepared::Mesh { .. }), Ok(Some(placed))) =
                (shapes.get(instance.shape), Placed::new(index, instance, shapes))
            else {
                return Err(LevelError::Navigation { instance: index });
            };
            let near = mesh_triangles(&placed, mesh, &columns);
            if !near.is_empty() {
                let shape = self.part.add_shape(mesh_of(near, false));
                self.part.navigation.push(Instance { shape, ..*instance });
            }
        }
        Ok(())
    }
}

/// The part of a shape that meets `regions`, or `None` if it is better kept whole.
///
/// It stays in the shape's frame and order, so that the same transform gives the same bits.
fn piece_of(placed: &Placed, shape: &Prepared, regions: &[Bounds]) -> Option<Shape> {
    match shape {
        Prepared::Mesh { surface, double_sided, .. } if surface.triangles.len() > SMALL_MESH => {
            let near = mesh_triangles(placed, shape, regions);
            (near.len() <= surface.triangles.len() / 2).then(|| mesh_of(near, *double_sided))
        }
        Prepared::Heightfield(field) => terrain_piece(placed, field, regions),
        _ => None,
    }
}

fn mesh_triangles(placed: &Placed, mesh: &Prepared, regions: &[Bounds]) -> Vec<[DVec3; 3]> {
    let Prepared::Mesh { surface, tree, .. } = mesh else { return Vec::new() };
    let (mut near, mut leaves) = (BTreeSet::new(), Vec::new());
    for region in regions.iter().filter(|region| region.overlaps(&placed.bounds)) {
        sorted_leaves(tree, placed.local_part(*region), &mut leaves);
        near.extend(
            leaves
                .iter()
                .map(|&at| at as usize)
                .filter(|&at| Bounds::around(placed.corners(surface.corners(at))).overlaps(region)),
        );
    }
    near.into_iter().map(|at| surface.corners(at)).collect()
}

/// A mesh, since a smaller heightfield would need another transform, which rounds differently.
fn terrain_piece(placed: &Placed, field: &Heightfield, regions: &[Bounds]) -> Option<Shape> {
    let most = (field.cell_count() / CELLS_PER_TRIANGLE).min(MOST_TERRAIN_TRIANGLES);
    let mut near = BTreeMap::new();
    for region in regions.iter().filter(|region| region.overlaps(&placed.bounds)) {
        for corners @ [first, second, _] in field.triangles_in(placed.local_part(*region)) {
            // By row, column and half of the cell. Floats that are not negative sort as their bits.
            near.insert([first.y, first.x, second.y].map(f64::to_bits), corners);
            if near.len() > most {
                return None;
            }
        }
    }
    Some(mesh_of(near.into_values(), false))
}

fn mesh_of(triangles: impl IntoIterator<Item = [DVec3; 3]>, double_sided: bool) -> Shape {
    let (mut vertices, mut known) = (Vec::new(), BTreeMap::new());
    let mut index_of = |corner: DVec3| {
        *known.entry(corner.to_array().map(f64::to_bits)).or_insert_with(|| {
            vertices.push(corner);
            vertices.len() as u32 - 1
        })
    };
    let triangles = triangles.into_iter().map(|corners| corners.map(&mut index_of)).collect();
    Shape::Mesh { vertices, triangles, double_sided }
}
