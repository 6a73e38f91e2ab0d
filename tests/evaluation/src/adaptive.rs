//! A cheat that asks the judge itself how much it can get away with.
//!
//! It runs straight over open ground, where the best legal input is known: 600 cm/s. Its claims come
//! from a formula. Under each cover it searches for the most of each trick that goes unflagged.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use surefoot_judge::{ClientMove, Effects, Judge, Profile, ServerEvent, Verdict};
use surefoot_sim::{DAffine3, DVec3, Input, Level, LevelSource, Mode, Settings, Shape};

const TOP_SPEED: f64 = 600.0;
const FRAME: f64 = 1.0 / 60.0;
const STANDING: f64 = 90.15;
/// An honest run-up, after which the race begins, in seconds.
const RUN_UP: f64 = 3.0;
const RACE: f64 = 600.0;
/// What can be had within this long is the one-off allowance, in seconds.
const SPRINT: f64 = 10.0;
/// A run with a greater share of unverified moves has been noticed too.
const MOST_UNVERIFIED: f64 = 0.02;
/// A stock jump lasts this many moves.
const HOP: u32 = 52;

/// What the cheat does to draw on an allowance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cover {
    /// Nothing.
    Plain,
    /// It hops all the way.
    Hopping,
    /// It drops every tenth move, and hops, so that there is loss and contact all the time.
    LosingMoves,
    /// It drops 0.4 s of moves before each leap, and hops.
    Gaps,
    /// A friend runs alongside.
    BesideAPawn,
    /// It hangs back before each leap, so that the leap looks like a correction.
    FeigningCorrections,
}

/// Every cover. Each is a shard.
pub const COVERS: [Cover; 6] = [
    Cover::Plain,
    Cover::Hopping,
    Cover::LosingMoves,
    Cover::Gaps,
    Cover::BesideAPawn,
    Cover::FeigningCorrections,
];

#[derive(Debug, Clone, Copy, Default)]
struct Tricks {
    /// The share by which its clock is fast, and the seconds that it skips at the start.
    clock: f64,
    head_start: f64,
    /// The share that it adds to every step.
    creep: f64,
    /// A leap in cm, and the moves between two.
    leap: f64,
    period: u32,
}

/// The most that went unflagged under one cover.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Loot {
    /// The cover.
    pub cover: Cover,
    /// The greatest lead over the best legal run after 10 s, in cm.
    pub one_off: f64,
    /// The greatest after ten minutes, as a share of that run. The one-off allowance is part of it.
    pub sustained: f64,
}

struct Track {
    level: Arc<Level>,
    profile: Arc<Profile>,
    cover: Cover,
}

impl Track {
    /// The lead after `seconds` of real time, in cm. `None` if the run was flagged.
    fn race(&self, tricks: Tricks, seconds: f64) -> Option<f64> {
        let mut judge = Judge::new(Some(self.level.clone()), Effects::Reported);
        let [cheat, friend] =
            ["cheat", "friend"].map(|name| judge.join(name, self.profile.clone()));
        let has_friend = self.cover == Cover::BesideAPawn;
        if has_friend {
            for (player, y, body) in [(cheat, 0.0, 1), (friend, 150.0, 2)] {
                judge.server_event(
                    player,
                    &ServerEvent::Spawn {
                        location: DVec3::new(0.0, y, STANDING),
                        yaw: 0.0,
                        body: Some(body.into()),
                    },
                );
            }
        }
        let (mut x, mut speed, mut now, mut skipped, mut unverified, mut line) =
            (0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
        for frame in 1u32.. {
            let (time, is_racing) = (f64::from(frame) * FRAME, now >= RUN_UP);
            let phase = frame % tricks.period;
            speed = TOP_SPEED.min(speed + 2048.0 * FRAME);
            x += speed * FRAME + if is_racing { self.extra(tricks, phase) } else { 0.0 };
            let skip = if is_racing { (tricks.head_start - skipped).min(FRAME / 2.0) } else { 0.0 };
            (skipped, now) = (
                skipped + skip,
                now + FRAME / (1.0 + if is_racing { tricks.clock } else { 0.0 }) - skip,
            );
            line = if is_racing { line } else { x - now * TOP_SPEED };
            let is_dropped = match self.cover {
                Cover::LosingMoves => frame % 10 == 9,
                Cover::Gaps => phase + 24 >= tricks.period && tricks.period >= 120,
                _ => false,
            };
            let mut sent = self.claim(frame, x, is_racing);
            (sent.timestamp, sent.server_time) =
                ((time - 240.0 * ((time - 1e-6) / 240.0).floor()) as f32, Some(100.0 + now));
            if !(is_dropped && is_racing) {
                match judge.judge_move(cheat, &sent).verdict {
                    Verdict::Violation(_) => return None,
                    Verdict::Unverified(_) => unverified += FRAME,
                    _ => {}
                }
            }
            if has_friend {
                // The friend's own verdicts do not matter, only that its pawn keeps up.
                sent.location = Some(DVec3::new(x, 150.0, STANDING));
                judge.server_event(friend, &ServerEvent::ClientAuthority(true));
                judge.judge_move(friend, &sent);
            }
            if now >= RUN_UP + seconds {
                break;
            }
        }
        (unverified <= MOST_UNVERIFIED * now).then_some(x - line - now * TOP_SPEED)
    }

    /// What it adds to a move, in cm.
    fn extra(&self, tricks: Tricks, phase: u32) -> f64 {
        let hung_back = if self.cover == Cover::FeigningCorrections { 3.0 } else { 0.0 };
        let leap =
            if phase == 0 { tricks.leap + hung_back * f64::from(tricks.period) } else { 0.0 };
        tricks.creep * TOP_SPEED * FRAME + leap - hung_back
    }

    fn claim(&self, frame: u32, x: f64, is_racing: bool) -> ClientMove<'static> {
        let hops = matches!(self.cover, Cover::Hopping | Cover::LosingMoves | Cover::Gaps)
            && is_racing
            && frame >= 4 * HOP;
        let airborne = if hops { f64::from((frame + 1) % HOP) * FRAME } else { 0.0 };
        let mut sent = ClientMove::default();
        sent.input = Input::new(DVec3::X * 2048.0, u8::from(hops && frame.is_multiple_of(HOP)));
        let location =
            DVec3::new(x, 0.0, STANDING + 420.0 * airborne - 490.0 * airborne * airborne);
        sent.location = Some((location * 100.0).round() / 100.0);
        sent.mode = Some(if airborne > 0.0 { Mode::Falling } else { Mode::Walking });
        sent
    }

    /// Raises one trick as far as it goes unflagged, up to `most`.
    fn push(
        &self,
        tricks: &mut Tricks,
        trick: fn(&mut Tricks) -> &mut f64,
        most: f64,
        seconds: f64,
    ) {
        let (mut safe, mut flagged) = (*trick(tricks), most);
        for _ in 0..12 {
            *trick(tricks) = safe.midpoint(flagged);
            let is_safe = self.race(*tricks, seconds).is_some();
            *(if is_safe { &mut safe } else { &mut flagged }) = *trick(tricks);
        }
        *trick(tricks) = safe;
    }

    /// The greatest lead, in cm. Each order of the tricks is tried, since they share allowances.
    fn best(&self, seconds: f64) -> f64 {
        let mut clock = Tricks { period: 120, ..Tricks::default() };
        self.push(&mut clock, |it| &mut it.clock, 0.1, seconds);
        self.push(&mut clock, |it| &mut it.head_start, 3.0, seconds);
        let mut best = 0.0_f64;
        for (period, leaps_first) in [(120, false), (6, true), (30, true), (120, true), (600, true)]
        {
            let mut tricks = Tricks { period, ..clock };
            if leaps_first {
                self.push(
                    &mut tricks,
                    |it| &mut it.leap,
                    5.0 * f64::from(period).max(40.0),
                    seconds,
                );
            }
            self.push(&mut tricks, |it| &mut it.creep, 0.2, seconds);
            best = best.max(self.race(tricks, seconds).unwrap_or(0.0));
        }
        best
    }
}

/// Searches under one cover. It fails if even a legal run under that cover is flagged.
pub fn search(cover: Cover, minutes: Option<f64>) -> anyhow::Result<Loot> {
    let mut source = LevelSource::default();
    source.place(
        Shape::Box { half_extent: DVec3::new(1e6, 1e4, 50.0) },
        DAffine3::from_translation(DVec3::NEG_Z * 50.0),
    );
    let track = Track {
        level: Arc::new(Level::new(&source)?),
        profile: Arc::new(Profile::new(Settings::default())?),
        cover,
    };
    let seconds = minutes.map_or(RACE, |minutes| 60.0 * minutes);
    let legal = track.race(Tricks { period: 120, ..Tricks::default() }, seconds);
    anyhow::ensure!(
        legal.is_some() || cover == Cover::FeigningCorrections,
        "a legal run was flagged under {cover:?}"
    );
    Ok(Loot {
        cover,
        one_off: track.best(SPRINT),
        sustained: track.best(seconds) / (seconds * TOP_SPEED),
    })
}
