//! What can raise the bounds within one segment: other routes, the replay itself, and support.

use surefoot_sim::{Character, Mode, Surroundings};

use super::limits::MovementLimits;
use super::route::{Route, WIDEST_SEARCH};
use super::{
    Arrival, ESTIMATE_SLACK, Footing, MoveSegment, Reach, STANDING_GAP, STEADY_WITHIN, Stance,
    is_ability,
};
use crate::tolerance::{CONTACT_SLACK, LONGEST_SEGMENT, ROUNDING, is_coarse};

/// For how long a jump off a wall that was not seen may take to show, in seconds.
const KICK_SHOWS_WITHIN: f64 = 0.6;

/// The least share of its push away from the wall that such a jump shows in one of two segments,
/// over at most this many seconds. One that comes later in a long segment adds little height.
const KICK_SHOWS_FROM: f64 = 0.25;
const KICK_LASTS: f64 = 1.0 / 30.0;

/// Height over the bounds from which a jump is put down as used, in cm. Rounding must not use it up.
const JUMP_SHOWS_FROM: f64 = 3.0;

/// The most jumps from corners that coarse rounding is taken to give between two floors.
pub(crate) const CORNER_JUMPS: u8 = 3;

impl Reach {
    /// The client did something else than the replay, so anything near its route may have helped.
    /// No point of that is further than half its length from an end.
    #[inline(never)]
    pub(super) fn allow_for_other_routes(
        &mut self,
        character: &Character,
        limits: &MovementLimits,
        world: &mut Surroundings,
        arrival: &Arrival<'_>,
        segment: &mut MoveSegment,
    ) {
        if segment.is_gap() {
            let half = self.run_speed * segment.seconds / 2.0;
            let route = Route::survey(
                character,
                limits,
                world,
                [&segment.from, &segment.to],
                half,
                limits.full_jump(),
            );
            let is_seen = half + limits.full_jump() <= WIDEST_SEARCH;
            if route.deflects || !is_seen {
                self.turn_sideways(limits, arrival, segment, true);
            }
            // No jump adds speed over the ground for long enough to matter here.
            let take_off = route.take_off.filter(|_| is_seen && !route.slanted);
            let height = take_off.map_or(0.0, |standing| segment.to.location.z - standing);
            self.allow_jump(limits, limits.jump_speed_at(height));
            if route.runnable || !is_seen {
                self.run_speed = self.run_speed.max(limits.wall_speed);
            }
            // Stairs and ramps can be climbed about as fast as they are run.
            let climb = (self.run_speed + limits.jump_speed) * segment.seconds + limits.step_height;
            segment.allowed_rise = segment.allowed_rise.max(climb);
            segment.may_have_landed = true;
            return;
        }

        let jump = limits.jump_height(segment.seconds);
        let run = self.run_speed * segment.seconds;
        let route =
            Route::survey(character, limits, world, [&segment.from, &segment.to], run / 2.0, jump);
        (segment.is_rough, segment.may_have_foothold) = (route.slanted, route.slanted);
        if route.deflects && !(segment.from.is_on_floor() && self.last_mode == Mode::Walking) {
            self.turn_sideways(limits, arrival, segment, route.overhangs);
        }
        if route.slanted && [self.last_mode, arrival.mode].into_iter().any(is_ability) {
            // An ability that presses on is turned upward by a slope or an edge.
            segment.allowed_rise = segment.allowed_rise.max(run);
        }
        if let Some(height) = route.take_off.map(|standing| segment.to.location.z - standing)
            && height <= jump
        {
            if arrival.may_have_jumped {
                self.allow_jump(limits, limits.jump_speed_at(height));
            }
            segment.may_have_landed = true;
        }
        if let Some(climb) = route.climb(character, limits, &segment.from, segment.allowed_rise) {
            let jump = if arrival.may_have_jumped { jump } else { 0.0 };
            let rise = climb.standing + jump - segment.from.location.z;
            (segment.allowed_rise, segment.ledge) = (segment.allowed_rise.max(rise), climb.ledge);
        }
        if route.runnable && arrival.may_use_ability && !segment.to.is_on_floor() {
            self.run_speed = self.run_speed.max(limits.wall_speed);
            let aside = arrival.comparison.residual.truncate().length();
            let wall_run = character.settings().abilities.wall_run.iter();
            let push = wall_run.map(|it| f64::from(it.jump_push)).sum::<f64>();
            if aside >= KICK_SHOWS_FROM * push * segment.seconds.min(KICK_LASTS) {
                self.kick_left = KICK_SHOWS_WITHIN;
            }
            segment.may_have_foothold |= self.kick_left > 0.0 || segment.has_missing_moves;
        }
        // Getting out of the level is a push, but only a depth given up pays.
        let push = (segment.from.depth - segment.to.depth).max(0.0);
        let aside = (segment.from.depth_aside - segment.to.depth_aside).clamp(0.0, push);
        segment.allowed_run = self.run_speed * segment.seconds + aside;
        segment.allowed_rise += push;
    }

    /// The replay began within the bounds, so whatever it did is legal.
    pub(super) fn allow_as_replayed(
        &mut self,
        limits: &MovementLimits,
        arrival: &Arrival<'_>,
        segment: &mut MoveSegment,
    ) {
        let passage = arrival.comparison.passage;
        if arrival.comparison.agrees() || !passage.depenetrated {
            if arrival.replayed.velocity.z > self.rise_speed + ESTIMATE_SLACK {
                self.hold_left = limits.jump_hold;
            }
            self.allow(arrival.replayed.velocity);
            segment.allowed_run = segment.allowed_run.max(passage.travel.truncate().length());
            segment.allowed_rise = segment.allowed_rise.max(passage.travel.z);
        }
    }

    pub(super) fn allow_late_step(
        &mut self,
        limits: &MovementLimits,
        arrival: &Arrival<'_>,
        segment: &mut MoveSegment,
    ) {
        if let Some((height, left)) = self.step_not_taken.take() {
            segment.allowed_rise = segment.allowed_rise.max(height - segment.from.location.z);
            self.step_not_taken = Some((height, left - segment.seconds)).filter(|it| it.1 > 0.0);
        }
        let height = arrival.replayed.location.z;
        if arrival.comparison.passage.travel.z > limits.step_height / 2.0
            && arrival.comparison.passage.touched_ground
            && height > segment.to.location.z + limits.step_height / 2.0
        {
            self.step_not_taken = Some((height, LONGEST_SEGMENT));
        }
    }

    /// A capsule can hang in a corner, in a crevice, between a wall and a pawn, or at an edge that
    /// only the game's level has.
    /// That gives it no height, but it gathers speed meanwhile that it may leave with.
    #[inline(never)]
    pub(super) fn allow_for_wedges(
        &mut self,
        character: &Character,
        limits: &MovementLimits,
        world: &mut Surroundings,
        arrival: &Arrival<'_>,
        segment: &mut MoveSegment,
    ) {
        let is_coarse = is_coarse(character.settings().rules.positions, segment.to.location);
        let is_still = (segment.is_rough || segment.to.is_buried() || arrival.is_near_pawn)
            && segment.run() <= CONTACT_SLACK;
        let mut holds = |stance: &Stance| {
            let skin = stance.capsule(character).inflated(if is_still {
                STANDING_GAP
            } else {
                CONTACT_SLACK
            } as f32);
            world.overlaps(skin) && (is_coarse || is_still || stance.is_pinched(character, world))
        };
        if segment.allowed_rise <= 0.0 && (holds(&segment.to) || holds(&segment.from)) {
            let fall = self.rise_speed.min(arrival.replayed.velocity.z);
            self.spare_energy = self.spare_energy.max(fall * fall);
            (segment.allowed_rise, self.rise_speed) = (0.0, self.rise_speed.max(0.0));
            segment.may_have_foothold = true;
            // The engine lands a fall that cannot move, and rounding can stop one dead in any corner.
            let may_jump = is_coarse && arrival.may_have_jumped && self.corner_jumps < CORNER_JUMPS;
            if may_jump && segment.rise() > ROUNDING && segment.from.is_pinched(character, world) {
                self.corner_jumps += 1;
                self.allow_jump(limits, limits.jump_speed);
                segment.allowed_rise = limits.jump_height(segment.seconds);
            }
        }
    }

    /// Puts too much height down to a jump in the air or off a wall that the replay missed, if the
    /// character had one.
    pub(super) fn allow_unseen_jump(
        &mut self,
        limits: &MovementLimits,
        arrival: &Arrival<'_>,
        segment: &mut MoveSegment,
    ) {
        let earlier = self.unexplained_rise;
        self.unexplained_rise = (earlier + segment.rise() - segment.allowed_rise).max(0.0);
        if self.unexplained_rise <= JUMP_SHOWS_FROM {
            return;
        }
        self.unexplained_rise = 0.0;
        let lossy = arrival.follows_loss || segment.could_hide_moves();
        let air_jumps =
            if lossy && segment.run() > ROUNDING && self.kick_left > 0.0 && self.kick_wait == 0.0 {
                self.kick_wait = limits.wall_wait / 2.0;
                limits.air_jumps
            } else if self.air_jumps > 0 && (lossy || !self.out_of_jumps) {
                self.air_jumps - 1
            } else {
                return;
            };
        self.allow_jump(limits, limits.jump_speed);
        (self.air_jumps, self.is_jump_assumed) = (air_jumps, true);
        segment.allowed_rise =
            segment.allowed_rise.max(limits.jump_height(segment.seconds)) + earlier;
    }

    /// Takes the speed of such a jump back if the next segment, in free air, is not rising with it.
    pub(super) fn confirm_unseen_jump(&mut self, arrival: &Arrival<'_>, segment: &mut MoveSegment) {
        let shown = segment.mean_velocity().z + ESTIMATE_SLACK;
        let is_free = self.is_in_free_air(arrival, segment)
            && !segment.has_missing_moves
            && arrival.comparison.residual.truncate().length() < STEADY_WITHIN;
        if is_free && shown < self.rise_speed / 2.0 {
            (self.rise_speed, self.hold_left) = (shown, 0.0);
            // Or the height that it did not take would pay for a hover.
            segment.free_rise = shown * segment.seconds;
            segment.allowed_rise = segment.allowed_rise.min(segment.free_rise);
        }
    }

    /// Whatever the character touches at either end may have stopped its fall.
    pub(super) fn allow_for_support(
        &mut self,
        character: &Character,
        limits: &MovementLimits,
        arrival: &Arrival<'_>,
        segment: &mut MoveSegment,
    ) {
        let touches = |stance: &Stance| stance.footing != Footing::Air;
        if touches(&segment.from) || touches(&segment.to) || is_ability(arrival.mode) {
            segment.allowed_rise = segment.allowed_rise.max(0.0);
        }
        if segment.from.is_on_floor() && segment.from.posture != segment.to.posture {
            // A walker that stands up keeps its feet where they were, even if it then has no floor.
            let [from, to] = [segment.from, segment.to].map(|it| it.capsule(character).half_height);
            segment.allowed_rise = segment.allowed_rise.max((to - from).into());
        }
        if touches(&segment.to) {
            self.rise_speed = self.rise_speed.max(0.0);
        }
        if arrival.comparison.passage.touched_ground && arrival.comparison.agrees() {
            (self.hold_left, self.air_jumps) = (limits.jump_hold, limits.air_jumps);
        }
    }
}
