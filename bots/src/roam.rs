//! An honest player's input: runs about any level, jumps, crouches, swims and takes to the walls.

use rand::RngExt;
use surefoot_sim::{Character, DVec3, Input, Mode, Rotator, State, Surroundings, heading, yaw_of};

use crate::Random;
use crate::own_movement::{self, COYOTE_TIME, JUMP_HELD};
use crate::packet::Controls;
use crate::tricks::Trick;

/// How fast the view turns, in degrees a second.
const TURN_RATE: f32 = 540.0;
/// How far ahead a wall is noticed, in cm.
const LOOK_AHEAD: f64 = 160.0;
/// How far ahead the end of the level is noticed, in cm.
const EDGE_AHEAD: f64 = 300.0;
/// A wall this close to the side invites a wall run, in cm.
const WALL_BESIDE: f64 = 90.0;
/// How much of the input leans into the wall in a wall run.
const WALL_LEAN: f64 = 0.3;
/// From the jump to pressing the wall-run button, in seconds.
const RUN_UP: f32 = 0.2;

/// What the player is doing until they next change their mind.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Intent {
    Run,
    /// Runs somewhere, and is not put off by a wall.
    Approach,
    /// With the stick pushed this share of the way.
    Stroll(f64),
    /// With the input this many degrees off the view.
    Strafe(f32),
    Hop,
    Sneak,
    Rest,
    /// With the run-up's seconds left, and whether it ends in a jump off the wall.
    WallRun(f32, bool),
    Trick(Trick),
}

#[derive(Debug)]
pub(crate) struct Roamer {
    intent: Intent,
    seconds_left: f32,
    yaw: f32,
    wanted_yaw: f32,
    /// In degrees. It steers only in water and in flight.
    pitch: f32,
    /// Of length 1.
    to_wall: DVec3,
    /// A button must come up between two presses.
    jumped: bool,
    /// Since the pawn last stood on a floor, in seconds.
    airborne: f32,
    /// Whether it uses its abilities and switches, beyond the wall run.
    pub(crate) uses_tricks: bool,
}

impl Roamer {
    pub(crate) fn facing(yaw: f32) -> Self {
        Self {
            intent: Intent::Run,
            seconds_left: 1.0,
            yaw,
            wanted_yaw: yaw,
            pitch: 0.0,
            to_wall: DVec3::ZERO,
            jumped: false,
            airborne: 0.0,
            uses_tricks: true,
        }
    }

    /// Makes them run in `direction` for a moment.
    pub(crate) fn head(&mut self, direction: DVec3) {
        (self.intent, self.seconds_left) = (Intent::Approach, 0.5);
        self.wanted_yaw = yaw_of(direction).rem_euclid(360.0);
    }

    /// What they do in a frame of `seconds`.
    pub(crate) fn controls(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        state: &State,
        random: &mut Random,
        seconds: f32,
    ) -> Controls {
        let grounded = state.mode.is_ground();
        let mut happens = |per_second: f32| random.random::<f32>() < per_second * seconds;
        let (looks, feels_like_jumping) = (happens(6.0), happens(0.15));
        let is_at_apex =
            state.velocity.z.abs() < 50.0 && character.movement(state).jump_max_count > 1;
        let mut jumps =
            (grounded || is_at_apex) && (feels_like_jumping || self.intent == Intent::Hop);
        self.airborne = if grounded { 0.0 } else { self.airborne + seconds };
        let has_own_movement = own_movement::is_part_of(character);
        let has_run_off = !grounded && self.airborne < COYOTE_TIME && state.velocity.z < 0.0;
        jumps |= has_own_movement && has_run_off && happens(6.0);

        self.seconds_left -= seconds;
        if self.seconds_left <= 0.0 {
            jumps |= matches!(self.intent, Intent::WallRun(_, true));
            self.change_mind(random);
            if self.uses_tricks && random.random_bool(0.4) {
                let trick = Trick::choose(character, world, state, random);
                self.intent = trick.map_or(self.intent, Intent::Trick);
            }
        } else if looks && grounded && self.intent == Intent::Run {
            jumps |= self.look_around(character, world, state.location, random);
        }
        self.keep_to_level(world, state.location);
        let turn = (self.wanted_yaw - self.yaw + 540.0).rem_euclid(360.0) - 180.0;
        self.yaw =
            (self.yaw + turn.clamp(-TURN_RATE * seconds, TURN_RATE * seconds)).rem_euclid(360.0);

        self.jumped = jumps && !self.jumped;
        let wall_flag = character.settings().abilities.wall_run.as_ref().map_or(0, |run| run.flag);
        let (push, flags) = match &mut self.intent {
            Intent::Run | Intent::Approach | Intent::Hop | Intent::Trick(_) => {
                (heading(self.yaw), 0)
            }
            Intent::Stroll(share) => (heading(self.yaw) * *share, 0),
            Intent::Strafe(angle) => (heading(self.yaw + *angle), 0),
            Intent::Sneak => (heading(self.yaw), Input::CROUCH),
            Intent::Rest => (DVec3::ZERO, 0),
            Intent::WallRun(run_up, _) => {
                *run_up -= seconds;
                // A little towards the wall, which a run that is found by a sweep needs.
                let (push, lean) = (heading(self.yaw), self.to_wall * WALL_LEAN);
                ((push + lean).normalize_or(push), if *run_up <= 0.0 { wall_flag } else { 0 })
            }
        };
        let is_free = matches!(state.mode, Mode::Swimming | Mode::Flying);
        let view = Rotator { pitch: self.pitch, yaw: self.yaw, roll: 0.0 };
        let push = if is_free { view.forward() * push.length() } else { push };
        let acceleration = push * f64::from(character.settings().movement.max_acceleration);
        // The button is let go of when their mind changes, which cuts some jumps short.
        let held = if has_own_movement && self.seconds_left > 0.4 { JUMP_HELD } else { 0 };
        let mut input =
            Input::new(acceleration, flags | held | u8::from(self.jumped)).facing(self.yaw);
        (input.pitch, input.roll) = (Some(self.pitch), Some(0.0));
        let mut controls = input.into();
        if let Intent::Trick(trick) = self.intent {
            trick.play(character, world, state, &mut controls);
        }
        controls
    }

    /// Turns back from the level's edge. Speed, a strafe or a shove can still take them over it.
    fn keep_to_level(&mut self, world: &Surroundings, eye: DVec3) {
        let bounds = world.level().bounds();
        if !bounds.covers(eye + heading(self.wanted_yaw) * EDGE_AHEAD) {
            self.wanted_yaw = yaw_of(bounds.min.midpoint(bounds.max) - eye).rem_euclid(360.0);
        }
    }

    fn change_mind(&mut self, random: &mut Random) {
        self.intent = match random.random_range(0..20) {
            0 => Intent::Rest,
            1 => Intent::Sneak,
            2 => Intent::Stroll(random.random_range(0.2..0.9)),
            3 | 4 => Intent::Hop,
            5 | 6 => Intent::Strafe([-90.0, 90.0, 180.0][random.random_range(0..3)]),
            _ => Intent::Run,
        };
        self.seconds_left = random.random_range(0.4..2.5);
        self.pitch = random.random_range(-30.0..50.0);
        self.wanted_yaw = (self.yaw + random.random_range(-100.0..100.0)).rem_euclid(360.0);
    }

    /// Turns along a wall ahead, or starts a run on one alongside. True if that takes a jump.
    fn look_around(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        eye: DVec3,
        random: &mut Random,
    ) -> bool {
        let forward = heading(self.yaw);
        if let Some(wall) = world.cast_ray(eye, forward * LOOK_AHEAD) {
            let along = wall.impact_normal.cross(DVec3::Z);
            let along = if along.dot(forward) < 0.0 { -along } else { along };
            self.wanted_yaw = yaw_of(along).rem_euclid(360.0);
            return false;
        }
        let Some(settings) = &character.settings().abilities.wall_run else { return false };
        let side = forward.cross(DVec3::Z);
        let to_wall = [side, -side].into_iter().find(|&towards| {
            let hit = world.cast_ray(eye, towards * WALL_BESIDE);
            hit.is_some_and(|hit| settings.is_wall(hit.impact_normal))
        });
        if let Some(to_wall) = to_wall {
            self.to_wall = to_wall;
            self.intent = Intent::WallRun(RUN_UP, random.random_bool(0.5));
            // Sometimes for longer than the ability lasts, and then some.
            self.seconds_left = RUN_UP + random.random_range(0.3..3.2);
        }
        to_wall.is_some()
    }
}
