//! A client can act out what makes honest play hard to replay. That must not cover a cheat.

use std::sync::Arc;

use surefoot_judge::{Profile, Rule, ServerEvent};
use surefoot_sim::{DVec3, Effect, Input, Mode, RuleState, Settings};

use crate::log::{FRAME, Log, Row, STANDING, level, spawn, with_prone};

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
fn naming_a_fall_or_dipping_at_the_foot_of_a_ledge_is_no_first_step() {
    let falling = [Row::running(65.0), Row::running(65.0).raised(0.0, Mode::Falling)];
    let dipping = [Row::running(65.0).raised(-24.0, Mode::Walking), Row::running(65.0)];
    for (height, feigned) in [(60.0, falling), (120.0, falling), (120.0, dipping)] {
        let ledge = level(&[[[100.0, -500.0, 0.0], [5000.0, 500.0, height]]]);
        let mut log = trusted(Log::on(&ledge));
        log.run_up().play(0.5, |time| Row::running((600.0 * time).min(65.0)));
        log.play(FRAME, |_| feigned[0]).play(FRAME, |_| feigned[1]);
        log.play(1.0, |time| Row::running(65.0 + 600.0 * time).raised(height, Mode::Walking));
        log.assert_caught(Rule::StepUp, 3.6);
    }
}

#[test]
fn a_first_queue_that_drains_slowly_still_holds_back_a_launch() {
    let mut log = trusted(Log::spawned(Settings::default()));
    log.clock_rate = 1.047;
    log.stand(24.0).event(ServerEvent::Effect(Effect::Launch(DVec3::Z * 600.0)));
    log.stand(1.2).play(4.0, |time| Row::standing(0.0).jumping(time, 600.0, 980.0));
    log.assert_innocent();
}

#[test]
fn a_first_queue_that_hardly_drains_any_more_is_no_delay() {
    let mut log = trusted(Log::spawned(Settings::default()));
    log.clock_rate = 10.0;
    log.stand(2.7).clock_rate = 1.002;
    log.stand(17.3).event(ServerEvent::Effect(Effect::Launch(DVec3::new(500.0, 0.0, 600.0))));
    log.stand(8.0).assert_caught(Rule::Impulse, 22.0);
}

/// Stands before a sealed wall, stalls for `stall` seconds, and leaps while it is being corrected.
fn leap_a_wall(settings: Settings, stall: f64, landing: Row) -> Log {
    let wall = level(&[[[50.0, -9e3, 0.0], [60.0, 9e3, 900.0]]]);
    let mut log = trusted(Log::spawned_on(&wall, settings));
    log.stand(12.0).server_time += stall;
    for _ in 0..(stall / 0.25) as u32 {
        log.event(ServerEvent::ForcedUpdate { seconds: 0.25, outcome: None });
    }
    let (location, velocity) = (DVec3::new(-30.0, 0.0, STANDING), DVec3::ZERO);
    let (timestamp, mode) = (12.0, Mode::Walking);
    log.event(ServerEvent::CorrectionSent { timestamp, location, velocity, mode, base: None });
    log.stand(0.2).play(4.0, |_| landing);
    log
}

#[test]
fn a_leap_in_a_move_that_an_adopting_server_ignores_is_still_a_leap() {
    leap_a_wall(Settings::default(), 2.4, Row::standing(110.0)).assert_caught(Rule::Noclip, 13.0);
}

#[test]
fn a_long_leap_weighs_more_for_a_sealed_wall_if_noclip_is_on() {
    let (mut settings, landing) = (Settings::default(), Row::standing(550.0));
    leap_a_wall(settings.clone(), 0.7, landing).assert_caught(Rule::Teleport, 13.0);
    settings.rules.noclip.state = Some(RuleState::Off);
    leap_a_wall(settings, 0.7, landing).assert_innocent();
}

#[test]
fn behind_a_long_delay_a_long_leap_may_be_an_old_correction_from_beyond_a_wall() {
    leap_a_wall(Settings::default(), 2.4, Row::standing(550.0)).assert_innocent();
}

#[test]
fn sinking_into_the_floor_hides_no_wall() {
    let landing = Row::standing(110.0).raised(-5.5, Mode::Walking);
    leap_a_wall(Settings::default(), 2.4, landing).assert_caught(Rule::Noclip, 13.0);

    let wall = level(&[[[100.0, -9e3, 0.0], [110.0, 9e3, 900.0]]]);
    let mut log = trusted(Log::on(&wall));
    log.run_up().play(2.0, |time| Row::running(600.0 * time).raised(-5.5, Mode::Walking));
    log.assert_caught(Rule::Noclip, 3.5);
}

#[test]
fn sinking_into_the_floor_gives_a_small_capsule_no_speed() {
    let settings = with_prone();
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

#[test]
fn ending_a_little_way_into_the_wall_does_not_hide_the_leap_through_it() {
    // The wall ends at 60 cm, and the capsule's radius is 34 cm.
    leap_a_wall(Settings::default(), 2.4, Row::standing(88.0)).assert_caught(Rule::Noclip, 13.0);
}
