//! Whether a game server got to its outcome by itself, or took the client's word.
//!
//! A sender may say so for each move, or for a time. If it does neither, an adopted claim still
//! shows: the pawn is exactly at the claim, and its own velocity did not take it there.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, DVec3, Mode, ServerOutcome};

use crate::tolerance::ROUNDING;

/// Travel beyond the server's own velocity from which it is taken to adopt claims, in cm.
const SHOWS_FROM: f64 = 3.0;

/// For how long it is then taken to go on doing so, in seconds.
const LASTS: f32 = 3.0;

/// A server's velocity is its client's again this long after it adopted a claim, in seconds.
const SETTLES_IN: f32 = 1.0;

/// How fast such travel is forgotten, in cm/s, so that rounding never adds up.
const FADING: f64 = 1.0;

/// The furthest that a mode is taken to put a pawn in one move without a velocity, in cm.
const LONGEST_PLACED: f64 = 300.0;

/// The most gravity that a game is taken to have, as a multiple of its profile's.
const HEAVIEST: f64 = 4.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Adoption {
    /// Whether the server has said that it adopts every claim for now.
    is_trusted: bool,
    /// The last outcome's location, velocity and mode.
    last: Option<(DVec3, DVec3, Mode)>,
    /// What its velocity left unexplained of its travel, in cm: in that move, and in those before.
    unexplained: f64,
    sum: f64,
    /// For how many more seconds adoption has shown itself.
    shown_for: f32,
    /// For how many more seconds the server may have another velocity than the claims that it adopted.
    unsettled_for: f32,
}

/// What besides its velocity may have moved a server's pawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Surrounded {
    /// Nothing.
    Free,
    /// The level, which can turn it aside but not speed it up.
    Touching,
    /// A pawn, a base, an effect, or a push out of the level.
    Moved,
}

impl Adoption {
    pub(crate) fn trusting(is_trusted: bool) -> Self {
        Self { is_trusted, ..Self::default() }
    }

    pub(crate) fn is_trusted(&self) -> bool {
        self.is_trusted
    }

    /// The server has moved the pawn between two outcomes.
    pub(crate) fn lose_track(&mut self) {
        self.last = None;
    }

    /// Whether the last outcome is the game's physics alone: its velocity accounts for its travel,
    /// and no claim has lately been adopted.
    pub(crate) fn shows_physics(&self) -> bool {
        self.unexplained <= ROUNDING && self.unsettled_for <= 0.0
    }

    /// The server has adopted a claim that its own step did not lead to.
    pub(crate) fn unsettle(&mut self) {
        self.unsettled_for = SETTLES_IN;
    }

    /// Takes note of the outcome of a move of `seconds`. `surrounded` is asked only if need be.
    pub(crate) fn observe(
        &mut self,
        character: &Character,
        outcome: &ServerOutcome,
        seconds: f32,
        surrounded: impl FnOnce() -> Surrounded,
    ) {
        let last = self.last.replace((outcome.location, outcome.velocity, outcome.mode));
        (self.shown_for, self.unexplained) = ((self.shown_for - seconds).max(0.0), 0.0);
        self.unsettled_for = (self.unsettled_for - seconds).max(0.0);
        let seconds = f64::from(seconds);
        if let Some((from, before, mode)) = last.filter(|it| is_on_foot(it.2))
            && is_on_foot(outcome.mode)
        {
            let (travel, ends) = (outcome.location - from, [before, outcome.velocity]);
            let [start, end] = ends.map(|velocity| velocity * seconds);
            // A walker moves at the velocity that it ends with, and nearly every move is a walk.
            let is_walked = (travel - end).truncate().length_squared() <= ROUNDING * ROUNDING;
            let [over_ground, first, last] = [travel, start, end].map(|it| it.with_z(0.0));
            let mut aside =
                if is_walked { 0.0 } else { distance_between(over_ground, first, last) };
            if [mode, outcome.mode] == [Mode::Falling; 2] {
                let gravity = HEAVIEST * f64::from(character.settings().movement.gravity());
                let above = travel.z - start.z.max(end.z + gravity * seconds * seconds / 2.0);
                let is_jump = outcome.velocity.z > before.z;
                let above = if is_jump { above } else { travel.z - start.z.max(end.z) };
                aside = aside.max(above).max(start.z.min(end.z) - travel.z);
            }
            if aside > ROUNDING {
                let longest = start.truncate().length().max(end.truncate().length());
                let surrounded = surrounded();
                if surrounded == Surrounded::Moved || self.unsettled_for > 0.0 {
                    self.unsettle();
                }
                self.unexplained = match surrounded {
                    Surrounded::Free => aside,
                    Surrounded::Touching => (travel.truncate().length() - longest).max(0.0),
                    Surrounded::Moved => 0.0,
                };
            }
        }
        if let Some((from, before, _)) =
            last.filter(|it| !(is_on_foot(it.2) && is_on_foot(outcome.mode)))
        {
            let way = before.length().max(outcome.velocity.length()) * seconds;
            self.unexplained = (from.distance(outcome.location) - way - LONGEST_PLACED).max(0.0);
        }
        self.sum = (self.sum + self.unexplained - FADING * seconds).clamp(0.0, SHOWS_FROM + 1.0);
    }

    /// Whether a server that does not say so has lately been seen to adopt claims.
    pub(crate) fn has_shown_itself(&self) -> bool {
        self.shown_for > 0.0
    }

    /// Whether the server has adopted a claim of `location`.
    pub(crate) fn adopts(&mut self, location: DVec3, outcome: Option<&ServerOutcome>) -> bool {
        let Some(outcome) = outcome else { return self.is_trusted };
        if outcome.corrected || outcome.location.distance_squared(location) > 1e-8 {
            (self.sum, self.shown_for) = (0.0, 0.0);
        } else if self.sum > SHOWS_FROM
            && self.unexplained > ROUNDING
            && outcome.adopted.is_none()
            && !self.is_trusted
        {
            self.shown_for = LASTS;
        }
        // A trusting server's pawn has a velocity of its own, even where it gets to the claim.
        let is_adopted = (self.is_trusted && !outcome.corrected)
            || outcome.adopted.unwrap_or(self.shown_for > 0.0);
        // One that adopts only claims which it has checked moves its pawn by no more than rounding.
        if is_adopted
            && (self.is_trusted
                || self.has_shown_itself()
                || self.unexplained > ROUNDING
                || !is_on_foot(outcome.mode))
        {
            self.unsettle();
        }
        is_adopted
    }
}

fn is_on_foot(mode: Mode) -> bool {
    matches!(mode, Mode::Walking | Mode::Falling)
}

/// From `point` to the line between `start` and `end`.
fn distance_between(point: DVec3, start: DVec3, end: DVec3) -> f64 {
    let along = end - start;
    let share = (point - start).dot(along) / along.length_squared().max(1e-12);
    point.distance(start + along * share.clamp(0.0, 1.0))
}
