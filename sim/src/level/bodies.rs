//! What a match changes in its level: bodies that move, appear and vanish, and pawns.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use super::{BodyId, Bounds, Level, Obstacle, Placed, Pose, Prepared, SurfaceRules};
use crate::collision::{Boxes, Zone};

static UNIT_BOX: LazyLock<Prepared> = LazyLock::new(|| Prepared::cuboid(DVec3::ONE));

/// The collision of a [`Body`], in its own frame and in cm.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BodyShape {
    /// That of this body of the level, with its surface rules. None, if the level has no such body.
    Like(BodyId),
    /// A box around the origin, with this half extent.
    Box(DVec3),
    /// A capsule along Z, or a sphere if the two are equal.
    Capsule {
        /// Its radius.
        radius: f64,
        /// Half its height, caps included.
        half_height: f64,
    },
}

/// What drives a [`Body`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BodyRole {
    /// The game's code or an animation, as for a lift or a door.
    #[default]
    Scenery,
    /// Rigid-body physics. A falling character that strikes it takes on its speed at the contact.
    Physics,
    /// A character's movement. It cannot be stepped onto, and throws off whoever lands on it.
    Pawn,
}

/// Something solid that a match has put in its level, or moved.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    /// Its collision. Lengths must be positive and within the world.
    pub shape: BodyShape,
    /// Where it is now. It stays there until it is placed again.
    pub pose: Pose,
    /// In cm/s. It does not move the body, but is passed on to whoever leaves it.
    pub velocity: DVec3,
    /// Along the axis that it turns about, in degrees a second. A positive Z increases its yaw.
    pub angular_velocity: DVec3,
    /// What drives it.
    pub role: BodyRole,
    /// The rules of its surface, unless its shape is the level's.
    pub rules: SurfaceRules,
}

impl Body {
    /// Scenery at rest.
    pub fn new(shape: BodyShape, pose: Pose) -> Self {
        let (velocity, angular_velocity, role, rules) = Default::default();
        Self { shape, pose, velocity, angular_velocity, role, rules }
    }

    /// The velocity of the body's part at `point`, from turning alone, in cm/s.
    pub(crate) fn tangential_velocity(&self, point: DVec3) -> DVec3 {
        self.angular_velocity.map(f64::to_radians).cross(point - self.pose.location)
    }

    /// Visits its solid parts in world space.
    pub(crate) fn visit_parts(
        &self,
        id: BodyId,
        level: &Level,
        mut visit: impl FnMut(&Placed, &Prepared),
    ) {
        let is_pawn = self.role == BodyRole::Pawn;
        let obstacle = |rules: SurfaceRules| Obstacle {
            rules: if is_pawn {
                SurfaceRules { can_step_up: false, can_grip: false, ..rules }
            } else {
                rules
            },
            body: Some(id),
            is_pawn,
        };
        let primitive = |transform, half_extent: DVec3| {
            let bounds = Bounds { min: -half_extent, max: half_extent };
            let obstacle = obstacle(self.rules);
            Placed { shape: 0, transform, bounds, obstacle }.moved(&self.pose.transform())
        };
        match self.shape {
            BodyShape::Box(half) => visit(&primitive(DAffine3::from_scale(half), half), &UNIT_BOX),
            BodyShape::Capsule { radius, half_height } => visit(
                &primitive(DAffine3::IDENTITY, DVec3::new(radius, radius, half_height)),
                &Prepared::Capsule { radius, half_height },
            ),
            BodyShape::Like(model) => {
                let Some((rest, parts)) = level.parts_of(model) else { return };
                let motion = self.pose.transform() * rest.transform().inverse();
                for (part, shape) in parts {
                    let obstacle = obstacle(part.obstacle.rules);
                    visit(&Placed { obstacle, ..part.moved(&motion) }, shape);
                }
            }
        }
    }
}

/// A match has placed as many bodies as it can.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a match can have {} placed bodies and pawns at once", Bodies::MOST)]
#[non_exhaustive]
pub struct TooManyBodies;

/// The differences between a level and its present state in one match.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct Bodies {
    /// Sorted by id, which breaks ties between hits.
    placed: Vec<Entry>,
    #[serde(skip)]
    boxes: Boxes,
    /// Bodies of the level that are not where it has them.
    displaced: BTreeSet<BodyId>,
}

#[derive(Deserialize)]
struct Stored {
    placed: Vec<Entry>,
    displaced: BTreeSet<BodyId>,
}

impl From<Stored> for Bodies {
    fn from(Stored { placed, displaced }: Stored) -> Self {
        let mut bodies = Self { placed, boxes: Boxes::default(), displaced };
        bodies.renumber_from(0);
        bodies
    }
}

impl PartialEq for Bodies {
    fn eq(&self, other: &Self) -> bool {
        self.placed == other.placed && self.displaced == other.displaced
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Entry {
    id: BodyId,
    body: Body,
    bounds: Bounds,
}

impl Bodies {
    /// How many bodies can be placed at once. Every move looks at the bounds of each.
    pub const MOST: usize = 4096;

    /// Adds a body, or moves it. The level's body of the same id, if any, gives way to it.
    pub fn place(&mut self, level: &Level, id: BodyId, body: Body) -> Result<(), TooManyBodies> {
        let mut bounds = Bounds::around([body.pose.location]);
        body.visit_parts(id, level, |part, _| bounds = bounds.merged(part.bounds));
        let entry = Entry { id, body, bounds };
        match self.position(id) {
            Ok(at) => {
                self.placed[at] = entry;
                self.boxes.set(at, &bounds);
            }
            Err(_) if self.placed.len() == Self::MOST => return Err(TooManyBodies),
            Err(at) => {
                self.placed.insert(at, entry);
                self.renumber_from(at);
                self.displace(level, id);
            }
        }
        Ok(())
    }

    /// Takes a body out of the match, whether it is the level's or was placed.
    pub fn remove(&mut self, level: &Level, id: BodyId) {
        if let Ok(at) = self.position(id) {
            self.placed.remove(at);
            self.renumber_from(at);
        }
        self.displace(level, id);
    }

    /// The body as it is now: placed, or else at rest in the level.
    pub fn get(&self, level: &Level, id: BodyId) -> Option<Body> {
        match self.position(id) {
            Ok(at) => Some(self.placed[at].body),
            Err(_) => level.body(id).filter(|_| !self.displaces(id)),
        }
    }

    /// A box around the body as it is now.
    pub fn bounds_of(&self, level: &Level, id: BodyId) -> Option<Bounds> {
        match self.position(id) {
            Ok(at) => Some(self.placed[at].bounds),
            Err(_) if self.displaces(id) => None,
            Err(_) => level.parts_of(id)?.1.map(|(part, _)| part.bounds).reduce(Bounds::merged),
        }
    }

    /// The placed bodies whose bounds are within `distance` cm of `point`.
    pub(crate) fn near(
        &self,
        point: DVec3,
        distance: f64,
    ) -> impl Iterator<Item = (BodyId, &Body)> {
        self.meeting(Bounds::around([point]).grown(DVec3::splat(distance)))
    }

    /// The bodies that have been placed, in order.
    pub fn placed_ids(&self) -> impl Iterator<Item = BodyId> {
        self.placed.iter().map(|entry| entry.id)
    }

    /// Whether the level is as it was uploaded.
    pub fn is_empty(&self) -> bool {
        self.placed.is_empty() && self.displaced.is_empty()
    }

    pub(crate) fn meeting(&self, region: Bounds) -> impl Iterator<Item = (BodyId, &Body)> {
        let near = self.boxes.select(0, &self.placed, Zone::around(&region, 0.0));
        near.filter(move |entry| entry.bounds.overlaps(&region))
            .map(|entry| (entry.id, &entry.body))
    }

    pub(crate) fn displaces(&self, id: BodyId) -> bool {
        self.displaced.contains(&id)
    }

    fn renumber_from(&mut self, first: usize) {
        self.boxes.truncate(first);
        for (at, entry) in self.placed.iter().enumerate().skip(first) {
            self.boxes.set(at, &entry.bounds);
        }
    }

    fn displace(&mut self, level: &Level, id: BodyId) {
        if level.body(id).is_some() {
            self.displaced.insert(id);
        }
    }

    fn position(&self, id: BodyId) -> Result<usize, usize> {
        self.placed.binary_search_by_key(&id, |entry| entry.id)
    }
}
