//! `impulse`: a knockback that the client has not taken in full by its deadline.
//!
//! A client takes one either by applying it late, or in a correction. Whatever could have swallowed
//! it, such as a ceiling or another effect, calls the matter off.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec2, DVec3, Mode, Surroundings};

use super::{MovementRule, Observation, Residual, Scope};
use crate::Rule;
use crate::cusum::Origin;
use crate::decision::Size;
use crate::pawn::Pace;
use crate::tolerance::{CONTACT_SLACK, NEAR_BODY, ROUNDING};

/// A weaker knockback is lost in the character's own acceleration, in cm/s.
const WEAKEST: f64 = 250.0;

/// Two directions that agree more than this are one: 14°.
const ALIGNED: f64 = 0.97;
/// The Z of a knockback's direction beyond which it may be nearly aligned with a jump.
const STEEPEST: f64 = 0.85;
/// A client that is this near to the server's track has not escaped anything, in cm.
const CAUGHT_UP: f64 = 30.0;
/// One that is nearer but not on it is watched for this much longer, in seconds.
const DRIFTS_WITHIN: f64 = 0.6;
/// A knockback that moves the server's own pawn by less than this share of its due was swallowed.
const SWALLOWED: f64 = 0.15;
/// A claim that leaves the replay by this much more than the knockback would was corrected, in cm.
const LEAST_LEAP: f64 = 20.0;
/// Two moves whose velocities differ by less than this share of a knockback hold no correction.
const STEADY: f64 = 0.15;
/// A client that has stopped after this many corrections along a knockback is undoing it.
const UNDONE: u8 = 2;
/// The most of a segment of several moves that is after its first.
const LATER_MOVES: f64 = 0.75;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Impulse {
    owed: Option<Knockback>,
    /// A launch before that, which is owed too unless the later one overtakes it.
    #[serde(default)]
    earlier: Option<Knockback>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Knockback {
    /// In cm/s.
    velocity: DVec3,
    /// Whether it replaces the character's velocity and lifts it, rather than adding to it.
    is_launch: bool,
    origin: Option<Origin>,
    /// In seconds. The news left when the link was at its slowest, for all that is known.
    age: f64,
    #[serde(default)]
    deadline: f32,
    /// The most of it that has been seen.
    share: f64,
    /// Whether the server has taken the client's word since, so that its track says nothing.
    adopted: bool,
    /// Whether the client has taken a part of it, so that walls further on are no excuse.
    is_begun: bool,
    /// Whether the server's pawn may have been elsewhere, and met something there.
    is_doubtful: bool,
    /// Whether the last claim was a correction along it, and how often the client has then stopped.
    is_carried: bool,
    undone: u8,
}

impl Impulse {
    pub(crate) fn expect(&mut self, velocity: DVec3, is_launch: bool) {
        // Two pushes may arrive together, and then neither shows by itself.
        let is_clear =
            velocity.length() >= WEAKEST && self.owed.is_none_or(|it| it.is_launch && is_launch);
        self.earlier = self.owed.filter(|_| is_clear);
        self.owed = is_clear.then_some(Knockback {
            velocity,
            is_launch,
            origin: None,
            age: 0.0,
            deadline: 0.0,
            share: 0.0,
            adopted: false,
            is_begun: false,
            is_doubtful: false,
            is_carried: false,
            undone: 0,
        });
    }

    pub(crate) fn is_owed(&self) -> bool {
        self.owed.is_some()
    }

    pub(crate) fn call_off(&mut self) {
        *self = Self::default();
    }
}

impl MovementRule for Impulse {
    fn scope(&self) -> Scope {
        Scope::Claims
    }

    fn is_at_rest(&self) -> bool {
        self.owed.is_none()
    }

    fn measure(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
        let residual = Knockback::follow(&mut self.owed, seen, world);
        self.earlier = self.earlier.filter(|_| self.owed.is_some());
        residual.or_else(|| Knockback::follow(&mut self.earlier, seen, world))
    }
}

impl Knockback {
    /// Holds a claim against the one in `slot`, and leaves it there while it is still owed.
    fn follow(
        slot: &mut Option<Self>,
        seen: &Observation<'_>,
        world: &mut Surroundings,
    ) -> Option<Residual> {
        let (segment, comparison, lately) = (seen.segment, seen.comparison, seen.disturbances);
        let [now, last, first] = seen.paces;
        let blur = if last.is_blurred { last.seconds } else { 0.0 };
        let mut owed = slot.take()?;
        let origin = *owed.origin.get_or_insert(segment.origin);
        let seconds = segment.seconds + blur;
        if lately.is_near_body
            || (lately.is_in_crowd && has_pawn_ahead(seen, world, owed.velocity))
            || (!owed.is_begun && is_obstructed(seen, world, owed.velocity * seconds))
        {
            // A wall may be in the way, or a pawn that the client sees elsewhere. Neither is above it.
            owed.velocity = Some(DVec3::Z * owed.velocity.z).filter(|it| it.z >= WEAKEST)?;
        }
        let (way, speed) = owed.velocity.normalize_and_length();

        let before = if owed.is_launch { 0.0 } else { along(last, way).min(along(first, way)) };
        let faded = fading(seen, &owed, segment.seconds, blur);
        let share = |faded| (segment.mean_velocity().dot(way) - before + faded) / speed;
        let least = f64::from(seen.rules().impulse.share);
        let has_leapt = seen.leap.is_some()
            || comparison.residual.length()
                > LEAST_LEAP + (speed + last.velocity.length()) * segment.seconds;
        // A correction brings the knockback's velocity with its distance. The server's pawn flies
        // on meanwhile, so a leap towards it shows against the replay, and not the last claim.
        let caught_up =
            seen.replayed.location.distance(seen.anchor.location) - comparison.anchor_error;
        let is_towards_server =
            seen.leap.is_some() && share(faded) >= least && caught_up > comparison.error / 2.0;
        let is_beside_server = comparison.anchor_error
            < CAUGHT_UP.min(comparison.last_anchor_error + LEAST_LEAP / 4.0);
        let is_carried = (seen.leap.is_some() || seen.is_perhaps_corrected)
            && comparison.residual.dot(way) > 0.0
            && (is_towards_server || is_beside_server);
        let is_carried = is_carried || (owed.is_carried && seen.leap.is_some());
        let was_carried = std::mem::replace(&mut owed.is_carried, is_carried);
        let on_server =
            seen.anchor.velocity + DVec3::Z * seen.limits.most_gravity * segment.seconds / 2.0;
        let drift = (comparison.anchor_error - comparison.last_anchor_error) / segment.seconds;
        let lacking = drift.min((on_server - now.velocity).dot(way));
        let is_kept = lacking < (1.0 - least) * speed
            || comparison.passage.collided
            || (segment.is_rough && lacking < speed / 2.0);
        // The server may have begun a move earlier or later than its track did.
        let is_beside_track = seen.may_be_corrected
            && !(owed.adopted || seen.is_adopted)
            && comparison.agrees()
            && comparison.anchor_error == comparison.server_error
            && comparison.server_error != comparison.error
            && comparison.anchor_error < CAUGHT_UP + speed * segment.seconds;
        let is_on_track = comparison.is_confirmed && comparison.is_against_server;
        let parting =
            if is_on_track { comparison.residual.length() / segment.seconds } else { drift };
        let flies_with_server = (is_on_track || is_beside_track)
            && [now, last].iter().all(|pace| pace.is_airborne)
            && now.velocity.dot(way) > speed / 2.0
            && parting.abs() < (1.0 - least) * speed / 4.0;
        let is_own_flight =
            !(is_carried || has_leapt) || now.velocity.distance(last.velocity) < STEADY * speed;
        let is_swallowed = owed.age == 0.0
            && !now.is_blurred
            && comparison.server_error < SWALLOWED * speed * segment.seconds;
        // It hangs where the replay has no floor, and did so before it could know of the knockback.
        let is_stuck = owed.age == 0.0
            && segment.is_rough
            && !segment.to.is_on_floor()
            && segment.travel().length() <= ROUNDING;
        // A face that it rubs against takes a part.
        let least_seen =
            if segment.is_rough && comparison.passage.collided { least / 2.0 } else { least };
        if (share(faded) >= least_seen && !is_carried)
            || flies_with_server
            || is_stuck
            || is_swallowed
            || (has_leapt && !seen.may_be_corrected)
            || (was_carried && is_own_flight && is_kept)
            || seen.is_at_anchor
            || (lately.is_driven || lately.is_in_ability || lately.is_carried || !seen.is_modelled)
            || !(seen.mode.is_ground() || seen.mode == Mode::Falling)
            || segment.is_gap()
            || (!owed.is_begun && is_obstructed(seen, world, owed.velocity * seconds))
        {
            return None;
        }
        // Only an outcome shows the velocity that a push adds to after a contact, or that a launch
        // into a slanted face has not ended in a landing at once.
        let mut is_velocity_unsure = || {
            lately.has_touched
                && seen.sent.outcome.is_none()
                && (!owed.is_launch || segment.to.touches_slant(seen.character, world))
        };
        owed.is_doubtful |= owed.age == 0.0
            && (lately.has_unseen_steps
                || is_velocity_unsure()
                || lately.is_in_crowd
                || comparison.last_anchor_error > CAUGHT_UP);
        owed.age += segment.seconds;
        if !is_carried {
            owed.share = owed.share.max(share(0.0));
            owed.undone += u8::from(was_carried);
        }
        // To adopt a claim that is where its own pawn has got to lets the client off nothing.
        let apart = CONTACT_SLACK.min(SWALLOWED * speed * segment.seconds);
        let is_let_off = seen.is_adopted && comparison.server_error > apart;
        owed.adopted =
            (owed.adopted || is_let_off) && !seen.sent.outcome.is_some_and(|it| it.corrected);

        let change = segment.mean_velocity() - last.velocity;
        // A jump could pass for one that is straight up.
        owed.is_begun |= way.z < STEEPEST
            && change.length() > WEAKEST
            && change.normalize().dot(way) > ALIGNED
            && now.is_own;
        let has_escaped = owed.adopted || comparison.server_error > CAUGHT_UP;
        let is_undone = owed.undone >= UNDONE;
        let queue = if owed.adopted { 0.0 } else { seen.delays.queue };
        owed.deadline = owed.deadline.max(seen.delays.deadline + queue);
        let is_settled = !is_carried && (has_escaped || comparison.server_error < CONTACT_SLACK);
        let watched = if is_settled { 0.0 } else { DRIFTS_WITHIN };
        if !is_undone && owed.age <= f64::from(owed.deadline) + watched {
            *slot = Some(owed);
            return None;
        }
        (has_escaped || is_undone).then(|| {
            let (taken, limit) = (owed.share * speed, least * speed);
            let summary = format!("Took {taken:.0} cm/s of a knockback of {speed:.0} cm/s within {:.1} s; the least is {limit:.0} cm/s.", owed.age);
            let escaped = speed - taken;
            let size = if owed.is_doubtful && !owed.adopted && !is_undone { Size::Slight }  else { Size::Fourfold };
            Residual::new(Rule::Impulse, size, origin, (taken, limit, "cm/s"), summary).of_measure(if is_undone { "undone" } else { "impulse" }).worth(escaped, Some(if owed.adopted { escaped } else { 0.0 }))
        })
    }
}

/// The least of a pawn's velocity that can be along `way`, in cm/s. A walker's rise on a slope is
/// usually no part of its velocity.
fn along(pace: Pace, way: DVec3) -> f64 {
    let level = if pace.is_airborne { pace.velocity } else { pace.velocity.with_z(0.0) };
    pace.velocity.dot(way).min(level.dot(way))
}

/// How much of the knockback can have faded from the mean velocity of a segment of `seconds`, in cm/s.
/// It may have come after the first move of a segment of `blur` seconds before that.
fn fading(seen: &Observation<'_>, knockback: &Knockback, seconds: f64, blur: f64) -> f64 {
    let movement = seen.character.movement(seen.replayed);
    let (way, speed) = knockback.velocity.normalize_and_length();
    let lifts = way.z > 0.0 && (knockback.is_launch || seen.mode == Mode::Falling);
    let is_airborne = lifts || [seen.last_mode, seen.mode] == [Mode::Falling; 2];
    let (friction, braking, control) = if is_airborne {
        let control = movement.air_control * movement.air_control_boost_multiplier.max(1.0);
        (movement.falling_lateral_friction, movement.braking_deceleration_falling, control.min(1.0))
    } else {
        (movement.ground_friction, movement.braking_deceleration_walking, 1.0)
    };
    let drag = friction.max(movement.braking_friction) * movement.braking_friction_factor.max(1.0);
    let sideways = f64::from(drag) * (speed + seen.limits.run_speed)
        + f64::from(braking + control * movement.max_acceleration);
    let rate = sideways * way.truncate().length() + f64::from(movement.gravity()) * way.z.abs();
    // A fall moves at its mean velocity, and a walk at the one that it ends with.
    rate * (LATER_MOVES * blur + if is_airborne { seconds / 2.0 } else { seconds })
}

/// Whether a pawn that is near is not plainly behind it, as the one that has struck it is.
fn has_pawn_ahead(seen: &Observation<'_>, world: &Surroundings, velocity: DVec3) -> bool {
    let capsule = seen.segment.from.capsule(seen.character);
    let way = velocity.with_z(0.0).normalize_or_zero();
    world.pawns_near(capsule.centre, NEAR_BODY).any(|(_, it)| {
        (it.min.midpoint(it.max) - capsule.centre).dot(way) > -f64::from(capsule.radius)
    })
}

fn is_obstructed(seen: &Observation<'_>, world: &mut Surroundings, travel: DVec3) -> bool {
    // An upright wall that it touches is not in the way up.
    let skin = if travel.truncate() == DVec2::ZERO { 2.0 * ROUNDING as f32 } else { 0.0 };
    let capsule = seen.segment.from.capsule(seen.character).inflated(-skin);
    let travel = travel + travel.normalize_or_zero() * 2.0 * CONTACT_SLACK;
    // One that it is pressed into, in this copy of the level, may be behind it.
    world.sweep(capsule, travel).is_some_and(|hit| {
        !hit.started_inside()
            || world.sweep(capsule.inflated(-CONTACT_SLACK as f32), travel).is_some()
    })
}
