//! A client can act out what makes honest play hard to replay. That must not cover a cheat.

use std::sync::Arc;

use surefoot_judge::{Profile, Rule, ServerEvent};
use surefoot_sim::{DVec3, Effect, Input, Mode, Settings, Switch};

use crate::log::{FRAME, Log, Row, STANDING, level, spawn};

fn trusted(mut log: Log) -> Log {
    log.event(ServerEvent::ClientAuthority(true));
    log
}

#[test]
fn a_short_move_on_a_running_pawn_is_no_launch() {
    let mut log = trusted(Log::spawned(Settings::default()));
    let other = log.judge.join("b", Arc::new(Profile::new(Settings::default()).unwrap()));
    let place = |log: &mut Log, x: f64| {
        log.judge.server_event(other, &spawn(2, DVec3::new(x, 72.0, STANDING)));
    };
    place(&mut log, 0.0);
    log.stand(1.0).play(0.2, |time| Row::standing(0.0).jumping(time, 420.0, 980.0));
    for (x, frame, time) in [(0.0, FRAME, 0.2 + FRAME), (10.0, 0.003, 0.203 + FRAME)] {
        place(&mut log, x);
        log.frame = frame;
        let row = Row::standing(-0.84 * x).jumping(time, 420.0, 980.0);
        let relative = row.location - DVec3::new(x, 72.0, STANDING);
        log.send_with(row, |sent| (sent.base, sent.location) = (Some(2.into()), Some(relative)));
    }
    log.frame = FRAME;
    let thrown = |time: f64| Row::standing(-8.4 - 2800.0 * time);
    log.play(0.6, |time| thrown(time).jumping(0.203 + FRAME + time, 420.0, 980.0));
    log.assert_caught(Rule::Speed, 1.9);
}

#[test]
fn naming_a_fall_at_the_foot_of_a_ledge_is_no_perch() {
    for height in [60.0, 120.0] {
        let ledge = level(&[[[100.0, -500.0, 0.0], [5000.0, 500.0, height]]]);
        let mut log = trusted(Log::on(&ledge));
        log.run_up().play(0.5, |time| Row::running((600.0 * time).min(65.0)));
        log.play(FRAME, |_| Row::running(65.0).raised(0.0, Mode::Falling));
        log.play(1.0, |time| Row::running(65.0 + 600.0 * time).raised(height, Mode::Walking));
        log.assert_caught(Rule::StepUp, 3.6);
    }
}

#[test]
fn a_first_queue_that_hardly_drains_any_more_is_no_delay() {
    let mut log = trusted(Log::spawned(Settings::default()));
    log.clock_rate = 10.0;
    log.stand(2.7).clock_rate = 1.002;
    log.stand(17.3).event(ServerEvent::Effect(Effect::Launch(DVec3::new(500.0, 0.0, 600.0))));
    log.stand(8.0).assert_caught(Rule::Impulse, 22.0);
}

#[test]
fn a_leap_in_a_move_that_an_adopting_server_ignores_is_still_a_leap() {
    let wall = level(&[[[50.0, -9e3, 0.0], [60.0, 9e3, 900.0]]]);
    for (leap, rule) in [(110.0, Rule::Noclip), (400.0, Rule::Teleport)] {
        let mut log = trusted(Log::spawned_on(&wall, Settings::default()));
        log.stand(12.0).server_time += 2.5;
        for _ in 0..8 {
            log.event(ServerEvent::ForcedUpdate { seconds: 0.25, outcome: None });
        }
        let (location, velocity) = (DVec3::new(-30.0, 0.0, STANDING), DVec3::ZERO);
        let (timestamp, mode) = (12.0, Mode::Walking);
        log.event(ServerEvent::CorrectionSent { timestamp, location, velocity, mode, base: None });
        log.stand(0.5).play(4.0, |_| Row::standing(leap));
        log.assert_caught(rule, 13.0);
    }
}

#[test]
fn sinking_into_the_floor_gives_a_small_capsule_no_speed() {
    let (mut settings, mut prone) = (Settings::default(), Switch::default());
    (settings.movement.can_crouch, settings.movement.crouched_half_height) = (true, 60.0);
    (prone.flag, prone.movement.max_walk_speed) = (0x10, Some(100.0));
    (prone.movement.capsule_half_height, prone.movement.crouched_half_height) =
        (Some(42.0), Some(42.0));
    settings.switches.insert("prone".to_owned(), prone);
    for (flag, half_height) in [(0x10, 42.0), (Input::CROUCH, 60.0)] {
        let mut log = trusted(Log::spawned(settings.clone()));
        let small = |row: Row, sunk: f64| {
            row.raised(half_height - 88.0 - sunk, Mode::Walking).flagged(flag)
        };
        log.stand(0.5).play(0.5, |_| small(Row::standing(0.0), 0.0));
        log.play(5.0, |time| small(Row::running(550.0 * time), 5.5));
        log.assert_caught(Rule::Speed, 3.0);
    }
}
