//! Gains that are small or rare enough to slip between two thresholds, or that a gap hides.

use surefoot_judge::{Effects, Rule, ServerEvent};
use surefoot_sim::{DVec2, DVec3, Effect, Input, Mode, ServerOutcome, Settings};

use crate::log::{FRAME, Log, Row, STANDING, level};

#[test]
fn short_blinks_that_come_again_and_again_are_speed() {
    for (distance, period) in [(4.0, 1.0), (12.0, 6.0), (35.0, 0.5)] {
        let mut log = Log::flat();
        log.event(ServerEvent::ClientAuthority(true)).run_up();
        log.play(40.0, |time| Row::running(600.0 * time + distance * (time / period).floor()));
        log.assert_caught(Rule::Speed, 6.0 + 4.0 * period);
    }
}

#[test]
fn one_short_blink_is_no_incident() {
    let mut log = Log::flat();
    log.event(ServerEvent::ClientAuthority(true)).run_up();
    log.play(1.0, |time| Row::running(600.0 * time));
    log.play(9.0, |time| Row::running(625.0 + 600.0 * time)).assert_innocent();
}

#[test]
fn a_lead_that_grows_only_behind_lost_moves_is_kept() {
    let mut log = Log::flat();
    log.run_up();
    let (mut x, lap) = (0.0, 5.0 + 6.0 * FRAME);
    for _ in 0..12 {
        log.play(5.0, |time| Row::running(x + 600.0 * time)).lose(6.0 * FRAME);
        x += 600.0 * lap + 28.0;
    }
    log.assert_caught(Rule::Creep, 40.0);
}

/// Stands, is silent for `seconds`, and then falls from `height` cm above the floor.
fn falls_after_silence(blocks: &[[[f64; 3]; 2]], seconds: f64, height: f64) -> Log {
    let mut log = Log::on(&level(blocks));
    log.event(ServerEvent::ClientAuthority(true)).stand(3.0).lose(seconds);
    log.play(0.4, |time| Row::standing(0.0).raised(height - 490.0 * time * time, Mode::Falling));
    log
}

#[test]
fn a_silence_leads_no_higher_than_a_jump_from_a_floor_in_reach() {
    for seconds in [0.5, 1.0, 3.0] {
        falls_after_silence(&[], seconds, 89.0).assert_innocent();
        falls_after_silence(&[], seconds, 200.0).assert_caught(Rule::Flight, 3.1 + seconds);
    }
    let stairs =
        [1.0, 2.0, 3.0, 4.0].map(|nth| [[60.0 * nth, -99.0, 0.0], [400.0, 99.0, 40.0 * nth]]);
    falls_after_silence(&stairs, 3.0, 200.0).assert_innocent();
}

#[test]
fn a_leap_through_a_long_wall_behind_lost_moves_is_noclip_though_the_wall_has_ends() {
    let wall = level(&[[[34.5, -900.0, 0.0], [40.0, 900.0, 600.0]]]);
    let mut log = Log::new(Some(&wall), Settings::default(), Effects::Reported);
    log.play(3.0, |_| Row::running(0.0)).lose(5.0 * FRAME);
    log.play(1.0, |time| Row::running(70.0 + 600.0 * time)).assert_caught(Rule::Noclip, 3.2);
}

#[test]
fn a_wall_takes_the_sideways_part_of_a_knockback_and_leaves_the_upward_one() {
    let knocked = |rise: f64| {
        let wall = level(&[[[34.5, -900.0, 0.0], [99.0, 900.0, 900.0]]]);
        let mut log = Log::spawned_on(&wall, Settings::default());
        log.event(ServerEvent::ClientAuthority(true)).stand(3.0);
        log.event(ServerEvent::Effect(Effect::Launch(DVec3::new(500.0, 0.0, 600.0))));
        log.play(3.0, |time| match rise * time - 490.0 * time * time {
            height if height > 0.0 => Row::standing(0.0).raised(height, Mode::Falling),
            _ => Row::standing(0.0),
        });
        log
    };
    knocked(600.0).assert_innocent();
    knocked(0.0).assert_caught(Rule::Impulse, 5.0);
}

#[test]
fn tries_at_a_wall_that_are_each_corrected_before_they_are_through_are_noclip() {
    let wall = level(&[[[1234.5, -900.0, 0.0], [1260.0, 900.0, 600.0]]]);
    let mut log = Log::new(Some(&wall), Settings::default(), Effects::Reported);
    for frame in 1..=420 {
        let x = f64::min(10.0 * f64::from(frame), 1200.0);
        let (speed, inside) =
            if frame <= 120 { (600.0, 0.0) } else { (0.0, 10.0 * f64::from(frame % 4)) };
        let mut outcome =
            ServerOutcome::new(Row::running(x).location, DVec3::X * speed, Mode::Walking);
        outcome.corrected = inside > 0.0;
        log.send_with(Row::running(x + inside), |sent| sent.outcome = Some(outcome));
    }
    log.assert_caught(Rule::Noclip, 5.0);
}

#[test]
fn full_air_control_is_handling_at_a_high_frame_rate_too() {
    for control in [0.05, 0.5] {
        let mut log = Log {
            frame: 1.0 / 240.0,
            ..Log::new(Some(&level(&[])), Settings::default(), Effects::Reported)
        };
        log.stand(1.0);
        // It falls for 0.8 s from a standing jump, and pushes along +X from 0.1 s on.
        let drift = |time: f64| {
            control * 2048.0 * (time.min(0.5) - 0.1).max(0.0).powi(2) / 2.0
                + control * 2048.0 * 0.4 * (time - 0.5).max(0.0)
        };
        let mut x = 0.0;
        for _ in 0..6 {
            log.play(0.855, |time| {
                let row = if (0.1..0.5).contains(&time) { Row::running } else { Row::standing };
                row(x + drift(time)).jumping(time, 420.0, 980.0)
            });
            x += drift(0.855);
            let speed = control * 2048.0 * 0.4;
            let stopping = |time: f64| speed * (1.0 - (-20.0 * time).exp()) / 20.0;
            log.play(1.0, |time| Row::standing(x + stopping(time)));
            x += stopping(1.0);
        }
        let rules = Vec::from_iter(log.findings().incidents.iter().map(|it| it.rule));
        assert_eq!(rules, if control > 0.05 { vec![Rule::Handling] } else { vec![] });
    }
}

#[test]
fn a_silence_of_seconds_passes_no_sealed_wall() {
    for seconds in [0.5, 1.2, 3.0] {
        let wall = level(&[[[100.0, -9_000.0, 0.0], [110.0, 9_000.0, 900.0]]]);
        let mut log = Log::new(Some(&wall), Settings::default(), Effects::Reported);
        log.stand(3.0).lose(seconds).play(1.0, |_| Row::standing(200.0));
        log.assert_caught(Rule::Noclip, 3.1);
    }
}

#[test]
fn rising_out_of_the_floor_takes_a_pawn_no_further_over_the_ground() {
    let mut log = Log::flat();
    log.event(ServerEvent::ClientAuthority(true)).run_up();
    log.play(10.0, |time| {
        let frame = (time / FRAME).round() as u32;
        let depth = if frame % 12 == 11 { 17.0 } else { 0.0 };
        Row::running(600.0 * time + 14.0 * f64::from(frame / 12)).raised(-depth, Mode::Walking)
    });
    log.assert_caught(Rule::Speed, 5.0);
}

#[test]
fn small_breaks_forward_that_each_pass_for_a_correction_add_up_on_a_lap() {
    let lapping = |pulse: f64| {
        let mut log = Log::flat();
        for frame in (1..=12_000_u32).filter(|frame| frame % 30 > 2 || *frame < 30) {
            let time = f64::from(frame) * FRAME;
            let angle = (600.0 * time + pulse * f64::from(frame / 30)) / 600.0;
            // Ground friction turns a walker towards its input at 8/s, and it must turn at 1/s.
            let way = DVec2::from_angle(angle + 0.08).perp().extend(0.0);
            let location = (DVec2::from_angle(angle) * 600.0).extend(STANDING);
            let row = Row { location, input: Input::new(way * 2048.0, 0), ..Row::standing(0.0) };
            log.lose(time - FRAME - log.time).send_with(row, |_| {});
        }
        log
    };
    lapping(0.0).assert_innocent();
    lapping(9.0).assert_caught(Rule::Speed, 180.0);
}

#[test]
fn short_moves_hide_no_knockback_from_a_server_that_adopts_them() {
    let mut log = Log::spawned(Settings::default());
    log.frame = 1.0 / 480.0;
    log.event(ServerEvent::ClientAuthority(true)).stand(1.0);
    log.event(ServerEvent::Effect(Effect::Launch(DVec3::Z * 500.0))).stand(2.0);
    log.assert_caught(Rule::Impulse, 2.0);
}
