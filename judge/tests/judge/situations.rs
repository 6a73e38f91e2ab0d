//! Bases, pawns, modes, grants and forced updates, in logs whose claims come from formulas.

use std::sync::Arc;

use surefoot_judge::{Cause, Effects, Profile, Reason, Rule, ServerEvent, Verdict, WorldEvent};
use surefoot_sim::{Body, BodyShape, DVec3, Effect, Input, Mode, Pose, Settings, Switch};

use crate::log::{FRAME, Log, Row, STANDING, level};

const DECK_HEIGHT: f64 = 1000.0;

fn spawn(location: DVec3, body: Option<u32>) -> ServerEvent {
    ServerEvent::Spawn { location, yaw: 0.0, body: body.map(Into::into) }
}

fn spawned(mut log: Log) -> Log {
    log.event(spawn(DVec3::Z * STANDING, None));
    log
}

fn all_clean(log: &Log) -> bool {
    log.count(|verdict| *verdict != Verdict::Clean) == 0
}

fn place_deck(log: &mut Log, x: f64) {
    let pose = Pose::at(DVec3::new(x, 0.0, DECK_HEIGHT - 10.0));
    let deck = Body::new(BodyShape::Box(DVec3::new(200.0, 200.0, 10.0)), pose);
    log.judge.world_event(&WorldEvent::PlaceBody(5.into(), deck));
}

fn on_deck() -> Log {
    let mut log = Log::flat();
    place_deck(&mut log, 0.0);
    log.event(spawn(DVec3::Z * (DECK_HEIGHT + STANDING), None));
    log
}

fn ride(log: &mut Log, base: u32) -> Verdict {
    log.send_with(Row::standing(0.0).raised(10.0, Mode::Walking), |sent| {
        sent.base = Some(base.into())
    })
}

#[test]
fn riding_a_deck_far_faster_than_a_run_is_clean_and_a_base_with_no_pose_is_unverified() {
    let mut log = on_deck();
    for frame in 1..=120 {
        place_deck(&mut log, 3000.0 * f64::from(frame) * FRAME);
        ride(&mut log, 5);
    }
    assert!(all_clean(&log));
    assert_eq!(ride(&mut log, 6), Verdict::Unverified(Reason::UnknownBase));
    log.assert_innocent();
}

#[test]
fn a_client_may_stand_on_a_removed_floor_until_it_hears_but_not_for_good() {
    let hover = |seconds: f64| {
        let mut log = on_deck();
        let aloft = |_| Row::standing(0.0).raised(DECK_HEIGHT, Mode::Walking);
        log.play(3.0, aloft).judge.world_event(&WorldEvent::RemoveBody(5.into()));
        log.play(seconds, aloft);
        log
    };
    let fallen = |time: f64| DECK_HEIGHT - 490.0 * (time + 0.4).powi(2);
    hover(0.4)
        .play(0.8, |time| Row::standing(0.0).raised(fallen(time), Mode::Falling))
        .assert_innocent();
    // A second after an honest client would have heard.
    hover(5.0).assert_caught(Rule::Flight, 3.0 + 0.4 + 1.0);
}

#[test]
fn a_body_that_the_level_lacks_is_warned_of_once_and_accuses_nobody() {
    let mut log = spawned(Log::flat());
    let ghost = Body::new(BodyShape::Like(9.into()), Pose::at(DVec3::X * 5e4));
    for id in [9, 10] {
        log.judge.world_event(&WorldEvent::PlaceBody(id.into(), ghost));
    }
    assert_eq!(log.judge.take_warnings().len(), 1);
    log.play(3.0, |time| Row::standing(0.0).raised(100.0 * time, Mode::Walking)).assert_innocent();
}

#[test]
fn pawns_with_bodies_block_each_other_until_one_leaves() {
    let mut log = Log::flat();
    let other = log.judge.join("b", Arc::new(Profile::new(Settings::default()).unwrap()));
    log.judge.server_event(other, &spawn(DVec3::new(68.1, 0.0, STANDING), Some(2)));
    log.event(spawn(DVec3::Z * STANDING, Some(1))).play(1.0, |_| Row::running(0.0));
    assert!(all_clean(&log));
    log.judge.leave(other);
    log.play(0.5, |_| Row::running(0.0));
    assert!(log.verdicts.contains(&Verdict::Desync(Cause::PawnContact)));
}

#[test]
fn flying_is_clean_only_if_the_server_set_it() {
    let hovering = |_| Row::standing(0.0).raised(0.0, Mode::Flying);
    let mut allowed = spawned(Log::flat());
    assert!(all_clean(
        allowed.event(ServerEvent::Effect(Effect::Mode(Mode::Flying))).play(5.0, hovering)
    ));

    let summary = spawned(Log::flat()).play(5.0, hovering).assert_caught(Rule::Mode, 1.0).summary;
    assert!(summary.contains("for 5.0 s"), "{summary}");
    spawned(Log::flat()).play(0.4, hovering).stand(1.0).assert_innocent();
}

#[test]
fn flying_is_unverified_if_it_began_before_the_first_move_or_effects_are_unreported() {
    let hovering = |_| Row::standing(0.0).raised(300.0, Mode::Flying);
    let mut joined = Log::flat();
    joined.play(5.0, hovering).assert_innocent();
    assert_eq!(joined.verdicts.last(), Some(&Verdict::Unverified(Reason::UnknownMode)));

    let mut unreported = Log::new(Some(&level(&[])), Settings::default(), Effects::Unreported);
    unreported.stand(1.0).play(5.0, hovering).assert_innocent();
}

#[test]
fn falling_on_the_floor_to_escape_friction_is_a_forged_mode() {
    for flags in [0, Input::JUMP] {
        let mut log = Log::flat();
        let skim = |time| Row::standing(600.0 * time).raised(0.0, Mode::Falling).flagged(flags);
        log.run_up().play(3.0, skim).assert_caught(Rule::Mode, 3.0 + 1.0);
    }
}

#[test]
fn a_base_that_is_far_away_is_a_forged_mode() {
    let mut log = spawned(Log::flat());
    place_deck(&mut log, 3000.0);
    for _ in 0..120 {
        let relative = Row::standing(-3000.0).raised(10.0 - DECK_HEIGHT, Mode::Walking);
        log.send_with(relative, |sent| sent.base = Some(5.into()));
    }
    log.assert_caught(Rule::Mode, 1.0);
}

#[test]
fn a_grant_switches_the_replay_and_outlasts_dropped_data() {
    let (mut settings, mut stunned) = (Settings::default(), Switch::default());
    (stunned.grant, stunned.movement.max_walk_speed) = (Some("stun".into()), Some(0.0));
    settings.switches.insert("stunned".into(), stunned);
    let mut log = spawned(Log::new(Some(&level(&[])), settings, Effects::Reported));
    log.event(ServerEvent::Effect(Effect::Grant { name: "stun".into(), granted: true }));
    assert!(all_clean(log.play(1.0, |_| Row::running(0.0))));
    log.judge.world_event(&WorldEvent::DataDropped);
    log.play(3.0, |_| Row::running(0.0)).verdicts.clear();
    assert!(all_clean(log.play(1.0, |_| Row::running(0.0))));
}

#[test]
fn a_forced_update_runs_the_last_accepted_input_and_the_moves_that_it_covers_are_not_run_again() {
    let mut log = Log::flat();
    log.run_up().server_time += 0.5;
    log.event(ServerEvent::ForcedUpdate { seconds: 0.25, outcome: None });
    // The client turns back at once. The server hears none of that before it has gone 300 cm on.
    let back = |x| Row { input: Input::new(DVec3::X * -2048.0, 0), ..Row::standing(x) };
    log.send_with(back(6.0), |sent| sent.location = None);
    log.event(ServerEvent::ForcedUpdate { seconds: 0.25, outcome: None }).lose(0.5 - FRAME);
    let corrected = log.send_with(Row::running(300.0 + 600.0 * FRAME), |_| {});
    assert_eq!(corrected, Verdict::Clean);
    log.assert_innocent();
}

#[test]
fn a_claim_in_a_client_authority_window_is_judged_all_the_same() {
    let mut log = spawned(Log::flat());
    log.event(ServerEvent::ClientAuthority(true)).stand(1.0).play(1.0, |_| Row::standing(900.0));
    log.assert_caught(Rule::Teleport, 1.0 + FRAME);
}

#[test]
fn asking_for_an_ability_hides_speed_only_in_a_log_that_names_no_modes() {
    let dashing = |names_modes, x: fn(f64) -> f64| {
        let mut log = Log { names_modes, ..Log::spawned(Settings::parkour()) };
        log.play(1.0, |time| Row::running(x(time)).flagged(0x40));
        log
    };
    dashing(true, |time| 2000.0 * time).assert_caught(Rule::Speed, 0.5);
    let mut fast = dashing(false, |time| 2000.0 * time);
    assert!(fast.verdicts.contains(&Verdict::Unverified(Reason::NoEnvelope)));
    fast.assert_innocent();
    dashing(false, |_| 9000.0).assert_caught(Rule::Teleport, FRAME);
}
