//! Crouching and standing up.

use approx::assert_abs_diff_eq;
use surefoot_sim::{DVec3, Input, Mode};

use crate::scene::{IDLE, STANDING, Scene, run, with_flags};

const CROUCHED: f64 = STANDING - 48.0;

fn crouch(direction: DVec3) -> Input {
    with_flags(run(direction), Input::CROUCH)
}

fn able(scene: Scene) -> Scene {
    scene.tuned(|it| it.can_crouch = true)
}

#[test]
fn the_flag_does_nothing_unless_crouching_is_enabled() {
    assert!(!Scene::flat().spawn().step(crouch(IDLE)).crouched);
}

#[test]
fn on_the_ground_the_feet_stay_put_and_the_speed_halves() {
    let mut player = able(Scene::flat()).spawn();
    player.hold(crouch(DVec3::X), 1.0);
    assert_abs_diff_eq!(player.at().z, CROUCHED, epsilon = 1e-4);
    assert_abs_diff_eq!(player.state.velocity.x, 300.0, epsilon = 1e-3);
    assert_abs_diff_eq!(player.step(run(IDLE)).location.z, STANDING, epsilon = 0.002);
}

#[test]
fn in_the_air_the_centre_stays_put() {
    let mut player = able(Scene::flat()).spawn_at(DVec3::Z * 1000.0, Mode::Falling);
    assert!(player.hold(crouch(IDLE), 0.25).iter().all(|state| state.crouched));
    player.hold(run(IDLE), 0.25);
    assert!(!player.state.crouched);
    assert_abs_diff_eq!(player.at().z, 1000.0 - 490.0 * 0.25, epsilon = 1e-3);
}

#[test]
fn standing_up_just_above_the_floor_lifts_the_feet_clear() {
    let mut player = able(Scene::flat()).spawn_at(DVec3::Z * 200.0, Mode::Falling);
    player.until(crouch(IDLE), |state| state.location.z < 60.0);
    player.frame = 1e-5;
    assert_abs_diff_eq!(player.step(run(IDLE)).location.z, 88.0 + 0.952, epsilon = 0.01);
}

#[test]
fn a_character_stays_crouched_until_it_is_out_from_under_a_roof() {
    let mut player =
        able(Scene::flat().block([100.0, -500.0, 100.0], [400.0, 500.0, 150.0])).spawn();
    player.until(crouch(DVec3::X), |state| state.location.x > 200.0);
    player.until(run(DVec3::X), |state| !state.crouched);
    // It stands at the start of the first move that begins a radius beyond the roof.
    assert!((434.0..445.0).contains(&player.at().x), "{}", player.at());
}

#[test]
fn a_crouched_character_neither_jumps_nor_leaves_a_ledge() {
    let mut player = able(Scene::default().block([-500.0, -1e4, -50.0], [100.0, 1e4, 0.0])).spawn();
    player.step(with_flags(run(IDLE), Input::CROUCH | Input::JUMP));
    assert!(player.is_walking());
    assert!(player.hold(crouch(DVec3::X), 2.0).iter().all(|state| state.mode == Mode::Walking));
}
