//! The one stage that decides whether residuals are an incident.
//!
//! Each rule has a score, which is a CUSUM of log-likelihood ratios. A residual adds its weight,
//! once for each burst, and time without one lowers the score. Nothing else changes it.

mod measured;
mod vote;
mod weights;

use serde::{Deserialize, Serialize};
use surefoot_sim::DVec3;

pub use self::vote::{Context, Size, Vote};
use self::weights::Weight;
use crate::Rule;
use crate::cusum::Origin;
use crate::rules::Residual;

/// The score from which residuals are an incident, in nats. Honest play has about 7 million bursts
/// in 1,000 hours, and e²⁰ is 70 times that.
const THRESHOLD: f64 = 20.0;

/// The most that a score can be, in nats, so that it ends soon after a cheat does.
const HIGHEST: f64 = THRESHOLD + 2.0;

/// Residuals within this long of the first have one cause, and give one vote, in seconds.
pub(crate) const BURST: f64 = 0.5;

/// So have residuals at an edge within this distance and time of the first, in cm and in seconds.
const SAME_EDGE: f64 = 150.0;
const EDGE_BURST: f64 = 10.0;

/// How fast a score falls, in nats a second: what a burst without a residual says for the player.
const DECAY: f64 = 0.15;

/// One player's scores that are above 0.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scores(Vec<Score>);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Score {
    rule: Rule,
    /// In nats.
    value: f64,
    /// The first vote's origin, and the seconds since.
    origin: Origin,
    seconds: f64,
    votes: u32,
    worst_context: Context,
    /// The seconds at which the present burst began, and the weight that it has added.
    burst: (f64, f64),
    /// Whether it took more than one vote to pass the threshold, once it has.
    is_accumulated: Option<bool>,
    /// Where the last vote at an edge was in cm, and at how many seconds.
    #[serde(default)]
    edge: Option<(DVec3, f64)>,
}

/// A residual that counts against a player.
#[derive(Debug, Clone)]
pub(crate) struct Breach {
    pub(crate) residual: Residual,
    /// Whether it counts because of those before it.
    pub(crate) is_accumulated: bool,
}

impl Scores {
    /// Whether no residual of late has counted for anything.
    pub(crate) fn are_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// The highest, as a share of the threshold.
    pub(crate) fn highest(&self) -> f32 {
        self.0.iter().map(|score| (score.value / THRESHOLD) as f32).fold(0.0, f32::max)
    }

    /// Lets `seconds` of play pass.
    pub(crate) fn age(&mut self, seconds: f32) {
        self.0.retain_mut(|score| {
            score.seconds += f64::from(seconds);
            score.value -= DECAY * f64::from(seconds);
            score.value > 0.0
        });
    }

    /// The incidents have ended, and the votes that made them must not make another.
    pub(crate) fn drop_spent(&mut self) {
        self.0.retain(|score| score.is_accumulated.is_none());
    }

    /// Weighs a residual, and gives it back if its rule's score is then over the threshold.
    pub(crate) fn add(&mut self, mut residual: Residual) -> Option<Breach> {
        let Weight { nats: weight, burst } = Weight::of(&residual);
        let known = self.0.iter().position(|score| score.rule == residual.rule);
        let place = known.or_else(|| {
            (weight > 0.0).then(|| self.0.push(Score::new(&residual)))?;
            Some(self.0.len() - 1)
        })?;
        let score = &mut self.0[place];
        score.vote(weight, burst, &residual);
        if score.value < THRESHOLD {
            return None;
        }
        let is_accumulated = *score.is_accumulated.get_or_insert(weight < THRESHOLD);
        if is_accumulated {
            let Score { votes, seconds, worst_context, .. } = *score;
            let (seconds, context) = (seconds.ceil(), worst_context.phrase());
            residual.summary += &format!(" It happened {votes} times in {seconds} s, {context}.");
            residual.origin = score.origin;
        }
        Some(Breach { residual, is_accumulated: is_accumulated && weight < THRESHOLD })
    }
}

impl Score {
    fn new(residual: &Residual) -> Self {
        Self {
            rule: residual.rule,
            value: 0.0,
            origin: residual.origin,
            seconds: 0.0,
            votes: 0,
            worst_context: Context::Clear,
            burst: (0.0, 0.0),
            is_accumulated: None,
            edge: None,
        }
    }

    /// A burst, which lasts `burst` seconds, counts for its heaviest residual.
    fn vote(&mut self, weight: f64, burst: f64, residual: &Residual) {
        let (context, edge) =
            (residual.context, residual.origin.location.filter(|_| residual.is_at_edge));
        let is_same_edge = edge.zip(self.edge).is_some_and(|(here, (there, then))| {
            here.distance(there) < SAME_EDGE && self.seconds - then < EDGE_BURST
        });
        let is_over = self.votes == 0 || self.seconds - self.burst.0 >= burst;
        if weight > 0.0 && is_over && !is_same_edge {
            (self.burst, self.votes) = ((self.seconds, 0.0), self.votes.saturating_add(1));
            self.edge = edge.map(|here| (here, self.seconds)).or(self.edge);
        }
        if weight > self.burst.1 {
            self.value = (self.value + weight - self.burst.1).min(HIGHEST);
            (self.burst.1, self.worst_context) = (weight, self.worst_context.max(context));
        }
        if weight >= THRESHOLD {
            self.value = HIGHEST;
        }
    }
}
