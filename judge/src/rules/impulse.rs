//! `impulse`: a knockback that the client has not taken in full by its deadline.
//!
//! A client takes one either by applying it late, or in a correction. Whatever could have swallowed
//! it, such as a wall or another effect, calls the matter off.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Mode, Surroundings};

use super::{Breach, Observation};
use crate::Rule;
use crate::allowance::{CONTACT_SLACK, LAST_RESORTS, ROUNDING};
use crate::overdraft::Origin;
use crate::replay::LEAST_BLIND_SNAP;

/// A weaker knockback is lost in the character's own acceleration, in cm/s.
const WEAKEST: f64 = 250.0;

/// Two directions that agree more than this are one: 14°.
const ALIGNED: f64 = 0.97;
/// The Z of a knockback's direction beyond which it may be nearly aligned with a jump.
const STEEPEST: f64 = 0.85;
/// A client that is this near to the server's line has not escaped anything, in cm.
const CAUGHT_UP: f64 = 30.0;
/// One that is nearer but not on it is watched for this much longer, in seconds.
const DRIFTS_WITHIN: f64 = 0.6;
/// A knockback that moves the server's own pawn by less than this share of its due was swallowed.
const SWALLOWED: f64 = 0.15;
/// The most of a stride of several moves that is after its first.
const LATER_MOVES: f64 = 0.75;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Impulse {
    owed: Option<Knockback>,
    /// The last stride's length if it was more than one move, in seconds.
    blur: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Knockback {
    /// In cm/s.
    velocity: DVec3,
    /// Whether it replaces the character's velocity and lifts it, rather than adding to it.
    is_launch: bool,
    origin: Option<Origin>,
    /// In seconds.
    age: f64,
    /// The most of it that has been seen.
    share: f64,
    /// Whether the server has taken the client's word since, so that its line says nothing.
    adopted: bool,
    /// Whether the client has taken a part of it, so that walls further on are no excuse.
    #[serde(default)]
    is_begun: bool,
    /// Whether the client was astray meanwhile, where the server's pawn may have met a wall.
    #[serde(default)]
    is_doubtful: bool,
}

/// What bears on a knockback, besides the claim.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Circumstances {
    /// In seconds from the knockback.
    pub(crate) deadline: f64,
    pub(crate) is_adopted: bool,
    /// Whether the claim was excused, or something else than walking and falling moves the pawn.
    pub(crate) is_disturbed: bool,
    /// Whether lost moves had parted the client from its server.
    pub(crate) is_astray: bool,
    /// Whether the stride is more than one move.
    pub(crate) is_blurred: bool,
    /// Of the two strides before, in cm/s, the later first.
    pub(crate) velocities: [DVec3; 2],
}

impl Impulse {
    pub(crate) fn expect(&mut self, velocity: DVec3, is_launch: bool) {
        // Two in a row may arrive together, and then neither shows by itself.
        let is_clear = self.owed.is_none() && velocity.length() >= WEAKEST;
        self.owed = is_clear.then_some(Knockback {
            velocity,
            is_launch,
            origin: None,
            age: 0.0,
            share: 0.0,
            adopted: false,
            is_begun: false,
            is_doubtful: false,
        });
    }

    pub(crate) fn call_off(&mut self) {
        self.owed = None;
    }

    pub(crate) fn is_owed(&self) -> bool {
        self.owed.is_some()
    }

    /// `is_blurred` says that it was more than one move.
    pub(crate) fn note_stride(&mut self, seconds: f64, is_blurred: bool) {
        self.blur = if is_blurred { seconds } else { 0.0 };
    }

    /// `resorted` is what the client has spent of [`LAST_RESORTS`].
    pub(crate) fn check(
        &mut self,
        seen: &Observation<'_>,
        world: &mut Surroundings,
        now: Circumstances,
        resorted: &mut f64,
    ) -> Option<Breach> {
        let (stride, comparison) = (seen.stride, seen.comparison);
        let earlier = now.velocities;
        let blur = self.blur;
        self.note_stride(stride.seconds, now.is_blurred);
        let mut owed = self.owed.take()?;
        let origin = *owed.origin.get_or_insert(stride.origin);
        let (way, speed) = owed.velocity.normalize_and_length();

        let before =
            if owed.is_launch { 0.0 } else { earlier[0].dot(way).min(earlier[1].dot(way)) };
        let faded = fading(seen, &owed, stride.seconds, blur);
        let share = |faded| (stride.mean_velocity().dot(way) - before + faded) / speed;
        let least = f64::from(seen.rules().impulse.share);
        let leapt = comparison.slip.length()
            > LEAST_BLIND_SNAP + (speed + earlier[0].length()) * stride.seconds;
        let is_swallowed = owed.age == 0.0
            && !now.is_blurred
            && comparison.server_error < SWALLOWED * speed * stride.seconds;
        // It hangs where the replay has no floor, and did so before it could know of the knockback.
        let is_stuck = owed.age == 0.0
            && stride.is_rough
            && !stride.to.is_on_floor()
            && stride.travel().length() <= ROUNDING;
        if share(faded) >= least
            || is_stuck
            || is_swallowed
            || leapt
            || comparison.is_sure_snap()
            || now.is_disturbed
            || stride.is_gap()
            || (!owed.is_begun
                && is_obstructed(seen, world, owed.velocity * (stride.seconds + blur)))
        {
            return None;
        }
        (owed.age, owed.share) = (owed.age + stride.seconds, owed.share.max(share(0.0)));
        owed.adopted |= now.is_adopted;
        owed.is_doubtful |= now.is_astray;
        let change = stride.mean_velocity() - earlier[0];
        // A jump could pass for one that is straight up.
        owed.is_begun |= way.z < STEEPEST
            && change.length() > WEAKEST
            && change.normalize().dot(way) > ALIGNED
            && !comparison.is_snap();
        let has_escaped = owed.adopted || comparison.server_error > CAUGHT_UP;
        if owed.age
            <= now.deadline
                + if has_escaped || comparison.server_error < CONTACT_SLACK {
                    0.0
                } else {
                    DRIFTS_WITHIN
                }
        {
            self.owed = Some(owed);
            return None;
        }
        let is_breach = has_escaped && !(owed.is_doubtful && LAST_RESORTS.pays(resorted, 1.0));
        is_breach.then(|| {
            let (taken, limit) = (owed.share * speed, least * speed);
            let summary = format!("Took {taken:.0} cm/s of a knockback of {speed:.0} cm/s within {:.1} s; the least is {limit:.0} cm/s.", owed.age);
            let escaped = speed - taken;
            Breach::new(Rule::Impulse, origin, (taken, limit, "cm/s"), summary).worth(escaped, Some(if owed.adopted { escaped } else { 0.0 }))
        })
    }
}

/// How much of the knockback can have faded from the mean velocity of a stride of `seconds`, in cm/s.
/// It may have come after the first move of a stride of `blur` seconds before that.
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
    let sideways = f64::from(drag) * (speed + seen.powers.run_speed)
        + f64::from(braking + control * movement.max_acceleration);
    let rate = sideways * way.truncate().length() + f64::from(movement.gravity()) * way.z.abs();
    // A fall moves at its mean velocity, and a walk at the one that it ends with.
    rate * (LATER_MOVES * blur + if is_airborne { seconds / 2.0 } else { seconds })
}

fn is_obstructed(seen: &Observation<'_>, world: &mut Surroundings, travel: DVec3) -> bool {
    let capsule = seen.stride.from.capsule(seen.character);
    world.sweep(capsule, travel + travel.normalize_or_zero() * 2.0 * CONTACT_SLACK).is_some()
}
