//! The promises of the judge, whatever a match holds.

use std::sync::Arc;

use surefoot_formats::{Action, Event};
use surefoot_judge::{Judgement, Profile};
use surefoot_runner::{Checkpoint, EventError, MatchConfig, Runner, TimedFindings};
use surefoot_sim::DVec3;

use super::seeds::YARD;

/// A match in the yard, whose players all have `profile`.
pub(super) fn yard(profile: Arc<Profile>) -> MatchConfig {
    let mut config = MatchConfig::new(Some(YARD.clone()), true);
    config.profiles.insert(config.default_profile.clone(), profile);
    config
}

/// Judges `events`, and those from `cut` on once more from a stored checkpoint. Both must end
/// alike. Returns how many moves were judged.
pub(super) fn judge(mut config: MatchConfig, events: &[Event], cut: usize) -> usize {
    let profile = config.profile(&config.default_profile).unwrap();
    for event in events {
        if let Action::Join { profile: Some(name), .. } = &event.action {
            config.profiles.insert(name.clone(), profile.clone());
        }
    }
    let (before, after) = events.split_at(cut);
    let mut runner = Runner::new(config.clone());
    let (early, _) = play(&mut runner, before);

    let mut resumed = Runner::resume(config, stored(&runner)).unwrap();
    let late = play(&mut runner, after);
    assert_eq!(play(&mut resumed, after), late, "resumed at {cut}");
    assert_eq!(resumed.checkpoint(), stored(&runner), "resumed at {cut}");

    runner.finish();
    assert_storable(&runner.take_findings());
    early.len() + late.0.len()
}

/// Leaves out what the service would refuse for its slot.
fn play(runner: &mut Runner, events: &[Event]) -> (Vec<Judgement>, TimedFindings) {
    let mut judgements = Vec::new();
    for event in events {
        match runner.apply(event) {
            Ok(applied) => {
                assert!(applied.time.is_finite(), "{applied:?}");
                judgements.extend(applied.judgement);
            }
            Err(error) => assert_ne!(error, EventError::UnknownKind, "{event:?}"),
        }
    }
    judgements.iter().for_each(assert_finite_judgement);
    let findings = runner.take_findings();
    assert_storable(&findings);
    runner.take_warnings();
    (judgements, findings)
}

/// A match's checkpoint, as it comes back from the database.
fn stored(runner: &Runner) -> Checkpoint {
    let checkpoint = runner.checkpoint();
    let json = serde_json::to_string(&checkpoint).unwrap();
    let read =
        serde_json::from_str(&json).unwrap_or_else(|error| panic!("{error}: {checkpoint:?}"));
    assert_eq!(checkpoint, read, "JSON changed the checkpoint");
    read
}

fn assert_finite_judgement(judgement: &Judgement) {
    let disagreement = judgement.agreement.map_or(0.0, |agreement| agreement.error);
    let amounts = [judgement.error, judgement.played, disagreement];
    assert!(amounts.iter().all(|amount| (0.0..=f32::MAX).contains(amount)), "{judgement:?}");
    assert!(judgement.location.is_none_or(DVec3::is_finite), "{judgement:?}");
}

fn assert_storable(findings: &TimedFindings) {
    for it in findings.incidents.values().map(|it| &it.incident) {
        assert!(it.from.is_finite() && it.to.is_finite(), "{it:?}");
        assert!(it.measured.is_finite() && it.limit.is_finite(), "{it:?}");
        assert!(it.location.is_none_or(DVec3::is_finite), "{it:?}");
        assert!(!it.summary.contains('\0'), "Postgres cannot store {it:?}");
        if let Some(worth) = &it.advantage {
            assert!(worth.attempted.is_finite(), "{it:?}");
            assert!((0.0..=worth.attempted).contains(&worth.gained), "{it:?}");
        }
    }
    for it in findings.episodes.iter().map(|it| &it.episode) {
        assert!(it.from.is_finite() && it.to.is_finite(), "{it:?}");
        assert!(it.size.is_finite() && it.location.is_finite(), "{it:?}");
    }
    for it in findings.notes.values().map(|it| &it.note) {
        assert!(it.from.is_finite() && it.to.is_finite(), "{it:?}");
    }
}
