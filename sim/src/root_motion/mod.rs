//! The root motion sources that act on one character, and their clocks.

mod curve;
mod source;

use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub use self::curve::Curve;
pub use self::source::{Drive, Finish, RootMotionSource};
use crate::collision::Frame;
use crate::math::EngineVector;
use crate::rotator::Rotator;

/// Sources on one character. Beyond this the oldest is dropped, which bounds the work for a move.
const MOST_SOURCES: usize = 16;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RootMotion {
    /// In the order that they were added.
    pub(crate) sources: Vec<Active>,
    /// The velocity without additive sources, while they are part of it.
    pub(crate) before_addition: Option<DVec3>,
    /// The velocity that the last move ended with, while additive sources are part of it.
    pub(crate) last_velocity: DVec3,
    /// What is left of the velocity of the base that the character last fell from.
    pub(crate) former_base_velocity: DVec3,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Active {
    source: Arc<RootMotionSource>,
    /// Its clock, in seconds. Negative until it starts.
    time: f32,
    finished: bool,
    /// What it gave in the last move.
    velocity: DVec3,
}

/// What root motion does to the velocity throughout one move.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Layers {
    pub(crate) replacement: Option<Replacement>,
    pub(crate) addition: Option<DVec3>,
    pub(crate) sensitive_lift_off: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Replacement {
    pub(crate) velocity: DVec3,
    pub(crate) ignore_z: bool,
}

impl RootMotion {
    pub(crate) fn add(&mut self, source: Arc<RootMotionSource>) {
        if self.sources.len() == MOST_SOURCES {
            self.sources.remove(0);
        }
        let time = -source.delay;
        self.sources.push(Active { source, time, finished: false, velocity: DVec3::ZERO });
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.named(name).for_each(|active| active.finished = true);
    }

    pub(crate) fn retarget(&mut self, name: &str, target: DVec3) {
        for active in self.named(name) {
            if let Drive::MoveTo { end: point, .. } | Drive::Radial { centre: point, .. } =
                &mut Arc::make_mut(&mut active.source).drive
            {
                *point = target;
            }
        }
    }

    pub(crate) fn top_speed(&self, location: DVec3) -> f64 {
        self.sources.iter().map(|active| active.source.top_speed(location)).sum()
    }

    fn named(&mut self, name: &str) -> impl Iterator<Item = &mut Active> {
        self.sources.iter_mut().filter(move |active| active.source.name == name)
    }

    /// Those of its vectors that are in the character's frame during a move.
    pub(crate) fn velocities(&mut self) -> impl Iterator<Item = &mut DVec3> {
        let sources = self.sources.iter_mut().map(|active| &mut active.velocity);
        let own = [&mut self.last_velocity, &mut self.former_base_velocity];
        sources.chain(own).chain(&mut self.before_addition)
    }

    /// Passes whatever has changed `velocity` since the last call on to the velocity underneath.
    pub(crate) fn carry_over(&mut self, velocity: DVec3) {
        if let Some(underneath) = &mut self.before_addition {
            *underneath += velocity - std::mem::replace(&mut self.last_velocity, velocity);
        }
    }

    /// Removes the sources that have ended, and applies their finish rules.
    pub(crate) fn clean_up(&mut self, velocity: &mut DVec3, frame: &Frame) {
        self.carry_over(*velocity);
        for ended in self.sources.extract_if(.., |active| active.finished) {
            let finish = match ended.source.finish {
                Finish::Set(velocity) => Finish::Set(frame.local(velocity)),
                other => other,
            };
            *velocity = finish.applied_to(*velocity);
            if let Some(underneath) = &mut self.before_addition {
                let kept = if ended.source.additive { ended.velocity } else { DVec3::ZERO };
                *underneath = finish.applied_to(*underneath + kept);
                self.last_velocity = *velocity;
            }
        }
    }

    /// Runs every clock on by a move of `seconds`, and stacks what the sources give.
    pub(crate) fn advance(
        &mut self,
        seconds: f32,
        location: DVec3,
        rotation: &Rotator,
        frame: &Frame,
    ) -> Layers {
        let (mut layers, mut top_priority) = (Layers::default(), None);
        for active in &mut self.sources {
            let source = &*active.source;
            let (start, end) = (active.time.max(0.0), source.end());
            active.time += seconds;
            if let Some(end) = end.filter(|&end| active.time >= end) {
                active.finished = true;
                active.time = if source.whole_last_move { active.time } else { end };
            }
            if active.time <= 0.0 {
                continue;
            }
            let is_whole = active.time == start + seconds;
            let velocity =
                source.velocity(start..active.time, is_whole, seconds, frame.world(location));
            let velocity = if source.local_space {
                rotation.to_quat() * velocity
            } else {
                frame.local(velocity)
            };
            active.velocity = if source.ignore_z { velocity.flat() } else { velocity };
            layers.sensitive_lift_off |= source.sensitive_lift_off;
            if source.additive {
                *layers.addition.get_or_insert_default() += active.velocity;
            } else if top_priority < Some(source.priority) {
                top_priority = Some(source.priority);
                layers.replacement = Some(Replacement { velocity, ignore_z: source.ignore_z });
            }
        }
        layers
    }

    /// How many seconds further a source has run here than in `other`, which has it too.
    pub(crate) fn lead_over(&self, other: &Self) -> Option<f32> {
        self.sources.iter().find_map(|own| {
            let same = other.sources.iter().find(|it| it.source.name == own.source.name)?;
            Some(own.time - same.time)
        })
    }

    /// Gives back time that was prepared for and then run again, as at the top of a jump.
    pub(crate) fn rewind(&mut self, seconds: f32) {
        for active in self.sources.iter_mut().filter(|it| it.time > 0.0 && !it.finished) {
            active.time -= seconds;
        }
    }
}
