//! One pawn's timestamps: which moves count, how much time each stands for, and signs of loss.

use serde::{Deserialize, Serialize};
use surefoot_sim::{MoveClock, NetworkSettings};

use crate::{ClientMove, MoveKind};

/// No clock of a running game passes this, in seconds. An f32 counts only whole seconds there.
const LAST_TIMESTAMP: f32 = 1e7;

/// A rejected move this close behind the clock is a resend or was overtaken, in seconds.
const RESEND_AGE: f32 = 2.0;

/// After this long on a clock of its own, a client is taken to have a new pawn, in seconds.
const RESYNC_AFTER: f32 = 1.0;

/// The most of a new pawn's play that can overtake a move of the pawn before it, in seconds.
const OVERTAKEN_BY: f32 = 0.5;
/// A new pawn's clock that leaps further, in seconds, may be the last pawn's instead.
const LEAP: f32 = 0.3;

/// The most client seconds that a clock which has started again runs in a real one.
const FASTEST_STRAYS: f64 = 4.0;

/// A move this many times as long as the usual one probably spans a lost one.
const LOSS_RATIO: f32 = 1.5;

/// Frames are combined into moves of up to this many send intervals.
const COMBINED: f32 = 2.2;

/// A Δt that the server reports under this share of the client's is more than a rounding of it.
const WITHHELD: f32 = 0.9;

/// Weight of each move in the usual move's length.
const SMOOTHING: f32 = 0.1;

/// The longest Δt that is simulated, in seconds, which bounds the work for one move.
pub(crate) const LONGEST_DELTA: f32 = 10.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timeline {
    clock: MoveClock,
    phase: Phase,
    /// The first timestamp of an unbroken run that fits nowhere near the clock.
    stray_since: Option<f32>,
    /// In seconds.
    usual_move: f32,
    /// The last timestamp of the pawn before this one, while its moves may still arrive.
    former: Option<f32>,
    /// When the move of `stray_since` arrived, on the server's clock in seconds.
    #[serde(default)]
    stray_arrival: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    #[default]
    Unknown,
    Spawned,
    Running,
}

/// Where a move falls in time.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Timing {
    /// No clock can show its timestamp.
    Impossible,
    /// It starts the clock, so how long it lasted is unknown.
    First,
    /// It starts the clock anew, after this many seconds on a clock that the server ignores.
    Restarted(f32),
    /// The server has had it, or a later one, already.
    Resent,
    /// It fits nowhere near the clock, so the server ignores it.
    Stray,
    Accepted(Interval),
}

/// The time that an accepted move stands for, in seconds.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Interval {
    /// On the client's clock.
    pub(crate) elapsed: f32,
    /// What the server simulates, and what the client did. A server may withhold some of it.
    pub(crate) delta: f32,
    pub(crate) on_client: f32,
    /// Whether `elapsed` is more than the engine runs in one move.
    pub(crate) is_capped: bool,
    /// Whether moves before it seem to have been lost.
    pub(crate) lossy: bool,
    /// The same, beyond what a client that combines its frames can look like.
    pub(crate) surely_lossy: bool,
    /// Whether it is much shorter than usual. A lost move can hide among such moves.
    pub(crate) is_short: bool,
    /// Whether the client's clock was reset on the way.
    pub(crate) reset: bool,
}

impl Timeline {
    /// The last accepted timestamp, in seconds.
    pub(crate) fn last(&self) -> f32 {
        self.clock.last()
    }

    /// The first timestamp of the run that fits nowhere near the clock, if one is going on.
    pub(crate) fn stray_since(&self) -> Option<f32> {
        self.stray_since
    }

    pub(crate) fn dilation(&self) -> f32 {
        self.clock.dilation()
    }

    pub(crate) fn set_dilation(&mut self, dilation: f32) {
        self.clock.set_dilation(dilation);
    }

    pub(crate) fn spawn(&mut self) {
        self.former = (self.phase == Phase::Running).then_some(self.clock.last()).or(self.former);
        (self.phase, self.usual_move) = (Phase::Spawned, 0.0);
        self.clock.set_last(0.0);
    }

    pub(crate) fn forget(&mut self) {
        self.phase = Phase::Unknown;
    }

    /// `is_at_pawn` says that the move claims a place near the present pawn, and so is its own.
    /// `queue` is how long its moves have lately waited, in seconds: one may overtake all of those.
    pub(crate) fn admit(
        &mut self,
        received: &ClientMove<'_>,
        network: &NetworkSettings,
        is_at_pawn: bool,
        queue: f32,
    ) -> Timing {
        let timestamp = received.timestamp;
        let running = self.phase == Phase::Running;
        if !timestamp.is_finite() || timestamp < 0.0 || (running && timestamp > LAST_TIMESTAMP) {
            return Timing::Impossible;
        }
        if timestamp > LAST_TIMESTAMP {
            // From the start, it is more likely the time of day in the wrong column than a forgery.
            return Timing::Stray;
        }
        if self.is_former_pawns(timestamp) && !is_at_pawn {
            return Timing::Stray;
        }
        if !(running
            || (self.phase == Phase::Spawned
                && timestamp <= network.min_time_between_time_stamp_resets / 2.0))
        {
            // A move that is sent again may be seconds old, and those would count as gained.
            if received.kind == MoveKind::Old {
                return Timing::Resent;
            }
            self.start_at(timestamp);
            return Timing::First;
        }
        match self.clock.accept(timestamp, network) {
            Ok(tick) => {
                // Until its usual length is known, only the server's cap shows a move to be several.
                let longest =
                    if self.usual_move > 0.0 { LOSS_RATIO * self.usual_move } else { tick.delta };
                let lossy = received.kind == MoveKind::Old || tick.elapsed > longest;
                let combined = COMBINED * network.client_net_send_move_delta_time * self.dilation();
                let surely_lossy =
                    lossy && (received.kind == MoveKind::Old || tick.elapsed > combined);
                let is_short = tick.elapsed * LOSS_RATIO < self.usual_move;
                self.learn(tick.elapsed);
                let delta = received.delta_time.filter(|delta| *delta >= 0.0).unwrap_or(tick.delta);
                let delta = delta.min(LONGEST_DELTA);
                Timing::Accepted(Interval {
                    elapsed: tick.elapsed,
                    delta,
                    on_client: if delta < WITHHELD * tick.delta { tick.delta } else { delta },
                    is_capped: tick.elapsed > tick.delta,
                    lossy,
                    surely_lossy,
                    is_short,
                    reset: tick.reset,
                })
            }
            Err(_) => self.reject(received, network, queue),
        }
    }

    fn is_former_pawns(&mut self, timestamp: f32) -> bool {
        let last = self.clock.last();
        self.former = self.former.filter(|_| last <= OVERTAKEN_BY);
        self.former.is_some_and(|former| {
            let continues = self.phase == Phase::Spawned && timestamp > former;
            (timestamp - former).abs() <= RESEND_AGE && (continues || timestamp - last > LEAP)
        })
    }

    fn start_at(&mut self, timestamp: f32) {
        self.clock.set_last(timestamp);
        (self.phase, self.stray_since) = (Phase::Running, None);
    }

    fn learn(&mut self, elapsed: f32) {
        (self.phase, self.stray_since) = (Phase::Running, None);
        self.usual_move = if self.usual_move > 0.0 {
            // A long gap must not hide the losses that follow it.
            self.usual_move + (elapsed.min(2.0 * self.usual_move) - self.usual_move) * SMOOTHING
        } else {
            elapsed
        };
    }

    fn reject(
        &mut self,
        received: &ClientMove<'_>,
        network: &NetworkSettings,
        queue: f32,
    ) -> Timing {
        let timestamp = received.timestamp;
        let period = network.min_time_between_time_stamp_resets;
        let behind = self.clock.last() - timestamp;
        let is_recent = |age: f32| (-RESEND_AGE..=RESEND_AGE + queue).contains(&age);
        if received.kind == MoveKind::Old || is_recent(behind) || is_recent(behind + period) {
            return Timing::Resent;
        }
        let since = self.stray_since.filter(|&since| since <= timestamp).unwrap_or(timestamp);
        if since == timestamp {
            self.stray_arrival = received.server_time;
        }
        self.stray_since = Some(since);
        // Moves that come in a burst have been overtaken, and are no clock that is running now.
        let real = received.server_time.zip(self.stray_arrival).map(|(now, first)| now - first);
        if real.is_some_and(|real| FASTEST_STRAYS * real < f64::from(timestamp - since - LEAP)) {
            return Timing::Resent;
        }
        if timestamp - since < RESYNC_AFTER {
            return Timing::Stray;
        }
        self.start_at(timestamp);
        Timing::Restarted(timestamp - since)
    }
}
