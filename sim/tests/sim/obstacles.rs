//! Walls, steps, slopes and edges, with expectations worked out from the geometry.

use approx::assert_abs_diff_eq;
use surefoot_sim::{DVec3, Mode};

use crate::scene::{IDLE, RADIUS, RATES, STANDING, Scene, run};

const DIAGONAL: DVec3 = DVec3::new(1.0, 1.0, 0.0);

fn stairs(rise: f64, tread: f64) -> Scene {
    (1..=10).fold(Scene::flat(), |scene, step| {
        scene.ledge(200.0 + tread * f64::from(step), rise * f64::from(step))
    })
}

fn cliff_at(x: f64) -> Scene {
    Scene::default().block([-1e4, -1e4, -1000.0], [x, 1e4, 0.0])
}

#[test]
fn running_diagonally_into_a_wall_slides_along_it() {
    let mut player = Scene::flat().ledge(200.0, 500.0).spawn();
    player.hold(run(DIAGONAL), 4.0);
    assert_abs_diff_eq!(player.at().x, 200.0 - RADIUS, epsilon = 0.3);
    assert_abs_diff_eq!(player.state.velocity.y, 594.6, epsilon = 0.05);
    assert!(player.is_walking());
}

#[test]
fn running_square_into_a_wall_stops_a_pull_back_short_of_it() {
    let mut player = Scene::flat().ledge(200.0, 500.0).spawn();
    player.hold(run(DVec3::X), 2.0);
    assert_abs_diff_eq!(player.at().x, 200.0 - RADIUS - 0.1, epsilon = 0.002);
    assert_abs_diff_eq!(player.state.velocity.length(), 0.0, epsilon = 1e-9);
}

#[test]
fn a_corner_holds_the_capsule_against_both_walls() {
    let scene = Scene::flat().ledge(200.0, 500.0).block([-1e4, 300.0, 0.0], [200.0, 400.0, 500.0]);
    let mut player = scene.spawn();
    player.hold(run(DIAGONAL), 3.0);
    let corner = DVec3::new(200.0 - RADIUS, 300.0 - RADIUS, STANDING);
    assert!(player.at().abs_diff_eq(corner, 0.3), "{}", player.at());
}

#[test]
fn a_step_is_climbed_only_up_to_the_step_height() {
    for rate in RATES {
        for (height, climbs) in
            [(5.0, true), (30.0, true), (44.9, true), (45.1, false), (60.0, false)]
        {
            let mut player = Scene::flat().ledge(200.0, height).spawn().at_rate(rate);
            player.hold(run(DVec3::X), 1.0);
            let expected = STANDING + if climbs { height } else { 0.0 };
            assert_abs_diff_eq!(player.at().z, expected, epsilon = 0.26);
            assert_eq!(player.at().x > 200.0, climbs, "{height} cm at {rate} Hz");
        }
    }
}

#[test]
fn stairs_cost_no_distance_and_are_never_left_going_down() {
    let mut player = stairs(20.0, 30.0).spawn();
    let up = player.hold(run(DVec3::X), 2.0);
    assert!(
        player.at().abs_diff_eq(DVec3::new(1117.04, 0.0, STANDING + 200.0), 0.26),
        "{}",
        player.at()
    );
    let down = player.hold(run(-DVec3::X), 3.0);
    assert_abs_diff_eq!(player.at().z, STANDING, epsilon = 0.26);
    assert!(up.iter().chain(&down).all(|state| state.mode == Mode::Walking));
}

#[test]
fn stairs_can_be_climbed_while_pressing_against_a_wall() {
    let mut player = stairs(20.0, 30.0).block([-1e4, 50.0, 0.0], [1e4, 150.0, 900.0]).spawn();
    player.hold(run(DIAGONAL), 4.0);
    assert_abs_diff_eq!(player.at().z, STANDING + 200.0, epsilon = 0.26);
}

#[test]
fn a_low_ceiling_forbids_a_step_that_leaves_no_room() {
    for (ceiling, climbs) in [(176.0 + 30.0 + 5.0, true), (176.0 + 30.0 - 5.0, false)] {
        let roof = Scene::flat().block([-1e4, -1e4, ceiling], [1e4, 1e4, 500.0]);
        let mut player = roof.ledge(200.0, 30.0).spawn();
        player.hold(run(DVec3::X), 2.0);
        assert_eq!(player.at().x > 200.0, climbs, "under {ceiling} cm at {}", player.at());
    }
}

#[test]
fn a_slope_is_a_wall_once_it_is_steeper_than_walkable() {
    for degrees in [10.0, 25.0, 44.5, 45.0, 55.0, 75.0] {
        let mut player = Scene::flat().slope(200.0, degrees).spawn();
        player.hold(run(DVec3::X), 2.0);
        assert_eq!(
            player.at().z > STANDING + 100.0,
            degrees < 44.765,
            "{degrees}°: {}",
            player.at()
        );
        assert!(player.is_walking());
    }
}

/// How far past the edge at x = 100 the axis is when a creeping character starts to fall.
fn overhang(scene: Scene) -> (f64, f64) {
    let mut player = scene.tuned(|it| it.max_walk_speed = 30.0).spawn().at_rate(500.0);
    player.until(run(DVec3::X), |state| state.mode == Mode::Falling);
    (player.at().x - 100.0, STANDING - player.at().z)
}

#[test]
fn a_character_stands_on_an_edge_until_it_reaches_the_rim() {
    let (overhang, sunk) = overhang(cliff_at(100.0));
    assert_abs_diff_eq!(overhang, RADIUS - 0.15, epsilon = 0.07);
    assert_abs_diff_eq!(sunk, 31.0, epsilon = 1.2);
}

#[test]
fn perching_lets_go_of_an_edge_at_the_perch_radius() {
    let (overhang, _) = overhang(cliff_at(100.0).tuned(|it| it.perch_radius_threshold = 20.0));
    assert_abs_diff_eq!(overhang, RADIUS - 20.0, epsilon = 0.07);
}

#[test]
fn the_ledge_guard_keeps_a_walker_on_top() {
    let mut player = cliff_at(100.0).tuned(|it| it.can_walk_off_ledges = false).spawn();
    let path = player.hold(run(DVec3::new(1.0, 0.3, 0.0)), 3.0);
    assert!(path.iter().all(|state| state.mode == Mode::Walking));
    assert!((100.0..100.0 + RADIUS).contains(&player.at().x), "{}", player.at());
}

#[test]
fn an_overlap_is_left_alone_until_the_character_moves() {
    let mut player = Scene::flat().ledge(RADIUS - 10.0, 500.0).spawn();
    player.hold(run(IDLE), 0.5);
    assert_eq!(player.at().x, 0.0);
    let state = player.step(run(DVec3::Y));
    assert_abs_diff_eq!(state.location.x, -10.125, epsilon = 1e-4);
    assert_eq!(state.velocity.x, 0.0, "the push must not become velocity");
}

#[test]
fn a_capsule_deep_inside_a_solid_leaves_by_the_nearest_face() {
    let mut player = Scene::flat()
        .block([-60.0, -500.0, 0.0], [300.0, 500.0, 900.0])
        .spawn_at(DVec3::Z * 300.0, Mode::Falling);
    player.step(run(DVec3::Y));
    assert_abs_diff_eq!(player.at().x, -60.0 - RADIUS - 0.125, epsilon = 1e-4);
}
