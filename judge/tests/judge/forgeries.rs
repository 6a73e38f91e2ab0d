//! Forged timestamps and input, and the patterns that earn only a note.

use std::sync::Arc;

use surefoot_judge::{ClientMove, Pattern, Profile, Rule};
use surefoot_sim::{DVec3, Input, Mode, Settings};

use crate::log::{FRAME, Log, Row, level};

#[test]
fn a_clock_that_is_set_back_or_reset_early_is_a_forged_timestamp() {
    for age in [10.0, 50.0, 150.0] {
        let mut log = Log::flat();
        log.stand(age).time = 0.0;
        log.stand(3.0).assert_caught(Rule::Timestamp, age + 1.0);
    }
    // With no arrival times, it takes a leap past any time-out, or a second reset.
    for (leap, moves, is_forged) in [(100.0, 3, true), (50.0, 5, false), (50.0, 10, true)] {
        let mut log = Log::flat();
        (0..moves).for_each(|_| {
            _ = log.lose(leap).send_with(Row::standing(0.0), |sent| sent.server_time = None)
        });
        assert_eq!(log.findings().incidents.iter().any(|it| it.rule == Rule::Timestamp), is_forged);
    }
}

#[test]
fn an_outage_may_span_the_reset() {
    Log::flat().stand(220.0).lose(30.0).stand(3.0).assert_innocent();
}

#[test]
fn five_hundred_moves_a_second_are_honest_and_thousands_are_a_flood() {
    Log { frame: 1.0 / 500.0, ..Log::flat() }.stand(20.0).assert_innocent();
    for rate in [2000.0, 50_000.0] {
        let incident =
            Log { frame: 1.0 / rate, ..Log::flat() }.stand(0.5).assert_caught(Rule::Timestamp, 0.5);
        assert!((incident.measured / rate - 1.0).abs() < 0.02, "{incident:?}");
    }
}

#[test]
fn input_that_no_client_makes_is_caught_in_that_move() {
    let pushing =
        |acceleration| Row { input: Input::new(DVec3::X * acceleration, 0), ..Row::standing(0.0) };
    let naming = |length| Row::standing(0.0).naming("wall_normal", DVec3::Y * length);
    for row in [pushing(4096.0), naming(0.5), naming(3.0)] {
        Log::flat()
            .stand(1.0)
            .play(FRAME, |_| row)
            .stand(1.0)
            .assert_caught(Rule::Input, 1.0 + FRAME);
    }
    for row in [pushing(2048.2), naming(0.0), naming(0.99)] {
        Log::flat().stand(1.0).play(FRAME, |_| row).assert_innocent();
    }
}

fn stall(log: &mut Log, seconds: f64) {
    log.server_time += seconds;
    log.clock_rate = f64::INFINITY;
    log.stand(seconds).clock_rate = 1.0;
}

#[test]
fn repeated_stalls_are_a_note_only_on_a_link_that_is_otherwise_clean() {
    for (losses, notes) in [(0, vec![(Pattern::LagSwitch, 10)]), (10, vec![])] {
        let mut log = Log::flat();
        for _ in 0..10 {
            (0..losses).for_each(|_| _ = log.stand(0.2).lose(3.0 * FRAME));
            stall(log.stand(2.0), 1.0);
        }
        let last = log.assert_innocent().notes.pop();
        assert_eq!(Vec::from_iter(last.map(|it| (it.pattern, it.count))), notes);
    }
}

#[test]
fn a_dozen_perfect_jumps_are_skill_and_thirty_are_a_note() {
    for (hops, notes) in [(13, 0), (31, 11)] {
        let mut log = Log::flat();
        log.stand(1.0);
        (0..hops).for_each(|_| {
            _ = log.play(52.0 * FRAME, |time| Row::standing(0.0).jumping(time, 420.0, 980.0))
        });
        assert_eq!(log.assert_innocent().notes.len(), notes);
    }
}

#[test]
fn a_long_burst_is_honest_if_the_server_heard_nobody_meanwhile() {
    for (server_froze, incidents) in [(true, 0), (false, 1)] {
        let mut log = Log::flat();
        let other = log.judge.join("b", Arc::new(Profile::new(Settings::default()).unwrap()));
        let mut sent = ClientMove::default();
        log.stand(12.0);
        for tenth in 0..if server_froze { 1 } else { 80 } {
            let time = f64::from(tenth) / 10.0;
            (sent.timestamp, sent.server_time) = (1.0 + time as f32, Some(log.server_time + time));
            log.judge.judge_move(other, &sent);
        }
        stall(&mut log, 8.0);
        assert_eq!(log.stand(2.0).findings().incidents.len(), incidents);
    }
}

#[test]
fn a_fall_does_not_hide_a_clock_that_is_set_back() {
    let falling = |time: f64| Row::standing(0.0).raised(9e3 - 490.0 * time * time, Mode::Falling);
    let mut log = Log::flat();
    log.play(3.0, falling).time = 0.0;
    log.play(1.0, |time| falling(3.0 + time)).assert_caught(Rule::Timestamp, 3.5);
}

#[test]
fn a_new_pawn_far_under_one_that_stood_may_start_its_clock_again() {
    let mut log = Log::on(&level(&[[[-500.0, -500.0, 1400.0], [500.0, 500.0, 1500.0]]]));
    log.play(60.0, |_| Row::standing(0.0).raised(1500.0, Mode::Walking)).time = 0.0;
    log.stand(3.0).assert_innocent();
}
