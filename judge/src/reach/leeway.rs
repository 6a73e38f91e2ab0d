//! What can raise the bounds within one stride: other routes, the replay itself, and support.

use surefoot_sim::{Character, Mode, Surroundings};

use super::powers::{Powers, hypot};
use super::route::{Route, WIDEST_SEARCH};
use super::{Arrival, ESTIMATE_SLACK, Footing, Reach, Stance, Stride, is_ability};
use crate::allowance::LONGEST_STRIDE;

/// For how long a jump off a wall that was not seen may take to show, in seconds.
const KICK_SHOWS_WITHIN: f64 = 0.6;

impl Reach {
    /// The client did something else than the replay, so anything near its route may have helped.
    /// No point of that is further than half its length from an end.
    #[inline(never)]
    pub(super) fn allow_for_other_routes(
        &mut self,
        character: &Character,
        powers: &Powers,
        world: &mut Surroundings,
        arrival: &Arrival<'_>,
        stride: &mut Stride,
    ) {
        if stride.is_gap() {
            self.allow_jump(powers, powers.jump_speed);
            let half = self.run_speed * stride.seconds / 2.0;
            let route = Route::survey(
                character,
                powers,
                world,
                [&stride.from, &stride.to],
                half,
                powers.full_jump(),
            );
            let is_seen = half + powers.full_jump() <= WIDEST_SEARCH;
            if route.slanted || !is_seen {
                self.turn_fall_sideways();
            }
            if route.runnable || !is_seen {
                self.run_speed = self.run_speed.max(powers.wall_speed);
            }
            // Stairs and ramps can be climbed about as fast as they are run.
            let climb = (self.run_speed + powers.jump_speed) * stride.seconds + powers.step_height;
            stride.allowed_rise = stride.allowed_rise.max(climb);
            stride.may_have_landed = true;
            return;
        }

        let jump = powers.jump_height(stride.seconds);
        let run = self.run_speed * stride.seconds;
        let route =
            Route::survey(character, powers, world, [&stride.from, &stride.to], run / 2.0, jump);
        stride.is_rough = route.slanted;
        if route.slanted && !(stride.from.is_on_floor() && self.last_mode == Mode::Walking) {
            self.turn_fall_sideways();
        }
        if route.slanted && [self.last_mode, arrival.mode].into_iter().any(is_ability) {
            // An ability that presses on is turned upward by a slope or an edge.
            stride.allowed_rise = stride.allowed_rise.max(run);
        }
        if let Some(height) = route.take_off.map(|standing| stride.to.location.z - standing)
            && height <= jump
        {
            self.allow_jump(powers, powers.jump_speed_at(height));
            stride.may_have_landed = true;
        }
        if let Some(climb) = route.climb(character, powers, &stride.from, stride.allowed_rise) {
            let rise = climb.standing + jump - stride.from.location.z;
            (stride.allowed_rise, stride.ledge) = (stride.allowed_rise.max(rise), climb.ledge);
        }
        if route.runnable && arrival.may_use_ability && !stride.to.is_on_floor() {
            (self.kick_left, self.run_speed) =
                (KICK_SHOWS_WITHIN, self.run_speed.max(powers.wall_speed));
        }
        // Getting out of the level is a push in any direction, but only a depth given up pays.
        let push = (stride.from.depth - stride.to.depth).max(0.0);
        stride.allowed_run = self.run_speed * stride.seconds + push;
        stride.allowed_rise += push;
    }

    fn turn_fall_sideways(&mut self) {
        self.run_speed = hypot(self.run_speed, std::mem::take(&mut self.spare_energy).sqrt());
    }

    /// The replay began within the bounds, so whatever it did is legal.
    pub(super) fn allow_as_replayed(
        &mut self,
        powers: &Powers,
        arrival: &Arrival<'_>,
        stride: &mut Stride,
    ) {
        let passage = arrival.comparison.passage;
        if arrival.comparison.agrees() || !passage.depenetrated {
            if arrival.replayed.velocity.z > self.rise_speed + ESTIMATE_SLACK {
                self.hold_left = powers.jump_hold;
            }
            self.allow(arrival.replayed.velocity);
            stride.allowed_run = stride.allowed_run.max(passage.travel.truncate().length());
            stride.allowed_rise = stride.allowed_rise.max(passage.travel.z);
        }
    }

    pub(super) fn allow_late_step(
        &mut self,
        powers: &Powers,
        arrival: &Arrival<'_>,
        stride: &mut Stride,
    ) {
        if let Some((height, left)) = self.step_not_taken.take() {
            stride.allowed_rise = stride.allowed_rise.max(height - stride.from.location.z);
            self.step_not_taken = Some((height, left - stride.seconds)).filter(|it| it.1 > 0.0);
        }
        let height = arrival.replayed.location.z;
        if arrival.comparison.passage.travel.z > powers.step_height / 2.0
            && arrival.comparison.passage.touched_ground
            && height > stride.to.location.z + powers.step_height / 2.0
        {
            self.step_not_taken = Some((height, LONGEST_STRIDE));
        }
    }

    /// Whatever the character touches at either end may have stopped its fall.
    pub(super) fn allow_for_support(
        &mut self,
        powers: &Powers,
        arrival: &Arrival<'_>,
        stride: &mut Stride,
    ) {
        let touches = |stance: &Stance| stance.footing != Footing::Air;
        if touches(&stride.from) || touches(&stride.to) || is_ability(arrival.mode) {
            stride.allowed_rise = stride.allowed_rise.max(0.0);
        }
        if touches(&stride.to) {
            self.rise_speed = self.rise_speed.max(0.0);
        }
        if arrival.comparison.passage.touched_ground && arrival.comparison.agrees() {
            (self.hold_left, self.air_jumps) = (powers.jump_hold, powers.air_jumps);
        }
    }
}
