//! `clock`: a client whose clock runs ahead of real time. The engine accepts that by default, and
//! every move of such a client is legal by itself.
//!
//! Moves that come late put the clock behind, and it may catch up as they drain. Only time that was
//! never there counts, or what was held back for longer than the bank.

use serde::{Deserialize, Serialize};
use surefoot_sim::RuleSettings;

use super::Residual;
use crate::cusum::Origin;
use crate::decision::Size;
use crate::timeline::Interval;
use crate::tolerance::IN_FLIGHT;
use crate::{MoveKind, Rule};

/// A silence that is longer is a stall or an outage, in seconds.
const STALL: f64 = 0.25;

/// How fast lateness comes to be taken for a slow clock and not for a queue, in seconds a second.
const LATENESS_FADES: f64 = 0.03;

/// How fast a queue that has drained is forgotten, in seconds a second.
const QUEUE_FADES: f64 = 0.5;

/// Times are in seconds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Clock {
    /// When the last move arrived, on the server's clock.
    last_arrival: Option<f64>,
    /// Whether the next move's timestamp has no relation to the last one's.
    is_restarting: bool,
    /// Whether that is because the server has given the client a new pawn.
    has_spawned: bool,
    first_queue: FirstQueue,
    /// How far the client's clock is ahead. Negative is banked time.
    lead: f64,
    /// The part of a stall that was beyond the bank, which a client may skip right after it, as
    /// after an outage, and the real time since.
    forfeited: f64,
    since_stall: f64,
    /// Since the lead was last 0 or less: when that was, the time gained, and the real time.
    origin: Origin,
    gained: f64,
    real: f64,
    /// A faster dilation that the client may not know to be over, and for how much longer.
    earlier_dilation: Option<(f64, f64)>,
    /// What a freeze of the game server adds to the bank, until its queued moves have been run.
    frozen: f64,
    /// The fastest dilation while the bank has been full. A delay is real time, and holds more play then.
    banked_at: f64,
    /// The part of `gained` that the server did not simulate.
    withheld: f64,
    /// How much later than usual its moves arrive, and the most that they lately did.
    lateness: f64,
    queue: f64,
    /// `lateness` before the last stall and after it, until it shows whether its moves are waiting.
    stall: Option<(f64, f64)>,
}

/// The queue that a client's first moves may have waited in. Times are in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct FirstQueue {
    /// How much of it may be left, and how much has drained.
    left: f64,
    drained: f64,
    /// Real time since the first move.
    watched: f64,
    /// What came on top of it and was taken for a slow clock, though it may drain first.
    #[serde(default)]
    faded: f64,
    /// The most that it can be, if it does not drain in one burst.
    longest: f64,
    /// The longest round trip that was reported at the start.
    round_trip: f64,
}

impl FirstQueue {
    /// A stall's moves arrive within this long. A queue that takes longer is at most `LONGEST`, if
    /// the pawn's moves have been seen from `FROM_SPAWN` on.
    const BURST: f64 = 1.0;
    const LONGEST: f64 = 3.0;
    const FROM_SPAWN: f32 = 0.5;

    /// One that has not begun to drain by this time, at this rate, is only as long as the round
    /// trips were beyond a usual one.
    const DRAINS_WITHIN: f64 = 10.0;
    /// The same where round trips are reported: the engine's ping is a mean over 4 s.
    const SHOWS_WITHIN: f64 = 5.0;
    const SLOWEST_DRAIN: f64 = 0.05;
    const USUAL_ROUND_TRIP: f64 = 0.15;

    /// The part of a `lead` that is only this queue draining, `real` seconds after the last move.
    fn take(&mut self, lead: f64, real: f64, round_trip: Option<f32>) -> f64 {
        self.watched += real;
        if self.watched <= Self::SHOWS_WITHIN {
            let round_trip = self.round_trip.max(round_trip.unwrap_or(0.0).into());
            // The server has seen for itself that the link is full, and a stall may come on top.
            if self.round_trip < Self::LONGEST && round_trip >= Self::LONGEST {
                (self.left, self.longest) =
                    (self.left + Self::LONGEST, self.longest + Self::LONGEST);
            }
            self.round_trip = round_trip;
        }
        let within = if self.round_trip > 0.0 { Self::SHOWS_WITHIN } else { Self::DRAINS_WITHIN };
        let draining = ((self.drained - STALL).max(0.0) + self.faded) / Self::SLOWEST_DRAIN;
        let most = if self.watched <= Self::BURST {
            f64::INFINITY
        } else if self.watched <= within + draining {
            // What came in a burst is no part of it.
            (self.longest - self.drained.min(self.watched)).max(0.0)
        } else {
            (self.round_trip - Self::USUAL_ROUND_TRIP).max(0.0)
        };
        self.left = self.left.min(most);
        let taken = lead.clamp(0.0, self.left);
        (self.left, self.drained) = (self.left - taken, self.drained + taken);
        taken
    }
}

/// One accepted move, as the clock sees it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tick<'a> {
    pub(crate) kind: MoveKind,
    /// On the server's clock, in seconds.
    pub(crate) arrival: Option<f64>,
    pub(crate) interval: &'a Interval,
    pub(crate) dilation: f32,
    /// In seconds, if it is reported.
    pub(crate) round_trip: Option<f32>,
}

impl Clock {
    /// The next move's timestamp has no relation to the last one's.
    pub(crate) fn restart(&mut self) {
        (self.is_restarting, self.lead) = (true, self.lead.min(0.0));
    }

    pub(crate) fn spawn(&mut self) {
        self.restart();
        self.has_spawned = true;
    }

    /// Counts from a move that arrives now. A queue can have grown only while nothing arrived.
    pub(crate) fn start(&mut self, timestamp: f32, arrival: Option<f64>, rules: &RuleSettings) {
        self.restart();
        let Some(arrival) = arrival else { return };
        let unseen = self.last_arrival.map_or(f64::INFINITY, |last| (arrival - last).max(0.0));
        let bank = f64::from(rules.clock.bank);
        let longest =
            if timestamp > FirstQueue::FROM_SPAWN { bank } else { FirstQueue::LONGEST.min(bank) };
        // A new pawn's moves may have waited out a stall together with the last one's.
        let unseen = if std::mem::take(&mut self.has_spawned) { bank } else { unseen };
        let left = (self.first_queue.left + unseen).min(bank);
        self.first_queue = FirstQueue { left, longest, ..FirstQueue::default() };
        (self.last_arrival, self.is_restarting) = (Some(arrival), false);
    }

    pub(crate) fn note_dilation_ended(&mut self, dilation: f32) {
        let earlier = self.earlier_dilation.map_or(0.0, |(earlier, _)| earlier);
        self.earlier_dilation = Some((earlier.max(dilation.into()), IN_FLIGHT.into()));
    }

    pub(crate) fn note_server_freeze(&mut self, seconds: f64) {
        self.frozen = self.frozen.max(seconds);
    }

    /// The most real time that the next move can stand for, in the pawn's seconds.
    pub(crate) fn most_elapsed(&self, arrival: Option<f64>, dilation: f32) -> Option<f64> {
        let rate = self.earlier_dilation.map_or(0.0, |(earlier, _)| earlier).max(dilation.into());
        let is_known = self.last_arrival.and(arrival).is_some() && !self.is_restarting;
        is_known.then(|| self.silence(arrival) * rate + self.forfeited - self.lead.min(0.0))
    }

    /// The time gained since the clock was last not ahead, and the real time that took.
    pub(crate) fn total(&self) -> (f64, f64) {
        if self.lead > 0.0 { (self.gained, self.real) } else { (0.0, 0.0) }
    }

    /// The longest that its moves have lately waited beyond the usual.
    pub(crate) fn queue(&self) -> f32 {
        self.queue as f32
    }

    /// How much later than usual its moves arrive now.
    pub(crate) fn lateness(&self) -> f32 {
        self.lateness as f32
    }

    /// Real time since the last move arrived.
    pub(crate) fn silence(&self, arrival: Option<f64>) -> f64 {
        let last = self.last_arrival.filter(|_| !self.is_restarting);
        arrival.zip(last).map_or(0.0, |(now, last)| (now - last).max(0.0))
    }

    pub(crate) fn measure(
        &mut self,
        origin: &Origin,
        tick: &Tick<'_>,
        rules: &RuleSettings,
    ) -> Option<Residual> {
        // A move with no arrival time is not charged, and its time is banked by the next.
        let arrival = tick.arrival?;
        let Some(last) = self.last_arrival.filter(|_| !self.is_restarting) else {
            self.start(origin.timestamp, tick.arrival, rules);
            return None;
        };
        let [most_lead, drift, bank] =
            [rules.clock.lead, rules.clock.drift, rules.clock.bank].map(f64::from);
        let real = (arrival - last).max(0.0);
        let rate = self.rate(tick.dilation, real);
        self.banked_at = if self.lead < -bank { self.banked_at.max(rate) } else { rate };
        let bank = (bank + self.frozen) * self.banked_at.max(1.0);
        self.last_arrival = Some(arrival.max(last));
        if real < self.frozen {
            self.frozen -= real;
        }
        self.since_stall = if real > STALL { 0.0 } else { self.since_stall + real };
        if self.since_stall > IN_FLIGHT.into() {
            self.forfeited = 0.0;
        }

        let (elapsed, delta) = (f64::from(tick.interval.elapsed), f64::from(tick.interval.delta));
        let skipped = (elapsed - delta).clamp(0.0, self.forfeited);
        self.forfeited -= skipped;
        let gain = elapsed - skipped - real * rate;
        if self.lead <= 0.0 {
            (self.origin, self.gained, self.real, self.withheld) = (*origin, self.lead, 0.0, 0.0);
        }
        self.gained += gain;
        self.real += real;
        self.withheld += elapsed - skipped - delta;
        self.lead += gain - real * drift;
        // A first queue drains only after whatever has been added to it.
        let is_queued = self.lateness > STALL && self.first_queue.watched > FirstQueue::BURST;
        if is_queued && real <= STALL {
            self.first_queue.faded = (self.first_queue.faded + LATENESS_FADES * real).min(bank);
        }
        let drained =
            self.first_queue.take(self.lead, if is_queued { 0.0 } else { real }, tick.round_trip);
        self.lead -= drained;

        self.note_lateness(elapsed - skipped - real * f64::from(tick.dilation), real, bank);
        self.stall.take_if(|_| tick.round_trip.is_none());
        // A server that has run a silent pawn on by itself corrects nothing until it has caught up.
        let catching_up = if real > STALL { real.min(bank) } else { 0.0 };
        let remembered = self.queue - QUEUE_FADES * real;
        // A first queue shows only as it drains, and half of the slowest drain makes up for the fading.
        let first = (remembered + 2.0 * drained * QUEUE_FADES / FirstQueue::SLOWEST_DRAIN)
            .min(self.first_queue.drained - STALL);
        self.queue = remembered.max(self.lateness).max(catching_up).max(first);
        // The moves of a packet arrive together, so only its last shows where the clock stands.
        if tick.kind == MoveKind::New && self.lead < -bank {
            self.forfeited += -bank - self.lead;
            self.lead = -bank;
        }
        (self.lead > most_lead).then(|| {
            self.lead = most_lead;
            self.residual(most_lead)
        })
    }

    /// A move has come `gain` seconds sooner than the one before it, and `real` seconds after it.
    fn note_lateness(&mut self, gain: f64, real: f64, bank: f64) {
        let before = self.stall.map_or(self.lateness, |(before, _)| before);
        self.lateness = (self.lateness - gain - LATENESS_FADES * real).clamp(0.0, bank);
        if real > STALL {
            self.stall = Some((before, self.lateness));
        }
        // Time that does not begin to come back was lost in a hitch. If it is a queue that stands
        // after all, the round trips show it.
        if let Some((before, after)) = self.stall.take_if(|_| self.since_stall > FirstQueue::BURST)
            && (self.lateness - after).abs() < 2.0 * LATENESS_FADES + FirstQueue::SLOWEST_DRAIN
        {
            self.lateness = self.lateness.min(before);
        }
    }

    /// Game seconds that the client may run for each real one.
    fn rate(&mut self, dilation: f32, real: f64) -> f64 {
        let Some((earlier, left)) = self.earlier_dilation else { return dilation.into() };
        self.earlier_dilation = (left > real).then_some((earlier, left - real));
        earlier.max(dilation.into())
    }

    fn residual(&self, limit: f64) -> Residual {
        let (gained, real) = (self.gained, self.real);
        let summary = format!(
            "The client's clock gained {gained:.2} s in {real:.1} s of real time; the limit is {limit:.2} s."
        );
        let kept = Some(gained - self.withheld).filter(|&kept| kept > limit);
        Residual::new(Rule::Clock, Size::Impossible, self.origin, (gained, limit, "s"), summary)
            .worth(gained, kept.or(Some(0.0)))
    }
}
