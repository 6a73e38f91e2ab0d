//! What the server's own outcomes add: attempted against gained, and agreement.

use approx::assert_abs_diff_eq;
use surefoot_judge::{Advantage, Cause, ClientMove, Effects, Rule, ServerEvent, ServerOutcome};
use surefoot_sim::{DVec3, Input, Mode, Settings};

use crate::log::{FRAME, Log, Row, STANDING, level};

fn outcome(x: f64, corrected: bool) -> Option<ServerOutcome> {
    let mut outcome =
        ServerOutcome::new(DVec3::new(x, 0.0, STANDING), DVec3::X * 600.0, Mode::Walking);
    outcome.corrected = corrected;
    Some(outcome)
}

/// Two seconds in which the client claims one speed, and the server's pawn has another.
fn race(claimed: f64, kept: f64) -> Log {
    let mut log = Log::flat();
    for frame in -180..=120 {
        let x = |speed: f64| f64::from(frame) * FRAME * if frame > 0 { speed } else { 600.0 };
        log.send_with(Row::running(x(claimed)), |sent| {
            sent.outcome = outcome(x(kept), x(kept) != x(claimed))
        });
    }
    log
}

#[test]
fn a_cheat_is_attempted_if_the_server_corrects_it_and_gained_if_it_goes_along() {
    for (kept, expected) in [(600.0, 0.0), (900.0, 600.0), (1200.0, 1200.0)] {
        let incident = race(1200.0, kept).assert_caught(Rule::Speed, 3.3);
        let Some(Advantage { attempted, gained, unit, .. }) = incident.advantage else {
            panic!("{incident:?}")
        };
        assert_abs_diff_eq!(attempted, 1200.0, epsilon = 15.0);
        assert_abs_diff_eq!(gained, expected, epsilon = 15.0);
        assert_eq!(unit, "cm");
    }
    let unknown = Log::flat()
        .run_up()
        .play(2.0, |time| Row::running(1200.0 * time))
        .assert_caught(Rule::Speed, 3.3);
    assert_eq!(unknown.advantage, None);
}

#[test]
fn a_client_may_follow_the_server_to_where_the_replay_never_was() {
    let mut log = Log::flat();
    for frame in -180..=120 {
        let x = |from: i32| 10.0 * f64::from(frame) + if frame > from { 500.0 } else { 0.0 };
        log.send_with(Row::running(x(12)), |sent| sent.outcome = outcome(x(0), x(0) != x(12)));
    }
    let episodes = log.assert_innocent().episodes;
    assert_eq!(
        episodes.iter().map(|it| (it.size.round(), it.snapped)).collect::<Vec<_>>(),
        [(500.0, true)]
    );
}

#[test]
fn agreement_is_the_servers_own_step_against_the_reference() {
    for (speed, agrees, error) in [(600.0, true, 0.0), (900.0, false, 5.0)] {
        let mut log = race(600.0, 600.0);
        let mut sent = ClientMove::default();
        (sent.timestamp, sent.input) =
            ((log.time + FRAME) as f32, Input::new(DVec3::X * 2048.0, 0));
        (sent.location, sent.outcome) =
            (Some(DVec3::new(1210.0, 0.0, STANDING)), outcome(1200.0 + speed * FRAME, false));
        let agreement = log.judge.judge_move(log.player, &sent).agreement.unwrap();
        assert_eq!((agreement.agrees, agreement.mode), (agrees, Mode::Walking));
        assert_abs_diff_eq!(agreement.error, error, epsilon = 0.01);
    }
}

#[test]
fn a_false_mode_is_worth_the_whole_way_gone_in_it() {
    for (mode, rule) in [(Mode::Flying, Rule::Mode), (Mode::Custom(2), Rule::Climb)] {
        for is_accepted in [true, false] {
            let mut log = Log::spawned(Settings::parkour());
            log.stand(1.0);
            for frame in 1..=120 {
                let row = Row::standing(0.0).raised(200.0 * f64::from(frame) * FRAME, mode);
                let kept = if is_accepted { row } else { Row::standing(0.0) };
                let mut outcome =
                    ServerOutcome::new(kept.location, DVec3::ZERO, kept.mode.unwrap());
                (outcome.corrected, outcome.adopted) = (!is_accepted, Some(is_accepted));
                log.send_with(row, |sent| sent.outcome = Some(outcome));
            }
            let incidents = log.findings().incidents;
            let found = incidents.iter().rfind(|it| it.rule == rule).unwrap();
            let Advantage { attempted, gained, .. } = found.advantage.clone().unwrap();
            assert_abs_diff_eq!(attempted, 400.0, epsilon = 10.0);
            assert_abs_diff_eq!(gained, if is_accepted { 400.0 } else { 0.0 }, epsilon = 10.0);
        }
    }
}

#[test]
fn with_no_level_the_servers_own_corrections_are_still_episodes() {
    let mut log = Log::new(None, Settings::default(), Effects::Reported);
    for frame in 0..300 {
        let (x, is_off) = (10.0 * f64::from(frame), (20..26).contains(&(frame % 100)));
        log.send_with(Row::running(x), |sent| {
            sent.outcome = outcome(x - if is_off { 30.0 } else { 0.0 }, is_off)
        });
    }
    let episodes = log.assert_innocent().episodes;
    let found: Vec<_> =
        episodes.iter().map(|it| (it.size.round(), it.moves, it.snapped, it.cause)).collect();
    assert_eq!(found, [(30.0, 6, true, Cause::Unknown); 3]);
}

#[test]
fn mismatches_that_the_server_adopts_one_after_another_are_one_episode() {
    let mut log = Log::spawned(Settings::default());
    log.stand(1.0).event(ServerEvent::ClientAuthority(true));
    log.play(1.0, |time| Row::standing(3.0 * (10.0 * time - 1e-6).ceil()));
    let episodes = log.play(1.0, |_| Row::standing(30.0)).assert_innocent().episodes;
    assert_eq!(episodes.len(), 1, "{episodes:#?}");
    assert!(episodes[0].moves >= 10, "{episodes:#?}");
}

#[test]
fn the_mismatches_that_lead_up_to_an_incident_are_no_episodes() {
    let mut log = Log::flat();
    log.run_up().event(ServerEvent::ClientAuthority(true));
    let found = log.play(1.0, |time| Row::running(900.0 * time)).findings();
    assert_eq!((found.incidents.len(), found.episodes), (1, vec![]));
}

#[test]
fn one_velocity_that_an_adopting_server_has_otherwise_does_not_switch_the_rules_off() {
    let mut log = Log::spawned(Settings::default());
    let send = |log: &mut Log, row: Row, velocity: DVec3| {
        let mut outcome = ServerOutcome::new(row.location, velocity, row.mode.unwrap());
        outcome.adopted = Some(true);
        log.send_with(row, |sent| sent.outcome = Some(outcome));
    };
    (0..60).for_each(|_| send(&mut log, Row::standing(0.0), DVec3::ZERO));
    // It sets out 80 cm/s faster than the reference, and accelerates as any pawn does from there.
    let (mut x, mut speed) = (0.0, 80.0);
    for frames in [1, 3].into_iter().chain([1; 90]) {
        let seconds = f64::from(frames) * FRAME;
        speed = (speed + 2048.0 * seconds).min(600.0);
        x += speed * seconds;
        send(log.lose(seconds - FRAME), Row::running(x), DVec3::X * speed);
    }
    for frame in 1..=60 {
        let row = Row::running(x + 20.0 * f64::from(frame));
        send(&mut log, row, DVec3::X * 600.0);
    }
    log.assert_caught(Rule::Speed, 3.0);
}

#[test]
fn a_server_whose_pawn_does_not_get_on_sets_no_pace_for_its_client() {
    let held = |moves_at: f64| {
        let mut log = Log::flat();
        for frame in -12..=180 {
            let x = |speed: f64| f64::from(frame) * FRAME * if frame > 0 { speed } else { 475.0 };
            let mut outcome = outcome(x(moves_at), frame > 0);
            outcome.iter_mut().for_each(|it| it.velocity.x = 475.0);
            log.send_with(Row::running(x(600.0)), |sent| sent.outcome = outcome);
        }
        log
    };
    held(0.0).assert_innocent();
    held(475.0).assert_caught(Rule::Speed, 3.0);
}

#[test]
fn a_wall_that_only_the_game_touches_does_not_switch_the_rules_off() {
    // The capsule's radius is 34 cm, so the reference passes this wall by 1 cm.
    let wall = level(&[[[-100.0, 35.0, 0.0], [200.0, 90.0, 300.0]]]);
    let mut log = Log::new(Some(&wall), Settings::default(), Effects::Reported);
    let top = 420.0 / 980.0;
    for frame in -180..=300 {
        let time = f64::from(frame) * FRAME;
        // It holds the game's pawn back for 0.2 s.
        let speed = if (1..=12).contains(&frame) { 500.0 } else { 600.0 };
        let x = 600.0 * time - 100.0 * time.clamp(0.0, 0.2);
        let row = Row::running(x).jumping((time - 2.0).min(top), 420.0, 980.0);
        // From the jump on it adopts the claims, and keeps a velocity of its own.
        let velocity = DVec3::new(speed, 0.0, if time > 2.0 { -300.0 } else { 0.0 });
        let mut outcome = ServerOutcome::new(row.location, velocity, row.mode.unwrap());
        outcome.adopted = Some(time > 2.0);
        log.send_with(row, |sent| sent.outcome = Some(outcome));
    }
    log.assert_caught(Rule::Flight, 6.5);
}
