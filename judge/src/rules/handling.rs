//! `handling`: turning, stopping or falling faster than the character can, whatever its input.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec2, DVec3, Mode, MovementSettings, Surroundings};

use super::{Disturbances, MovementRule, Observation, Residual, Scope};
use crate::Rule;
use crate::decision::Size;
use crate::pawn::Pace;
use crate::reach::{Footing, is_near_obstacle};
use crate::tolerance::{CONTACT_SLACK, ROUNDING, rounding_speed};

/// The threshold for a change of velocity beyond its limit, in cm/s: on the ground, in the air, and
/// downward. The engine stops a walker dead below 10 cm/s.
const TURN: f64 = 60.0;
const AIR_TURN: f64 = 12.0;
const PLUNGE: f64 = 150.0;

/// Moves under the first are held against one that is up to the second earlier, in seconds.
const SHORT_MOVE: f64 = 0.012;
const LONGEST_COMPARED: f64 = 0.08;

/// What was too great at the last claim, in cm/s. A correction that only displaces a client shows at
/// one claim, and a real change of velocity at two in a row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Handling {
    /// The change of velocity over three segments, and that from one to the next.
    turn: Option<DVec2>,
    #[serde(default)]
    sudden: Option<Turn>,
    /// The limit that the fall was over.
    plunge: Option<f64>,
    /// An earlier segment of this fall, and the seconds since its end. At a high frame rate, air
    /// control changes less in three segments than rounding does.
    earlier: Option<(Pace, f64)>,
}

/// A change of velocity over the ground that is `ratio` thresholds beyond its limit, in cm/s.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Turn {
    change: DVec2,
    limit: f64,
    seconds: f64,
    ratio: f64,
    is_airborne: bool,
    is_touching: bool,
}

/// The most that input, friction and braking change the velocity at `speed` cm/s, in cm/s².
fn rate_of(movement: &MovementSettings, speed: f64, is_airborne: bool) -> f64 {
    let (friction, braking, control) = if is_airborne {
        let control = movement.air_control * movement.air_control_boost_multiplier.max(1.0);
        (movement.falling_lateral_friction, movement.braking_deceleration_falling, control.min(1.0))
    } else {
        (movement.ground_friction, movement.braking_deceleration_walking, 1.0)
    };
    let braking_friction =
        if movement.use_separate_braking_friction { movement.braking_friction } else { friction };
    let drag = (2.0 * friction).max(braking_friction * movement.braking_friction_factor);
    f64::from(drag) * speed + f64::from(braking.max(control * movement.max_acceleration))
}

/// Whether the client may have its new velocity from a correction, and had `before` by itself.
fn is_corrected(seen: &Observation<'_>, before: DVec3) -> bool {
    let [now, before] =
        [seen.paces[0].velocity, before].map(|it| it.distance(seen.anchor.velocity));
    seen.may_be_corrected && now < before / 2.0
}

impl Turn {
    /// The change from `before` to this segment, with `between` seconds between them, if it is too great.
    fn since(
        seen: &Observation<'_>,
        world: &mut Surroundings,
        before: Pace,
        between: f64,
    ) -> Option<Self> {
        let now = seen.paces[0];
        let span = if between > 0.0 { &seen.paces[..] } else { &seen.paces[..2] };
        let is_airborne = span.iter().all(|pace| pace.is_airborne);
        let [from, to] = [before, now].map(|pace| pace.velocity.truncate());
        // A move of several frames has the mean velocity of some time within it.
        let seconds = now.seconds
            + between
            + if before.is_blurred { before.seconds } else { before.seconds / 2.0 };
        let speed = from.length().max(to.length());
        let rates = seen.character.all_movements().iter().flat_map(|movement| {
            // A plane hides the velocity across it, which friction turns along it.
            let hidden = if movement.constrain_to_plane { seen.limits.run_speed } else { 0.0 };
            let turning = if is_airborne { speed } else { from.length().max(hidden) };
            [rate_of(movement, speed, true), rate_of(movement, turning, is_airborne)]
        });
        let limit = rates.fold(0.0, f64::max) * seconds;
        let error = ROUNDING / 2.0 / now.seconds.min(before.seconds)
            + 2.0 * rounding_speed(seen.rules().positions, seen.segment.to.location);
        let (change, threshold) = (to - from, if is_airborne { AIR_TURN } else { TURN });
        let residuals = span[..span.len() - 1].iter().map(|it| it.residual.truncate().length());
        let is_replayed = residuals.fold(0.0, f64::max) < error + (change.length() - limit) / 4.0;
        // A jump in the air may point anywhere, and its move may have been lost.
        let may_have_jumped = seen.limits.air_jumps > 0 && now.velocity.z > before.velocity.z;
        if change.length() < limit + error + threshold
            || !before.is_own
            || is_corrected(seen, before.velocity)
            || is_replayed
            || may_have_jumped
        {
            return None;
        }
        let falls = span.iter().any(|pace| pace.is_airborne);
        let capsule = seen.segment.to.capsule(seen.character);
        let is_near = seen.segment.is_rough
            || (seen.comparison.passage.collided && seen.mode == seen.last_mode)
            || is_near_obstacle(world, capsule, speed * seconds, falls);
        let is_inside = seen.segment.to.depth > ROUNDING || seen.comparison.passage.depenetrated;
        // A push out of something is no velocity, and a fall that is stuck has one that does not show.
        let is_shown =
            before.residual.length() < TURN && !(before.is_airborne && from.length() < TURN);
        if is_near && (seen.disturbances.is_in_crowd || is_inside || !is_shown) {
            return None;
        }
        // Whatever it slides along leaves it a velocity in the ball whose diameter is the old one.
        let is_touching = is_near || seen.disturbances.is_in_crowd;
        let (unexplained, threshold) = if is_touching {
            ((to - from / 2.0).length() - before.velocity.length() / 2.0, TURN)
        } else {
            (change.length(), threshold)
        };
        let ratio = (unexplained - limit - error) / threshold;
        (ratio >= 1.0).then_some(Self { change, limit, seconds, ratio, is_airborne, is_touching })
    }

    /// Whether most of it is in the change from `before` to `after`.
    fn shows_between(&self, before: Pace, after: Pace) -> bool {
        (after.velocity - before.velocity).truncate().dot(self.change)
            > self.change.length_squared() / 2.0
    }

    fn residual(self, seen: &Observation<'_>) -> Residual {
        let Self { change, limit, seconds, ratio, is_airborne, is_touching } = self;
        // An edge may hold a pawn back, and let it go at the speed that it had.
        let from = (seen.paces[0].velocity.truncate() - change).length();
        let is_let_go =
            is_touching && !seen.disturbances.is_in_crowd && from < seen.limits.run_speed / 2.0;
        let (measured, place) =
            (change.length(), if is_airborne { "in the air" } else { "on the ground" });
        let summary = format!(
            "Changed its velocity by {measured:.0} cm/s in {seconds:.3} s {place}; the limit is {limit:.0} cm/s."
        );
        Residual::new(
            Rule::Handling,
            Size::of(ratio),
            seen.segment.origin,
            (measured, limit, "cm/s"),
            summary,
        )
        .of_measure(match (is_touching, is_airborne) {
            (true, _) => "turn_at_contact",
            (_, true) => "air_turn",
            _ => "turn",
        })
        .at_edge(is_let_go)
    }
}

impl Handling {
    fn turn(
        &mut self,
        seen: &Observation<'_>,
        world: &mut Surroundings,
        earlier: &Self,
    ) -> Option<Residual> {
        let [now, last, first] = seen.paces;
        let (mut before, mut between) = (first, last.seconds);
        if seen.paces.iter().all(|pace| pace.is_airborne)
            && before.is_own
            && now.seconds < SHORT_MOVE
        {
            let kept = earlier.earlier.filter(|it| it.1 < LONGEST_COMPARED);
            (before, between) = kept.unwrap_or((before, between));
            // A change that has another cause must not count later.
            let is_free = !(seen.comparison.passage.collided
                || seen.segment.is_rough
                || seen.is_perhaps_corrected);
            self.earlier = is_free.then_some((before, between + now.seconds));
        }
        self.sudden = Turn::since(seen, world, last, 0.0)
            .filter(|it| first.is_own && it.shows_between(first, now));
        let gradual = Turn::since(seen, world, before, between);
        self.turn = gradual.map(|it| it.change);
        let sudden = earlier.sudden.filter(|it| it.shows_between(first, now));
        let gradual =
            gradual.filter(|it| earlier.turn.is_some_and(|turn| turn.dot(it.change) > 0.0));
        Some(sudden.or(gradual)?.residual(seen))
    }

    fn plunge(&mut self, seen: &Observation<'_>, earlier: Option<f64>) -> Option<Residual> {
        if seen.segment.is_rough && seen.comparison.passage.depenetrated {
            return None;
        }
        let [now, before, first] = seen.paces;
        let measured = -now.velocity.z;
        let gained = seen.limits.most_gravity * (now.seconds + before.seconds);
        // An edge or a change of capsule can break one segment of a fall, and leave it its speed.
        let had =
            (-before.velocity.z).max(seen.limits.most_gravity * first.seconds - first.velocity.z);
        let limit = earlier.unwrap_or(had.max(0.0)) + gained;
        // A fall that was held up may have gathered speed meanwhile, and a landing may step down.
        let replayed = earlier.map_or(-seen.comparison.passage.travel.z / now.seconds, |_| 0.0);
        let step =
            if seen.segment.to.is_on_floor() { seen.limits.step_height } else { CONTACT_SLACK };
        let limit = limit.max(replayed);
        let ratio = (measured - limit - step / now.seconds) / PLUNGE;
        if ratio < 1.0 || !before.is_airborne || is_corrected(seen, before.velocity) {
            return None;
        }
        // One claim may be a correction's, and says little unless it leaves every anchor.
        let is_single = seen.may_be_corrected && earlier.is_none();
        if is_single {
            self.plunge = Some(limit);
            let further = seen.comparison.anchor_error - seen.comparison.last_anchor_error;
            if further < -seen.comparison.residual.z / 2.0 {
                return None;
            }
        }
        // A corner that holds it for a move or two lets it go at the speed that it has gathered.
        let was_held = seen.segment.is_rough
            && (seen.comparison.passage.collided || before.residual.z > PLUNGE);
        let summary = format!("Dropped at {measured:.0} cm/s; the limit is {limit:.0} cm/s.");
        let figures = (measured, limit, "cm/s");
        Some(
            Residual::new(
                Rule::Handling,
                if is_single || was_held { Size::Slight } else { Size::of(ratio) },
                seen.segment.origin,
                figures,
                summary,
            )
            .of_measure("plunge"),
        )
    }
}

impl MovementRule for Handling {
    fn measure(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
        let (earlier, [now, before, _]) = (std::mem::take(self), seen.paces);
        let Disturbances {
            is_driven, is_pushed, has_effect, is_in_ability, rights_in_flight, ..
        } = seen.disturbances;
        let is_own = seen.is_modelled
            && now.is_own
            && before.is_own
            && !(is_driven || is_pushed || has_effect || is_in_ability || rights_in_flight)
            && !seen.comparison.is_confirmed
            && !matches!(seen.segment.to.footing, Footing::Steep(_))
            && matches!(seen.mode, Mode::Walking | Mode::Falling);
        is_own.then(|| {
            self.turn(seen, world, &earlier).or_else(|| self.plunge(seen, earlier.plunge))
        })?
    }

    fn scope(&self) -> Scope {
        Scope::Claims
    }

    fn is_at_rest(&self) -> bool {
        *self == Self::default()
    }
}
