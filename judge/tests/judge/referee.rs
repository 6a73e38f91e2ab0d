//! Feeds a match of bots straight to a judge.

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_bots::Plan;
use surefoot_formats::{Action, Event, decode_event};
use surefoot_judge::{
    ClientMove, CustomData, Effects, Episode, Incident, Judge, PlayerId, Profile, Verdict,
};
use surefoot_proto::v1;
use surefoot_sim::Level;

pub(crate) struct Referee {
    pub(crate) judge: Judge,
    by_name: BTreeMap<String, Arc<Profile>>,
    /// By player.
    pub(crate) profiles: BTreeMap<String, Arc<Profile>>,
    slots: BTreeMap<u32, PlayerId>,
    pub(crate) verdicts: Vec<Verdict>,
    /// By player and number.
    pub(crate) incidents: BTreeMap<(String, u32), Incident>,
    pub(crate) episodes: Vec<Episode>,
}

impl Referee {
    pub(crate) fn new(level: &Arc<Level>, plan: &Plan) -> Self {
        let profile = |(name, settings)| (name, Arc::new(Profile::new(settings).unwrap()));
        Self {
            judge: Judge::new(Some(level.clone()), Effects::Reported),
            by_name: plan.profiles().into_iter().map(profile).collect(),
            profiles: BTreeMap::new(),
            slots: BTreeMap::new(),
            verdicts: Vec::new(),
            incidents: BTreeMap::new(),
            episodes: Vec::new(),
        }
    }

    pub(crate) fn take(&mut self, batch: v1::MoveBatch) {
        for event in batch.events {
            let Event { slot, action, .. } = decode_event(event).unwrap();
            match action {
                Action::Join { player, profile } => {
                    let profile = &self.by_name[&profile.unwrap()];
                    self.slots.insert(slot, self.judge.join(&player, profile.clone()));
                    self.profiles.insert(player, profile.clone());
                }
                Action::Server(event) => self.judge.server_event(self.slots[&slot], &event),
                Action::World(event) => self.judge.world_event(&event),
                Action::Move(bare, custom) => {
                    let custom: Vec<_> = custom
                        .iter()
                        .map(|(name, value)| CustomData { name, value: *value })
                        .collect();
                    let mut received: ClientMove<'_> = bare;
                    received.custom = &custom;
                    self.verdicts.push(self.judge.judge_move(self.slots[&slot], &received).verdict);
                }
                other => panic!("bots do not send {other:?}"),
            }
        }
        if batch.last {
            self.judge.finish();
        }
        let findings = self.judge.take_findings();
        self.episodes.extend(findings.episodes);
        self.incidents
            .extend(findings.incidents.into_iter().map(|it| ((it.player.clone(), it.number), it)));
    }

    /// The share of moves with such a verdict.
    pub(crate) fn share(&self, is_wanted: impl Fn(&Verdict) -> bool) -> f64 {
        self.verdicts.iter().filter(|verdict| is_wanted(verdict)).count() as f64
            / self.verdicts.len() as f64
    }
}
