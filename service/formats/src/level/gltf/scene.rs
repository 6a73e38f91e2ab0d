//! From a glTF's node tree to shared meshes and their instances.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use surefoot_sim::{DAffine3, DQuat, DVec3, Instance, LevelSource};

use super::accessors::Accessors;
use super::document::{Document, InstanceAttributes, Node, Primitive, look_up};
use crate::error::{Result, refuse};
use crate::level::collision_nodes::{self, Scene};
use crate::level::mesh::MeshBuilder;
use crate::level::names::Names;

const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

struct Importer<'a, 'file> {
    accessors: &'a Accessors<'file>,
    level: LevelSource,
    nodes: Vec<collision_nodes::Node>,
    /// The shape made from each mesh so far. `None` for one that has only points and lines.
    shapes: HashMap<usize, Option<usize>>,
    /// Positions by accessor, because the primitives of a mesh often share one.
    positions: HashMap<usize, Vec<DVec3>>,
}

pub(super) fn import(accessors: &Accessors<'_>) -> Result<Scene> {
    let document = accessors.document;
    let (level, nodes, shapes, positions) = Default::default();
    let mut importer = Importer { accessors, level, nodes, shapes, positions };

    // An explicit stack, so that no depth of nesting can overflow the real one.
    let mut pending: Vec<_> =
        roots(document)?.into_iter().rev().map(|root| (root, DAffine3::IDENTITY)).collect();
    let mut visited = vec![false; document.nodes.len()];
    while let Some((index, parent)) = pending.pop() {
        let node = look_up(&document.nodes, "nodes", index)?;
        if std::mem::replace(&mut visited[index], true) {
            refuse!(
                "nodes[{index}] is its own ancestor or has two parents; nodes must form a tree"
            );
        }
        let transform = parent * local_transform(node);
        importer.place(node, transform).map_err(|e| e.within(format_args!("nodes[{index}]")))?;
        accessors.budget.claim(node.children.len(), size_of::<Instance>())?;
        pending.extend(node.children.iter().rev().map(|&child| (child, transform)));
    }
    Ok(Scene { level: importer.level, nodes: importer.nodes })
}

/// The top nodes of the default scene, or of the whole file if it has no scenes.
fn roots(document: &Document) -> Result<Vec<usize>> {
    if !document.scenes.is_empty() {
        return Ok(look_up(&document.scenes, "scenes", document.scene.unwrap_or(0))?.nodes.clone());
    }
    let mut roots: std::collections::BTreeSet<_> = (0..document.nodes.len()).collect();
    for child in document.nodes.iter().flat_map(|node| &node.children) {
        roots.remove(child);
    }
    Ok(roots.into_iter().collect())
}

fn local_transform(node: &Node) -> DAffine3 {
    match &node.matrix {
        // A 4 × 4 matrix by columns, less its last row.
        Some(matrix) => DAffine3::from_cols_array(&std::array::from_fn(|at| matrix[at + at / 3])),
        None => compose(Some(node.translation), node.rotation, node.scale),
    }
}

fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, |rotation| DQuat::from_array(rotation).normalize()),
        translation.map_or(DVec3::ZERO, DVec3::from),
    )
}

impl Importer<'_, '_> {
    fn place(&mut self, node: &Node, transform: DAffine3) -> Result<()> {
        let Some(mesh) = node.mesh else { return Ok(()) };
        let Some(shape) = self.shape(mesh)? else { return Ok(()) };
        let copies = match &node.extensions.instancing {
            Some(instancing) => self.copies(&instancing.attributes)?,
            None => vec![DAffine3::IDENTITY],
        };
        let (own, mesh) = (node.name.text(), self.accessors.document.meshes[mesh].name.text());
        self.accessors.budget.claim(own.len() + mesh.len(), 1)?;
        let names = Names { own, mesh, may_be_list: false };
        let instances = self.level.instances.len()..self.level.instances.len() + copies.len();
        self.nodes.push(collision_nodes::Node { names, frame: transform, instances });
        for transform in copies.into_iter().map(|copy| transform * copy) {
            if !transform.is_finite() {
                refuse!("its transform is not finite; check for a rotation of length 0");
            }
            self.level.instances.push(Instance::new(shape, transform));
        }
        Ok(())
    }

    /// The transforms of a node's GPU instances, relative to the node.
    fn copies(&self, attributes: &InstanceAttributes) -> Result<Vec<DAffine3>> {
        let accessors = self.accessors;
        let translations = attributes.translation.map_or(Ok(vec![]), |at| accessors.read(at))?;
        let rotations = attributes.rotation.map_or(Ok(vec![]), |at| accessors.read(at))?;
        let scales = attributes.scale.map_or(Ok(vec![]), |at| accessors.read(at))?;

        let lengths = [translations.len(), rotations.len(), scales.len()];
        let count = lengths.into_iter().fold(1, usize::max);
        if lengths.iter().any(|&length| length != 0 && length != count) {
            refuse!("its instances' translations, rotations and scales differ in number");
        }
        accessors.budget.claim(count, 2 * size_of::<Instance>())?;
        let copy = |at: usize| {
            compose(
                translations.get(at).copied(),
                rotations.get(at).copied(),
                scales.get(at).copied(),
            )
        };
        Ok((0..count).map(copy).collect())
    }

    fn shape(&mut self, index: usize) -> Result<Option<usize>> {
        if let Some(&shape) = self.shapes.get(&index) {
            return Ok(shape);
        }
        let mesh = look_up(&self.accessors.document.meshes, "meshes", index)?;
        let mut builder = MeshBuilder::default();
        for (at, primitive) in mesh.primitives.iter().enumerate() {
            self.add_primitive(primitive, &mut builder)
                .map_err(|error| error.within(format_args!("meshes[{index}].primitives[{at}]")))?;
        }
        let shape = builder.finish().map(|shape| self.level.add_shape(shape));
        self.shapes.insert(index, shape);
        Ok(shape)
    }

    fn add_primitive(&mut self, primitive: &Primitive, mesh: &mut MeshBuilder) -> Result<()> {
        let accessors = self.accessors;
        let mode = primitive.mode.unwrap_or(TRIANGLES);
        // The lower modes are points and lines, which block nothing.
        let (Some(position), TRIANGLES..) = (primitive.attributes.position, mode) else {
            return Ok(());
        };
        let stored = look_up(&accessors.document.accessors, "accessors", position)?.buffer_view;
        if primitive.extensions.draco.is_some() && stored.is_none() {
            return Err(super::draco_refusal());
        }

        let points = match self.positions.entry(position) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(accessors.read(position)?.into_iter().map(DVec3::from_array).collect())
            }
        };
        let indices = primitive.indices.map(|indices| accessors.indices(indices)).transpose()?;
        let count = indices.as_ref().map_or(points.len(), Vec::len);
        accessors.budget.claim(count, size_of::<[u32; 3]>())?;
        accessors.budget.claim(count.min(points.len()), size_of::<DVec3>())?;
        let corners = indices.unwrap_or_else(|| (0..count as u32).collect());

        let runs = corners.windows(3);
        match mode {
            TRIANGLES if count.is_multiple_of(3) => {
                mesh.add(points, corners.as_chunks().0.iter().copied())
            }
            TRIANGLES => refuse!("its {count} corners do not make whole triangles"),
            TRIANGLE_STRIP => mesh.add(points, runs.map(|run| [run[0], run[1], run[2]])),
            TRIANGLE_FAN => mesh.add(points, runs.map(|run| [corners[0], run[1], run[2]])),
            _ => refuse!("{mode} is not a glTF primitive mode"),
        }
    }
}
