//! Feeds a match of bots straight to a runner.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use surefoot_bots::Plan;
use surefoot_formats::{Event, decode_event};
use surefoot_judge::{Episode, Incident, Note, Profile, Verdict};
use surefoot_proto::v1;
use surefoot_runner::{MatchConfig, Runner};
use surefoot_sim::Level;

use crate::residuals::Residuals;

/// How many moves had each verdict, and how many of the server's outcomes agreed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Tally {
    pub moves: u64,
    pub clean: u64,
    pub unverified: u64,
    pub outcomes: u64,
    pub agreeing: u64,
    /// Play time, in seconds.
    pub seconds: f64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.moves += other.moves;
        self.clean += other.clean;
        self.unverified += other.unverified;
        self.outcomes += other.outcomes;
        self.agreeing += other.agreeing;
        self.seconds += other.seconds;
    }
}

/// A runner, and all that it has said so far.
#[derive(Debug)]
pub struct Referee {
    /// It may be replaced by one that is resumed from it.
    pub runner: Runner,
    /// Of all players.
    pub tally: Tally,
    /// Of all players too.
    pub residuals: Residuals,
    /// The highest score that any of them had, as a share of the threshold.
    pub highest_score: f32,
    /// By slot, the server's time of the first violation.
    pub first_violations: BTreeMap<u32, f64>,
    /// By player and number.
    pub incidents: BTreeMap<(String, u32), Incident>,
    /// In the order that they ended.
    pub episodes: Vec<Episode>,
    /// By player and number.
    pub notes: BTreeMap<(String, u32), Note>,
}

impl Referee {
    /// One for the match that `plan` describes, who has `level` for its level.
    pub fn new(level: &Arc<Level>, plan: &Plan) -> anyhow::Result<Self> {
        let profile = |(name, settings)| Ok((name, Arc::new(Profile::new(settings)?)));
        let mut config = MatchConfig::new(Some(level.clone()), plan.reports_all_effects());
        config.profiles =
            plan.profiles().into_iter().map(profile).collect::<anyhow::Result<_>>()?;
        Ok(Self::of(config))
    }

    /// One for any match.
    pub fn of(config: MatchConfig) -> Self {
        Self {
            runner: Runner::new(config),
            tally: Tally::default(),
            residuals: Residuals::default(),
            highest_score: 0.0,
            first_violations: BTreeMap::new(),
            incidents: BTreeMap::new(),
            episodes: Vec::new(),
            notes: BTreeMap::new(),
        }
    }

    /// Judges the match's next batch.
    pub fn take(&mut self, batch: v1::MoveBatch) -> anyhow::Result<()> {
        let events = batch.events.into_iter().map(decode_event);
        self.take_decoded(&events.collect::<Result<Vec<_>, _>>()?, batch.last)
    }

    /// The same for a batch's events, and whether it is the last.
    pub fn take_decoded(&mut self, events: &[Event], last: bool) -> anyhow::Result<()> {
        events.iter().try_for_each(|event| self.take_event(event))?;
        if last {
            self.runner.finish();
        }
        let findings = self.runner.take_findings();
        self.episodes.extend(findings.episodes.into_iter().map(|it| it.episode));
        self.incidents.extend(findings.incidents.into_iter().map(|(key, it)| (key, it.incident)));
        self.notes.extend(findings.notes.into_iter().map(|(key, it)| (key, it.note)));
        Ok(())
    }

    fn take_event(&mut self, event: &Event) -> anyhow::Result<()> {
        let Some(judgement) = self.runner.apply(event)?.judgement else { return Ok(()) };
        self.tally += Tally {
            moves: 1,
            clean: (judgement.verdict == Verdict::Clean).into(),
            unverified: matches!(judgement.verdict, Verdict::Unverified(_)).into(),
            outcomes: judgement.agreement.is_some().into(),
            agreeing: judgement.agreement.is_some_and(|it| it.agrees).into(),
            seconds: judgement.played.into(),
        };
        self.highest_score = self.highest_score.max(judgement.score);
        self.residuals.count(event.slot, event.server_time.unwrap_or_default(), &judgement);
        if let (Verdict::Violation(_), Some(time)) = (judgement.verdict, event.server_time) {
            self.first_violations.entry(event.slot).or_insert(time);
        }
        Ok(())
    }
}
