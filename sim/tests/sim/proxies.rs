//! Other players' pawns, as a client extrapolates and smooths them.

use std::sync::Arc;

use approx::assert_abs_diff_eq;
use surefoot_sim::{
    Correction, Curve, DVec3, Drive, Effect, Mode, Proxy, RootMotionSource, Smoothing,
};

use crate::scene::{IDLE, Player, RADIUS, STANDING, Scene, assert_near, run};

/// The player is the pawn on the server.
fn watch(player: &mut Player, proxy: &mut Proxy, frames: usize) {
    (0..frames).for_each(|_| proxy.advance(&player.character, &mut player.world, 0.01));
}

fn update(player: &mut Player, proxy: &mut Proxy, sent_at: f64) {
    let update = Correction::of(&player.world, &player.state);
    proxy.receive(&player.character, &mut player.world, &update, sent_at);
}

#[test]
fn a_proxy_runs_on_without_friction_over_steps_and_stops_at_walls() {
    let scene = Scene::flat().ledge(200.0, 30.0).ledge(800.0, 300.0);
    let mut player = scene.spawn().moving(DVec3::X * 500.0);
    let mut proxy = Proxy::new(player.state.clone(), 0.0);
    watch(&mut player, &mut proxy, 100);
    assert_near(proxy.state().location, [500.0, 0.0, STANDING + 30.0], 0.25);
    watch(&mut player, &mut proxy, 100);
    assert_abs_diff_eq!(proxy.state().location.x, 800.0 - RADIUS, epsilon = 0.6);
}

#[test]
fn an_unsupported_proxy_falls_and_lands() {
    let mut player = Scene::flat().spawn_at(DVec3::Z * 1000.0, Mode::Falling);
    let mut proxy = Proxy::new(player.state.clone(), 0.0);
    watch(&mut player, &mut proxy, 100);
    // It moves before gravity acts, and so lags a parabola by half a frame's fall.
    assert_abs_diff_eq!(proxy.state().location.z, 1000.0 - 490.0 * 0.99, epsilon = 0.01);
    watch(&mut player, &mut proxy, 100);
    assert_eq!(proxy.state().mode, Mode::Walking);
    assert_abs_diff_eq!(proxy.state().location.z, STANDING, epsilon = 0.25);
}

/// How far the mesh trails and how far it has yet to turn, `frames` after an update that came 0.2 s
/// after the last and moved the capsule by `jump` and 40°.
fn trail(mode: Smoothing, jump: f64, frames: usize) -> (f64, f32) {
    let mut player = Scene::flat().with(|it| it.network.network_smoothing_mode = mode).spawn();
    let mut proxy = Proxy::new(player.state.clone(), 1.0);
    (player.state.location.x, player.state.rotation.yaw) = (jump, 40.0);
    update(&mut player, &mut proxy, 1.2);
    assert_eq!(proxy.state().location.x, jump);
    watch(&mut player, &mut proxy, frames);
    (jump - proxy.shown_location().x, 40.0 - proxy.shown_yaw())
}

#[test]
fn the_capsule_snaps_and_the_mesh_follows_as_the_smoothing_mode_says() {
    assert_eq!(trail(Smoothing::Disabled, 100.0, 0), (0.0, 0.0));
    let (linear, exponential) =
        (trail(Smoothing::Linear, 100.0, 5), trail(Smoothing::Exponential, 100.0, 5));
    assert_abs_diff_eq!(linear.0, 75.0, epsilon = 1e-3);
    assert_abs_diff_eq!(linear.1, 30.0, epsilon = 1e-3);
    assert_eq!(trail(Smoothing::Linear, 100.0, 21), (0.0, 0.0));
    assert_abs_diff_eq!(exponential.0, 100.0 * 0.9_f64.powi(5), epsilon = 1e-3);
    assert_abs_diff_eq!(exponential.1, 40.0 * 0.8_f32.powi(5), epsilon = 1e-3);
}

#[test]
fn the_mesh_trails_by_at_most_256_cm_and_a_jump_over_384_is_not_smoothed() {
    assert_abs_diff_eq!(trail(Smoothing::Exponential, 380.0, 0).0, 256.0, epsilon = 1e-9);
    assert_eq!(trail(Smoothing::Exponential, 390.0, 0), (0.0, 0.0));
}

#[test]
fn an_overtaken_update_is_ignored() {
    let mut player = Scene::flat().spawn();
    let mut proxy = Proxy::new(player.state.clone(), 1.0);
    player.state.location.x = 50.0;
    update(&mut player, &mut proxy, 0.9);
    assert_eq!(proxy.state().location.x, 0.0);
}

#[test]
fn a_late_update_during_root_motion_is_replayed_up_to_the_clients_own_time() {
    let mut player = Scene::flat().spawn().at_rate(100.0);
    let drive = Drive::Constant { velocity: DVec3::X * 1000.0, strength: Curve::default() };
    player.apply(Effect::AddRootMotion(Arc::new(RootMotionSource::new("roll", drive, 1.0))));
    let mut proxy = Proxy::new(player.state.clone(), 0.0);
    watch(&mut player, &mut proxy, 30);

    player.state.location.y = 20.0;
    player.hold(run(IDLE), 0.2);
    update(&mut player, &mut proxy, 0.2);
    assert_near(proxy.state().location, [300.0, 20.0, STANDING], 0.01);
    assert_near(proxy.shown_location(), [300.0, 0.0, STANDING], 0.01);
}
