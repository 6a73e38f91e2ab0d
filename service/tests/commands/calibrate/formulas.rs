//! Players on a flat floor, from the engine's formulas. They share no code with the simulation.

use std::f64::consts::TAU;
use std::fmt::Write;

/// What a game has tuned, under the names of `[movement]`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Game {
    pub(super) max_walk_speed: f64,
    pub(super) max_acceleration: f64,
    pub(super) ground_friction: f64,
    pub(super) jump_z_velocity: f64,
    pub(super) gravity_z: f64,
    pub(super) capsule_half_height: f64,
    pub(super) braking_deceleration_walking: f64,
    pub(super) air_control: f64,
}

pub(super) const STOCK: Game = Game {
    max_walk_speed: 600.0,
    max_acceleration: 2048.0,
    ground_friction: 8.0,
    jump_z_velocity: 420.0,
    gravity_z: -980.0,
    capsule_half_height: 88.0,
    braking_deceleration_walking: 2048.0,
    air_control: 0.05,
};

impl Game {
    pub(super) fn values(&mut self) -> [(&'static str, &mut f64); 8] {
        [
            ("max_walk_speed", &mut self.max_walk_speed),
            ("max_acceleration", &mut self.max_acceleration),
            ("ground_friction", &mut self.ground_friction),
            ("jump_z_velocity", &mut self.jump_z_velocity),
            ("gravity_z", &mut self.gravity_z),
            ("capsule_half_height", &mut self.capsule_half_height),
            ("braking_deceleration_walking", &mut self.braking_deceleration_walking),
            ("air_control", &mut self.air_control),
        ]
    }
}

/// A number from 0 to 1, by a linear congruential generator.
pub(super) fn draw(seed: &mut u64) -> f64 {
    *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    (*seed >> 11) as f64 / (1_u64 << 53) as f64
}

type Flat = [f64; 2];

fn length([x, y]: Flat) -> f64 {
    x.hypot(y)
}

fn resized(vector: Flat, to: f64) -> Flat {
    vector.map(|part| part * to / length(vector).max(1e-12))
}

#[derive(Clone, Copy, Default)]
struct Runner {
    at: Flat,
    velocity: Flat,
    /// Above its standing height.
    height: f64,
    climb: Option<f64>,
}

impl Runner {
    /// One move of at most 50 ms.
    fn step(&mut self, game: &Game, input: Flat, jumps: bool, mut seconds: f64) {
        if jumps && self.climb.is_none() {
            self.climb = Some(game.jump_z_velocity);
        }
        if let Some(climb) = self.climb {
            let gravity = -game.gravity_z;
            let to_floor =
                (climb + (climb * climb + 2.0 * gravity * (self.height + 2.15)).sqrt()) / gravity;
            let airborne = seconds.min(to_floor);
            let (before, boost) =
                (self.velocity, if length(self.velocity) < 25.0 { 2.0 } else { 1.0 });
            self.push(game, input, (game.air_control * boost).min(1.0) * airborne);
            self.at = [0, 1].map(|i| self.at[i] + before[i].midpoint(self.velocity[i]) * airborne);
            self.height += climb * airborne - gravity * airborne * airborne / 2.0;
            self.climb = Some(climb - gravity * airborne);
            if airborne == seconds {
                return;
            }
            (self.height, self.climb, seconds) = (0.0, None, seconds - airborne);
        }
        if input == [0.0; 2] {
            self.brake(game, seconds);
        } else {
            let (aimed, grip) =
                (resized(input, length(self.velocity)), (game.ground_friction * seconds).min(1.0));
            self.velocity = [0, 1].map(|i| self.velocity[i] + (aimed[i] - self.velocity[i]) * grip);
            self.push(game, input, seconds);
        }
        self.at = [0, 1].map(|i| self.at[i] + self.velocity[i] * seconds);
    }

    fn push(&mut self, game: &Game, input: Flat, seconds: f64) {
        let pushed = [0, 1].map(|i| self.velocity[i] + input[i] * seconds);
        self.velocity = resized(pushed, length(pushed).min(game.max_walk_speed));
    }

    fn brake(&mut self, game: &Game, mut seconds: f64) {
        let mut speed = length(self.velocity);
        while seconds > 0.0 {
            let step = if seconds > 1.0 / 33.0 { seconds / 2.0 } else { seconds };
            speed -=
                (2.0 * game.ground_friction * speed + game.braking_deceleration_walking) * step;
            seconds -= step;
        }
        self.velocity = resized(self.velocity, if speed > 10.0 { speed } else { 0.0 });
    }
}

/// What the players do, and what becomes of their packets.
#[derive(Clone, Copy)]
pub(super) struct Session {
    pub(super) seed: u64,
    pub(super) seconds: f64,
    pub(super) loss: f64,
    pub(super) jumps: bool,
    /// If not, they only run along +X and stop.
    pub(super) turns: bool,
}

pub(super) const ROUGH: Session =
    Session { seed: 1, seconds: 20.0, loss: 0.1, jumps: true, turns: true };

/// A log of four players at 30 to 240 frames a second, each frame up to 30% off that rate.
pub(super) fn log(game: &Game, session: Session) -> String {
    let mut log = "player,timestamp,accel_x,accel_y,flags,x,y,z,mode\n".to_owned();
    let mut seed = session.seed;
    for rate in [30.0, 60.0, 144.0, 240.0] {
        let (mut runner, mut clock) = (Runner::default(), 0.0_f32);
        let (mut input, mut next_change) = ([0.0; 2], 0.0);
        while f64::from(clock) < session.seconds {
            let before = clock;
            clock += ((0.7 + 0.6 * draw(&mut seed)) / rate) as f32;
            let mut jumps = false;
            if clock > next_change {
                next_change = clock + 0.3 + draw(&mut seed) as f32;
                let angle = if session.turns { TAU * draw(&mut seed) } else { 0.0 };
                let strength = if draw(&mut seed) < 0.3 { 0.0 } else { game.max_acceleration };
                input = [angle.cos(), angle.sin()].map(|it| (it * strength * 10.0).round() / 10.0);
                jumps = session.jumps && runner.climb.is_none() && draw(&mut seed) < 0.25;
            }
            runner.step(game, input, jumps, f64::from(clock - before));
            // At 10% loss, a correction moves the client about once in two seconds.
            if draw(&mut seed) < 5.0 * session.loss / rate {
                runner.at = runner.at.map(|it| it + 20.0 * (draw(&mut seed) - 0.5));
            }
            if draw(&mut seed) >= session.loss {
                let ([ax, ay], [x, y], flags) = (input, runner.at, u8::from(jumps));
                let z = runner.height + game.capsule_half_height + 2.15;
                let mode = if runner.climb.is_some() { "falling" } else { "walking" };
                writeln!(log, "at{rate},{clock},{ax},{ay},{flags},{x:.2},{y:.2},{z:.2},{mode}")
                    .unwrap();
            }
        }
    }
    log
}
