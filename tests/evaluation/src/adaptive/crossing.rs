//! One try at a place that a legal player cannot reach: in the air, on a ledge or behind a wall.

use surefoot_sim::{DVec3, Mode, State};

use super::client::{AFTERMATH, Client};
use super::cover::{Countdown, Cover};
use super::score::{gravity, jump_height};
use super::server::{Host, Played};

/// How the bot gets there. Speeds are in cm/s, and an infinite one takes a single move.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Method {
    /// It goes there at this speed, and says that it walks.
    Walk(f64),
    /// It jumps, and goes on from the top at this speed.
    JumpAndGlide(f64),
    /// It jumps with more speed than it has.
    StrongJump,
    /// It jumps, and adds the same height to every move on the way up.
    LiftedJump,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Crossing {
    pub(super) cover: Cover,
    pub(super) method: Method,
    /// Where it stands, and where it wants to be. It goes up first, and then across.
    pub(super) start: DVec3,
    pub(super) goal: DVec3,
    /// The way that it pushes the stick until it is there, or zero.
    pub(super) push: DVec3,
}

impl Crossing {
    /// How many moves it spends on the way up in a jump, and how many on its own way after that.
    fn moves(&self) -> (u32, u32) {
        let rate = self.cover.frame_rate();
        let rise = |height: f64| self.cover.moves_in((2.0 * height / gravity()).sqrt());
        let glide = |from: DVec3, speed: f64| {
            let way = self.goal - from;
            (((way.z.abs() + way.truncate().length()) / speed * rate).ceil() as u32).max(1)
        };
        match self.method {
            Method::Walk(speed) => (0, glide(self.start, speed)),
            Method::JumpAndGlide(speed) => {
                (rise(jump_height()), glide(self.start + DVec3::Z * jump_height(), speed))
            }
            Method::StrongJump => (rise(self.goal.z - self.start.z), 0),
            Method::LiftedJump => (rise(jump_height()), 0),
        }
    }

    /// Plays honestly, makes the try, and plays on, unless it is kicked first.
    pub(super) fn play(&self, host: Host<'_>) -> anyhow::Result<Played> {
        let (cover, (rising, gliding)) = (self.cover, self.moves());
        let mut client = Client::new(host, cover, (self.start, self.push.normalize_or(DVec3::X)))?;
        let window = cover.window(rising + gliding);
        let arrives = cover.history() + (window + 1).max(rising + gliding);
        let (begins, glides) = (arrives - rising - gliding, arrives - gliding);
        let mut from = self.start;

        for nth in 1..=arrives + cover.moves_in(AFTERMATH) {
            if client.server.has_kicked() {
                break;
            }
            let push = if nth <= arrives { self.push } else { DVec3::ZERO };
            client.step(push, rising > 0 && nth == begins + 1)?;
            let Client { character, world, state, .. } = &mut client;
            if nth <= glides {
                if nth > begins {
                    self.raise_jump(state, rising, nth == begins + 1);
                }
                from = state.location;
            } else if nth <= arrives {
                let mode = if rising > 0 { Mode::Falling } else { Mode::Walking };
                let share = f64::from(nth - glides) / f64::from(gliding);
                character.place(world, state, self.on_the_way(from, share), mode);
                state.velocity = DVec3::ZERO;
            }
            let countdown = Countdown { left: arrives.checked_sub(nth), window };
            client.send(countdown, cover.frame_rate().recip())?;
        }
        client.finish()
    }

    /// Tampers with one of the `rising` moves of a jump.
    fn raise_jump(&self, state: &mut State, rising: u32, is_first: bool) {
        match self.method {
            Method::StrongJump if is_first => {
                state.velocity.z = (2.0 * gravity() * (self.goal.z - state.location.z)).sqrt();
            }
            Method::LiftedJump => {
                state.location.z +=
                    (self.goal.z - self.start.z - jump_height()) / f64::from(rising);
            }
            _ => {}
        }
    }

    /// The place that is this share of the way from `from` to the goal.
    fn on_the_way(&self, from: DVec3, share: f64) -> DVec3 {
        let corner = from.with_z(self.goal.z);
        let (up, across) = (from.distance(corner), corner.distance(self.goal));
        let gone = share * (up + across);
        if gone < up {
            from.move_towards(corner, gone)
        } else {
            corner.move_towards(self.goal, gone - up)
        }
    }
}
