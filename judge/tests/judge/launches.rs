//! A launch is the client's to take, once and in time.

use surefoot_judge::{Rule, ServerEvent};
use surefoot_sim::{DVec3, Effect, Mode, RuleState, Settings};

use crate::log::{Log, Row, with_pawn_at};

fn launch(velocity: DVec3) -> ServerEvent {
    ServerEvent::Effect(Effect::Launch(velocity))
}

fn trusted(settings: Settings) -> Log {
    let mut log = Log::spawned(settings);
    log.event(ServerEvent::ClientAuthority(true)).stand(12.0);
    log
}

fn thrown_up(time: f64) -> Row {
    Row::standing(0.0).jumping(time, 1200.0, 980.0)
}

#[test]
fn a_launch_lifts_a_client_once_and_not_until_its_deadline() {
    let launched = || {
        let mut log = trusted(Settings::default());
        log.event(launch(DVec3::Z * 1200.0)).stand(0.1);
        log
    };
    launched().play(4.0, thrown_up).assert_innocent();
    let rising = |time: f64| Row::standing(0.0).raised(1200.0 * time, Mode::Falling);
    launched().play(1.8, rising).assert_caught(Rule::Flight, 13.5);
}

#[test]
fn two_launches_that_are_on_their_way_together_may_both_be_taken() {
    let mut log = trusted(Settings::default());
    log.event(launch(DVec3::Z * 1200.0)).stand(0.1).play(0.2, thrown_up);
    log.event(launch(DVec3::Z * 1200.0)).play(0.3, |time| thrown_up(0.2 + time));
    let height = 1200.0 * 0.5 - 490.0 * 0.25;
    log.play(2.0, |time| thrown_up(time).raised(height, Mode::Falling)).assert_innocent();
}

#[test]
fn behind_a_queue_a_launch_may_come_after_the_deadline() {
    let mut settings = Settings::default();
    settings.rules.impulse.state = Some(RuleState::Off);
    let taken_late = |queue: f64| {
        let mut log = trusted(settings.clone());
        log.clock_rate = 4.0 / (4.0 + queue);
        log.stand(4.0).clock_rate = 1.0;
        // Two round trips of 0.3 s, 0.2 s and twice the queue are 3.8 s.
        log.event(launch(DVec3::Z * 1200.0)).stand(4.5).play(4.0, thrown_up);
        log
    };
    taken_late(1.5).assert_innocent();
    taken_late(0.0).assert_caught(Rule::Flight, 21.0);
}

/// Ignores five launches at `velocity`, with `row` for every move.
fn ignoring(other: [f64; 2], velocity: DVec3, row: Row) -> Log {
    let mut log = with_pawn_at(&[], other);
    for _ in 0..5 {
        log.event(launch(velocity)).play(3.0, |_| row);
    }
    log
}

#[test]
fn the_pawn_that_strikes_from_behind_is_not_in_the_way_of_its_knockback() {
    let knocked = |other| ignoring(other, DVec3::new(700.0, 0.0, 200.0), Row::standing(0.0));
    knocked([-90.0, 0.0]).assert_caught(Rule::Impulse, 16.0);
    knocked([250.0, 0.0]).assert_innocent();
    knocked([0.0, 90.0]).assert_innocent();
}
