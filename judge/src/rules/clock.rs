//! `clock`: a client whose clock runs ahead of real time. The engine accepts that by default, and
//! every move of such a client is legal by itself.

use serde::{Deserialize, Serialize};

use super::Breach;
use crate::allowance::{CLOCK_BANK, CLOCK_DRIFT, CLOCK_LEAD, IN_FLIGHT, Origin};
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

    /// Real time since the last move arrived.
    pub(crate) fn silence(&self, arrival: Option<f64>) -> f64 {
        arrival.zip(self.last_arrival).map_or(0.0, |(now, last)| (now - last).max(0.0))
    }

    pub(crate) fn check(
        &mut self,
        origin: Origin,
        (kind, arrival): (MoveKind, Option<f64>),
        interval: &Interval,
        dilation: f32,
    ) -> Option<Breach> {
        // A move with no arrival time is not charged, and its time is banked by the next.
        let arrival = arrival.filter(|arrival| arrival.is_finite())?;
        let real = self.silence(Some(arrival));
        let last = self.last_arrival.replace(arrival)?;
        self.last_arrival = Some(arrival.max(last));
        self.watched += real;

        let elapsed = f64::from(interval.elapsed);
        let skipped = (elapsed - f64::from(interval.delta)).clamp(0.0, self.forfeited);
        self.forfeited -= skipped;
        let gain = elapsed - skipped - real * self.rate(dilation, real);
        if self.lead <= 0.0 {
            (self.origin, self.gained, self.real) = (origin, self.lead, 0.0);
        }
        self.gained += gain;
        self.real += real;
        self.lead += gain - real * CLOCK_DRIFT;

        if self.watched < SETTLING && self.settled < CLOCK_BANK {
            self.settled += elapsed;
            self.lead = self.lead.min(0.0);
        }
        // The moves of a packet arrive together, so only its last shows where the clock stands.
        if kind == MoveKind::New && self.lead < -CLOCK_BANK {
            self.forfeited += -CLOCK_BANK - self.lead;
            self.lead = -CLOCK_BANK;
        }
        (self.lead > CLOCK_LEAD).then(|| {
            self.lead = CLOCK_LEAD;
            self.breach()
        })
    }

    /// Game seconds that the client may run for each real one.
    fn rate(&mut self, dilation: f32, real: f64) -> f64 {
        let Some((earlier, left)) = self.earlier_dilation else { return dilation.into() };
        self.earlier_dilation = (left > real).then_some((earlier, left - real));
        earlier.max(dilation.into())
    }

    fn breach(&self) -> Breach {
        let (gained, real) = (self.gained, self.real);
        Breach {
            rule: Rule::Clock,
            origin: self.origin,
            measured: gained,
            limit: CLOCK_LEAD,
            unit: "s",
            summary: format!(
                "The client's clock gained {gained:.2} s in {real:.1} s of real time; \
                 the limit is {CLOCK_LEAD:.2} s."
            ),
            // Time dilation is a server effect.
            effect_could_explain: true,
        }
    }
}
