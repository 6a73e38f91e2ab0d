//! Recordings, read whole and shown to a judge.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use surefoot_formats::{Action, Record, Recording, decode_event, decode_level, parse_profile};
use surefoot_judge::{Effects, Findings, Incident, Judge, Profile, Verdict};
use surefoot_proto::v1::{MatchStart, MoveBatch};
use surefoot_sim::{Level, LevelSource};

#[derive(Default)]
pub(crate) struct Recorded {
    pub(crate) level: Option<LevelSource>,
    pub(crate) profiles: BTreeMap<String, Arc<Profile>>,
    batches: Vec<MoveBatch>,
}

impl Recorded {
    pub(crate) fn open(path: &Path) -> Self {
        let mut recorded = Self::default();
        for record in Recording::open(path).unwrap() {
            match record.unwrap() {
                Record::Level(bytes) => recorded.level = Some(decode_level(&bytes).unwrap()),
                Record::Profile { name, text } => {
                    recorded.profiles.insert(name, Arc::new(parse_profile(&text).unwrap()));
                }
                Record::Batch(batch) => recorded.batches.push(batch),
                other => panic!("{other:?} is not read"),
            }
        }
        recorded
    }

    pub(crate) fn start(&self) -> &MatchStart {
        self.batches[0].start.as_ref().unwrap()
    }

    pub(crate) fn built_level(&self) -> Arc<Level> {
        Arc::new(Level::new(self.level.as_ref().unwrap()).unwrap())
    }

    /// What a new judge finds.
    pub(crate) fn incidents(&self) -> Vec<Incident> {
        let reports_all = self.start().reports_all_effects;
        let effects = if reports_all { Effects::Reported } else { Effects::Unreported };
        self.play(Judge::new(Some(self.built_level()), effects), BTreeMap::new()).0.incidents
    }

    /// Gives the findings, and each player's verdicts. `slots` has those who have joined already.
    pub(crate) fn play(
        &self,
        mut judge: Judge,
        mut slots: BTreeMap<u32, String>,
    ) -> (Findings, BTreeMap<String, Vec<Verdict>>) {
        let mut verdicts = BTreeMap::<_, Vec<_>>::new();
        for sent in self.batches.iter().flat_map(|batch| &batch.events) {
            let event = decode_event(sent.clone()).unwrap();
            let id = slots.get(&event.slot).and_then(|player| judge.player_id(player));
            match event.action {
                Action::Join { player, profile } => {
                    let profile = profile.unwrap_or_else(|| self.start().profile.clone());
                    judge.join(&player, self.profiles[&profile].clone());
                    slots.insert(event.slot, player);
                }
                Action::Leave => judge.leave(id.unwrap()),
                Action::World(change) => judge.world_event(&change),
                Action::Server(effect) => judge.server_event(id.unwrap(), &effect),
                Action::Move(bare, custom) => {
                    let judgement =
                        Action::with_custom(&bare, &custom, |it| judge.judge_move(id.unwrap(), it));
                    verdicts.entry(slots[&event.slot].clone()).or_default().push(judgement.verdict);
                }
                other => panic!("{other:?} is not played"),
            }
        }
        judge.finish();
        (judge.take_findings(), verdicts)
    }
}
