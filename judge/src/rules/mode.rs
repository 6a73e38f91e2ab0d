//! `mode`: a mode or a base that the client cannot have.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Floor, Input, Mode, Surroundings};

use super::{MovementRule, Observation, Residual, Scope};
use crate::Rule;
use crate::cusum::Origin;
use crate::decision::Size;
use crate::reach::{STANDING_GAP, based_in_air};
use crate::tolerance::{NEAR_BODY, ROUNDING, SLOPE_SLACK};

/// How many seconds of a false claim each second of true ones makes up for.
const FADING: f64 = 0.5;

/// A contact whose normal agrees with its face's by less is on an edge.
const ON_FACE: f64 = 0.95;

/// A character that skims the floor more slowly may be wedged, and gains nothing, in cm/s.
const SKIMMING_SPEED: f64 = 100.0;

/// What is false about a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Forgery {
    /// The client has no way into it.
    FalseMode,
    /// It escapes friction and braking.
    FallingOnFloor,
    /// Claims near a base are given leeway.
    FarBase,
}

impl Forgery {
    fn find(seen: &Observation<'_>, world: &mut Surroundings) -> Option<Self> {
        // A mode of the game's own that the profile lacks is false only if its server says so.
        let is_unknown =
            matches!(seen.sent.mode, Some(Mode::Custom(_))) && seen.own_outcome.is_none();
        let lately = seen.disturbances;
        let is_parted =
            lately.is_lossy || lately.is_in_crowd || lately.has_effect || seen.delays.are_long();
        let is_sure = seen.is_modelled || (seen.own_outcome.is_some() && !is_parted);
        if seen.has_false_mode {
            (is_sure && !is_unknown).then_some(Self::FalseMode)
        } else if is_on_far_base(seen, world) {
            Some(Self::FarBase)
        } else {
            is_falling_on_floor(seen, world).then_some(Self::FallingOnFloor)
        }
    }
}

fn is_falling_on_floor(seen: &Observation<'_>, world: &mut Surroundings) -> bool {
    let (&Observation { character, segment, sent, .. }, lately) = (seen, seen.disturbances);
    // The engine itself can go on falling along a floor, as it rubs a wall or skims a slope.
    let is_replayed = seen.replayed.mode == Mode::Falling
        && seen.comparison.residual.z.abs() <= ROUNDING
        && (seen.comparison.passage.collided || segment.rise().abs() > ROUNDING);
    // The edge of a level ledge, touched from the side, need not end a fall.
    let capsule = segment.to.capsule(character);
    let cap = capsule.centre - DVec3::Z * capsule.half_axis();
    let surely_walkable =
        f64::from(character.movement(seen.replayed).walkable_floor_z) + 2.0 * SLOPE_SLACK;
    // A jump may skim a slope as it takes off, or be held under a ceiling. The key alone does neither.
    let jumps = sent.input.has(Input::JUMP)
        && (segment.rise() > ROUNDING || seen.comparison.passage.collided);
    let is_level = |floor: Floor| {
        floor.walkable
            && floor.impact_normal.z > surely_walkable
            && (cap - floor.impact_point).normalize_or_zero().dot(floor.impact_normal) > ON_FACE
            && (0.0..=STANDING_GAP).contains(&floor.gap.into())
    };

    sent.mode == Some(Mode::Falling)
        && segment.rise().abs() < segment.run()
        && segment.run() > SKIMMING_SPEED * segment.seconds
        && segment.to.depth <= ROUNDING
        && !(jumps || seen.is_on_arc || seen.comparison.is_confirmed || is_replayed)
        && !(lately.has_root_motion || lately.is_in_ability)
        && character
            .floor_at(world, segment.to.location, segment.to.posture.crouched)
            .is_some_and(is_level)
}

fn is_on_far_base(seen: &Observation<'_>, world: &Surroundings) -> bool {
    seen.sent.base.and_then(|base| world.bounds_of(base)).is_some_and(|base| {
        let movement = seen.character.movement(seen.replayed);
        let furthest = f64::from(movement.capsule_half_height) + based_in_air(movement) + NEAR_BODY;
        base.distance_to(seen.segment.to.location) > furthest
    })
}

/// The false claims that are going on: where they began, and for how many seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FalseClaims(Option<(Origin, f64)>);

impl FalseClaims {
    /// What was gained under a false mode counts from the first claim of that.
    pub(crate) fn backdate(&self, residual: &mut Residual) {
        if let Some((origin, _)) = self.0
            && residual.rule == Rule::Mode
            && origin.timestamp < residual.origin.timestamp
        {
            residual.origin = origin;
        }
    }
}

impl MovementRule for FalseClaims {
    fn measure(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
        let (segment, grace) = (seen.segment, f64::from(seen.rules().mode.grace));
        let Some(forgery) = Forgery::find(seen, world) else {
            let faded = |(origin, seconds): (Origin, f64)| {
                (origin, seconds.min(grace) - FADING * segment.seconds)
            };
            self.0 = self.0.map(faded).filter(|it| it.1 > 0.0);
            return None;
        };
        let (origin, seconds) = self.0.get_or_insert((segment.origin, 0.0));
        // One claim after a gap says nothing of the moves that were lost.
        *seconds += segment.seconds.min(grace / 4.0);
        (*seconds > grace).then(|| {
            let (measure, what) = match forgery {
                Forgery::FalseMode => ("false_mode", false_mode(seen)),
                Forgery::FallingOnFloor => {
                    ("mode", "Claimed to be falling while moving along the floor".into())
                }
                Forgery::FarBase => {
                    ("mode", "Claimed to stand on a base that was out of reach".into())
                }
            };
            let summary = format!("{what} for {seconds:.1} s; the limit is {grace:.1} s.");
            let residual = Residual::new(
                Rule::Mode,
                Size::of(*seconds / grace),
                *origin,
                (*seconds, grace, "s"),
                summary,
            );
            residual.of_measure(measure).in_false_mode()
        })
    }

    fn scope(&self) -> Scope {
        Scope::Claims
    }

    fn is_at_rest(&self) -> bool {
        self.0.is_none()
    }
}

fn false_mode(seen: &Observation<'_>) -> String {
    format!("Claimed the mode {}, which it had no way into,", seen.sent.mode.unwrap_or(seen.mode))
}

/// Gives speed or height that was gained under a false mode to this rule.
pub(super) fn attribute(residual: &mut Residual, seen: &Observation<'_>) {
    if seen.has_false_mode && matches!(residual.rule, Rule::Speed | Rule::Flight | Rule::Creep) {
        let summary =
            format!("{} and was judged without it. {}", false_mode(seen), residual.summary);
        residual.blame_mode(Rule::Mode, summary);
    }
}
