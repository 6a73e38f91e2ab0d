//! Impulses, forces, teleports, rotation, plane constraints and gravity's direction.

use approx::assert_abs_diff_eq;
use surefoot_sim::{DAffine3, DQuat, DVec3, Effect, Input, Mode, Rotator};

use crate::scene::{IDLE, RADIUS, STANDING, Scene, assert_near, highest, run, with_flags};

#[test]
fn impulses_and_forces_are_divided_by_the_mass() {
    let mut player =
        Scene::flat().tuned(|it| it.mass = 50.0).spawn_at(DVec3::Z * 5000.0, Mode::Falling);
    player
        .apply(Effect::Impulse(DVec3::X * 10_000.0))
        .apply(Effect::VelocityChange(DVec3::X * 30.0));
    for _ in 0..60 {
        player.apply(Effect::Force(DVec3::Y * 5000.0)).step(run(IDLE));
    }
    assert_near(player.state.velocity, [230.0, 100.0, -980.0], 1e-3);
}

#[test]
fn an_upward_push_lifts_a_walker_only_if_it_beats_gravity_in_that_move() {
    for (push, mode) in [(16.0, Mode::Walking), (17.0, Mode::Falling)] {
        let mut player = Scene::flat().spawn();
        assert_eq!(
            player.apply(Effect::VelocityChange(DVec3::Z * push)).step(run(IDLE)).mode,
            mode
        );
    }
}

#[test]
fn a_launch_replaces_an_impulse_and_mode_none_discards_both() {
    let mut player = Scene::flat().spawn();
    player.apply(Effect::Launch(DVec3::Z * 500.0)).apply(Effect::VelocityChange(DVec3::X * 900.0));
    assert_eq!(player.step(run(IDLE)).velocity.x, 0.0);
    player.apply(Effect::Mode(Mode::None)).apply(Effect::Launch(DVec3::X * 500.0));
    let frozen = player.at();
    assert_eq!(player.step(run(DVec3::X)).location, frozen);
    assert_eq!(player.apply(Effect::Mode(Mode::Falling)).step(run(IDLE)).velocity.x, 0.0);
}

#[test]
fn a_teleport_keeps_the_velocity_and_finds_or_loses_the_floor() {
    let mut player = Scene::flat().spawn().moving(DVec3::X * 300.0);
    player.apply(Effect::Teleport(DVec3::Z * 500.0));
    assert_eq!((player.state.mode, player.speed()), (Mode::Falling, 300.0));
    player.apply(Effect::Teleport(DVec3::new(900.0, 0.0, STANDING)));
    assert_eq!((player.state.mode, player.speed()), (Mode::Walking, 300.0));
}

#[test]
fn a_held_jump_that_may_fall_below_its_speed_is_an_ordinary_one() {
    let scene = Scene::flat().tuned(|it| {
        (it.jump_max_hold_time, it.dont_fall_below_jump_z_velocity_during_jump) = (0.3, false)
    });
    let path = scene.spawn().hold(with_flags(run(IDLE), Input::JUMP), 0.6);
    assert_abs_diff_eq!(highest(&path) - STANDING, 90.0, epsilon = 0.02);
}

#[test]
fn forced_full_acceleration_ignores_how_far_the_stick_is_pushed() {
    let mut player = Scene::flat().tuned(|it| it.force_max_accel = true).spawn();
    player.hold(Input::new(DVec3::X * 100.0, 0), 1.0);
    assert_abs_diff_eq!(player.at().x, 517.04, epsilon = 0.01);
}

#[test]
fn each_axis_turns_at_its_own_rate_and_only_a_flier_leaves_the_upright() {
    for (mode, pitch) in [(Mode::Flying, 20.0), (Mode::Walking, 0.0)] {
        let scene = Scene::flat().tuned(|it| {
            (it.use_controller_rotation_yaw, it.use_controller_desired_rotation) = (false, true);
            (it.rotation_rate_yaw, it.rotation_rate_pitch, it.rotation_rate_roll) =
                (100.0, 40.0, -1.0);
        });
        let mut input = run(IDLE).facing(270.0);
        (input.pitch, input.roll) = (Some(60.0), Some(1.5 * pitch));
        let rotation = scene.spawn_at(DVec3::Z * STANDING, mode).hold(input, 0.5)[29].rotation;
        assert_near(
            DVec3::from([rotation.pitch, rotation.yaw, rotation.roll].map(f64::from)),
            [pitch.into(), -50.0, (1.5 * pitch).into()],
            1e-3,
        );
    }
}

#[test]
fn a_plane_constraint_drops_what_leaves_the_plane_even_along_a_wall() {
    let on_rails = |scene: Scene| {
        scene.tuned(|it| {
            (it.constrain_to_plane, it.snap_to_plane_at_start) = (true, true);
            (it.plane_constraint_normal, it.plane_constraint_origin) =
                (DVec3::Y * 5.0, DVec3::Y * 70.0);
        })
    };
    let mut player = on_rails(Scene::flat()).spawn();
    let velocity = player.step(run(DVec3::new(3.0, 4.0, 0.0))).velocity;
    assert_near(velocity, [0.6 * 2048.0 / 60.0, 0.0, 0.0], 1e-3);

    let slanted = Scene::flat().quad(
        [[0.0, -130.0, 0.0], [400.0, 270.0, 0.0], [400.0, 270.0, 300.0], [0.0, -130.0, 300.0]],
        true,
    );
    let mut player = on_rails(slanted).spawn();
    player.hold(run(DVec3::X), 2.0);
    assert_near(player.at(), [200.0 - RADIUS * 2_f64.sqrt(), 70.0, STANDING], 0.3);
}

#[test]
fn under_turned_gravity_everything_happens_as_in_a_world_turned_alike() {
    let course = || {
        Scene::flat()
            .slope(900.0, 20.0)
            .block([300.0, -200.0, 0.0], [600.0, 200.0, 30.0])
            .ledge(1500.0, 900.0)
    };
    let script =
        |tick: usize| with_flags(run(DVec3::new(1.0, 0.1, 0.0)), u8::from(tick % 100 == 70));
    let mut upright = course().spawn();
    let expected: Vec<_> = (0..300).map(|tick| upright.step(script(tick))).collect();

    let oblique = Rotator { pitch: 50.0, yaw: 20.0, roll: -110.0 }.to_quat();
    for turn in [
        oblique,
        DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0),
        Rotator { pitch: 90.0, ..Default::default() }.to_quat(),
    ] {
        let mut scene = course();
        scene
            .level
            .instances
            .iter_mut()
            .for_each(|it| it.transform = DAffine3::from_quat(turn) * it.transform);
        let mut player = scene.spawn_at(turn * DVec3::Z * STANDING, Mode::Falling);
        player.apply(Effect::Gravity(turn * DVec3::NEG_Z));
        for (tick, expected) in expected.iter().enumerate() {
            let input = script(tick);
            let state = player.step(Input::new(turn * input.acceleration, input.flags));
            assert_near(state.location, (turn * expected.location).into(), 0.01);
            assert_eq!(state.mode, expected.mode, "at tick {tick}");
        }
    }
}

#[test]
fn gravity_turned_sideways_drops_a_walker_onto_the_wall_feet_first() {
    let mut player = Scene::flat().ledge(1000.0, 5000.0).spawn();
    player.apply(Effect::Gravity(DVec3::X * 7.0));
    let moves = player.until(run(IDLE), |state| state.mode == Mode::Walking);
    assert_eq!(moves, ((2.0 * (1000.0 - 88.0) / 980.0_f64).sqrt() * 60.0).ceil() as usize);
    let rested = player.at();
    assert_near(rested, [1000.0 - STANDING, 0.0, STANDING], 1e-3);
    assert_eq!(player.hold(run(IDLE), 1.0)[59].location, rested);
}
