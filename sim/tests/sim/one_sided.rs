//! The back of a one-sided triangle, which only a sweep that starts clear of it ignores.

use approx::assert_abs_diff_eq;
use surefoot_sim::{Capsule, DVec3, Mode};

use crate::scene::{IDLE, RADIUS, RATES, STANDING, Scene, assert_near, run};

const WALL_X: f64 = 500.0;

/// What depenetration leaves between a capsule and a face, in cm.
const PUSH_MARGIN: f64 = 0.125;

/// A wall whose front faces +X, so that the origin is behind it.
fn wall() -> Scene {
    let corners = [[-1e4, 0.0], [1e4, 0.0], [1e4, 500.0], [-1e4, 500.0]];
    Scene::flat().quad(corners.map(|[y, z]| [WALL_X, y, z]), false)
}

#[test]
fn its_front_stops_a_walker_short_of_it() {
    let mut player = wall().spawn_at(DVec3::new(WALL_X + 200.0, 0.0, STANDING), Mode::Walking);

    player.hold(run(-DVec3::X), 1.0);

    assert_abs_diff_eq!(player.at().x, WALL_X + RADIUS + 0.1, epsilon = 0.1);
}

#[test]
fn its_back_holds_a_walker_one_step_deep_and_takes_no_speed() {
    for rate in RATES {
        for way in [DVec3::X, DVec3::new(0.6, 0.8, 0.0)] {
            let mut player = wall().spawn().at_rate(rate);
            player.hold(run(way), 2.0);
            let (before, step) = (player.at(), way * 600.0 / f64::from(rate));

            for (moves, state) in (1..).zip(player.hold(run(way), 1.0)) {
                let held_at = WALL_X - RADIUS - PUSH_MARGIN + step.x;
                let slid_to = before.y + f64::from(moves) * step.y;
                assert_near(state.location, [held_at, slid_to, STANDING], 0.01);
                assert_eq!(state.mode, Mode::Walking);
            }
            assert_abs_diff_eq!(player.speed(), 600.0, epsilon = 0.01);
        }
    }
}

#[test]
fn only_a_step_longer_than_the_radius_passes_through() {
    for (step, passes) in [(RADIUS - 1.0, false), (RADIUS + 1.0, true)] {
        let scene = wall().tuned(|it| it.max_walk_speed = step as f32 * 25.0);
        let mut player = scene.spawn().at_rate(25.0);

        player.hold(run(DVec3::X), 2.0);

        assert_eq!(player.at().x > WALL_X, passes, "{}", player.at());
    }
}

#[test]
fn an_overlap_is_pushed_out_on_the_side_of_the_axis_whichever_way_it_goes() {
    for side in [-1.0, 1.0] {
        for travel in [DVec3::X, -DVec3::X, DVec3::Y] {
            let centre = DVec3::new(WALL_X + 20.0 * side, 0.0, 200.0);
            let capsule = Capsule { centre, radius: RADIUS as f32, half_height: 88.0 };

            let hit = wall().world().sweep(capsule, travel).unwrap();

            assert_eq!((hit.penetration, hit.normal), (Some(14.0), DVec3::X * side));
        }
    }
}

#[test]
fn a_sheet_that_faces_down_is_no_floor_but_holds_a_slow_fall() {
    let sheet = [[-500.0, -500.0], [-500.0, 500.0], [500.0, 500.0], [500.0, -500.0]];
    for has_flat_base in [false, true] {
        let scene = Scene::default()
            .quad(sheet.map(|[x, y]| [x, y, 0.0]), false)
            .tuned(|it| it.use_flat_base_for_floor_checks = has_flat_base);
        let mut player = scene.spawn_at(DVec3::Z * 100.0, Mode::Falling);

        player.hold(run(IDLE), 1.0);

        // After 1 s of free fall a step is 980 cm/s² × (1 s − half a move) / 60.
        let step = 980.0 * (1.0 - 0.5 / 60.0) / 60.0;
        assert_abs_diff_eq!(player.at().z, 88.0 + PUSH_MARGIN - step, epsilon = 0.01);
        assert!(!player.is_walking());
    }
}

#[test]
fn only_a_two_sided_ray_meets_its_back() {
    let (mut world, start, travel) = (wall().world(), DVec3::Z * STANDING, DVec3::X * 1000.0);

    assert_eq!(world.cast_ray(start, travel), None);
    let hit = world.cast_two_sided_ray(start, travel).unwrap();
    assert_eq!((hit.impact_point.x, hit.impact_normal), (WALL_X, -DVec3::X));
}
