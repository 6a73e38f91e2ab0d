//! Gains that are too small for the engine to correct, and rounding that looks like them.

use std::sync::Arc;

use approx::assert_abs_diff_eq;
use surefoot_judge::{Effects, Profile, Rule, ServerEvent};
use surefoot_sim::{DAffine3, DVec3, Positions, Settings};

use crate::log::{FRAME, Log, Row, STANDING, level};

#[test]
fn a_hundredth_more_is_creep_whether_steady_or_pulsed() {
    let steady = |time: f64| 6.0 * time;
    let pulsed = |time: f64| 1.5 * (4.0 * time).floor();
    for extra in [steady, pulsed] {
        for names_modes in [true, false] {
            let mut log = Log { names_modes, ..Log::flat() };
            log.run_up().play(40.0, |time| Row::running(600.0 * time + extra(time)));
            assert_abs_diff_eq!(
                log.assert_caught(Rule::Creep, 23.0).measured,
                240.0,
                epsilon = 10.0
            );
        }
    }
}

#[test]
fn creep_is_caught_in_the_air_and_beside_another_pawn() {
    let mut hopping = Log::flat();
    hopping.run_up();
    for hop in 0..30 {
        let start = 606.0 * 52.0 * FRAME * f64::from(hop);
        hopping.play(52.0 * FRAME, |time| {
            Row::running(start + 606.0 * time).jumping(time, 420.0, 980.0)
        });
    }
    hopping.assert_caught(Rule::Creep, 23.0);

    let mut log = Log::flat();
    let other = log.judge.join("b", Arc::new(Profile::new(Settings::default()).unwrap()));
    let spawn = |x, y, body: u32| ServerEvent::Spawn {
        location: DVec3::new(x, y, STANDING),
        yaw: 0.0,
        body: Some(body.into()),
    };
    log.event(spawn(-1800.0, 0.0, 1)).run_up();
    for second in 0..25 {
        let start = 606.0 * f64::from(second);
        log.judge.server_event(other, &spawn(start + 300.0, 100.0, 2));
        log.play(1.0, |time| Row::running(start + 606.0 * time));
    }
    log.assert_caught(Rule::Creep, 23.0);
}

#[test]
fn errors_that_go_both_ways_never_add_up() {
    let mut log = Log::flat();
    log.run_up()
        .play(120.0, |time| Row::running(600.0 * time + 0.8 * (7.0 * time).sin()))
        .assert_innocent();
}

#[test]
fn f32_rounding_far_out_is_creep_only_if_the_profile_says_f64() {
    for (positions, incidents) in [(Positions::F32, 0), (Positions::F64, 1)] {
        let (mut source, mut settings) = (level(&[]), Settings::default());
        source.instances[0].transform = DAffine3::from_translation(DVec3::new(7e5, 0.0, -50.0));
        settings.rules.positions = positions;
        // At 490 moves a second each 1.2245 cm becomes 1.25, which is 2% more.
        let mut log =
            Log { frame: 1.0 / 490.0, ..Log::new(Some(&source), settings, Effects::Reported) };
        let mut x = 7e5_f32;
        for _ in 0..490 * 30 {
            x += 600.0 / 490.0;
            log.send_with(Row::running(x.into()), |_| {});
        }
        assert_eq!(
            log.findings().incidents.iter().filter(|it| it.rule == Rule::Creep).count(),
            incidents
        );
    }
}
