//! Stopping a judge and carrying on from its checkpoint.

use std::sync::Arc;

use surefoot_bots::{Match, Plan, arena};
use surefoot_evaluation::Referee;
use surefoot_judge::{Checkpoint, Effects, Judge, ResumeError, Rule};
use surefoot_runner::Runner;
use surefoot_sim::Level;

use crate::log::{Log, Row};

#[test]
fn resuming_after_every_batch_changes_nothing() {
    let level = Arc::new(Level::new(&arena()).unwrap());
    let mut plan = Plan::new(level.clone());
    (plan.seconds, plan.honest, plan.worst_loss) = (40.0, 8, 0.1);
    let (mut steady, mut interrupted) =
        (Referee::new(&level, &plan).unwrap(), Referee::new(&level, &plan).unwrap());
    for batch in Match::new(plan).unwrap() {
        steady.take(batch.clone()).unwrap();
        interrupted.take(batch).unwrap();
        let stored = serde_json::to_string(&interrupted.runner.checkpoint()).unwrap();
        let (config, checkpoint) = (steady.runner.config(), serde_json::from_str(&stored).unwrap());
        interrupted.runner = Runner::resume(config.clone(), checkpoint).unwrap();
    }
    assert!(!steady.incidents.is_empty() && !steady.episodes.is_empty());
    assert_eq!(steady.incidents, interrupted.incidents);
    assert_eq!(steady.episodes, interrupted.episodes);
    assert_eq!((steady.tally, steady.notes), (interrupted.tally, interrupted.notes));
}

#[test]
fn a_checkpoint_is_refused_from_a_later_version_or_without_its_profiles() {
    let resume =
        |checkpoint| Judge::resume(None, Effects::Reported, checkpoint, |_| None).unwrap_err();
    let later: Checkpoint = serde_json::from_str(r#"{"version": 99, "players": []}"#).unwrap();
    assert_eq!(resume(later), ResumeError::TooNew(99));
    assert_eq!(resume(Log::flat().judge.checkpoint()), ResumeError::MissingProfile("a".to_owned()));
}

#[test]
fn a_player_who_returns_keeps_counting_their_incidents() {
    let mut log = Log::flat();
    for _ in 0..2 {
        log.stand(6.0).play(1.0, |_| Row::standing(900.0));
        log.judge.leave(log.player);
        let profile = surefoot_judge::Profile::new(surefoot_bots::settings()).unwrap();
        assert_eq!(log.judge.join("a", Arc::new(profile)), log.player);
    }
    let told: Vec<_> = log.findings().incidents.iter().map(|it| (it.number, it.rule)).collect();
    assert_eq!(told, [(0, Rule::Teleport), (1, Rule::Teleport)]);
}

#[test]
fn a_checkpoint_is_not_changed_by_later_play_and_keeps_all_who_have_left() {
    let profile = Arc::new(surefoot_judge::Profile::new(surefoot_bots::settings()).unwrap());
    let mut judge = Judge::new(None, Effects::Reported);
    let ids = Vec::from_iter((0..200).map(|it| judge.join(&format!("p{it}"), profile.clone())));
    ids[..150].iter().for_each(|&id| judge.leave(id));
    let earlier = judge.checkpoint();
    let stored = serde_json::to_string(&earlier).unwrap();

    judge.leave(ids[199]);
    judge.join("p70", profile.clone());

    assert_eq!(serde_json::from_str::<Checkpoint>(&stored).unwrap(), earlier);
    let has = |checkpoint: &Checkpoint| ["p70", "p199"].map(|it| checkpoint.has_player(it));
    assert_eq!((has(&earlier), has(&judge.checkpoint())), ([false, true], [true, false]));
    let resumed =
        Judge::resume(None, Effects::Reported, earlier, |_| Some(profile.clone())).unwrap();
    assert_eq!((resumed.players_seen(), resumed.player_id("p70")), (200, Some(ids[70])));
}
