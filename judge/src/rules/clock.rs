//! `clock`: a client whose clock runs ahead of real time. The engine accepts that by default, and
//! every move of such a client is legal by itself.

use serde::{Deserialize, Serialize};
use surefoot_sim::RuleSettings;

use super::Breach;
use crate::allowance::IN_FLIGHT;
use crate::overdraft::Origin;
use crate::timeline::Interval;
use crate::{MoveKind, Rule};

/// The first moves may have queued up, so what arrives this soon only sets the baseline, in seconds.
const SETTLING: f64 = 0.15;

/// Times are in seconds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// When the last move arrived, on the server's clock.
    last_arrival: Option<f64>,
    /// Real time since the first move.
    watched: f64,
    /// Client time taken up before the baseline was set.
    settled: f64,
    /// How far the client's clock is ahead. Negative is banked time.
    lead: f64,
    /// Time that passed beyond the bank. A client may still skip it, as after an outage.
    forfeited: f64,
    /// Since the lead was last 0 or less: when that was, the time gained, and the real time.
    origin: Origin,
    gained: f64,
    real: f64,
    /// A faster dilation that the client may not know to be over, and for how much longer.
    earlier_dilation: Option<(f64, f64)>,
    /// What a freeze of the game server adds to the bank, until its queued moves have been run.
    #[serde(default)]
    frozen: f64,
    /// The part of `gained` that the server did not simulate.
    #[serde(default)]
    withheld: f64,
}

impl Clock {
    /// The next move's timestamp has no relation to the last one's.
    pub(crate) fn restart(&mut self, arrival: Option<f64>) {
        (self.last_arrival, self.watched, self.settled) = (arrival, 0.0, 0.0);
        self.lead = self.lead.min(0.0);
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
        self.last_arrival
            .and(arrival)
            .map(|_| self.silence(arrival) * rate + self.forfeited - self.lead.min(0.0))
    }

    /// The time gained since the clock was last not ahead, and the real time that took.
    pub(crate) fn total(&self) -> (f64, f64) {
        if self.lead > 0.0 { (self.gained, self.real) } else { (0.0, 0.0) }
    }

    /// Real time since the last move arrived.
    pub(crate) fn silence(&self, arrival: Option<f64>) -> f64 {
        arrival.zip(self.last_arrival).map_or(0.0, |(now, last)| (now - last).max(0.0))
    }

    pub(crate) fn check(
        &mut self,
        origin: &Origin,
        (kind, arrival): (MoveKind, Option<f64>),
        interval: &Interval,
        dilation: f32,
        rules: &RuleSettings,
    ) -> Option<Breach> {
        let [most_lead, drift, bank] =
            [rules.clock.lead, rules.clock.drift, rules.clock.bank].map(f64::from);
        let bank = bank + self.frozen;
        // A move with no arrival time is not charged, and its time is banked by the next.
        let arrival = arrival.filter(|arrival| arrival.is_finite())?;
        let real = self.silence(Some(arrival));
        let last = self.last_arrival.replace(arrival)?;
        self.last_arrival = Some(arrival.max(last));
        self.watched += real;
        if real < self.frozen {
            self.frozen -= real;
        }

        let elapsed = f64::from(interval.elapsed);
        let skipped = (elapsed - f64::from(interval.delta)).clamp(0.0, self.forfeited);
        self.forfeited -= skipped;
        let gain = elapsed - skipped - real * self.rate(dilation, real);
        if self.lead <= 0.0 {
            (self.origin, self.gained, self.real, self.withheld) = (*origin, self.lead, 0.0, 0.0);
        }
        self.gained += gain;
        self.real += real;
        self.withheld += elapsed - skipped - f64::from(interval.delta);
        self.lead += gain - real * drift;

        if self.watched < SETTLING && self.settled < bank {
            self.settled += elapsed;
            self.lead = self.lead.min(0.0);
        }
        // The moves of a packet arrive together, so only its last shows where the clock stands.
        if kind == MoveKind::New && self.lead < -bank {
            self.forfeited += -bank - self.lead;
            self.lead = -bank;
        }
        (self.lead > most_lead).then(|| {
            self.lead = most_lead;
            self.breach(most_lead)
        })
    }

    /// Game seconds that the client may run for each real one.
    fn rate(&mut self, dilation: f32, real: f64) -> f64 {
        let Some((earlier, left)) = self.earlier_dilation else { return dilation.into() };
        self.earlier_dilation = (left > real).then_some((earlier, left - real));
        earlier.max(dilation.into())
    }

    fn breach(&self, limit: f64) -> Breach {
        let (gained, real) = (self.gained, self.real);
        let summary = format!(
            "The client's clock gained {gained:.2} s in {real:.1} s of real time; the limit is {limit:.2} s."
        );
        let kept = Some(gained - self.withheld).filter(|&kept| kept > limit);
        Breach::new(Rule::Clock, self.origin, (gained, limit, "s"), summary)
            .worth(gained, kept.or(Some(0.0)))
    }
}
