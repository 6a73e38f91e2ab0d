//! An honest player's hands: runs about any level, jumps, crouches and takes to the walls.

use rand::RngExt;
use surefoot_sim::{Character, DVec3, Input, Mode, State, Surroundings, heading, yaw_of};

use crate::Random;

/// How fast the view turns, in degrees a second.
const TURN_RATE: f32 = 540.0;
/// How far ahead a wall is noticed, in cm.
const LOOK_AHEAD: f64 = 160.0;
/// A wall this close to the side invites a wall run, in cm.
const WALL_BESIDE: f64 = 90.0;
/// From the jump to pressing the wall-run button, in seconds.
const RUN_UP: f32 = 0.2;

/// What the player is doing until they next change their mind.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Intent {
    Run,
    /// With the stick pushed this share of the way.
    Stroll(f64),
    /// With the input this many degrees off the view.
    Strafe(f32),
    Hop,
    Sneak,
    Rest,
    /// With the run-up's seconds left, and whether it ends in a jump off the wall.
    WallRun(f32, bool),
}

#[derive(Debug)]
pub(crate) struct Roamer {
    intent: Intent,
    seconds_left: f32,
    yaw: f32,
    wanted_yaw: f32,
    /// A button must come up between two presses.
    jumped: bool,
}

impl Roamer {
    pub(crate) fn facing(yaw: f32) -> Self {
        Self { intent: Intent::Run, seconds_left: 1.0, yaw, wanted_yaw: yaw, jumped: false }
    }

    /// The input for a frame of `seconds`.
    pub(crate) fn input(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        state: &State,
        random: &mut Random,
        seconds: f32,
    ) -> Input {
        let grounded = state.mode == Mode::Walking;
        let mut happens = |per_second: f32| random.random::<f32>() < per_second * seconds;
        let (looks, feels_like_jumping) = (happens(6.0), happens(0.15));
        let mut jumps = grounded && (feels_like_jumping || self.intent == Intent::Hop);

        self.seconds_left -= seconds;
        if self.seconds_left <= 0.0 {
            jumps |= matches!(self.intent, Intent::WallRun(_, true));
            self.change_mind(random);
        } else if looks && grounded && self.intent == Intent::Run {
            jumps |= self.look_around(character, world, state.location, random);
        }
        let turn = (self.wanted_yaw - self.yaw + 540.0).rem_euclid(360.0) - 180.0;
        self.yaw =
            (self.yaw + turn.clamp(-TURN_RATE * seconds, TURN_RATE * seconds)).rem_euclid(360.0);

        self.jumped = jumps && !self.jumped;
        let wall_flag = character.settings().abilities.wall_run.as_ref().map_or(0, |run| run.flag);
        let (push, flags) = match &mut self.intent {
            Intent::Run | Intent::Hop => (heading(self.yaw), 0),
            Intent::Stroll(share) => (heading(self.yaw) * *share, 0),
            Intent::Strafe(angle) => (heading(self.yaw + *angle), 0),
            Intent::Sneak => (heading(self.yaw), Input::CROUCH),
            Intent::Rest => (DVec3::ZERO, 0),
            Intent::WallRun(run_up, _) => {
                *run_up -= seconds;
                (heading(self.yaw), if *run_up <= 0.0 { wall_flag } else { 0 })
            }
        };
        let acceleration = push * f64::from(character.settings().movement.max_acceleration);
        Input::new(acceleration, flags | if self.jumped { Input::JUMP } else { 0 }).facing(self.yaw)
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
        let side = forward.cross(DVec3::Z) * WALL_BESIDE;
        let has_wall = [side, -side].into_iter().any(|towards| {
            world.cast_ray(eye, towards).is_some_and(|hit| settings.is_wall(hit.impact_normal))
        });
        if has_wall {
            self.intent = Intent::WallRun(RUN_UP, random.random_bool(0.5));
            // Sometimes for longer than the ability lasts, and then some.
            self.seconds_left = RUN_UP + random.random_range(0.3..3.2);
        }
        has_wall
    }
}
