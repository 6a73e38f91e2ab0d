//! Heightfields, surfaces with rules of their own, and flat-base floor checks.

use approx::assert_abs_diff_eq;
use surefoot_sim::{DAffine3, DVec2, DVec3, Level, Mode, Shape, SlopeOverride};

use crate::scene::{IDLE, RADIUS, STANDING, Scene, assert_near, highest, run};

/// Eight cells of 100 cm square along X, from (−200, −200), which rise by 30° from x = 0.
fn terrain(holes: &[[u32; 2]]) -> Scene {
    let row = (-2..7).map(|x| (x.max(0) * 100) as f32 * 30_f32.to_radians().tan());
    let heights = row.cycle().take(9 * 5).collect();
    let field = Shape::Heightfield {
        columns: 9,
        spacing: DVec2::splat(100.0),
        heights,
        holes: holes.to_vec(),
    };
    let mut scene = Scene::default();
    scene.level.place(field, DAffine3::from_translation(DVec3::new(-200.0, -200.0, 0.0)));
    scene
}

#[test]
fn a_heightfield_is_walked_like_the_slope_that_it_samples() {
    let mut player = terrain(&[]).spawn_at(DVec3::new(-100.0, 30.0, STANDING), Mode::Walking);
    player.hold(run(DVec3::X), 1.0);
    assert_abs_diff_eq!(player.at().x, 417.04, epsilon = 0.05);
    assert_abs_diff_eq!(
        player.at().z - player.at().x * 30_f64.to_radians().tan(),
        95.4098,
        epsilon = 0.25
    );
}

#[test]
fn a_hole_is_fallen_through() {
    let drop_at = |x| {
        terrain(&[[1, 2]]).spawn_at(DVec3::new(x, 50.0, 200.0), Mode::Falling).hold(run(IDLE), 1.0)
            [59]
        .mode
    };
    assert_eq!([drop_at(-50.0), drop_at(-150.0)], [Mode::Falling, Mode::Walking]);
}

#[test]
fn the_underside_of_a_heightfield_holds_a_jumper_one_step_deep() {
    let mut player = terrain(&[])
        .spawn_at(DVec3::new(-100.0, 0.0, -150.0), Mode::Falling)
        .moving(DVec3::Z * 900.0);

    let states = player.hold(run(IDLE), 2.0);

    // Its head is 88 cm above its centre, and no step is longer than 15 cm.
    let depth = highest(&states) + 88.0;
    assert!(depth > 10.0 && depth < 15.0, "{depth}");
    assert!(player.at().z < -500.0);
}

#[test]
fn a_heightfield_with_ragged_rows_or_a_stray_hole_is_refused() {
    assert!(
        Level::new(&terrain(&[[8, 0]]).level)
            .unwrap_err()
            .to_string()
            .contains("only 8 by 4 cells")
    );
    let mut ragged = terrain(&[]).level;
    let Shape::Heightfield { columns, .. } = &mut ragged.shapes[0] else { panic!() };
    *columns = 7;
    assert!(Level::new(&ragged).unwrap_err().to_string().contains("needs whole rows"));
}

#[test]
fn a_surface_can_raise_or_lower_the_walkable_slope() {
    use SlopeOverride::{Decrease, Increase, Unwalkable};
    for (degrees, slope, is_climbed) in [
        (55.0, Increase(60.0), true),
        (65.0, Increase(60.0), false),
        (40.0, Increase(20.0), true),
        (30.0, Decrease(25.0), false),
        (50.0, Decrease(60.0), false),
        (10.0, Unwalkable, false),
    ] {
        let mut player = Scene::flat()
            .slope(100.0, degrees)
            .where_last(|it| it.rules.slope = Some(slope))
            .spawn();
        player.hold(run(DVec3::X), 1.0);
        assert_eq!(player.at().x > 400.0, is_climbed, "{degrees}° with {slope:?}");
    }
}

#[test]
fn a_surface_can_forbid_stepping_up() {
    let mut player =
        Scene::flat().ledge(100.0, 40.0).where_last(|it| it.rules.can_step_up = false).spawn();
    player.hold(run(DVec3::X), 1.0);
    assert_near(player.at(), [100.0 - RADIUS, 0.0, STANDING], 0.2);
}

fn flat_based(scene: Scene) -> Scene {
    scene.tuned(|it| it.use_flat_base_for_floor_checks = true)
}

#[test]
fn a_flat_base_stays_level_at_an_edge_until_its_corner_has_left_it() {
    let platform = || Scene::default().block([-500.0, -500.0, -50.0], [0.0, 500.0, 0.0]);
    let gap_at = |scene: Scene, x| {
        let mut player = scene.spawn_at(DVec3::new(x, 0.0, STANDING), Mode::Walking);
        player.step(run(IDLE));
        player.is_walking().then_some(player.at().z - 88.0)
    };
    let sunk = RADIUS - (RADIUS * RADIUS - 30.0 * 30.0).sqrt();
    assert_abs_diff_eq!(gap_at(platform(), 30.0).unwrap(), 2.15 - sunk, epsilon = 0.01);
    assert_abs_diff_eq!(gap_at(flat_based(platform()), 33.5).unwrap(), 2.15, epsilon = 0.01);
    assert_eq!(gap_at(flat_based(platform()), 34.1), None);
}

#[test]
fn a_flat_base_rests_on_its_uphill_corner_and_on_top_of_a_ball() {
    let tangent = 20_f64.to_radians().tan();
    let mut player = flat_based(Scene::default().slope(-1000.0, 20.0))
        .spawn_at(DVec3::Z * (1000.0 * tangent + 110.0), Mode::Walking);
    player.step(run(IDLE));
    // The corner is outside the rim, so the thinner probe is the one that counts.
    let corner = (RADIUS - 0.15) * 0.707 * 2_f64.sqrt();
    assert_abs_diff_eq!(player.at().z, (1000.0 + corner) * tangent + STANDING, epsilon = 0.01);

    let mut ball = Scene::default();
    ball.level.place(
        Shape::Sphere { radius: 100.0 },
        DAffine3::from_translation(DVec3::new(15.0, 0.0, -100.0)),
    );
    assert_near(
        flat_based(ball).spawn_at(DVec3::Z * 110.0, Mode::Walking).at(),
        [0.0, 0.0, STANDING],
        0.01,
    );
}

#[test]
fn a_character_at_rest_can_skip_the_floor_check() {
    for (always_check_floor, mode) in [(true, Mode::Falling), (false, Mode::Walking)] {
        let mut player =
            Scene::flat().tuned(|it| it.always_check_floor = always_check_floor).spawn();
        player.world = Scene::default().ledge(5000.0, 10.0).world();
        assert_eq!(player.step(run(IDLE)).mode, mode);
    }
}

#[test]
fn a_wedge_with_sharp_edges_is_the_same_as_a_hull_and_as_a_mesh_of_any_winding() {
    let side = |y| [[100.0, y, 0.0], [100.0, y, 40.0], [200.0, y, 0.0]].map(DVec3::from);
    let vertices = [side(-150.0), side(150.0)].concat();
    let outward = vec![
        [0, 2, 1],
        [3, 4, 5],
        [0, 1, 4],
        [0, 4, 3],
        [1, 2, 5],
        [1, 5, 4],
        [0, 3, 5],
        [0, 5, 2],
    ];
    let mixed = (outward.iter().enumerate())
        .map(|(at, &[a, b, c])| if at % 3 == 1 { [a, c, b] } else { [a, b, c] })
        .collect();
    let mesh = |triangles, double_sided| Shape::Mesh {
        vertices: vertices.clone(),
        triangles,
        double_sided,
    };
    let shapes =
        [Shape::Convex { vertices: vertices.clone() }, mesh(outward, false), mesh(mixed, true)];

    for (start, way) in [(0.0, 1.0), (300.0, -1.0)] {
        let [hull, one_sided, double_sided] = shapes.clone().map(|shape| {
            let mut scene = Scene::flat();
            scene.level.place(shape, DAffine3::IDENTITY);
            scene
                .spawn_at(DVec3::new(start, 0.0, STANDING), Mode::Walking)
                .hold(run(DVec3::new(way, 0.1, 0.0)), 1.0)
        });
        assert!((hull[59].location.x - start).abs() > 450.0);
        for (tick, expected) in hull.iter().enumerate() {
            assert_near(one_sided[tick].location, expected.location.into(), 0.01);
            assert_near(double_sided[tick].location, expected.location.into(), 0.01);
        }
    }
}
