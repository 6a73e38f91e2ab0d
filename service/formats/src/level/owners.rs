//! Finds the render node that a collider is named after.

use std::collections::HashMap;

use super::extent::Extent;
use super::names::{Collider, Names, readings, without_scope};

/// How many nodes of one name are tried on each side of a collider. A level can have a hundred
/// thousand of both.
const NEIGHBOURS: usize = 512;

/// How a node comes by a name. The first that any node has hides the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Naming {
    Own,
    Mesh,
    Group,
    WithoutScope,
}

pub(super) struct Owners<'a> {
    by_name: HashMap<&'a str, Namesakes>,
    /// By node.
    extents: &'a [Extent],
    /// How many colliders have had each name.
    seen: HashMap<Collider<'a>, usize>,
}

struct Namesakes {
    naming: Naming,
    /// In the file's order. Never empty.
    nodes: Vec<usize>,
    /// The axis that they are most spread along, and the same nodes in its order.
    axis: usize,
    along_axis: Vec<usize>,
}

impl<'a> Owners<'a> {
    pub(super) fn among(nodes: impl Iterator<Item = &'a Names>, extents: &'a [Extent]) -> Self {
        let mut by_name = HashMap::<_, Namesakes>::new();
        for (node, names) in nodes.enumerate().filter(|(_, it)| it.collider().is_none()) {
            let given = [(&*names.own, Naming::Own), (&*names.mesh, Naming::Mesh)];
            for (name, naming) in
                given.into_iter().chain(names.groups().map(|it| (it, Naming::Group)))
            {
                let short = without_scope(name).map(|it| (it, Naming::WithoutScope));
                for (name, naming) in [(name, naming)].into_iter().chain(short) {
                    by_name.entry(name).or_insert_with(|| Namesakes::new(naming)).add(node, naming);
                }
            }
        }
        by_name.remove("");
        by_name.values_mut().for_each(|namesakes| namesakes.sort(extents));
        Self { by_name, extents, seen: HashMap::new() }
    }

    /// Of the nodes that the name could mean, the one that `extent` overlaps best. If it overlaps
    /// none, those of the likeliest name are paired with their colliders in order.
    pub(super) fn of(&mut self, collider: Collider<'a>, extent: Extent) -> Option<(usize, Naming)> {
        let nth = *self.seen.entry(collider).and_modify(|count| *count += 1).or_insert(0);
        let candidates = self.candidates(collider);
        let likeliest = candidates.first()?;
        let (mut owner, mut best) =
            ((likeliest.nodes[nth % likeliest.nodes.len()], likeliest.naming), 0.0);
        for namesakes in &candidates {
            for &node in namesakes.near(extent, self.extents) {
                let overlap = extent.overlap(self.extents[node]);
                if overlap > best {
                    (owner, best) = ((node, namesakes.naming), overlap);
                }
            }
        }
        Some(owner)
    }

    fn candidates(&self, collider: Collider<'_>) -> Vec<&Namesakes> {
        // One in another namespace is another mesh.
        let may_own =
            |it: &&Namesakes| collider.scope.is_empty() || it.naming != Naming::WithoutScope;
        let named = |scope, target| {
            let mut names = Vec::from(readings(scope, target));
            names.dedup();
            Vec::from_iter(names.iter().filter_map(|it| self.by_name.get(&**it)).filter(may_own))
        };
        let targets = [collider.target].into_iter().chain(collider.listed_target);
        let mut found = targets.flat_map(|target| [collider.scope, ""].map(|it| named(it, target)));
        found.find(|it| !it.is_empty()).unwrap_or_default()
    }
}

impl Namesakes {
    fn new(naming: Naming) -> Self {
        Self { naming, nodes: Vec::new(), axis: 0, along_axis: Vec::new() }
    }

    fn add(&mut self, node: usize, naming: Naming) {
        if naming < self.naming {
            *self = Self::new(naming);
        }
        if naming == self.naming && self.nodes.last() != Some(&node) {
            self.nodes.push(node);
        }
    }

    fn sort(&mut self, extents: &[Extent]) {
        let axis =
            Extent::around(self.nodes.iter().map(|&it| extents[it].middle())).size().max_position();
        (self.axis, self.along_axis) = (axis, self.nodes.clone());
        self.along_axis
            .sort_by(|&a, &b| extents[a].middle()[axis].total_cmp(&extents[b].middle()[axis]));
    }

    fn near(&self, extent: Extent, extents: &[Extent]) -> &[usize] {
        let place = |extent: Extent| extent.middle()[self.axis];
        let at = self.along_axis.partition_point(|&node| place(extents[node]) < place(extent));
        &self.along_axis[at.saturating_sub(NEIGHBOURS)..self.along_axis.len().min(at + NEIGHBOURS)]
    }
}
