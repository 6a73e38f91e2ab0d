//! Gathers honest mismatches into correction episodes, each with its likely cause.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Mode};

use crate::{Cause, Episode};

/// A disagreement that lasts longer is counted as several, in seconds, so that it is reported.
const LONGEST_EPISODE: f32 = 10.0;

/// A cause that lasts, such as a moving base, is the same one if it shows again this soon, in seconds.
const SAME_CAUSE_WITHIN: f32 = 0.5;

/// The longest that an episode waits to see whether it was a cheat's, in seconds.
const LONGEST_HELD: f32 = 30.0;

/// It was not, once no rule has measured anything for this long, in seconds.
const CALM: f32 = 3.0;

/// A cheat disagrees with its server for up to this long before a rule measures it, in seconds.
const SHORTEST_HELD: f32 = 2.0;

/// A claim that disagrees with the server's track for an honest reason.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mismatch {
    pub(crate) cause: Cause,
    pub(crate) location: DVec3,
    pub(crate) mode: Mode,
    /// By how much this claim missed the replay, in cm.
    pub(crate) error: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Episodes {
    open: Option<Open>,
    /// How many have been handed out.
    ended: u32,
    /// Those that have ended, but may yet turn out to be a cheat's, each with its seconds since.
    #[serde(default)]
    held: Vec<(Episode, f32)>,
    /// Seconds since a rule last measured anything.
    #[serde(default)]
    calm_for: f32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Open {
    episode: Episode,
    /// The greatest distance to the server's track, in cm. It is the size only if a snap shows that
    /// the real server was on it.
    separation: f64,
    /// For how long client and server have been apart.
    seconds: f32,
    /// For how many seconds they have agreed again, if they do.
    #[serde(default)]
    settled: Option<f32>,
}

impl Episodes {
    /// Of the disagreement that is going on.
    pub(crate) fn cause(&self) -> Option<Cause> {
        self.open.as_ref().filter(|open| open.settled.is_none()).map(|open| open.episode.cause)
    }

    fn ongoing(&mut self) -> Option<&mut Open> {
        self.open.as_mut().filter(|open| open.settled.is_none())
    }

    pub(crate) fn note_mismatch(&mut self, player: &str, timestamp: f32, mismatch: Mismatch) {
        let Mismatch { cause, location, mode, error } = mismatch;
        if self.open.as_ref().is_some_and(|it| it.settled.is_some() && it.episode.cause != cause) {
            self.end();
        }
        let open = self.open.get_or_insert_with(|| Open {
            episode: Episode {
                player: player.to_owned(),
                number: self.ended,
                cause,
                from: timestamp,
                to: timestamp,
                moves: 0,
                size: 0.0,
                location,
                mode,
                snapped: false,
            },
            separation: 0.0,
            seconds: 0.0,
            settled: None,
        });
        if open.settled.take().is_some() {
            (open.seconds, open.separation) = (0.0, 0.0);
        }
        open.episode.size = open.episode.size.max(error);
    }

    /// Notes a claim that is `distance` cm from the server's track.
    pub(crate) fn note_separation(&mut self, timestamp: f32, distance: f64) {
        if let Some(Open { episode, separation, .. }) = self.ongoing() {
            (episode.to, episode.moves) = (timestamp, episode.moves.saturating_add(1));
            *separation = separation.max(distance);
        }
    }

    pub(crate) fn note_snap(&mut self) {
        if let Some(Open { episode, separation, .. }) = self.ongoing() {
            (episode.snapped, episode.size) = (true, episode.size.max(*separation));
        }
    }

    /// Client and server agree again.
    pub(crate) fn settle(&mut self) {
        let Some(open) = self.ongoing() else { return };
        let Episode { cause, from, to, .. } = open.episode;
        // Each loss and each impulse is a cause of its own.
        let is_single = matches!(cause, Cause::PacketLoss | Cause::ServerImpulse);
        if is_single || !(0.0..LONGEST_EPISODE).contains(&(to - from)) {
            self.end();
        } else {
            open.settled = Some(0.0);
        }
    }

    pub(crate) fn age(&mut self, seconds: f32) {
        let Some(open) = &mut self.open else { return };
        let (elapsed, most) = match &mut open.settled {
            Some(settled) => (settled, SAME_CAUSE_WITHIN),
            None => (&mut open.seconds, LONGEST_EPISODE),
        };
        *elapsed += seconds;
        if *elapsed > most {
            self.end();
        }
    }

    pub(crate) fn end(&mut self) {
        self.held.extend(self.open.take().map(|open| (open.episode, 0.0)));
    }

    /// A rule is measuring something, which may turn out to have caused the disagreements.
    pub(crate) fn hold(&mut self) {
        self.calm_for = 0.0;
    }

    /// Lets `seconds` pass for those that are held, and hands out those that have waited enough.
    pub(crate) fn release(&mut self, seconds: f32, out: &mut Vec<Episode>) {
        self.calm_for = (self.calm_for + seconds).min(CALM);
        self.held.iter_mut().for_each(|(_, age)| *age += seconds);
        let wait = if self.calm_for >= CALM { SHORTEST_HELD } else { LONGEST_HELD };
        while self.held.first().is_some_and(|(_, age)| *age > wait) {
            out.push(Episode { number: self.ended, ..self.held.remove(0).0 });
            self.ended = self.ended.saturating_add(1);
        }
    }

    /// The disagreement was a cheat's doing after all, and says nothing about the game.
    pub(crate) fn discard(&mut self) {
        self.open = None;
        self.held.clear();
    }
}
