//! Walking on open ground. The figures follow from the velocity rules in f64 arithmetic.

use approx::assert_abs_diff_eq;
use surefoot_sim::{DVec3, Input, Mode, Settings};

use crate::scene::{IDLE, RATES, STANDING, Scene, run};

const TOP_SPEED: DVec3 = DVec3::new(600.0, 0.0, 0.0);

#[test]
fn a_character_hovers_above_level_and_sloping_floors() {
    let dropped = |scene: Scene| {
        let mut player = scene.spawn_at(DVec3::Z * 300.0, Mode::Falling);
        player.hold(run(IDLE), 2.0);
        player.at()
    };
    assert_abs_diff_eq!(dropped(Scene::flat()).z, 90.15, epsilon = 0.01);
    let surface = 100.0 * 30_f64.to_radians().tan();
    assert_abs_diff_eq!(
        dropped(Scene::flat().slope(-100.0, 30.0)).z - surface,
        95.4098,
        epsilon = 0.01
    );
}

#[test]
fn full_input_reaches_top_speed_in_under_a_third_of_a_second() {
    let expected = [(9, 101.92, 521.92), (18, 97.04, 517.04), (36, 94.60, 514.60)];
    for (rate, (moves, run_up, after_a_second)) in RATES.into_iter().zip(expected) {
        let mut player = Scene::flat().spawn().at_rate(rate);
        assert_eq!(player.until(run(DVec3::X), |state| state.velocity.x > 599.99), moves);
        assert_abs_diff_eq!(player.at().x, run_up, epsilon = 0.01);
        player.hold(run(DVec3::X), 1.0 - moves as f32 / rate);
        assert_abs_diff_eq!(player.at().x, after_a_second, epsilon = 0.01);
    }
}

#[test]
fn half_input_halves_both_acceleration_and_top_speed() {
    let mut player = Scene::flat().spawn();
    let half = Input::new(DVec3::X * 1024.0, 0);
    assert_eq!(player.until(half, |state| state.velocity.x > 299.99), 18);
    assert_abs_diff_eq!(player.at().x, 48.52, epsilon = 0.01);
    assert_abs_diff_eq!(player.step(half).velocity.x, 300.0, epsilon = 1e-3);
}

#[test]
fn releasing_the_input_brakes_by_friction_and_deceleration() {
    let mut player = Scene::flat().spawn().moving(TOP_SPEED);
    for speed in [405.8667, 263.5022, 159.1016] {
        assert_abs_diff_eq!(player.step(run(IDLE)).velocity.x, speed, epsilon = 1e-3);
    }
}

#[test]
fn stopping_distance_depends_on_the_frame_rate() {
    let stock = (600.0, 2048.0, [(3, 11.5348), (6, 15.6235), (12, 19.5297)]);
    let template = (500.0, 2000.0, [(3, 8.8955), (5, 12.0280), (11, 15.3441)]);
    for (speed, braking, expected) in [stock, template] {
        for (rate, (moves, distance)) in RATES.into_iter().zip(expected) {
            let scene = Scene::flat().tuned(|it| it.braking_deceleration_walking = braking);
            let mut player = scene.spawn().at_rate(rate).moving(DVec3::X * speed);
            assert_eq!(player.until(run(IDLE), |state| state.velocity == DVec3::ZERO), moves);
            assert_abs_diff_eq!(player.at().x, distance, epsilon = 0.001);
        }
    }
}

#[test]
fn friction_steers_the_velocity_towards_the_input() {
    let turned = Scene::flat().spawn().moving(TOP_SPEED).step(run(DVec3::Y)).velocity;
    assert!(turned.abs_diff_eq(DVec3::new(520.0, 114.1333, 0.0), 1e-3), "{turned}");

    let mut player = Scene::flat().spawn().moving(TOP_SPEED);
    assert_eq!(player.until(run(-DVec3::X), |state| state.velocity.x < 0.0), 6);
    assert_abs_diff_eq!(player.state.velocity.x, -14.7756, epsilon = 1e-3);
}

#[test]
fn excess_speed_is_braked_down_to_the_limit_and_no_further() {
    let mut player = Scene::flat().spawn().moving(2.0 * TOP_SPEED);
    assert_abs_diff_eq!(player.step(run(DVec3::X)).velocity.x, 845.8667, epsilon = 1e-3);
    assert_abs_diff_eq!(player.step(run(DVec3::X)).velocity.x, 600.0, epsilon = 1e-3);
}

#[test]
fn input_rounded_up_on_the_wire_is_limited_to_the_maximum() {
    let diagonal = Input::new(DVec3::new(1448.2, 1448.2, 0.0), 0);
    let speed = Scene::flat().spawn().step(diagonal).velocity.length();
    assert_abs_diff_eq!(speed * 60.0, 2048.0, epsilon = 1e-3);
}

#[test]
fn a_ramp_keeps_horizontal_speed_unless_told_otherwise() {
    let along_surface = 600.0 / 30_f64.to_radians().cos();
    for (maintain, expected) in [(true, along_surface), (false, 600.0)] {
        let scene = Scene::flat().slope(100.0, 30.0);
        let mut player =
            scene.tuned(|it| it.maintain_horizontal_ground_velocity = maintain).spawn();
        player.hold(run(DVec3::X), 1.0);
        let start = player.at();
        player.hold(run(DVec3::X), 1.0);
        assert_abs_diff_eq!(player.at().distance(start), expected, epsilon = 0.01);
        assert!(player.state.velocity.abs_diff_eq(TOP_SPEED, 1e-3), "{}", player.state.velocity);
    }
    assert_abs_diff_eq!(along_surface, 692.82, epsilon = 0.01);
}

#[test]
fn the_third_person_character_turns_towards_its_input_at_its_rate() {
    let scene = Scene { settings: Settings::third_person(), ..Scene::flat() };
    let mut player = scene.spawn();
    player.hold(run(DVec3::Y).facing(-45.0), 0.1);
    assert_abs_diff_eq!(player.state.rotation.yaw, 50.0, epsilon = 1e-3);
    player.hold(run(DVec3::Y), 0.5);
    assert_abs_diff_eq!(player.state.rotation.yaw, 90.0, epsilon = 1e-3);
}

#[test]
fn input_that_is_not_a_number_counts_as_none() {
    let mut player = Scene::flat().spawn();
    player.step(Input::new(DVec3::new(f64::NAN, f64::INFINITY, 0.0), 0).facing(f32::NAN));
    assert_eq!((player.at(), player.state.rotation.yaw), (DVec3::Z * STANDING, 0.0));
}
