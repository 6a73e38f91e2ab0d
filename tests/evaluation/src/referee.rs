//! Feeds a match of bots straight to a judge.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use surefoot_bots::Plan;
use surefoot_formats::{Action, Event, decode_event};
use surefoot_judge::{
    ClientMove, CustomData, Effects, Episode, Incident, Judge, Note, PlayerId, Profile, Verdict,
};
use surefoot_proto::v1;
use surefoot_sim::Level;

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

/// A judge, and all that it has said so far.
#[derive(Debug)]
pub struct Referee {
    /// It may be replaced by one that is resumed from it.
    pub judge: Judge,
    by_name: BTreeMap<String, Arc<Profile>>,
    /// By player.
    pub profiles: BTreeMap<String, Arc<Profile>>,
    slots: BTreeMap<u32, PlayerId>,
    /// Of all players.
    pub tally: Tally,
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
        let effects =
            if plan.reports_all_effects() { Effects::Reported } else { Effects::Unreported };
        Ok(Self {
            judge: Judge::new(Some(level.clone()), effects),
            by_name: plan.profiles().into_iter().map(profile).collect::<anyhow::Result<_>>()?,
            profiles: BTreeMap::new(),
            slots: BTreeMap::new(),
            tally: Tally::default(),
            first_violations: BTreeMap::new(),
            incidents: BTreeMap::new(),
            episodes: Vec::new(),
            notes: BTreeMap::new(),
        })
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
            self.judge.finish();
        }
        let findings = self.judge.take_findings();
        self.episodes.extend(findings.episodes);
        self.incidents
            .extend(findings.incidents.into_iter().map(|it| ((it.player.clone(), it.number), it)));
        self.notes
            .extend(findings.notes.into_iter().map(|it| ((it.player.clone(), it.number), it)));
        Ok(())
    }

    fn take_event(&mut self, event: &Event) -> anyhow::Result<()> {
        let &Event { slot, ref action, server_time, .. } = event;
        let player = self.slots.get(&slot).copied();
        match (action, player) {
            (Action::Join { player, profile }, _) => {
                let profile = profile
                    .as_ref()
                    .and_then(|name| self.by_name.get(name))
                    .context("no such profile")?;
                self.slots.insert(slot, self.judge.join(player, profile.clone()));
                self.profiles.insert(player.clone(), profile.clone());
            }
            (Action::World(event), _) => self.judge.world_event(event),
            (Action::Leave, Some(player)) => self.judge.leave(player),
            (Action::Server(event), Some(player)) => self.judge.server_event(player, event),
            (Action::Move(bare, custom), Some(player)) => {
                let custom: Vec<_> =
                    custom.iter().map(|(name, value)| CustomData { name, value: *value }).collect();
                let mut received: ClientMove<'_> = *bare;
                received.custom = &custom;
                let judgement = self.judge.judge_move(player, &received);
                self.tally += Tally {
                    moves: 1,
                    clean: (judgement.verdict == Verdict::Clean).into(),
                    unverified: matches!(judgement.verdict, Verdict::Unverified(_)).into(),
                    outcomes: judgement.agreement.is_some().into(),
                    agreeing: judgement.agreement.is_some_and(|it| it.agrees).into(),
                    seconds: judgement.played.into(),
                };
                if let (Verdict::Violation(_), Some(time)) = (judgement.verdict, server_time) {
                    self.first_violations.entry(slot).or_insert(time);
                }
            }
            (other, _) => bail!("bots do not send {other:?} for slot {slot}"),
        }
        Ok(())
    }
}
