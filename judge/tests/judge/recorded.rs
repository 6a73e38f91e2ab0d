//! Recordings, read whole and shown to a judge.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use surefoot_formats::{Record, Recording, decode_event, decode_level, parse_profile};
use surefoot_judge::{Findings, Incident, Profile, Verdict};
use surefoot_proto::v1::{MatchStart, MoveBatch};
use surefoot_runner::{MatchConfig, Runner};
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

    pub(crate) fn config(&self, reports_all_effects: bool) -> MatchConfig {
        let mut config = MatchConfig::new(Some(self.built_level()), reports_all_effects);
        config.profiles.clone_from(&self.profiles);
        if let Some(start) = &self.batches[0].start {
            config.default_profile.clone_from(&start.profile);
        }
        config
    }

    /// What a new judge finds.
    pub(crate) fn incidents(&self) -> Vec<Incident> {
        self.play(Runner::new(self.config(self.start().reports_all_effects))).0.incidents
    }

    /// Gives the findings, and each player's verdicts.
    pub(crate) fn play(&self, mut runner: Runner) -> (Findings, BTreeMap<String, Vec<Verdict>>) {
        let mut verdicts = BTreeMap::<_, Vec<_>>::new();
        for sent in self.batches.iter().flat_map(|batch| &batch.events) {
            let event = decode_event(sent.clone()).unwrap();
            if let Some(judgement) = runner.apply(&event).unwrap().judgement {
                let player = runner.player(event.slot).unwrap().state.name.clone();
                verdicts.entry(player).or_default().push(judgement.verdict);
            }
        }
        runner.finish();
        let (timed, mut findings) = (runner.take_findings(), Findings::default());
        findings.incidents.extend(timed.incidents.into_values().map(|it| it.incident));
        findings.episodes.extend(timed.episodes.into_iter().map(|it| it.episode));
        findings.notes.extend(timed.notes.into_values().map(|it| it.note));
        (findings, verdicts)
    }
}
