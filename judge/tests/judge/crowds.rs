//! What another pawn can do to an honest client, and what it cannot.

use std::sync::Arc;

use surefoot_judge::{Effects, Profile, Rule, ServerEvent, ServerOutcome};
use surefoot_sim::{DVec3, Mode, Settings};

use crate::log::{FRAME, Log, Row, STANDING, level, spawn, with_pawn_at};

/// A pawn at the origin whose claims are all adopted, with another that stands 4 cm from it.
fn beside_a_pawn(blocks: &[[[f64; 3]; 2]]) -> Log {
    with_pawn_at(blocks, [0.0, 72.0])
}

#[test]
fn no_pawn_walks_another_through_a_wall() {
    for speed in [20.0, 90.0, 600.0] {
        let mut log = beside_a_pawn(&[[[40.0, -900.0, 0.0], [60.0, 900.0, 500.0]]]);
        log.play(120.0 / speed, |time| Row::running(speed * time));
        log.assert_caught(Rule::Noclip, 1.0 + 120.0 / speed);
    }
}

#[test]
fn one_bounce_off_a_pawn_passes_and_a_habit_of_them_is_flight() {
    let bounces = |count: u32| {
        let mut log = beside_a_pawn(&[]);
        let top = 420.0 / 980.0;
        let twice = |time: f64| {
            let since = time - top;
            let height = 90.0 + 420.0 * since - 490.0 * since * since;
            match since {
                ..0.0 => Row::standing(0.0).jumping(time, 420.0, 980.0),
                _ if height > -2.15 => Row::standing(0.0).raised(height, Mode::Falling),
                _ => Row::standing(0.0),
            }
        };
        (0..count).for_each(|_| _ = log.play(2.0, twice));
        log
    };
    bounces(1).assert_innocent();
    bounces(10).assert_caught(Rule::Flight, 21.0);
}

#[test]
fn a_pawn_holds_up_nobody_who_hangs_in_the_air_beside_it() {
    let top = 420.0 / 980.0;
    let hang = |time: f64| Row::standing(0.0).jumping(time.min(top), 420.0, 980.0);
    beside_a_pawn(&[]).play(5.0, hang).assert_caught(Rule::Flight, 5.0);
}

#[test]
fn a_pawn_that_the_client_sees_nearer_may_pin_it_to_a_wall() {
    let (top, wall) = (420.0 / 980.0, [[[34.5, -900.0, 0.0], [60.0, 900.0, 500.0]]]);
    let hang = |time: f64| Row::standing(0.0).jumping(time.min(top), 420.0, 980.0);
    with_pawn_at(&wall, [-150.0, 0.0]).play(6.0, hang).assert_innocent();
    with_pawn_at(&wall, [-900.0, 0.0]).play(6.0, hang).assert_caught(Rule::Flight, 3.5);
}

#[test]
fn a_client_may_stand_on_a_pawn_that_has_since_moved_on_and_ducked() {
    let landing = |above: f64| {
        let (mut log, mut ducked) = (beside_a_pawn(&[]), Settings::default());
        (ducked.movement.capsule_half_height, ducked.movement.crouched_half_height) = (40.0, 40.0);
        let other = log.judge.join("b", Arc::new(Profile::new(ducked).unwrap()));
        log.judge.server_event(other, &spawn(2, DVec3::new(0.0, 600.0, 42.15)));
        log.send_with(Row::standing(0.0), |sent| {
            (sent.base, sent.location) = (Some(2.into()), Some(DVec3::Z * above));
        });
        log.stand(2.0);
        log
    };
    landing(182.0).assert_innocent();
    landing(400.0).assert_caught(Rule::Teleport, 1.5);
}

#[test]
fn a_server_that_outruns_the_profile_beside_a_pawn_shows_a_gap_in_it() {
    let running = |on_server: f64| {
        let mut log = Log::new(Some(&level(&[])), Settings::default(), Effects::Reported);
        let other = log.judge.join("b", Arc::new(Profile::new(Settings::default()).unwrap()));
        let location = DVec3::Z * STANDING;
        log.event(ServerEvent::Spawn { location, yaw: 0.0, body: Some(1.into()) });
        let (mut claimed, mut kept) = (0.0, 0.0);
        for frame in 0..600 {
            let stock = (2048.0 * FRAME * f64::from(frame + 1)).min(600.0);
            let (speed, kept_speed) = if frame < 180 { (stock, stock) } else { (720.0, on_server) };
            (claimed, kept) = (claimed + speed * FRAME, kept + kept_speed * FRAME);
            if frame >= 170 {
                log.judge.server_event(other, &spawn(2, DVec3::new(kept, 100.0, STANDING)));
            }
            let mut row = Row::running(claimed);
            // The server drifts aside, as it does after lost moves.
            row.location.y -= (f64::from(frame) - 180.0).clamp(0.0, 26.0);
            let mut outcome = ServerOutcome::new(
                DVec3::new(kept, 0.0, STANDING),
                DVec3::X * kept_speed,
                Mode::Walking,
            );
            outcome.corrected = frame >= 180;
            log.send_with(row, |sent| sent.outcome = Some(outcome));
        }
        log
    };
    running(720.0).assert_innocent();
    running(600.0).assert_caught(Rule::Speed, 10.0);
}

/// How far a stock character has run after `time` seconds, in cm.
fn run_from_rest(time: f64) -> f64 {
    let gathering = time.min(0.3);
    1024.0 * gathering * (gathering + FRAME) + 600.0 * (time - gathering)
}

#[test]
fn a_creep_beside_a_pawn_shows_against_the_servers_own_steps() {
    let mut log = Log::new(Some(&level(&[])), Settings::default(), Effects::Reported);
    let other = log.judge.join("b", Arc::new(Profile::new(Settings::default()).unwrap()));
    log.event(spawn(1, DVec3::Z * STANDING));
    for frame in 1..=1500_u32 {
        let time = f64::from(frame) * FRAME;
        let x = run_from_rest(time);
        log.judge.server_event(other, &spawn(2, DVec3::new(x, 150.0, STANDING)));
        // The server corrects it each time that it is 1.8 cm ahead.
        let ahead = if time > 4.0 { 0.15 * f64::from(frame % 13) } else { 0.0 };
        let mut outcome =
            ServerOutcome::new(DVec3::new(x, 0.0, STANDING), DVec3::X * 600.0, Mode::Walking);
        outcome.corrected = ahead > 1.73;
        log.send_with(Row::running(x + ahead), |sent| sent.outcome = Some(outcome));
    }
    log.assert_caught(Rule::Creep, 20.0);
}

#[test]
fn one_throw_off_a_pawn_is_one_event_however_far_it_goes() {
    let thrown = |mut log: Log, speed: f64, gravity: f64| {
        let lands = 840.0 / gravity;
        log.play(lands + 0.05, |time| Row::standing(-speed * time).jumping(time, 420.0, gravity));
        log
    };
    thrown(beside_a_pawn(&[]), 1400.0, 980.0).assert_innocent();
    thrown(beside_a_pawn(&[]), 2500.0, 980.0).assert_caught(Rule::Speed, 1.9);
    assert_ne!(thrown(beside_a_pawn(&[]), 1400.0, 600.0).findings().incidents, []);
    let mut alone = Log::spawned(Settings::default());
    alone.event(ServerEvent::ClientAuthority(true)).stand(1.0);
    thrown(alone, 1400.0, 980.0).assert_caught(Rule::Speed, 1.3);
}

/// Claims to be `relative` cm from the other pawn's centre, and then stands at `after`.
fn on_other(log: &mut Log, relative: DVec3, after: Row) -> &mut Log {
    log.send_with(Row::standing(0.0), |sent| {
        (sent.base, sent.location) = (Some(2.into()), Some(relative));
    });
    log.play(1.0, |_| after)
}

#[test]
fn a_claim_in_the_frame_of_a_pawn_goes_along_when_the_server_teleports_that_one() {
    // The client may also get to where it still sees one that was never near on the server.
    for was_at in [[0.0, 72.0], [-700.0, 0.0]] {
        let mut log = with_pawn_at(&[], was_at);
        log.put_other([4800.0, 72.0]);
        on_other(&mut log, DVec3::NEG_Y * 72.0, Row::standing(4800.0)).assert_innocent();
    }
}

#[test]
fn naming_a_pawn_that_was_never_near_as_a_base_hides_no_teleport() {
    for relative in [DVec3::Z * 178.0, DVec3::NEG_Y * 72.0] {
        let mut log = with_pawn_at(&[], [4800.0, 72.0]);
        on_other(&mut log, relative, Row::standing(4800.0)).assert_caught(Rule::Teleport, 1.1);
    }
}

/// Goes on from a run for `seconds`, with another pawn that keeps 1 m beside it.
fn escorted(seconds: f64, row: impl Fn(f64) -> Row) -> Log {
    let mut log = beside_a_pawn(&[]);
    for frame in 1..=((1.0 + seconds) / FRAME) as u32 {
        let time = f64::from(frame) * FRAME - 1.0;
        let mut row = if time > 0.0 { row(time) } else { Row::running(600.0 * time) };
        row.location.x += 600.0;
        log.put_other([row.location.x, 100.0]).send_with(row, |_| {});
    }
    log
}

#[test]
fn a_pawn_may_push_a_walker_on_for_a_moment_and_not_for_a_second() {
    let pushed =
        |seconds: f64| escorted(3.0, |time| Row::running(600.0 * time + 250.0 * time.min(seconds)));
    pushed(0.35).assert_innocent();
    pushed(1.2).assert_caught(Rule::Speed, 2.0 + 1.0);
}

#[test]
fn no_pawn_holds_up_one_that_runs_on_through_the_air() {
    let top = 420.0 / 980.0;
    let hover = |time: f64| Row::running(600.0 * time).jumping(time.min(top), 420.0, 980.0);
    escorted(3.0, hover).assert_caught(Rule::Flight, 2.0 + top + 1.2);
}

#[test]
fn each_correction_may_have_a_client_replay_the_same_bounce_off_a_pawn() {
    let mut log = Log::new(Some(&level(&[])), Settings::default(), Effects::Reported);
    log.event(spawn(1, DVec3::Z * STANDING));
    // It runs until the profile is proven, and its server then has it stuck on the floor, 5 m aside.
    for frame in 1..=600_u32 {
        let time = f64::from(frame) * FRAME;
        let (x, is_stuck) = (run_from_rest(time.min(3.0)), time > 3.0);
        let mut row = Row::running(x).jumping((time - 3.0).min(0.3), 420.0, 980.0);
        let velocity = DVec3::X * if is_stuck { 0.0 } else { 600.0 };
        let mut outcome = ServerOutcome::new(Row::running(x).location, velocity, Mode::Walking);
        outcome.corrected = is_stuck;
        outcome.location.y -= 500.0 * (time - 3.0).clamp(0.0, 1.0);
        row.location.z -= if time > 3.3 { 2.0 * f64::from(frame % 5) } else { 0.0 };
        log.put_other([run_from_rest(3.0) + 150.0, 0.0]);
        log.send_with(row, |sent| sent.outcome = Some(outcome));
    }
    log.assert_innocent();
}
