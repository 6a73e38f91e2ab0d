//! Flying, swimming and NavWalking.

use approx::assert_abs_diff_eq;
use surefoot_sim::{DAffine3, DVec3, Effect, Input, Instance, Medium, Mode, Shape, Volume};

use crate::scene::{IDLE, Player, RADIUS, STANDING, Scene, assert_near, run, with_flags};

fn flier(scene: Scene) -> Player {
    scene.spawn_at(DVec3::Z * 1000.0, Mode::Flying)
}

#[test]
fn a_flier_coasts_under_twofold_drag_unless_it_cheats() {
    let mut player = flier(Scene::flat()).moving(DVec3::X * 600.0);
    player.hold(run(IDLE), 1.0);
    assert_abs_diff_eq!(player.speed(), 382.217, epsilon = 0.01);
    assert_near(player.at(), [481.140, 0.0, 1000.0], 0.01);

    let mut cheat =
        flier(Scene::flat().tuned(|it| it.cheat_flying = true)).moving(DVec3::X * 600.0);
    assert_eq!(cheat.step(run(IDLE)).velocity, DVec3::ZERO);
}

#[test]
fn a_flier_accelerates_in_three_dimensions_and_does_not_land() {
    let mut player = flier(Scene::flat());
    let way = DVec3::new(0.6, 0.0, -0.8);
    assert_near(player.hold(run(way), 1.0)[59].velocity, (way * 600.0).into(), 1e-3);
    player.hold(run(way), 3.0);
    assert_eq!(player.state.mode, Mode::Flying);
    assert_abs_diff_eq!(player.at().z, 88.0, epsilon = 0.3);
}

#[test]
fn a_flier_steps_over_a_low_edge_without_gaining_speed_and_stops_at_a_high_one() {
    let fly_at =
        |height| flier(Scene::flat().ledge(200.0, 1000.0 - 88.0 + height)).hold(run(DVec3::X), 1.0);
    let over = fly_at(40.0);
    assert!(over[59].location.x > 450.0 && over.iter().all(|state| state.velocity.z.abs() < 1e-3));
    assert_abs_diff_eq!(over[59].location.z, 1040.0, epsilon = 1.5);
    assert_near(fly_at(50.0)[59].location, [200.0 - RADIUS, 0.0, 1000.0], 0.2);
}

fn filled(mut scene: Scene, top: f64, medium: Medium, priority: i32) -> Scene {
    let shape = scene.level.add_shape(Shape::Box { half_extent: DVec3::new(1e4, 1e4, top / 2.0) });
    let mut volume = Volume::new(shape, DAffine3::from_translation(DVec3::Z * top / 2.0), medium);
    volume.priority = priority;
    scene.level.volumes.push(volume);
    scene
}

const SURFACE: f64 = 1000.0;

fn lake() -> Scene {
    filled(Scene::flat(), SURFACE, Medium::WATER, 0)
}

fn swimmer(scene: Scene, depth: f64) -> Player {
    scene.spawn_at(DVec3::Z * (SURFACE - depth), Mode::Falling)
}

#[test]
fn a_submerged_swimmer_is_weightless_and_has_its_own_top_speed() {
    let mut player = swimmer(lake(), 500.0);
    assert_eq!(player.hold(run(IDLE), 1.0)[59].location.z, 500.0);
    assert_near(player.hold(run(DVec3::X), 1.0)[59].velocity, [300.0, 0.0, 0.0], 1e-3);
    // Without input, braking at twice the friction and fluid drag at once: 0.3 and 0.15 a second.
    player.hold(run(IDLE), 1.0);
    assert_abs_diff_eq!(player.speed(), 300.0 * (-0.45_f64).exp(), epsilon = 0.3);
}

#[test]
fn a_buoyant_swimmer_floats_where_lift_equals_weight_and_a_heavy_one_sinks() {
    let scene = lake().tuned(|it| (it.buoyancy, it.fluid_friction) = (1.25, 4.0));
    let mut player = swimmer(scene, 300.0);
    player.hold(run(IDLE), 20.0);
    // Four fifths of its 176 cm are under water.
    assert_abs_diff_eq!(player.at().z, SURFACE - 0.8 * 176.0 + 88.0, epsilon = 0.2);

    let mut heavy =
        swimmer(lake().tuned(|it| (it.buoyancy, it.fluid_friction) = (0.75, 0.0)), 300.0);
    assert_abs_diff_eq!(heavy.hold(run(IDLE), 1.0)[59].velocity.z, -0.25 * 980.0, epsilon = 0.01);
}

#[test]
fn a_fall_becomes_a_swim_as_the_centre_goes_under_and_time_beyond_the_line_is_swum() {
    let mut player = swimmer(lake(), -495.0);
    assert_eq!(player.until(run(IDLE), |state| state.mode == Mode::Swimming), 61);

    // The first of two sub-steps crosses the line, where a gentle entry becomes a dive of 80 cm/s
    // and 0.7 of the run. Then gravity acts on the half that is not yet under water.
    let scene = lake().tuned(|it| it.fluid_friction = 0.0);
    let mut player = swimmer(scene, -0.5).at_rate(10.0).moving(DVec3::X * 100.0);
    let swum = 0.05 + 0.05 * (1.0 - 0.5 / (490.0 * 0.05 * 0.05));
    assert_abs_diff_eq!(player.step(run(IDLE)).velocity.z, -150.0 - 490.0 * swum, epsilon = 0.1);
}

#[test]
fn a_walker_who_wades_in_swims_unless_it_cannot() {
    for (can_swim, mode) in [(true, Mode::Swimming), (false, Mode::Walking)] {
        let scene = filled(Scene::default().slope(-4000.0, 15.0), SURFACE, Medium::WATER, 0)
            .tuned(|it| it.can_swim = can_swim);
        let mut player = scene.spawn_at(DVec3::Z * 1170.0, Mode::Walking);
        player.until(run(-DVec3::X), |state| state.location.z < SURFACE);
        assert_eq!(player.state.mode, mode);
    }
}

#[test]
fn near_the_surface_a_fast_rise_is_damped_and_a_slow_swimmer_cannot_push_up() {
    let frictionless = || lake().tuned(|it| it.fluid_friction = 0.0);
    // With the centre 44 cm down it is three quarters under, and 17.6 cm down three fifths.
    let fast = swimmer(frictionless(), 44.0).moving(DVec3::Z * 300.0).step(run(IDLE));
    assert_abs_diff_eq!(fast.velocity.z, 300.0 * 0.75 * 0.75 - 0.25 * 980.0 / 60.0, epsilon = 1e-3);
    let slow = swimmer(frictionless(), 17.6).step(run(DVec3::Z));
    assert_abs_diff_eq!(slow.velocity.z, (0.1 - 0.4 * 980.0) / 60.0, epsilon = 1e-3);
}

#[test]
fn against_a_bank_the_upward_input_counts_even_near_the_surface() {
    // Three fifths under, with a buoyancy that carries exactly that.
    let rise = |scene: Scene| {
        let scene = scene.tuned(|it| (it.fluid_friction, it.buoyancy) = (0.0, 1.0 / 0.6));
        swimmer(scene, 17.6).step(run(DVec3::new(0.6, 0.0, 0.8))).velocity.z
    };
    assert_abs_diff_eq!(rise(lake()), 0.0, epsilon = 0.01);
    assert_abs_diff_eq!(
        rise(lake().ledge(RADIUS + 0.05, 2000.0)),
        0.8 * 2048.0 / 60.0,
        epsilon = 0.01
    );
}

#[test]
fn leaving_the_water_at_a_low_bank_while_looking_up_is_a_jump() {
    let exit = |bank: f64, pitch| {
        let scene = lake().ledge(RADIUS + 30.0, SURFACE + bank).tuned(|it| it.buoyancy = 0.0);
        let mut input = run(DVec3::new(1.0, 0.0, 1.0)).facing(0.0);
        input.pitch = Some(pitch);
        let state = swimmer(scene, 1.0).moving(DVec3::Z * 200.0).step(input);
        assert_eq!(state.mode, Mode::Falling);
        state.velocity.z
    };
    assert!((420.0 - 980.0 / 60.0..420.0).contains(&exit(30.0, 20.0)));
    assert!(exit(30.0, 10.0) < 220.0 && exit(50.0, 20.0) < 220.0);
}

#[test]
fn the_volume_with_the_highest_priority_applies() {
    let mut thick_air = Medium::default();
    thick_air.terminal_velocity = Some(150.0);
    let mut player = swimmer(filled(lake(), SURFACE, thick_air, 1), 100.0);
    let state = &player.hold(run(IDLE), 1.0)[59];
    assert_eq!((state.mode, state.velocity.z), (Mode::Falling, -150.0));
}

/// A navigation mesh from x = −100 to 900, which rises by a tenth from z = 0 at the origin.
fn navigable(mut scene: Scene) -> Player {
    let vertices = [[-100.0, -500.0], [900.0, -500.0], [900.0, 500.0], [-100.0, 500.0]]
        .map(|[x, y]| DVec3::new(x, y, x / 10.0));
    let mesh = Shape::Mesh {
        vertices: vertices.to_vec(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        double_sided: true,
    };
    let shape = scene.level.add_shape(mesh);
    scene.level.navigation.push(Instance::new(shape, DAffine3::IDENTITY));
    let mut player = scene.spawn();
    player.apply(Effect::Mode(Mode::NavWalking));
    player
}

#[test]
fn nav_walking_runs_as_a_walker_at_the_meshs_height_through_walls_until_the_mesh_ends() {
    let mut player = navigable(Scene::flat().block([200.0, -500.0, 0.0], [220.0, 500.0, 500.0]));
    player.hold(run(DVec3::X), 1.0);
    assert_near(player.at(), [517.04, 0.0, 88.0 + 51.704], 0.01);
    assert_eq!(player.state.packed_mode(), 10);
    player.until(run(DVec3::X), |state| state.mode != Mode::NavWalking);
    assert!((900.0..=910.0).contains(&player.at().x));
    player.hold(run(IDLE), 1.0);
    assert_eq!((player.state.packed_mode(), player.at().z.round()), (1, STANDING.round()));
}

#[test]
fn a_jump_from_the_mesh_lands_on_it_again() {
    let mut player = navigable(Scene::flat());
    assert_eq!(player.step(with_flags(run(IDLE), Input::JUMP)).packed_mode(), 3 + 8);
    assert_eq!(player.hold(run(IDLE), 1.0)[59].mode, Mode::NavWalking);
}
