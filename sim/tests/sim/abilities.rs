//! The wall run, and a game's own ability.

use approx::assert_abs_diff_eq;
use surefoot_sim::{Ability, DVec3, Input, Mode, Motion, WallRunSettings, heading};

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
        assert_eq!(player.character.active_memory(&player.state).unwrap().vector, -DVec3::Y);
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
    assert_eq!(player.character.active_memory(&player.state).unwrap().vector, DVec3::Y);
}

#[test]
fn a_run_follows_the_inside_of_a_bend() {
    let centre = DVec3::new(0.0, -760.0, 0.0);
    let post =
        |panel: u8, z| (centre + heading(120.0 - 5.0 * f32::from(panel)) * 800.0).with_z(z).into();
    let bend = (0..36).fold(Scene::flat(), |scene, at| {
        scene.quad([post(at, 0.0), post(at + 1, 0.0), post(at + 1, 2e3), post(at, 2e3)], true)
    });
    let mut player = in_the_air(bend);
    let path = player.hold(hold_flag().facing(-40.0), 1.9);
    assert!(path.iter().all(|state| state.mode == RUNNING && state.location.z == HEIGHT));
    let arm = (player.at() - centre).truncate();
    assert_abs_diff_eq!(arm.length(), 800.0 - RADIUS, epsilon = 1.0);
    assert_abs_diff_eq!(arm.x.atan2(arm.y) * arm.length(), 600.0 * 1.9, epsilon = 10.0);
}

#[test]
fn a_mode_with_no_ability_falls() {
    let mut player = Scene::flat().spawn_at(DVec3::Z * HEIGHT, Mode::Custom(9));
    assert_eq!(player.step(run(IDLE)).mode, Mode::Falling);
}

/// Rises at 100 cm/s while its flag is held.
#[derive(Debug)]
struct Lift;

impl Ability for Lift {
    fn custom_mode(&self) -> Option<u8> {
        Some(7)
    }

    fn before_physics(&self, motion: &mut Motion<'_>, _: f32) {
        motion.set_mode(if motion.input().has(0x20) { Mode::Custom(7) } else { Mode::Falling });
    }

    fn physics(&self, motion: &mut Motion<'_>, seconds: f32) -> f32 {
        motion.move_by(DVec3::Z * 100.0 * f64::from(seconds));
        0.0
    }
}

#[test]
fn a_games_own_ability_runs_beside_the_built_in_ones() {
    let mut player = in_the_air(Scene::flat());
    player.character = player.character.with_ability(Lift).unwrap();
    player.hold(with_flags(run(IDLE), 0x20), 1.0);
    assert_abs_diff_eq!(player.at().z, HEIGHT + 100.0, epsilon = 1e-3);
}
