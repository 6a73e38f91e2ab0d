//! `speed` and `flight` in a game that the profile does not describe: the client's steps, held
//! against those of a server that runs the same moves by itself.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Mode, Surroundings};

use super::speed::too_fast;
use super::{MovementRule, Observation, Residual, Scope};
use crate::Rule;
use crate::cusum::{Cusum, Sample};
use crate::decision::Size;
use crate::reach::Posture;
use crate::tolerance::ROUNDING;

/// A server's pawn whose velocity changes by less is keeping its pace, in cm/s².
const STEADY: f64 = 300.0;

/// A slower one may be held up by a slope that its client is beside, in cm/s.
const SLOWEST: f64 = 100.0;

/// Two directions that agree more than this are one: 11°.
const ALIGNED: f64 = 0.98;

/// The share of `speed`'s distance that is the threshold here: a correction soon takes it back.
const SHARE: f64 = 0.25;

/// An error that agrees with the way by more than this points forward: 45°.
const FORWARD: f64 = 0.7;

/// A game's own mispredictions point every way, so this share of them pointing forward is a sign.
const MOSTLY: f64 = 0.75;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dispute {
    /// What has been added up since the server last confirmed a claim.
    sums: Option<Sums>,
    /// Which of the last disputes that had no reason began forward, the latest in the lowest bit,
    /// and how many of them there are.
    forward: u8,
    count: u32,
}

impl Dispute {
    /// Counts a dispute that begins with the claim `offset` cm from the server's pawn.
    fn begin(&mut self, seen: &Observation<'_>, offset: DVec3) -> Option<Residual> {
        let lead = offset.dot(seen.segment.travel().with_z(0.0).normalize_or_zero());
        let is_forward = lead > FORWARD * offset.length();
        (self.forward, self.count) =
            (self.forward << 1 | u8::from(is_forward), (self.count + 1).min(u8::BITS));
        let (forward, count) = (self.forward.count_ones(), self.count);
        (is_forward && count > 1 && f64::from(forward) >= MOSTLY * f64::from(count)).then(|| {
            let summary = format!("Was ahead of its server in {forward} of its last {count} corrections that had no other cause.");
            Residual::new(Rule::Speed, Size::Over, seen.segment.origin, (lead, 0.0, "cm"), summary).of_measure("ahead_of_server")
        })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Sums {
    /// Of the server's pawn at the last claim, in cm/s and in cm.
    velocity: DVec3,
    #[serde(default)]
    location: DVec3,
    /// Whether something honest has parted the two, so that the server's pawn may be anywhere.
    has_reason: bool,
    ahead: Cusum,
    above: Cusum,
}

impl MovementRule for Dispute {
    fn measure(&mut self, seen: &Observation<'_>, _: &mut Surroundings) -> Option<Residual> {
        let is_disputed = !seen.is_modelled && !seen.comparison.is_confirmed;
        let Some(outcome) = seen.own_outcome.filter(|_| is_disputed) else {
            self.sums = None;
            return None;
        };
        let (segment, rules) = (seen.segment, seen.rules());
        // A dispute that begins with a leap is a correction's.
        let has_reason = segment.to.location.distance(outcome.location) > 2.0 * segment.allowed_run;
        let lately = seen.disturbances;
        let has_reason = has_reason
            || lately.has_lost_moves
            || seen.delays.are_long()
            || (lately.is_lossy && seen.delays.loses_packets)
            || lately.is_in_crowd
            || lately.has_effect
            || lately.rights_in_flight;
        let offset = segment.to.location - outcome.location;
        let begun =
            if self.sums.is_none() && !has_reason { self.begin(seen, offset) } else { None };
        let sums = self.sums.get_or_insert_with(|| Sums { has_reason, ..Sums::default() });
        let (origin, seconds) = (segment.origin, segment.seconds);
        let (passage, [now, before, _]) = (seen.comparison.passage, seen.paces);
        let has_touched = segment.is_rough || passage.has_contact();
        sums.has_reason |= lately.is_lossy
            || lately.is_in_crowd
            || lately.has_effect
            || seen.is_helped()
            || has_touched;

        // Wherever they are, two walkers with the same input settle at the same pace.
        let last_velocity = std::mem::replace(&mut sums.velocity, outcome.velocity);
        let [own, servers] = [now.velocity, outcome.velocity].map(|it| it.truncate());
        let gone = outcome.location - std::mem::replace(&mut sums.location, outcome.location);
        let is_settled = [seen.last_mode, seen.mode, outcome.mode] == [Mode::Walking; 3]
            // A server whose pawn does not get on may still report the velocity that it had.
            && servers.length().min(gone.truncate().length() / seconds) > SLOWEST
            && outcome.velocity.distance(last_velocity) <= STEADY * seconds
            && own.length() + STEADY * seconds >= before.velocity.truncate().length()
            && own.normalize_or_zero().dot(servers.normalize_or_zero()) > ALIGNED
            && !(segment.has_missing_moves
                || passage.server_collided
                || seen.delays.are_long()
                || seen.is_helped()
                || segment.to.posture != Posture::of(seen.anchor));
        let allowed = servers.length() * seconds;
        // A correction too small to tell must not count for much.
        let taken = segment.run().min(2.0 * allowed);
        let slack = allowed * f64::from(rules.speed.margin) + segment.rounding(rules);
        let sample = Sample { origin, seconds, taken, allowed, slack };
        let fast = is_settled
            .then(|| sums.ahead.add(SHARE * f64::from(rules.speed.ahead), sample))
            .flatten();

        let falling = seen.limits.most_gravity * seconds;
        let allowed =
            ((outcome.velocity.z + falling) * seconds).max(segment.rise() - offset.z.max(0.0));
        let taken =
            if segment.to.is_on_floor() || sums.has_reason { allowed } else { segment.rise() };
        let limit = f64::from(rules.flight.height);
        let high = sums
            .above
            .add(SHARE * limit, Sample { origin, seconds, taken, allowed, slack: ROUNDING });

        let high = high.map(|size| {
            let (origin, measured) = (sums.above.origin, offset.z);
            let summary =
                format!("Rose {measured:.0} cm higher than its server did with the same moves.");
            Residual::new(Rule::Flight, size, origin, (measured, 0.0, "cm"), summary)
                .of_measure("above_server")
        });
        fast.map(|size| too_fast(&sums.ahead, size).of_measure("ahead_of_server"))
            .or(high)
            .or(begun)
    }

    fn scope(&self) -> Scope {
        Scope::Steps
    }

    fn is_at_rest(&self) -> bool {
        self.sums.is_none()
    }
}
