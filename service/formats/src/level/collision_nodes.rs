//! Nodes named `UCX_`, `UBX_`, `USP_` or `UCP_` and a mesh's name, which are that mesh's collision.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use surefoot_sim::{DAffine3, Instance, LevelSource};

use super::extent::Extent;
use super::fitting::Kind;
use super::names::Names;
use super::owners::{Naming, Owners};
use super::pieces;
use crate::error::{Result, quoted, refuse};

/// A few colliders on a mesh with many copies multiply.
const MOST_INSTANCES: usize = 4_000_000;

/// The meshes of a modelling tool's file, and the nodes that place them.
#[derive(Default)]
pub(super) struct Scene {
    pub(super) level: LevelSource,
    /// In the order of their instances.
    pub(super) nodes: Vec<Node>,
}

pub(super) struct Node {
    pub(super) names: Names,
    pub(super) frame: DAffine3,
    /// Not empty. There are several if it has GPU instances.
    pub(super) instances: Range<usize>,
}

impl Scene {
    /// The level, and whether any render mesh is left in it for want of a collider.
    pub(super) fn into_level(self, warnings: &mut Vec<String>) -> Result<(LevelSource, bool)> {
        let Self { mut level, nodes } = self;
        if nodes.iter().all(|node| node.names.collider().is_none()) {
            return Ok((level, true));
        }
        let extents = extents(&level, &nodes);
        let drawn = std::mem::take(&mut level.instances);
        let mut owners = Owners::among(nodes.iter().map(|node| &node.names), &extents);
        let mut is_replaced = vec![false; nodes.len()];
        let mut fitted = HashMap::new();
        // By render mesh: the first node that has colliders for it, and those in that node's frame.
        let mut templates = HashMap::<usize, (usize, Vec<Instance>)>::new();
        // The render meshes that colliders call by name. Exporters repeat one for other materials.
        let mut named_meshes = HashMap::new();
        let (mut orphans, mut in_templates) = (Vec::new(), 0);

        for (node, &extent) in nodes.iter().zip(&extents) {
            let Some(collider) = node.names.collider() else { continue };
            let copies = &drawn[node.instances.clone()];
            let solids = match fitted.entry((copies[0].shape, collider.kind)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(fit(&mut level, copies[0].shape, collider.kind)?),
            };
            let mut stands_here = true;
            if let Some((index, naming)) = owners.of(collider, extent) {
                let owner = &nodes[index];
                let mesh = drawn[owner.instances.start].shape;
                if naming == Naming::Mesh {
                    named_meshes.entry(&owner.names.mesh).or_insert(mesh);
                }
                let relative = owner.frame.inverse() * node.frame;
                let template = templates.entry(mesh).or_insert((index, vec![]));
                if template.0 == index && relative.is_finite() {
                    in_templates += solids.len();
                    check_count(in_templates)?;
                    place(solids, relative, &mut template.1)?;
                    // One collider serves all the GPU instances of its owner, and stands at none.
                    stands_here = owner.instances.len() == 1 || copies.len() > 1;
                }
                is_replaced[index] |= stands_here;
            } else {
                orphans.push(collider.target);
            }
            for copy in copies.iter().filter(|_| stands_here) {
                place(solids, copy.transform, &mut level.instances)?;
            }
        }

        let mut is_approximate = false;
        let unreplaced = nodes
            .iter()
            .zip(is_replaced)
            .filter(|(it, done)| !done && it.names.collider().is_none());
        for (node, _) in unreplaced {
            let copies = &drawn[node.instances.clone()];
            let template = (templates.get(&copies[0].shape))
                .or_else(|| templates.get(named_meshes.get(&node.names.mesh)?));
            if let Some((_, solids)) = template.filter(|(_, solids)| !solids.is_empty()) {
                copies
                    .iter()
                    .try_for_each(|it| place(solids, it.transform, &mut level.instances))?;
            } else {
                is_approximate = true;
                level.instances.extend_from_slice(copies);
            }
        }
        if let Some(name) = orphans.first().filter(|_| is_approximate) {
            warnings.push(format!(
                "{} of the collision nodes name no mesh, such as the one for {}; they block, and \
                 replace nothing",
                orphans.len(),
                quoted(name)
            ));
        }
        Ok((without_unused_shapes(level), is_approximate))
    }
}

/// Of each node, with all its instances.
fn extents(level: &LevelSource, nodes: &[Node]) -> Vec<Extent> {
    let of_shapes = Vec::from_iter(level.shapes.iter().map(Extent::of_mesh));
    let corners = |copy: &Instance| of_shapes[copy.shape].corners(copy.transform);
    let copies = nodes.iter().map(|node| &level.instances[node.instances.clone()]);
    copies.map(|copies| Extent::around(copies.iter().flat_map(corners))).collect()
}

/// Adds a solid for each piece of a mesh, and returns them in the mesh's frame.
fn fit(level: &mut LevelSource, mesh: usize, kind: Kind) -> Result<Vec<Instance>> {
    let solids = pieces::split(&level.shapes[mesh])?.into_iter().map(|piece| kind.fit(&piece));
    Ok(solids.map(|(shape, within)| Instance::new(level.add_shape(shape), within)).collect())
}

fn place(solids: &[Instance], frame: DAffine3, placed: &mut Vec<Instance>) -> Result<()> {
    check_count(placed.len() + solids.len())?;
    placed.extend(solids.iter().map(|it| Instance::new(it.shape, frame * it.transform)));
    Ok(())
}

fn check_count(instances: usize) -> Result<()> {
    if instances > MOST_INSTANCES {
        refuse!("its colliders have over {MOST_INSTANCES} copies; export fewer of them");
    }
    Ok(())
}

/// A render mesh that has been replaced is then no part of the level's size or identity.
fn without_unused_shapes(mut level: LevelSource) -> LevelSource {
    let mut unused = Vec::from_iter(level.shapes.drain(..).map(Some));
    let mut numbers = vec![0; unused.len()];
    for instance in &mut level.instances {
        if let Some(shape) = unused[instance.shape].take() {
            numbers[instance.shape] = level.shapes.len();
            level.shapes.push(shape);
        }
        instance.shape = numbers[instance.shape];
    }
    level
}
