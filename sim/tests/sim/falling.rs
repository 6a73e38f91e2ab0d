//! Jumping and falling. The figures follow from constant gravity.

use approx::assert_abs_diff_eq;
use surefoot_sim::{DVec3, Input, Mode};

use crate::scene::{IDLE, Player, RADIUS, RATES, STANDING, Scene, highest, run, with_flags};

fn jump(direction: DVec3) -> Input {
    with_flags(run(direction), Input::JUMP)
}

fn rise_of_one_jump(player: &mut Player) -> f64 {
    let first = player.step(jump(IDLE)).location.z;
    highest(&player.hold(run(IDLE), 2.0)).max(first) - STANDING
}

#[test]
fn a_jump_is_as_high_at_every_frame_rate() {
    for (rate, rise) in RATES.into_iter().zip([89.9889, 89.9889, 89.9937]) {
        let mut player = Scene::flat().spawn().at_rate(rate);
        assert_abs_diff_eq!(rise_of_one_jump(&mut player), rise, epsilon = 1e-3);
    }
}

#[test]
fn the_apex_is_the_jump_speed_squared_over_twice_gravity() {
    for (speed, apex) in [(420.0, 90.0), (500.0, 127.551), (600.0, 183.673), (700.0, 250.0)] {
        // The tenth move ends exactly at the apex.
        let scene = Scene::flat().tuned(|it| it.jump_z_velocity = speed);
        let mut player = scene.spawn().at_rate(10.0 * 980.0 / speed);
        assert_abs_diff_eq!(rise_of_one_jump(&mut player), apex, epsilon = 1e-3);
    }
}

#[test]
fn a_jump_lands_when_the_capsule_touches_the_floor() {
    for (rate, moves) in RATES.into_iter().zip([26, 52, 104]) {
        let mut player = Scene::flat().spawn().at_rate(rate);
        player.step(jump(IDLE));
        assert_eq!(1 + player.until(run(IDLE), |state| state.mode == Mode::Walking), moves);
        assert_abs_diff_eq!(player.at().z, STANDING, epsilon = 0.01);
    }
}

#[test]
fn a_running_jump_keeps_its_speed_with_or_without_input() {
    for direction in [IDLE, DVec3::X] {
        let mut player = Scene::flat().spawn().moving(DVec3::X * 600.0);
        player.step(jump(direction));
        player.hold(run(direction), 0.8 - 1.0 / 60.0);
        assert!(player.at().abs_diff_eq(DVec3::new(480.0, 0.0, STANDING + 22.4), 0.01));
        // Tiny moves show where it touches down.
        player.frame = 1e-4;
        player.until(run(direction), |state| state.mode == Mode::Walking);
        assert_abs_diff_eq!(player.at().x, 517.3, epsilon = 0.1);
    }
}

#[test]
fn air_control_is_boosted_until_the_character_gets_going() {
    let expected = [(42.7804, 95.5733), (42.7804, 95.5733), (42.2080, 94.7200)];
    for (rate, (drift, speed)) in RATES.into_iter().zip(expected) {
        let mut player = Scene::flat().spawn().at_rate(rate);
        player.step(jump(DVec3::X));
        player.hold(run(DVec3::X), 0.8 - 1.0 / rate);
        assert_abs_diff_eq!(player.at().x, drift, epsilon = 1e-3);
        assert_abs_diff_eq!(player.state.velocity.x, speed, epsilon = 1e-3);
    }
}

#[test]
fn a_held_jump_restores_its_speed_once_a_move() {
    let expected = [(8, 184.189), (15, 186.094), (29, 187.047)];
    for (rate, (moves, rise)) in RATES.into_iter().zip(expected) {
        let mut player =
            Scene::flat().tuned(|it| it.jump_max_hold_time = 0.24).spawn().at_rate(rate);
        let last = player.hold(jump(IDLE), moves as f32 / rate).pop().unwrap();
        let apex = last.location.z + last.velocity.z.powi(2) / (2.0 * 980.0);
        assert_abs_diff_eq!(apex - STANDING, rise, epsilon = 0.01);
        assert_abs_diff_eq!(highest(&player.hold(run(IDLE), 1.0)), apex, epsilon = 0.15);
    }
}

#[test]
fn a_held_jump_without_gravity_rises_at_the_jump_speed() {
    let scene = Scene::flat().tuned(|it| {
        (it.jump_max_hold_time, it.apply_gravity_while_jumping) = (0.24, false);
    });
    let mut player = scene.spawn();
    player.hold(jump(IDLE), 0.25);
    let rise = highest(&player.hold(run(IDLE), 1.0)) - STANDING;
    assert_abs_diff_eq!(rise, 420.0 * 0.24 + 90.0, epsilon = 0.05);
}

#[test]
fn a_second_jump_needs_a_second_count() {
    for (count, expected) in [(1, 90.0), (2, 180.0)] {
        let mut player = Scene::flat().tuned(|it| it.jump_max_count = count).spawn();
        player.step(jump(IDLE));
        player.until(run(IDLE), |state| state.velocity.z < 15.0);
        assert_abs_diff_eq!(rise_of_one_jump(&mut player), expected, epsilon = 0.2);
    }
}

#[test]
fn walking_off_a_ledge_spends_the_jump() {
    let mut player = Scene::default().block([-500.0, -500.0, -50.0], [100.0, 500.0, 0.0]).spawn();
    player.until(run(DVec3::X), |state| state.mode == Mode::Falling);
    assert!(player.step(jump(DVec3::X)).velocity.z < 0.0);
}

#[test]
fn a_fall_stops_speeding_up_at_the_terminal_velocity() {
    let mut player = Scene::flat().spawn_at(DVec3::Z * 2e4, Mode::Falling).at_rate(1000.0);
    let moves = player.until(run(IDLE), |state| state.velocity.z <= -4000.0);
    assert_eq!(moves, 4082);
    // The last move ends 0.37 ms after the moment at 4.08163 s.
    assert_abs_diff_eq!(2e4 - player.at().z, 8163.27 + 4000.0 * 0.000_367, epsilon = 0.01);
    assert_eq!(player.hold(run(IDLE), 1.0).last().unwrap().velocity.z, -4000.0);
}

/// Whether any of many running jumps gets onto a ledge this high.
fn can_jump_onto(height: f64, in_air: u8) -> bool {
    (0..120).any(|approach| {
        let scene = Scene::flat().ledge(RADIUS + 200.0 + f64::from(approach), height);
        let mut player = scene.tuned(|it| it.can_crouch = true).spawn().moving(DVec3::X * 600.0);
        player.step(jump(DVec3::X));
        player.hold(with_flags(run(DVec3::X), in_air), 2.0);
        player.at().z > height + RADIUS
    })
}

#[test]
fn the_round_bottom_catches_ledges_above_the_jump_height() {
    // 92.15 + r − √(r² − (r − 0.15)²), and 48 more with the feet drawn up.
    for (in_air, ceiling) in [(0, 122.96), (Input::CROUCH, 170.96)] {
        assert!(can_jump_onto(ceiling - 2.0, in_air));
        assert!(!can_jump_onto(ceiling + 0.05, in_air));
    }
}

#[test]
fn a_steep_slope_turns_a_fall_into_a_slide_that_keeps_its_energy() {
    let mut player =
        Scene::flat().slope(0.0, 60.0).spawn_at(DVec3::new(600.0, 0.0, 1162.0), Mode::Falling);
    let start = player.at();
    player.until(run(IDLE), |state| state.location.z < 400.0);
    let velocity = player.state.velocity;
    assert_eq!(player.state.mode, Mode::Falling);
    assert_abs_diff_eq!(velocity.z / velocity.x, 60_f64.to_radians().tan(), epsilon = 1e-3);
    let frictionless = (2.0 * 980.0 * (start.z - player.at().z)).sqrt();
    assert_abs_diff_eq!(velocity.length(), frictionless, epsilon = 0.02 * frictionless);
}

#[test]
fn jumping_into_a_steep_slope_gains_no_height() {
    let mut player = Scene::flat().slope(100.0, 50.0).spawn().moving(DVec3::X * 600.0);
    player.step(jump(DVec3::X));
    let rise = highest(&player.hold(run(DVec3::X), 2.0)) - STANDING;
    assert!((80.0..=90.0).contains(&rise), "rose {rise}");
}

#[test]
fn a_ditch_between_two_steep_faces_stops_a_fall_and_can_be_jumped_from() {
    let side =
        |x: f64| [[0.0, -500.0, 0.0], [x, -500.0, 1732.05], [x, 500.0, 1732.05], [0.0, 500.0, 0.0]];
    let scene = Scene::default().quad(side(1000.0), true).quad(side(-1000.0), true);
    let mut player = scene.spawn_at(DVec3::new(20.0, 0.0, 400.0), Mode::Falling);
    player.hold(run(IDLE), 2.0);
    // Faces at 60° hold the lower cap's centre two radii above the crease.
    let resting = 2.0 * RADIUS + 54.0;
    assert_abs_diff_eq!(player.at().z, resting, epsilon = 2.5);
    player.until(run(IDLE), |state| state.mode == Mode::Walking);
    assert_abs_diff_eq!(player.step(jump(IDLE)).velocity.z, 420.0 - 980.0 / 60.0, epsilon = 1e-3);
}

#[test]
fn a_launch_replaces_the_velocity() {
    let mut player = Scene::flat().spawn().moving(DVec3::Y * 600.0);
    player.apply(surefoot_sim::Effect::Launch(DVec3::new(300.0, 0.0, 980.0)));
    player.hold(run(IDLE), 1.0);
    assert!(player.at().abs_diff_eq(DVec3::new(300.0, 0.0, STANDING + 490.0), 0.01));
}
