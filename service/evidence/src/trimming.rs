//! Cuts a clip down to the seconds around its incident, and measures the link there.

use std::sync::Arc;

use surefoot_judge::Judgement;
use surefoot_proto::v1::{self as wire, NetworkConditions};
use surefoot_sim::Level;

use crate::clip::{Clip, Step};
use crate::solo::Solo;
use crate::{Result, unreadable};

/// How much a clip holds on either side of the first violation, in seconds.
pub const WINDOW: f64 = 5.0;

/// The same in moves, for a client whose clock stands still. It is the window at 500 a second.
const MOST_MOVES: usize = 2_500;

/// A move that stands for this much more than the wait for it has a leap in its clock, in seconds.
const LEAP: f64 = 0.5;

/// A clip, and what the database keeps beside it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Cut {
    /// The player's account id.
    pub player: String,
    /// The incident's number.
    pub number: u32,
    /// How many moves it holds.
    pub moves: u32,
    /// Whether it has the whole window after the violation, or all until the player left.
    pub is_whole: bool,
    /// The player's link during it.
    pub network: NetworkConditions,
    /// The clip's bytes.
    pub content: Vec<u8>,
}

/// Gives moves a time that runs on evenly, whatever the client does to its timestamps.
#[derive(Default)]
pub(crate) struct Stopwatch {
    /// In seconds since the first move.
    now: f64,
    last_arrival: Option<f64>,
    /// Time given to moves that the clock did not take, which the next that it does take includes.
    lent: f64,
}

/// A move's place in time, in seconds.
#[derive(Clone, Copy)]
pub(crate) struct Beat {
    pub(crate) time: f64,
    /// Since the move before it arrived, if arrivals are timed.
    pub(crate) wait: Option<f64>,
}

impl Stopwatch {
    pub(crate) fn tick(&mut self, step: &Step, judgement: &Judgement) -> Beat {
        let arrival = step.event().map(|it| it.server_time).filter(|&time| time != 0.0);
        let wait = arrival.zip(self.last_arrival).map(|(now, last)| (now - last).max(0.0));
        self.last_arrival = arrival;
        let played = f64::from(judgement.played);
        if played > 0.0 {
            let played = (played - std::mem::take(&mut self.lent)).max(0.0);
            self.now += wait.filter(|wait| played > wait + LEAP).unwrap_or(played);
        } else {
            let wait = wait.unwrap_or_default().min(LEAP);
            (self.now, self.lent) = (self.now + wait, self.lent + wait);
        }
        Beat { time: self.now, wait }
    }
}

struct Timed {
    /// Its place among the steps.
    step: usize,
    beat: Beat,
    judgement: Judgement,
}

pub(crate) fn trim(whole: &Clip, number: u32, level: Option<Arc<Level>>) -> Result<Cut> {
    let moves = time_moves(whole, level.clone())?;
    let breach = moves.iter().position(|it| it.step == whole.breach as usize);
    let breach = breach.ok_or_else(|| unreadable("the violation is no move"))?;
    let moment = moves[breach].beat.time;
    let first = moves.partition_point(|it| it.beat.time < moment - WINDOW);
    // One move more on either side, so that a long silence shows.
    let first = first.saturating_sub(1).max(breach.saturating_sub(MOST_MOVES));
    let end = moves.partition_point(|it| it.beat.time < moment + WINDOW).min(breach + MOST_MOVES);
    let kept = &moves[first..moves.len().min(end + 1)];
    let from = first.checked_sub(1).map_or(0, |before| moves[before].step + 1);
    let to = kept.last().map_or(from, |last| last.step + 1);

    let mut solo = Solo::new(whole, level)?;
    whole.steps[..from].iter().try_for_each(|step| solo.take(step).map(drop))?;
    let start = solo.judge().checkpoint_of(&whole.player);
    let profile = solo.profile().to_owned();
    let steps = &whole.steps[from..to];
    steps.iter().try_for_each(|step| solo.take(step).map(drop))?;
    let incident = solo.news_of(number);
    let incident = incident.ok_or_else(|| unreadable("the incident needs the other players"))?;
    let round_trip = solo.id().and_then(|id| solo.judge().round_trip(id));

    let clip = Clip {
        profile,
        start: serde_json::to_string(&start).map_err(unreadable)?,
        steps: steps.to_vec(),
        breach: whole.breach - from as u32,
        incident: serde_json::to_string(&incident).map_err(unreadable)?,
        validator: whole.validator.clone(),
        player: whole.player.clone(),
        profiles: whole.profiles.clone(),
        ..*whole
    };
    Ok(Cut {
        player: whole.player.clone(),
        number,
        moves: kept.len() as u32,
        is_whole: end < moves.len() || whole.steps[to..].iter().any(Step::is_leave),
        network: conditions(whole, kept, round_trip),
        content: clip.to_bytes(),
    })
}

fn time_moves(clip: &Clip, level: Option<Arc<Level>>) -> Result<Vec<Timed>> {
    let (mut solo, mut stopwatch) = (Solo::new(clip, level)?, Stopwatch::default());
    let mut moves = Vec::new();
    for (place, step) in clip.steps.iter().enumerate() {
        if let Some(judgement) = solo.take(step)? {
            moves.push(Timed { step: place, beat: stopwatch.tick(step, &judgement), judgement });
        }
    }
    Ok(moves)
}

fn conditions(clip: &Clip, moves: &[Timed], round_trip: Option<f32>) -> NetworkConditions {
    let is_new = |it: &&Timed| {
        let kind = clip.steps[it.step].sent_move().map(wire::Move::kind);
        !matches!(kind, Some(wire::MoveKind::Old | wire::MoveKind::Pending))
    };
    let claims = moves.iter().filter(is_new).count().max(1);
    let losses = moves.iter().filter(|it| it.judgement.follows_loss).count().min(claims);
    let later = moves.get(1..).unwrap_or_default();
    let seconds = moves.first().zip(moves.last()).map_or(0.0, |(a, b)| b.beat.time - a.beat.time);
    NetworkConditions {
        round_trip: round_trip.map_or(0.0, f64::from),
        loss: losses as f64 / claims as f64,
        longest_silence: later.iter().filter_map(|it| it.beat.wait).fold(0.0, f64::max),
        move_rate: if seconds > 0.0 { later.len() as f64 / seconds } else { 0.0 },
    }
}
