//! Corrections to places where the replay never was: what passes for one, and what cannot.

use surefoot_judge::Rule;
use surefoot_sim::{DVec3, Input, Mode, Settings};

use crate::log::{FRAME, Log, Row, level};

/// Where a stock capsule rests against a wall at x = 100, in cm.
const AT_WALL: f64 = 65.9;

/// A client that loses a move, runs into a post at x = 100, and then claims to be at `x`.
fn held_up_then_at(x: f64) -> Log {
    let mut log = Log::on(&level(&[[[100.0, -20.0, 0.0], [120.0, 20.0, 300.0]]]));
    log.run_up().lose(3.0 * FRAME);
    log.play(2.0, |time| Row::running((600.0 * (time + 3.0 * FRAME)).min(AT_WALL)));
    log.lose(3.0 * FRAME).play(0.2, |_| Row::running(AT_WALL));
    log.play(0.5, |time| Row::running(x + 600.0 * time));
    log
}

#[test]
fn a_correction_may_put_a_client_where_its_input_would_have_led() {
    held_up_then_at(600.0).assert_innocent();
}

#[test]
fn no_correction_puts_a_client_twenty_metres_from_its_server() {
    held_up_then_at(-2100.0).assert_caught(Rule::Teleport, 5.4);
}

#[test]
fn a_server_may_have_slipped_past_the_ledge_that_holds_its_client() {
    let mut settings = Settings::default();
    settings.movement.can_walk_off_ledges = false;
    // At the very edge, its round bottom is nearly a radius down.
    let on_top = |x: f64| Row::running(x).raised(470.5, Mode::Walking);
    let shelf = level(&[[[-5000.0, -10.0, 0.0], [0.0, 10.0, 500.0]]]);
    let mut log = Log::new(Some(&shelf), settings, surefoot_judge::Effects::Reported);
    log.play(1.0, |_| on_top(33.7)).lose(3.0 * FRAME).play(3.0, |_| on_top(33.7));
    let falling = |time: f64| {
        Row::running(220.0 + 600.0 * time).raised(450.0 - 490.0 * time * time, Mode::Falling)
    };
    log.play(0.3, falling).assert_innocent();
}

#[test]
fn a_correction_may_lift_a_climber_once_but_a_fast_climb_is_caught() {
    let climb = |speed: f64, leap: f64| {
        let wall = level(&[[[34.1, -500.0, 0.0], [500.0, 500.0, 5000.0]]]);
        let settings = Settings::parkour();
        let (flag, mode) =
            settings.abilities.climb.as_ref().map(|it| (it.flag, it.custom_mode)).unwrap();
        let at = |height: f64| Row {
            input: Input::new(DVec3::Z * 2048.0, flag),
            ..Row::standing(0.0).raised(height, Mode::Custom(mode))
        };
        let mut log = Log::spawned_on(&wall, settings);
        log.stand(1.0).play(1.0, |time| at(100.0 * time));
        log.lose(3.0 * FRAME).play(0.3, |time| at(105.0 + 100.0 * time));
        log.play(1.0, |time| at(135.0 + leap + speed * time));
        log
    };
    climb(270.0, 35.0).assert_innocent();
    climb(450.0, 35.0).assert_caught(Rule::Climb, 3.0);
}

#[test]
fn a_client_that_corrections_keep_putting_back_gains_nothing_by_them() {
    let mut log = Log::flat();
    log.run_up().lose(3.0 * FRAME);
    for nth in 0..150 {
        log.play(0.1, |time| Row::running(600.0 * time + 15.0 * f64::from(nth)));
    }
    log.assert_innocent();
}

#[test]
fn frames_that_were_combined_are_no_reason_for_a_correction() {
    let leaping = |left_out: f64| {
        let mut log = Log::on(&level(&[[[100.0, -500.0, 0.0], [200.0, 500.0, 500.0]]]));
        let at_wall = |_| Row::running(AT_WALL);
        log.play(3.0, at_wall).lose(left_out).play(0.5, at_wall);
        log.play(0.5, |_| Row::standing(-150.0));
        log
    };
    leaping(4.0 * FRAME).assert_innocent();
    leaping(FRAME).assert_caught(Rule::Teleport, 3.55);
}
