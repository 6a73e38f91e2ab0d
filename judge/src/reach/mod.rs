//! The reach test: could any legal input have got from the last claim to this one?
//!
//! It carries upper bounds on the character's velocity from claim to claim. Only the settings, the
//! geometry, the server's effects and the replay can raise them: a claim only lowers them.

mod following;
mod footing;
mod launch;
mod limits;
mod modes;
mod route;
mod segment;
mod tightening;
mod trail;
mod way;
mod widening;

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, DVec2, DVec3, Mode, State, Surroundings};

pub(crate) use self::footing::{
    Faces, Footing, Posture, STANDING_GAP, Stance, based_in_air, is_near_obstacle,
};
use self::launch::Launch;
pub(crate) use self::limits::{MovementLimits, hypot};
use self::modes::can_jump_from;
pub(crate) use self::modes::envelope_of;
pub(crate) use self::segment::{Arrival, MoveSegment};
pub(crate) use self::trail::Trail;
pub(crate) use self::way::{Search, Way, wall_between};
pub(crate) use self::widening::CORNER_JUMPS;
use crate::cusum::Origin;
use crate::tracks::Fit;

/// After exact agreement for this long, the replay's velocity is the client's, in seconds.
const PROVEN_AFTER: f64 = 0.1;

/// A step that is further from the replay's may be a correction's, in cm.
const STEADY_WITHIN: f64 = 1.0;

/// A walker can drop by a step's height about this often, in 1/s.
const STEPS_DOWN_RATE: f64 = 60.0;

/// Added to a speed that is estimated from two rounded claims, in cm/s.
pub(crate) const ESTIMATE_SLACK: f64 = 30.0;

/// Moves a second that are assumed where their number matters and some were lost.
const ASSUMED_MOVE_RATE: f64 = 120.0;

/// A longer segment may be several moves, in seconds.
pub(crate) const SEVERAL_MOVES: f64 = 3.0 / ASSUMED_MOVE_RATE;

/// Speeds are upper bounds in cm/s, and times are in seconds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reach {
    last: Stance,
    last_mode: Mode,
    run_speed: f64,
    rise_speed: f64,
    fall_speed: f64,
    /// For how long a held jump may still keep up its speed.
    hold_left: f64,
    air_jumps: u8,
    /// How many jumps have been put down to a landing in a corner since it last stood.
    #[serde(default)]
    corner_jumps: u8,
    /// Whether the replay has used every jump. That counts only while no move has been lost.
    out_of_jumps: bool,
    /// Whether the client may have landed unseen since it last stood, and so have more jumps left.
    may_have_bounced: bool,
    /// For how long an unseen jump off a wall may still show, and how long until another could.
    kick_left: f64,
    kick_wait: f64,
    /// The squared speed that a slanted surface could turn sideways.
    spare_energy: f64,
    exact_for: f64,
    /// Height over the bounds that a jump which was not seen may yet explain, in cm.
    unexplained_rise: f64,
    /// Whether the last segment was put down to one, which the next must then show.
    #[serde(default)]
    is_jump_assumed: bool,
    /// The height in cm of a step that the replay took and the client did not, and for how long
    /// the client may still take it: a borderline one can go either way in each move.
    step_not_taken: Option<(f64, f64)>,
    launch: Option<Launch>,
    driven_speed: f64,
    /// Like `exact_for`, but within the engine's threshold.
    agreed_for: f64,
    /// Whether the last segment was a fall that touched nothing.
    #[serde(default)]
    was_in_free_air: bool,
}

impl Reach {
    /// For a character that may be doing anything that its own limits allow.
    pub(crate) fn new(limits: &MovementLimits, stance: Stance, mode: Mode) -> Self {
        let mut reach = Self {
            last: stance,
            last_mode: mode,
            run_speed: limits.run_speed,
            rise_speed: 0.0,
            fall_speed: 0.0,
            hold_left: 0.0,
            air_jumps: 0,
            corner_jumps: 0,
            out_of_jumps: false,
            may_have_bounced: false,
            kick_left: 0.0,
            kick_wait: 0.0,
            spare_energy: 0.0,
            exact_for: 0.0,
            unexplained_rise: 0.0,
            is_jump_assumed: false,
            step_not_taken: None,
            launch: None,
            driven_speed: 0.0,
            agreed_for: 0.0,
            was_in_free_air: false,
        };
        reach.allow_jump(limits, limits.jump_speed);
        reach
    }

    pub(crate) fn last(&self) -> &Stance {
        &self.last
    }

    /// Whether the claims have been exact for so long that the replay's velocity is the client's.
    pub(crate) fn is_proven(&self) -> bool {
        self.exact_for >= PROVEN_AFTER
    }

    pub(crate) fn last_mode(&self) -> Mode {
        self.last_mode
    }

    /// Raises the bounds to `speed` in every direction, throughout the next segment.
    pub(crate) fn allow_any_way(&mut self, speed: f64) {
        self.driven_speed = self.driven_speed.max(speed);
    }

    /// The speed of a character whose velocity is about `estimate`, with slack, in cm/s.
    pub(crate) fn speed_of(&self, estimate: DVec3) -> f64 {
        hypot(self.run_speed, estimate.z.abs() + ESTIMATE_SLACK)
    }

    /// The highest that the character could get from here with the jumps that it has, in cm.
    pub(crate) fn ceiling(&self, limits: &MovementLimits) -> f64 {
        let jumps = f64::from(self.air_jumps)
            + f64::from(u8::from(self.last.is_on_floor() || is_ability(self.last_mode)));
        let coast = || self.rise_speed.max(0.0) * self.hold_left + limits.coast(self.rise_speed);
        self.last.location.z
            + jumps * limits.full_jump()
            + if self.last.is_on_floor() { 0.0 } else { coast() }
    }

    /// Keeps the bound on rising from taking the character above `ceiling`.
    pub(crate) fn keep_under(&mut self, limits: &MovementLimits, ceiling: f64) {
        let room = (ceiling - self.last.location.z).max(0.0);
        self.rise_speed = self.rise_speed.min((2.0 * limits.gravity * room).sqrt());
    }

    /// Raises the bounds to cover `velocity`.
    pub(crate) fn allow(&mut self, velocity: DVec3) {
        self.run_speed = self.run_speed.max(velocity.truncate().length());
        self.rise_speed = self.rise_speed.max(velocity.z);
        self.fall_speed = self.fall_speed.max(-velocity.z);
    }

    /// Raises the bounds for a character whose velocity is only roughly `estimate`, and which may
    /// just have jumped. No estimate is believed beyond the terminal velocity.
    pub(crate) fn allow_roughly(&mut self, limits: &MovementLimits, estimate: DVec3) {
        let estimate = estimate.clamp_length_max(limits.terminal_speed.max(limits.run_speed));
        let run = estimate.truncate().length();
        if run > limits.run_speed {
            self.run_speed = self.run_speed.max(run + ESTIMATE_SLACK);
        }
        self.allow(DVec3::Z * (estimate.z + ESTIMATE_SLACK.copysign(estimate.z)));
        self.allow_jump(limits, limits.jump_speed);
        self.spare_energy = self.spare_energy.max(estimate.z * estimate.z);
        self.exact_for = 0.0;
    }

    /// Beyond the level there may be ground at any height, and a slope to turn a fall sideways.
    pub(crate) fn allow_unseen_ground(&mut self, limits: &MovementLimits, segment: &MoveSegment) {
        let rise = segment.mean_velocity().z.clamp(-limits.terminal_speed, limits.run_speed);
        self.allow(DVec3::new(hypot(limits.run_speed, rise.min(0.0)), 0.0, rise));
        self.allow_jump(limits, limits.jump_speed);
    }

    /// `velocity`, cut down to the bounds, so that following a client cannot make its cheat legal.
    pub(crate) fn bounded(&self, velocity: DVec3) -> DVec3 {
        let run = velocity.truncate().clamp_length_max(self.run_speed);
        run.extend(velocity.z.max(-self.fall_speed - self.run_speed).min(self.rise_speed))
    }

    /// How far apart two of its runs could get in `seconds`, over the ground and in height, in cm.
    pub(crate) fn range_apart(&self, limits: &MovementLimits, seconds: f64) -> DVec2 {
        let vertical = self.fall_speed
            + self.rise_speed.max(limits.jump_speed)
            + limits.gravity * seconds / 2.0;
        DVec2::new(2.0 * self.run_speed.max(limits.run_speed), vertical) * seconds
    }

    /// Moves on to a new claim, and gives the segment that led there.
    #[inline(always)]
    pub(crate) fn advance(
        &mut self,
        character: &Character,
        limits: &MovementLimits,
        world: &mut Surroundings,
        arrival: &Arrival<'_>,
    ) -> MoveSegment {
        let Arrival { seconds, stance, comparison, .. } = *arrival;
        let ceiling = self.ceiling(limits);
        let gravity = self.bound_by_mode(character, limits, arrival);
        self.allow_launch(limits, arrival);
        let driven = std::mem::take(&mut self.driven_speed);
        if driven > 0.0 {
            self.allow(DVec3::new(driven, 0.0, driven));
            self.fall_speed = self.fall_speed.max(driven);
        }
        let way = (arrival.origin, stance, seconds);
        let mut segment = MoveSegment {
            ceiling,
            has_missing_moves: arrival.has_missing_moves,
            may_have_landed: stance.is_on_floor() || comparison.passage.touched_ground,
            ..self.fly_to(limits, gravity, way)
        };
        self.spare_energy = (self.spare_energy - 2.0 * limits.gravity * segment.rise()).max(0.0);
        if self.last.is_on_floor() || can_jump_from(character, self.last_mode, arrival.mode) {
            segment.allowed_rise = segment.allowed_rise.max(limits.jump_height(seconds));
            self.rise_speed = self.rise_speed.max(0.0_f64.min(segment.rise() / seconds));
            if segment.rise() > 0.0 {
                self.allow_jump(limits, limits.jump_speed_at(segment.rise()));
            }
        }
        if !comparison.agrees() {
            self.allow_for_other_routes(character, limits, world, arrival, &mut segment);
        }
        self.allow_as_replayed(limits, arrival, &mut segment);
        self.allow_late_step(limits, arrival, &mut segment);
        self.allow_for_support(character, limits, arrival, &mut segment);
        segment.allowed_rise += arrival.carried.z.max(0.0);
        if std::mem::take(&mut self.is_jump_assumed) {
            self.confirm_unseen_jump(arrival, &mut segment);
        }
        if segment.rise() > segment.allowed_rise || self.unexplained_rise > 0.0 {
            self.allow_for_wedges(character, limits, world, arrival, &mut segment);
            self.allow_unseen_jump(limits, arrival, &mut segment);
        }

        let steps_down = (limits.step_height + STANDING_GAP) * (1.0 + seconds * STEPS_DOWN_RATE);
        segment.allowed_run =
            segment.allowed_run.max(self.run_speed * seconds + arrival.carried.truncate().length());
        segment.allowed_drop = ((self.fall_speed + self.run_speed) * seconds + steps_down)
            .max(-comparison.passage.travel.z)
            - arrival.carried.z.min(0.0);
        self.tighten(&character.settings().rules, limits, arrival, &segment);
        self.settle(limits, arrival, segment.may_have_landed);
        segment
    }

    /// The segment of `seconds` that ends at `to`, with nothing but free flight allowed for yet.
    #[inline(always)]
    fn fly_to(
        &mut self,
        limits: &MovementLimits,
        gravity: f64,
        (origin, to, seconds): (Origin, Stance, f64),
    ) -> MoveSegment {
        let rise_speed = self.rise_speed;
        let free_rise = self.fly(limits, gravity, seconds);
        MoveSegment {
            origin: Origin { location: Some(self.last.location), ..origin },
            rise_speed,
            seconds,
            from: self.last,
            to,
            allowed_run: 0.0,
            allowed_rise: free_rise,
            free_rise,
            allowed_drop: 0.0,
            ledge: None,
            is_rough: false,
            may_have_foothold: false,
            ceiling: self.last.location.z,
            has_missing_moves: false,
            may_have_landed: false,
        }
    }

    /// Lets gravity act on the bounds, and gives the most that free flight can rise meanwhile.
    fn fly(&mut self, limits: &MovementLimits, gravity: f64, seconds: f64) -> f64 {
        let held = self.hold_left.min(seconds);
        let coasting = seconds - held;
        let start = self.rise_speed;
        self.hold_left -= held;
        if held > 0.0 {
            // A held jump regains in every move whatever a ceiling has turned aside.
            let renewed =
                limits.jump_speed * limits.jump_speed * (held * ASSUMED_MOVE_RATE).max(1.0);
            self.spare_energy = self.spare_energy.max(renewed);
        }
        self.kick_left = (self.kick_left - seconds).max(0.0);
        self.kick_wait = (self.kick_wait - seconds).max(0.0);
        self.rise_speed = (start - gravity * coasting).max(-limits.terminal_speed);
        self.fall_speed =
            (self.fall_speed + limits.most_gravity * seconds).min(limits.terminal_speed);
        start * held + (start + self.rise_speed) / 2.0 * coasting
    }

    fn allow_jump(&mut self, limits: &MovementLimits, speed: f64) {
        self.rise_speed = self.rise_speed.max(speed);
        self.spare_energy = self.spare_energy.max(speed * speed);
        (self.hold_left, self.air_jumps) = (limits.jump_hold, limits.air_jumps);
    }

    /// Takes the claim as the next segment's start, and tightens the bounds where that is safe.
    fn settle(&mut self, limits: &MovementLimits, arrival: &Arrival<'_>, may_have_landed: bool) {
        let Arrival { replayed, comparison, .. } = arrival;
        let is_exact = comparison.is_exact() && comparison.fit == Fit::Follows;
        self.exact_for = if is_exact { self.exact_for + arrival.seconds } else { 0.0 };
        self.agreed_for = if comparison.agrees() { self.agreed_for + arrival.seconds } else { 0.0 };
        self.may_have_bounced |= may_have_landed && !comparison.agrees();
        self.arrive(limits, replayed, arrival.stance, arrival.mode);
    }

    #[inline(always)]
    fn arrive(&mut self, limits: &MovementLimits, replayed: &State, stance: Stance, mode: Mode) {
        if self.is_proven() {
            self.run_speed = replayed.velocity.truncate().length();
            self.rise_speed = replayed.velocity.z;
            self.spare_energy = replayed.velocity.z * replayed.velocity.z;
        }
        self.may_have_bounced &= mode != Mode::Walking;
        self.out_of_jumps = !self.may_have_bounced
            && replayed.jumps_spent() > limits.air_jumps
            && (self.out_of_jumps || self.agreed_for >= PROVEN_AFTER);
        if is_ability(mode) {
            self.air_jumps = limits.air_jumps;
        }
        if mode == Mode::Walking {
            (self.fall_speed, self.spare_energy, self.corner_jumps) = (0.0, 0.0, 0);
            (self.hold_left, self.air_jumps) = (0.0, limits.air_jumps);
        }
        (self.last, self.last_mode) = (stance, mode);
    }
}

/// An ability's mode holds the character up. Whether it may be in that mode is the ability's rule.
pub(crate) fn is_ability(mode: Mode) -> bool {
    matches!(mode, Mode::Custom(_))
}
