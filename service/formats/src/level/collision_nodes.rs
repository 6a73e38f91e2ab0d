//! Nodes named `UCX_`, `UBX_`, `USP_` or `UCP_` and a mesh's name, which are that mesh's collision.

use std::collections::HashMap;
use std::ops::Range;

use surefoot_sim::{DAffine3, Instance, LevelSource};

use super::fitting::Kind;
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
    /// Its own, and its mesh's. Either may be empty.
    pub(super) names: [String; 2],
    pub(super) frame: DAffine3,
    /// Not empty. There are several if it has GPU instances.
    pub(super) instances: Range<usize>,
}

/// The kind of collider that a name asks for, and the rest of the name.
pub(super) fn split_prefix(name: &str) -> Option<(Kind, &str)> {
    let (prefix, rest) = name.split_at_checked(4)?;
    let kind = match &*prefix.to_ascii_uppercase() {
        // A box's hull is the box, however it is turned.
        "UCX_" | "UBX_" => Kind::Hull,
        "USP_" => Kind::Sphere,
        "UCP_" => Kind::Capsule,
        _ => return None,
    };
    Some((kind, rest))
}

impl Node {
    fn collider(&self) -> Option<(Kind, &str)> {
        self.names.iter().find_map(|name| split_prefix(name))
    }
}

impl Scene {
    /// The level, and whether any render mesh is left in it for want of a collider.
    pub(super) fn into_level(self, warnings: &mut Vec<String>) -> Result<(LevelSource, bool)> {
        let Self { mut level, nodes } = self;
        if nodes.iter().all(|node| node.collider().is_none()) {
            return Ok((level, true));
        }
        let drawn = std::mem::take(&mut level.instances);
        let mut owners = Owners::among(&nodes);
        let mut is_replaced = vec![false; nodes.len()];
        let mut fitted = HashMap::new();
        // By render mesh: the first node that has colliders for it, and those in that node's frame.
        let mut templates = HashMap::<usize, (usize, Vec<Instance>)>::new();
        let mut orphans = Vec::new();

        for node in &nodes {
            let Some((kind, name)) = node.collider() else { continue };
            let copies = &drawn[node.instances.clone()];
            let (shape, within) = *fitted.entry((copies[0].shape, kind)).or_insert_with(|| {
                let (shape, within) = kind.fit(&level.shapes[copies[0].shape]);
                (level.add_shape(shape), within)
            });
            let placed = copies.iter().map(|copy| Instance::new(shape, copy.transform * within));
            let Some(index) = owners.of(kind, name) else {
                orphans.push(name);
                level.instances.extend(placed);
                continue;
            };
            let owner = &nodes[index];
            let relative = owner.frame.inverse() * node.frame * within;
            let template =
                templates.entry(drawn[owner.instances.start].shape).or_insert((index, vec![]));
            let is_template = template.0 == index && relative.is_finite();
            if is_template {
                template.1.push(Instance::new(shape, relative));
            }
            // One collider serves all the GPU instances of its owner, and stands at none of them.
            if !(is_template && owner.instances.len() > 1 && copies.len() == 1) {
                is_replaced[index] = true;
                level.instances.extend(placed);
            }
        }

        let mut is_approximate = false;
        let unreplaced =
            nodes.iter().zip(is_replaced).filter(|(it, done)| !done && it.collider().is_none());
        for copy in unreplaced.flat_map(|(node, _)| &drawn[node.instances.clone()]) {
            match templates.get(&copy.shape).filter(|(_, parts)| !parts.is_empty()) {
                Some((_, parts)) if level.instances.len() + parts.len() > MOST_INSTANCES => {
                    refuse!("its colliders have over {MOST_INSTANCES} copies; export fewer of them")
                }
                Some((_, parts)) => level.instances.extend(
                    parts.iter().map(|it| Instance::new(it.shape, copy.transform * it.transform)),
                ),
                None => {
                    is_approximate = true;
                    level.instances.push(Instance::new(copy.shape, copy.transform));
                }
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

/// Finds the render node that a collider is named after.
struct Owners<'a> {
    by_name: HashMap<&'a str, Vec<usize>>,
    /// How many colliders have had each name. Nodes that share a name are paired in order.
    seen: HashMap<(Kind, &'a str), usize>,
}

impl<'a> Owners<'a> {
    fn among(nodes: &'a [Node]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        let drawn = || nodes.iter().enumerate().filter(|(_, node)| node.collider().is_none());
        drawn().for_each(|(index, node)| by_name.entry(&*node.names[0]).or_default().push(index));
        drawn().for_each(|(index, node)| _ = by_name.entry(&node.names[1]).or_insert(vec![index]));
        by_name.remove("");
        Self { by_name, seen: HashMap::new() }
    }

    /// `name` may end in `_01` for one of several parts, and then in `.001` for a copy.
    fn of(&mut self, kind: Kind, name: &'a str) -> Option<usize> {
        let original = without_number(name, '.');
        let whole = without_number(original, '_');
        let copy = format!("{whole}{}", &name[original.len()..]);
        let nodes =
            [name, &copy, original, whole].into_iter().find_map(|it| self.by_name.get(it))?;
        let nth = self.seen.entry((kind, name)).and_modify(|count| *count += 1).or_insert(0);
        Some(nodes[*nth % nodes.len()])
    }
}

fn without_number(name: &str, separator: char) -> &str {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    name.rsplit_once(separator).filter(|(_, end)| is_number(end)).map_or(name, |(start, _)| start)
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
