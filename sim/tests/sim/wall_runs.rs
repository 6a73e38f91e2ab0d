//! Both laws of the wall run.

use approx::assert_abs_diff_eq;
use surefoot_sim::{
    DAffine3, DVec3, Input, Mode, Shape, WallRunLaw, WallRunSettings, heading, yaw_of,
};

use crate::scene::{IDLE, Player, RADIUS, Scene, run, with_flags};

const FLAG: u8 = 0x10;
const RUNNING: Mode = Mode::Custom(1);
const HEIGHT: f64 = 1000.0;

fn hold_flag() -> Input {
    with_flags(run(IDLE), FLAG).facing(0.0)
}

/// A wall along X that ends at `end`, with its face at `y`.
fn wall(scene: Scene, y: f64, end: f64) -> Scene {
    let far = y + 50.0 * y.signum();
    scene.block([-1e4, y.min(far), 0.0], [end, y.max(far), 2000.0])
}

fn in_the_air(mut scene: Scene) -> Player {
    scene.settings.abilities.wall_run = Some(WallRunSettings::default());
    scene.spawn_at(DVec3::Z * HEIGHT, Mode::Falling)
}

#[test]
fn a_run_is_level_at_the_set_speed_and_presses_into_the_wall() {
    for (yaw, forward) in [(20.0, 1.0), (-160.0, -1.0)] {
        let mut player = in_the_air(wall(Scene::flat(), 60.0, 1e4));
        player.hold(hold_flag().facing(yaw), 0.5);
        assert!(player.at().abs_diff_eq(DVec3::new(300.0 * forward, 25.0, HEIGHT), 1e-3));
        player.hold(hold_flag().facing(yaw), 1.0);
        assert!(player.at().abs_diff_eq(DVec3::new(900.0 * forward, 60.0 - RADIUS, HEIGHT), 0.1));
        assert_eq!(player.held().unwrap(), -DVec3::Y);
    }
}

#[test]
fn a_run_starts_only_in_the_air_with_the_flag_and_a_wall_in_reach() {
    let mode = |y, input| in_the_air(wall(Scene::flat(), y, 1e4)).step(input).mode;
    assert_eq!(mode(99.0, hold_flag()), RUNNING);
    assert_eq!(mode(101.0, hold_flag()), Mode::Falling);
    assert_eq!(mode(60.0, run(IDLE)), Mode::Falling);

    let mut player = in_the_air(wall(Scene::flat(), 60.0, 1e4));
    player.until(run(IDLE), |state| state.mode == Mode::Walking);
    assert_eq!(player.step(hold_flag()).mode, Mode::Walking);
}

#[test]
fn a_run_ends_with_the_flag_or_the_wall() {
    let mut player = in_the_air(wall(Scene::flat(), 60.0, 1e4));
    player.hold(hold_flag(), 0.5);
    assert_eq!(player.step(run(IDLE)).mode, Mode::Falling);

    let mut player = in_the_air(wall(Scene::flat(), 60.0, 505.0));
    assert_eq!(player.until(hold_flag(), |state| state.mode != RUNNING), 52);
}

#[test]
fn running_out_of_time_pushes_off_and_the_same_wall_must_wait() {
    let mut player = in_the_air(wall(Scene::flat(), 35.0, 1e4));
    let moves = player.until(hold_flag(), |state| state.mode != RUNNING);
    assert!((120..=121).contains(&moves), "{moves}");
    assert_abs_diff_eq!(player.state.velocity.y, -100.0, epsilon = 1e-6);
    let waited = player.until(hold_flag(), |state| state.mode == RUNNING);
    assert!((31..=32).contains(&waited), "{waited}");
}

#[test]
fn a_jump_leaves_the_wall_and_the_opposite_one_needs_no_wait() {
    let mut player = in_the_air(wall(wall(Scene::flat(), 35.0, 1e4), -140.0, 1e4));
    player.hold(hold_flag(), 0.5);
    let leaving = player.step(with_flags(hold_flag(), FLAG | Input::JUMP));
    assert!(leaving.velocity.abs_diff_eq(DVec3::new(600.0, -300.0, 420.0 - 980.0 / 60.0), 1e-3));
    // The far wall is the nearer one after 53.5 cm, at 5 cm a move.
    assert_eq!(player.until(hold_flag(), |state| state.mode == RUNNING), 11);
    assert_eq!(player.held().unwrap(), DVec3::Y);
}

const BEND_CENTRE: DVec3 = DVec3::new(0.0, -760.0, 0.0);

/// The inside of half a cylinder of radius 800.
fn bend() -> Scene {
    let post = |panel: u8, z| {
        (BEND_CENTRE + heading(120.0 - 5.0 * f32::from(panel)) * 800.0).with_z(z).into()
    };
    (0..36).fold(Scene::flat(), |scene, at| {
        scene.quad([post(at, 0.0), post(at + 1, 0.0), post(at + 1, 2e3), post(at, 2e3)], true)
    })
}

#[test]
fn a_run_follows_the_inside_of_a_bend() {
    let mut player = in_the_air(bend());
    let path = player.hold(hold_flag().facing(-40.0), 1.9);
    assert!(path.iter().all(|state| state.mode == RUNNING && state.location.z == HEIGHT));
    let arm = (player.at() - BEND_CENTRE).truncate();
    assert_abs_diff_eq!(arm.length(), 800.0 - RADIUS, epsilon = 1.0);
    assert_abs_diff_eq!(arm.x.atan2(arm.y) * arm.length(), 600.0 * 1.9, epsilon = 10.0);
}

#[test]
fn a_wall_that_gives_no_grip_cannot_be_run_on() {
    let scene = wall(Scene::flat(), 60.0, 1e4).where_last(|it| it.rules.can_grip = false);
    assert_eq!(in_the_air(scene).step(hold_flag()).mode, Mode::Falling);
}

/// At 600 cm/s along X, drifting towards +Y.
fn accelerated(mut scene: Scene, gravity_scale: f32) -> Player {
    let mut settings = WallRunSettings::default();
    (settings.law, settings.gravity_scale) = (WallRunLaw::Accelerated, gravity_scale);
    scene.settings.abilities.wall_run = Some(settings);
    scene.spawn_at(DVec3::Z * HEIGHT, Mode::Falling).moving(DVec3::new(590.0, 100.0, 0.0))
}

/// Pushes the way that the character is going.
fn keep_going(player: &mut Player, seconds: f32) -> bool {
    (0..(seconds * 60.0) as usize).all(|_| {
        let way = player.state.velocity.with_z(0.0);
        player.step(with_flags(run(way), FLAG).facing(yaw_of(way))).mode == RUNNING
    })
}

#[test]
fn an_accelerated_run_finds_its_wall_along_the_velocity_and_keeps_vertical_momentum() {
    let ahead = with_flags(run(DVec3::X), FLAG);
    let mut parallel = accelerated(wall(Scene::flat(), 36.0, 1e4), 0.5).moving(DVec3::X * 600.0);
    assert_eq!(parallel.step(ahead).mode, Mode::Falling);

    let mut player =
        accelerated(wall(Scene::flat(), 36.0, 1e4), 0.5).moving(DVec3::new(300.0, 100.0, 400.0));
    assert!(player.hold(ahead, 1.0).iter().all(|state| state.mode == RUNNING));
    assert_abs_diff_eq!(player.at().z, HEIGHT + 400.0 - 490.0 / 2.0, epsilon = 1e-2);
    // From 300 cm/s, eight moves gain 2048 / 60 each and the ninth reaches the top speed.
    let short_by: f64 = (1..=8).map(|step| 300.0 - f64::from(step) * 2048.0 / 60.0).sum();
    assert_abs_diff_eq!(player.at().x, 600.0 - short_by / 60.0, epsilon = 1e-2);
    player.hold(with_flags(run(IDLE), FLAG), 0.3);
    assert_eq!(player.speed(), 0.0);
}

#[test]
fn an_accelerated_run_steps_over_a_lip_and_snaps_back_but_a_buttress_stops_it() {
    let past = |depth: f64| {
        let scene =
            wall(Scene::flat(), 36.0, 1e4).block([300.0, 36.0 - depth, 0.0], [400.0, 40.0, 2e3]);
        let mut player = accelerated(scene, 0.0);
        player.hold(with_flags(run(DVec3::X), FLAG), 1.5);
        player.at()
    };
    assert!(past(15.0).x > 850.0 && past(15.0).y.abs() < 0.5, "{}", past(15.0));
    assert!(past(60.0).x < 300.0);
}

#[test]
fn an_accelerated_run_follows_a_cylinder_inside_and_out_but_no_sharp_corner() {
    let mut outside = Scene::flat();
    let pillar = Shape::Capsule { radius: 300.0, half_height: 3000.0 };
    outside.level.place(pillar, DAffine3::from_translation(DVec3::new(0.0, 335.0, HEIGHT)));
    let mut player = accelerated(outside, 0.0).moving(DVec3::new(500.0, 300.0, 0.0));
    assert!(keep_going(&mut player, 1.9));
    let arm = (player.at() - DVec3::Y * 335.0).truncate();
    assert_abs_diff_eq!(arm.length(), 336.0, epsilon = 1.0);
    let turned = arm.x.atan2(-arm.y).rem_euclid(std::f64::consts::TAU);
    assert_abs_diff_eq!(turned * 336.0, 600.0 * 1.9, epsilon = 15.0);

    let mut player = accelerated(bend(), 0.0);
    assert!(keep_going(&mut player, 1.9));
    assert_abs_diff_eq!(
        (player.at() - BEND_CENTRE).truncate().length(),
        800.0 - RADIUS,
        epsilon = 3.0
    );
    assert_abs_diff_eq!(player.speed(), 600.0, epsilon = 1.0);

    let mut player = accelerated(wall(Scene::flat(), 36.0, 300.0), 0.0);
    assert!(!keep_going(&mut player, 1.0));
    assert!((300.0..311.0).contains(&player.at().x) && player.state.velocity.y.abs() < 1e-6);
}

#[test]
fn an_accelerated_run_that_sinks_to_the_floor_lands() {
    let mut player = accelerated(wall(Scene::flat(), 36.0, 1e4), 1.0);
    let moves = player.until(with_flags(run(DVec3::X), FLAG), |state| state.mode != RUNNING);
    assert!(player.is_walking());
    assert_eq!(moves, ((2.0 * (HEIGHT - 88.0) / 980.0).sqrt() * 60.0).ceil() as usize);
}
