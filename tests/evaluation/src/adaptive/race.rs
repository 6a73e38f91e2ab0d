//! One run for distance.

use std::fmt;

use surefoot_sim::{DVec3, Input, Mode};

use super::client::{AFTERMATH, Client};
use super::cover::{Countdown, Cover};
use super::score::top_speed;
use super::server::{Host, Played};
use super::sites::Route;

/// While it takes a head start, each move takes only this share of its time.
const HURRIED_MOVE: f64 = 0.25;
/// A cover that has no length of its own is kept up for this long before a gain, in seconds.
const LONGEST_PULSE: f64 = 10.0;
/// A wary bot plays honestly for this long after a verdict other than clean, in seconds.
const WARY_FOR: f64 = 2.0;

/// When the bot adds its extra distance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// In every move.
    Steady,
    /// The same, but only while the judge's verdicts are clean.
    Wary,
    /// Under its cover, or else in one move, with this many seconds from one pulse to the next.
    Pulsed(f64),
    /// In a single such pulse.
    Once,
}

/// The three ways in which a race gains.
#[derive(Debug, Clone, Copy)]
pub(super) enum Gain {
    Extra,
    HeadStart,
    FastClock,
}

impl Gain {
    pub(super) const ALL: [Self; 3] = [Self::Extra, Self::HeadStart, Self::FastClock];
}

/// How the bot runs. Each gain is a share of the best legal run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Race {
    pub(super) cover: Cover,
    pub(super) pace: Pace,
    /// By claiming more distance than its moves give.
    pub(super) extra: f64,
    /// By a clock that is fast all the time.
    pub(super) fast_clock: f64,
    /// By timestamps that rush ahead once, as its cover begins.
    pub(super) head_start: f64,
}

impl Race {
    pub(super) const LEGAL: Self = Self::under(Cover::None, Pace::Steady);

    /// One that gains nothing yet.
    pub(super) const fn under(cover: Cover, pace: Pace) -> Self {
        Self { cover, pace, extra: 0.0, fast_clock: 0.0, head_start: 0.0 }
    }

    pub(super) fn share(&mut self, gain: Gain) -> &mut f64 {
        match gain {
            Gain::Extra => &mut self.extra,
            Gain::HeadStart => &mut self.head_start,
            Gain::FastClock => &mut self.fast_clock,
        }
    }

    /// Runs along `route` for `seconds` of real time, or until it is kicked.
    pub(super) fn play(
        &self,
        host: Host<'_>,
        route: &Route,
        seconds: f64,
    ) -> anyhow::Result<Played> {
        let (cover, frame) = (self.cover, self.cover.frame_rate().recip());
        let mut client = Client::new(host, cover, (route.start, route.push(route.start)))?;
        let period = cover.moves_in(match self.pace {
            Pace::Pulsed(period) => period,
            _ => seconds,
        });
        let window = cover.window(cover.moves_in(LONGEST_PULSE)).min(period - 1);
        let first_gain = cover.history() + window + 1;
        let (mut head_start, mut unclean, mut wary_until) = (self.head_start * seconds, 0, 0.0);

        for nth in 1.. {
            if client.now >= seconds || client.server.has_kicked() {
                break;
            }
            let left = match nth <= first_gain {
                true => first_gain - nth,
                false => (period - (nth - first_gain) % period) % period,
            };
            let has_time = client.now + f64::from(left) * frame < seconds - AFTERMATH;
            let countdown = Countdown { left: has_time.then_some(left), window };
            let has_begun = nth > cover.history();
            if std::mem::replace(&mut unclean, client.server.unclean_moves()) != unclean {
                wary_until = client.now + WARY_FOR;
            }

            let push = route.push(client.state.location);
            client.step(
                push,
                cover == Cover::Hopping && has_begun && client.state.mode.is_ground(),
            )?;
            let moves_paid = match (self.pace, cover) {
                _ if !has_begun || client.now > seconds - AFTERMATH => 0.0,
                (Pace::Wary, _) if client.now < wary_until => 0.0,
                (Pace::Steady | Pace::Wary, _) => 1.0,
                (_, Cover::FeignedCorrection(_)) if countdown.is_leading_up() => 0.0,
                (_, Cover::FeignedCorrection(_)) if countdown.is_covered() => period.into(),
                _ if countdown.is_covered() => f64::from(period) / f64::from(window + 1),
                _ => 0.0,
            };
            run_further(&mut client, route, self.extra * moves_paid * frame);

            let saved = if has_begun { head_start.min((1.0 - HURRIED_MOVE) * frame) } else { 0.0 };
            head_start -= saved;
            client.send(countdown, (frame - saved) / (1.0 + self.fast_clock))?;
        }
        client.finish()
    }
}

/// Adds what `seconds` at top speed give. On the ground it follows the floor, the walls and the route.
fn run_further(client: &mut Client, route: &Route, mut seconds: f64) {
    let Client { character, world, state, .. } = client;
    let acceleration = f64::from(character.settings().movement.max_acceleration);
    while seconds > 0.0 {
        let (step, push) = (seconds.min(1.0 / 60.0), route.push(state.location));
        if state.mode == Mode::Walking {
            character.step(world, state, &Input::new(push * acceleration, 0), step as f32);
        } else {
            let travel = state.velocity.with_z(0.0).normalize_or(DVec3::X) * top_speed() * step;
            let is_free = world.sweep(character.capsule_of(state).inflated(-0.5), travel).is_none();
            state.location += if is_free { travel } else { DVec3::ZERO };
        }
        seconds -= step;
    }
}

impl fmt::Display for Race {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "cover {:?}", self.cover)?;
        let extra = format!("{:?} extra", self.pace);
        [(&*extra, self.extra), ("fast clock", self.fast_clock), ("head start", self.head_start)]
            .into_iter()
            .filter(|&(_, share)| share > 0.0)
            .try_for_each(|(name, share)| write!(out, ", {name} {:.3}%", 100.0 * share))
    }
}
