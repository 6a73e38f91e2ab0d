//! What honest play can do once, at an edge or after a loss, beside the cheats that look like it.

use surefoot_judge::{Rule, ServerEvent};
use surefoot_sim::{DAffine3, DQuat, DVec3, Effect, Input, LevelSource, Mode, Settings, Shape};

use crate::log::{FRAME, Log, Row, STANDING, level};

/// A plane through the origin that rises along +X by this many degrees.
fn ramp(degrees: f64) -> LevelSource {
    let (mut source, turn) =
        (LevelSource::default(), DQuat::from_rotation_y(-degrees.to_radians()));
    let half_extent = DVec3::new(1e5, 1e4, 50.0);
    source.place(
        Shape::Box { half_extent },
        DAffine3::from_rotation_translation(turn, turn * DVec3::NEG_Z * 50.0),
    );
    source
}

/// The height of a stock capsule's centre above the point of that plane that is under it.
fn above_ramp(degrees: f64) -> f64 {
    STANDING - 34.0 + 34.0 / degrees.to_radians().cos()
}

/// A runner whose link has just lost a move, and who then goes `leap` cm ahead once a second.
fn leaping(leaps: u32) -> Log {
    let mut log = Log::flat();
    log.run_up().lose(3.0 * FRAME).play(0.5, |time| Row::running(600.0 * (time + 3.0 * FRAME)));
    log.play(8.0, |time| Row::running(330.0 + 600.0 * time + 55.0 * time.ceil().min(leaps.into())));
    log
}

#[test]
fn one_short_leap_after_a_loss_passes_but_a_habit_of_them_does_not() {
    leaping(1).assert_innocent();
    let rules = Vec::from_iter(leaping(8).findings().incidents.iter().map(|it| it.rule));
    assert!(matches!(rules[..], [Rule::Speed | Rule::Creep]), "{rules:?}");
}

/// A runner who loses moves, comes back 5 cm from the server's track, and 0.4 s later leaps `leap`
/// cm along the way.
fn thrown_after_a_loss(leap: f64) -> Log {
    let (mut log, mut start) = (Log::flat(), DVec3::ZERO);
    log.run_up();
    for (lost, shift, seconds) in [(0.1, DVec3::Y * 5.0, 0.4), (0.0, DVec3::X * leap, 5.5)] {
        start += shift + DVec3::X * 600.0 * lost;
        log.lose(lost).play(seconds, |time| {
            let row = Row::running(600.0 * time);
            Row { location: row.location + start, ..row }
        });
        start.x += 600.0 * seconds;
    }
    log
}

#[test]
fn on_open_ground_a_few_lost_moves_explain_a_short_leap_and_no_long_one() {
    // With no outcomes, honest bots are thrown up to 2 m by a correction that no track shows.
    for leap in [-30.0, 150.0] {
        thrown_after_a_loss(leap).assert_innocent();
    }
    for leap in [-300.0, 300.0] {
        thrown_after_a_loss(leap).assert_caught(Rule::Teleport, 4.0);
    }
}

#[test]
fn a_client_that_lost_moves_have_parted_from_its_server_may_miss_one_knockback_but_not_each() {
    let ignoring = |launches: u32, aside: f64| {
        let (mut log, mut start) = (Log::flat(), DVec3::ZERO);
        log.run_up();
        for _ in 0..launches {
            start += DVec3::new(60.0, aside, 0.0);
            let run = |from: DVec3| {
                move |time: f64| {
                    let row = Row::running(600.0 * time);
                    Row { location: row.location + from, ..row }
                }
            };
            log.lose(0.1).play(0.4, run(start));
            log.event(ServerEvent::Effect(Effect::Launch(DVec3::new(0.0, 500.0, 600.0))));
            log.play(12.0, run(start + DVec3::X * 240.0));
            start.x += 600.0 * 12.4;
        }
        log
    };
    ignoring(1, 35.0).assert_innocent();
    ignoring(4, 35.0).assert_caught(Rule::Impulse, 46.0);
    // A server's pawn that is this near has met nothing that the client did not.
    ignoring(1, 5.0).assert_caught(Rule::Impulse, 6.5);
}

#[test]
fn one_unexplained_jump_amid_effects_passes_and_a_row_of_them_is_flight() {
    let hop = |jumps: u32| {
        let mut log = Log::spawned(Settings::default());
        log.stand(1.0);
        for _ in 0..jumps {
            log.event(ServerEvent::Effect(Effect::Velocity(DVec3::ZERO)));
            log.play(1.5, |time| Row::standing(0.0).jumping(time, 520.0, 980.0));
        }
        log
    };
    hop(1).assert_innocent();
    hop(5).assert_caught(Rule::Flight, 6.0);
}

#[test]
fn a_jump_a_fifth_too_high_is_caught_on_a_slope_as_on_the_level() {
    for degrees in [0.0, 15.0, 30.0, 40.0] {
        let jump = |speed: f64| {
            let standing = Row::standing(0.0).raised(above_ramp(degrees) - STANDING, Mode::Walking);
            let mut log = Log::on(&ramp(degrees));
            log.play(2.0, |_| standing).play(1.5, |time| standing.jumping(time, speed, 980.0));
            log
        };
        jump(420.0).assert_innocent();
        jump(420.0 * 1.2_f64.sqrt()).assert_caught(Rule::Flight, 3.0);
    }
}

#[test]
fn creep_is_caught_on_a_steep_walkable_slope() {
    let climb = |speed: f64| {
        let at = |x: f64| {
            Row::running(x)
                .raised(x * 35_f64.to_radians().tan() + above_ramp(35.0) - STANDING, Mode::Walking)
        };
        let mut log = Log::on(&ramp(35.0));
        log.play(25.0, |time| at(speed * time));
        log
    };
    climb(600.0).assert_innocent();
    climb(606.0).assert_caught(Rule::Creep, 20.0);
}

#[test]
fn a_flat_base_may_land_on_its_corner_sooner_than_the_reference() {
    let mut settings = Settings::default();
    settings.movement.use_flat_base_for_floor_checks = true;
    let on_corner = 34.0 * 35_f64.to_radians().tan();
    let mut log = Log::new(Some(&ramp(35.0)), settings, surefoot_judge::Effects::Reported);
    log.frame = 1.0 / 250.0;
    log.play(0.2, |time| Row::standing(0.0).raised(30.0 - 490.0 * time * time, Mode::Falling));
    log.play(1.0, |_| Row::standing(0.0).raised(on_corner, Mode::Walking)).assert_innocent();
}

#[test]
fn a_mantle_beside_a_real_ledge_still_needs_its_target_on_a_surface() {
    let ledge = level(&[[[34.1, -500.0, 0.0], [500.0, 500.0, 190.0]]]);
    let mantle = |time: f64| {
        Row::standing(0.0)
            .raised(400.0 * time, Mode::Custom(4))
            .naming("mantle_target", DVec3::new(-80.0, 0.0, 190.0))
    };
    Log::spawned_on(&ledge, Settings::parkour())
        .stand(1.0)
        .play(0.45, mantle)
        .assert_caught(Rule::Ability, 1.3);
}

#[test]
fn the_correction_that_undoes_a_cheat_is_no_second_incident() {
    let ledge = level(&[[[100.0, -500.0, 0.0], [5000.0, 500.0, 70.0]]]);
    let mut log = Log::on(&ledge);
    log.run_up().play(0.4, |time| {
        Row::running(600.0 * time).raised(if time > 0.11 { 70.0 } else { 0.0 }, Mode::Walking)
    });
    log.play(1.0, |_| Row::standing(-40.0)).assert_caught(Rule::StepUp, 3.2);
}

#[test]
fn one_mantle_may_follow_another_up_a_flight_of_ledges() {
    let ledges = [0.0, 1.0, 2.0, 3.0]
        .map(|nth| [[40.0 + 100.0 * nth, -500.0, 0.0], [900.0, 500.0, 100.0 * (nth + 1.0)]]);
    let mantles = |time: f64| {
        let (nth, way) = ((2.0 * time).floor(), 400.0 * (time % 0.5));
        Row::standing(100.0 * nth + (way - 100.0).max(0.0))
            .raised(100.0 * nth + way.min(100.0), Mode::Custom(4))
    };
    Log::spawned_on(&level(&ledges), Settings::parkour())
        .stand(1.0)
        .play(1.7, mantles)
        .assert_innocent();
}

#[test]
fn a_ledge_that_is_too_high_is_caught_wherever_the_step_is_taken() {
    for (height, edge) in [50.0, 60.0, 90.0]
        .into_iter()
        .flat_map(|it| [70.0, 85.0, 95.0, 103.0].map(|edge| (it, edge)))
    {
        let mut log = Log::on(&level(&[[[edge, -500.0, 0.0], [5000.0, 500.0, height]]]));
        let step = |time: f64| {
            Row::running(600.0 * time).raised(if time > 0.11 { height } else { 0.0 }, Mode::Walking)
        };
        log.run_up().play(1.0, step).assert_caught(Rule::StepUp, 3.2);
    }
}

#[test]
fn a_long_fall_may_be_a_little_slower_than_the_replay_but_not_much() {
    let fall = |lag: f64| {
        let at = |drop: f64| Row::standing(0.0).raised(-drop, Mode::Falling);
        let mut pit = LevelSource::default();
        let floor = DAffine3::from_translation(DVec3::NEG_Z * 9000.0);
        pit.place(Shape::Box { half_extent: DVec3::splat(500.0) }, floor);
        let mut log = Log::spawned_on(&pit, Settings::default());
        log.play(1.0, |time| at(490.0 * time * time));
        log.play(2.5, |time| at(490.0 * (time + 1.0).powi(2) - lag * time));
        log
    };
    fall(15.0).assert_innocent();
    fall(300.0).assert_caught(Rule::Flight, 1.5);
}

#[test]
fn a_client_may_stand_up_under_a_ceiling_that_is_a_centimetre_too_low_here() {
    let mut settings = Settings::default();
    settings.movement.can_crouch = true;
    let crouched_by =
        settings.movement.capsule_half_height - settings.movement.crouched_half_height;
    let ceiling = level(&[[[-5000.0, -500.0, 177.2], [5000.0, 500.0, 300.0]]]);
    let mut log = Log::new(Some(&ceiling), settings, surefoot_judge::Effects::Reported);
    let crouched = Row::standing(0.0).raised(-f64::from(crouched_by), Mode::Walking);
    log.play(1.0, |_| crouched.flagged(Input::CROUCH)).stand(3.0).assert_innocent();
}

#[test]
fn a_flat_base_may_hang_by_its_corner_on_a_steep_face() {
    let hanging = |gap: f64| {
        let mut settings = Settings::default();
        settings.movement.use_flat_base_for_floor_checks = true;
        let mut log = Log::new(Some(&ramp(80.0)), settings, surefoot_judge::Effects::Reported);
        log.play(8.0, |_| Row::standing(-34.0 - gap).raised(-2.15, Mode::Walking));
        log
    };
    hanging(1.0).assert_innocent();
    assert_eq!(hanging(12.0).findings().incidents[0].rule, Rule::Flight);
}

#[test]
fn a_fall_down_a_steep_face_may_find_one_foothold_and_no_ladder_of_them() {
    let jumping = |jumps: u32| {
        let (slope, mut height) = (85_f64.to_radians(), 0.0);
        let on_face = |z: f64| {
            Row::standing(z / slope.tan() - 0.2)
                .raised(z + above_ramp(85.0) - STANDING - 2.15, Mode::Falling)
        };
        let mut log = Log::on(&ramp(85.0));
        log.event(ServerEvent::ClientAuthority(true)).play(1.0, |_| on_face(0.0));
        for _ in 0..jumps {
            log.play(0.5, |time| on_face(height + 420.0 * time - 490.0 * time * time));
            height += 87.5;
        }
        log
    };
    jumping(1).assert_innocent();
    jumping(4).assert_caught(Rule::Flight, 2.5);
}

#[test]
fn a_steep_slope_is_not_climbed_by_naming_two_modes_in_turn() {
    for rising in [Mode::Walking, Mode::Falling] {
        let (mut log, mut z) = (Log::on(&ramp(60.0)), 0.0);
        log.event(ServerEvent::ClientAuthority(true));
        for mode in [Mode::Walking, Mode::Falling].repeat(90) {
            z += if mode == rising { 6.0 } else { 0.0 };
            let row = Row::running(z / 60_f64.to_radians().tan());
            log.send_with(row.raised(z + above_ramp(60.0) - STANDING, mode), |_| {});
        }
        log.assert_caught(if rising == Mode::Walking { Rule::StepUp } else { Rule::Flight }, 1.5);
    }
}

#[test]
fn a_wall_that_a_runner_brushes_does_not_turn_it_round() {
    let along_a_wall = |turns: u32| {
        let mut log = Log::on(&level(&[[[-9e3, 34.2, 0.0], [9e3, 99.0, 500.0]]]));
        log.run_up();
        for turn in 0..turns {
            let (from, way) = if turn % 2 == 0 { (0.0, -1.0) } else { (-600.0, 1.0) };
            log.play(1.0, |time| Row {
                input: Input::new(DVec3::X * 2048.0 * way, 0),
                ..Row::standing(from + way * 600.0 * time)
            });
        }
        log
    };
    along_a_wall(1).assert_innocent();
    along_a_wall(10).assert_caught(Rule::Handling, 13.0);
}

#[test]
fn one_lift_where_the_replay_lands_passes_and_a_row_of_them_is_flight() {
    let lifted = |jumps: u32| {
        let mut log = Log::spawned(Settings::default());
        log.event(ServerEvent::ClientAuthority(true)).stand(1.0);
        for _ in 0..jumps {
            log.play(51.0 / 60.0, |time| Row::standing(0.0).jumping(time, 420.0, 980.0));
            log.play(1.0, |time| {
                let height = 42.0 - 490.0 * time * time;
                let mode = if height > 0.0 { Mode::Falling } else { Mode::Walking };
                Row::standing(0.0).raised(height.max(0.0), mode)
            });
        }
        log
    };
    lifted(1).assert_innocent();
    lifted(5).assert_caught(Rule::Flight, 9.0);
}

#[test]
fn an_edge_that_holds_a_fall_for_a_move_lets_it_go_at_its_speed() {
    let mut log = Log::on(&level(&[[[34.2, -500.0, 0.0], [900.0, 500.0, 308.0]]]));
    let falling = |time: f64| Row::standing(0.0).raised(800.0 - 490.0 * time * time, Mode::Falling);
    log.event(ServerEvent::Spawn { location: falling(0.0).location, yaw: 0.0, body: None });
    log.event(ServerEvent::ClientAuthority(true)).play(62.0 * FRAME, falling);
    log.play(FRAME, |_| falling(62.0 * FRAME)).play(0.15, |time| falling(62.0 * FRAME + time));
    log.assert_innocent();
}
