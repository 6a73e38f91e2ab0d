//! Each cheat gives one incident, under the right rule, in time, with the right measure.

use approx::assert_abs_diff_eq;
use surefoot_judge::{Effects, Reason, Rule, ServerEvent, Verdict};
use surefoot_sim::{
    DAffine3, DVec3, Drive, Effect, Input, Mode, RootMotionSource, Settings, Shape,
};

use crate::log::{FRAME, Log, Row, level};

/// Runs a test on logs that name their modes and on logs that do not, at several frame rates.
fn in_every_form(make: impl Fn() -> Log, test: impl Fn(&mut Log)) {
    for (rate, names_modes) in [(60.0, true), (60.0, false), (20.0, true), (500.0, false)] {
        println!("at {rate} moves a second, naming modes: {names_modes}");
        test(&mut Log { frame: 1.0 / rate, names_modes, ..make() });
    }
}

#[test]
fn running_too_fast_is_speed() {
    for (factor, within) in [(5.0, 0.25), (2.0, 0.25), (1.1, 2.0)] {
        in_every_form(Log::flat, |log| {
            log.run_up().play(10.0, |time| Row::running(600.0 * factor * time));
            let incident = log.assert_caught(Rule::Speed, 3.0 + within);
            assert_abs_diff_eq!(incident.measured, 600.0 * factor, epsilon = 6.0);
            assert_abs_diff_eq!(incident.limit, 600.0, epsilon = 3.0);
            assert_abs_diff_eq!(incident.from, 3.0, epsilon = 0.06);
            assert_abs_diff_eq!(incident.to, 13.0, epsilon = 0.01);
        });
    }
}

#[test]
fn a_speed_incident_reads_as_a_sentence() {
    let mut log = Log::flat();
    let incident =
        log.run_up().play(2.0, |time| Row::running(900.0 * time)).assert_caught(Rule::Speed, 3.5);
    assert_eq!(incident.summary, "Moved at 900 cm/s for 2.00 s; the limit is 600 cm/s.");
    assert_eq!(incident.unit, "cm/s");
}

#[test]
fn speed_is_caught_from_the_first_row_and_in_the_air_and_crouched() {
    Log::flat().play(3.0, |time| Row::running(1200.0 * time)).assert_caught(Rule::Speed, 0.3);

    let leap = |time: f64| Row::running(900.0 * time).jumping(time, 420.0, 980.0);
    Log::flat().run_up().play(0.8, leap).assert_caught(Rule::Speed, 3.5);

    let sneak =
        |time: f64| Row::running(600.0 * time).raised(-48.0, Mode::Walking).flagged(Input::CROUCH);
    let incident = Log::flat().run_up().play(3.0, sneak).assert_caught(Rule::Speed, 3.5);
    assert_abs_diff_eq!(incident.limit, 300.0, epsilon = 5.0);
}

#[test]
fn speed_is_caught_even_if_the_server_keeps_correcting_it() {
    // Twice the speed, put back every 0.1 s to where a round trip's worth of cheating leaves it.
    for round_trip in [0.0, 0.1, 0.4] {
        let lead = |time: f64| {
            if time < round_trip { time } else { round_trip + (time - round_trip + 1e-9) % 0.1 }
        };
        let mut log = Log::flat();
        log.run_up().play(5.0, |time| Row::running(600.0 * (time + lead(time))));
        log.assert_caught(Rule::Speed, 3.25);
    }
}

#[test]
fn separate_bursts_are_separate_incidents() {
    let mut log = Log::flat();
    log.run_up();
    for (start, pause) in [(0.0, 95.0), (58_200.0, 5.0)] {
        log.play(1.0, |time| Row::running(start + 1200.0 * time));
        log.play(pause, |time| Row::running(start + 1200.0 + 600.0 * time));
    }
    let incidents = log.findings().incidents;
    let told: Vec<_> = incidents.iter().map(|it| (it.number, it.rule, it.from.round())).collect();
    assert_eq!(told, [(0, Rule::Speed, 3.0), (1, Rule::Speed, 99.0)]);
    assert_eq!(log.verdicts.last(), Some(&Verdict::Clean));
}

#[test]
fn a_leap_in_one_move_is_teleport() {
    for distance in [300.0, 5000.0, 1e6] {
        in_every_form(Log::flat, |log| {
            log.stand(1.0).play(2.0, |_| Row::standing(distance));
            let incident = log.assert_caught(Rule::Teleport, 1.0 + log.frame);
            assert_abs_diff_eq!(incident.measured, distance, epsilon = 0.01);
            assert_abs_diff_eq!(incident.limit, 600.0 * log.frame, epsilon = 0.01);
            assert_eq!(incident.moves, 1);
        });
    }
}

#[test]
fn a_teleport_that_the_server_undoes_is_one_incident() {
    let mut log = Log::flat();
    log.run_up()
        .play(2.0, |time| Row::running(600.0 * time + if time < 0.8 { 300.0 } else { 0.0 }));
    assert_eq!(log.assert_caught(Rule::Teleport, 3.0 + FRAME).moves, 1);
}

#[test]
fn a_leap_straight_up_or_down_is_teleport() {
    let storey = || Log::on(&level(&[[[-500.0, -500.0, 380.0], [500.0, 500.0, 400.0]]]));
    let upstairs = |_| Row::standing(0.0).raised(400.0, Mode::Walking);
    storey().stand(1.0).play(1.0, upstairs).assert_caught(Rule::Teleport, 1.0 + FRAME);
    storey().play(1.0, upstairs).stand(1.0).assert_caught(Rule::Teleport, 1.0 + FRAME);
}

#[test]
fn defying_gravity_is_flight() {
    let hover = |time: f64| Row::standing(0.0).jumping(time.min(0.4), 420.0, 980.0);
    let slow_fall = |time: f64| Row::standing(0.0).jumping(time, 420.0, 600.0);
    let too_high = |time: f64| Row::standing(0.0).jumping(time, 420.0 * 1.2_f64.sqrt(), 980.0);
    let second_jump = |time: f64| match time - 0.4 {
        ..1e-9 => Row::standing(0.0).jumping(time, 420.0, 980.0),
        again => {
            Row::standing(0.0).raised(89.6, Mode::Falling).jumping(again.min(0.85), 420.0, 980.0)
        }
    };
    let walk_on_air = |time: f64| Row::standing(0.0).raised(100.0 * time, Mode::Walking);
    let cheats: [&dyn Fn(f64) -> Row; 5] =
        [&hover, &slow_fall, &too_high, &second_jump, &walk_on_air];
    for cheat in cheats {
        in_every_form(Log::flat, |log| {
            log.stand(1.0).play(1.25, cheat).assert_caught(Rule::Flight, 2.0);
        });
    }
}

#[test]
fn running_on_past_the_edge_of_a_cliff_is_flight() {
    let mut log = Log::on(&level(&[[[-1e4, -500.0, 0.0], [0.0, 500.0, 1000.0]]]));
    log.play(4.0, |time| Row::running(600.0 * (time - 1.0)).raised(1000.0, Mode::Walking));
    log.assert_caught(Rule::Flight, 2.0);
}

/// A run over a ledge at x = 300, with the round bottom riding its edge.
fn over_ledge(height: f64) -> impl Fn(f64) -> Row {
    move |time| {
        let short = (300.0 - 600.0 * time).max(0.0);
        let rise =
            if short < 33.85 { height - 34.0 + (34.0 * 34.0 - short * short).sqrt() } else { 0.0 };
        Row::running(600.0 * time).raised(rise.max(0.0), Mode::Walking)
    }
}

#[test]
fn walking_onto_a_high_ledge_is_step_up() {
    for height in [50.0, 80.0, 130.0] {
        let ledge = level(&[[[300.0, -500.0, 0.0], [1e4, 500.0, height]]]);
        // A cruder client runs into the ledge, and is on top once its centre is over it.
        let popping = |time: f64| {
            Row::running(600.0 * time).raised(if time > 0.5 { height } else { 0.0 }, Mode::Walking)
        };
        let clients: [&dyn Fn(f64) -> Row; 2] = [&over_ledge(height), &popping];
        for (client, names_modes) in
            clients.into_iter().flat_map(|client| [(client, true), (client, false)])
        {
            let mut log = Log { names_modes, ..Log::on(&ledge) };
            let incident = log.run_up().play(2.0, client).assert_caught(Rule::StepUp, 3.55);
            assert_abs_diff_eq!(incident.measured, height, epsilon = 2.2);
            assert_eq!(incident.limit, 45.0);
        }
    }
}

#[test]
fn a_ledge_within_the_step_height_is_not() {
    let make = || Log::on(&level(&[[[300.0, -500.0, 0.0], [1e4, 500.0, 44.0]]]));
    in_every_form(make, |log| _ = log.run_up().play(2.0, over_ledge(44.0)).assert_innocent());
}

#[test]
fn walking_up_a_steep_slope_is_step_up() {
    let (tan, cos) = (55_f64.to_radians().tan(), 55_f64.to_radians().cos());
    let mut source = level(&[]);
    let side = |y| [[300.0, y, 0.0], [2000.0, y, 0.0], [2000.0, y, 1700.0 * tan]].map(DVec3::from);
    source.place(
        Shape::Convex { vertices: [side(-500.0), side(500.0)].concat() },
        DAffine3::IDENTITY,
    );
    // The second client forgets that a round bottom rides higher on a slope.
    for (speed, lift) in [(600.0, 34.0 / cos - 34.0), (600.0, 0.0), (150.0, 34.0 / cos - 34.0)] {
        let climb = |time: f64| {
            let x = 250.0 + speed * time;
            Row::running(x).raised(((x - 300.0) * tan + lift).max(0.0), Mode::Walking)
        };
        let incident = Log::on(&source).play(2.0, climb).assert_caught(Rule::StepUp, 1.5);
        assert_abs_diff_eq!(incident.measured, 55.0, epsilon = 0.01);
        assert_abs_diff_eq!(incident.limit, 44.765, epsilon = 0.01);
    }
}

#[test]
fn what_an_unreported_effect_could_explain_is_unverified() {
    let mut log = Log::new(Some(&level(&[])), Settings::default(), Effects::Unreported);
    log.run_up().play(1.0, |time| Row::running(1200.0 * time)).stand(1.0);
    log.play(2.0, |time| Row::standing(0.0).jumping(time, 900.0, 980.0)).assert_innocent();
    assert!(log.count(|verdict| *verdict == Verdict::Unverified(Reason::EffectsUnreported)) > 100);
}

#[test]
fn coming_out_behind_a_wall_is_noclip_and_backing_out_of_it_is_not() {
    for thickness in [5.0, 40.0, 300.0] {
        let wall =
            || Log::on(&level(&[[[300.0, -5000.0, 0.0], [300.0 + thickness, 5000.0, 500.0]]]));
        in_every_form(wall, |log| {
            let far_side = 3.0 + (334.0 + thickness) / 600.0 + log.frame;
            log.run_up()
                .play(2.0, |time| Row::running(600.0 * time))
                .assert_caught(Rule::Noclip, far_side);
        });
        wall()
            .run_up()
            .play(1.0, |time| Row::running(301.0 - (600.0 * time - 301.0).abs()))
            .assert_innocent();
    }
}

#[test]
fn lost_moves_may_have_gone_round_a_post_but_not_through_a_wall() {
    for (half_width, incidents) in [(5.0, 0), (5000.0, 1)] {
        let mut log = Log::on(&level(&[[[78.0, -half_width, 0.0], [83.0, half_width, 500.0]]]));
        log.run_up().lose(0.25).play(1.0, |time| Row::running(150.0 + 600.0 * time));
        assert_eq!(log.findings().incidents.len(), incidents);
    }
}

#[test]
fn speed_inside_root_motion_or_gaps_is_still_speed() {
    let roll = Drive::Constant { velocity: DVec3::X * 600.0, strength: Default::default() };
    let roll =
        ServerEvent::Effect(Effect::AddRootMotion(RootMotionSource::new("roll", roll, 0.5).into()));
    Log::flat()
        .run_up()
        .event(roll.clone())
        .play(0.5, |time| Row::running(1200.0 * time))
        .play(2.0, |time| Row::running(600.0 + 600.0 * time))
        .event(roll.clone())
        .play(0.5, |time| Row::running(1800.0 + 1200.0 * time))
        .assert_caught(Rule::Speed, 6.0);
    // The same roll, ended 120 ms early.
    Log::flat()
        .stand(3.0)
        .event(roll)
        .play(2.0, |time| Row::standing(600.0 * time.min(0.38)))
        .assert_innocent();

    let mut log = Log::flat();
    log.run_up();
    for lap in 0..5 {
        log.lose(0.5)
            .play(1.5, |time| Row::running(1500.0 * f64::from(lap) + 600.0 + 600.0 * time));
    }
    log.assert_caught(Rule::Speed, 13.0);
}

#[test]
fn lost_moves_excuse_neither_a_leap_after_joining_nor_a_hover_nor_fast_hops() {
    Log::flat()
        .stand(1.0)
        .lose(FRAME)
        .stand(0.5)
        .play(1.0, |_| Row::standing(9000.0))
        .assert_caught(Rule::Teleport, 1.6);

    let lossy = |seconds: f64, row: &dyn Fn(f64) -> Row| {
        let mut log = Log::flat();
        log.run_up();
        for part in 0..(4.0 * seconds) as u8 {
            log.lose(FRAME).play(14.0 * FRAME, |time| row(f64::from(part) / 4.0 + FRAME + time));
        }
        log
    };
    lossy(9.0, &|time| Row::running(600.0 * time).jumping(time.min(0.4), 420.0, 980.0))
        .assert_caught(Rule::Flight, 6.4);
    lossy(5.0, &|time| Row::running(900.0 * time).jumping(time % (52.0 * FRAME), 420.0, 980.0))
        .assert_caught(Rule::Speed, 4.0);
}

#[test]
fn a_third_jump_is_flight_though_the_client_is_a_little_off_the_replay() {
    let mut log = Log::spawned(Settings::parkour());
    log.stand(1.0);
    for nth in 0..3 {
        let height = 89.6 * f64::from(nth);
        log.play(0.4, |time| {
            Row::standing(0.2).raised(height, Mode::Falling).jumping(time, 420.0, 980.0)
        });
    }
    log.assert_caught(Rule::Flight, 2.2);
}
