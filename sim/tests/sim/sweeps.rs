//! The capsule sweep, held against parry's general shape cast.

use approx::assert_abs_diff_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use surefoot_sim::{Capsule, DAffine3, DQuat, DVec3, Shape, Surroundings, degrees_between};

use crate::oracle::Oracle;
use crate::scene::Scene;

/// Parry's iterative solver stops within about this of the truth, in cm.
const TOLERANCE: f64 = 0.01;

/// Checks one sweep that starts clear, and says whether it hit.
pub(crate) fn check_sweep(
    world: &mut Surroundings,
    oracle: &Oracle,
    capsule: Capsule,
    travel: DVec3,
) -> bool {
    let ours = world.sweep(capsule, travel);
    let context = format!("{capsule:?} by {travel}: {ours:?}");
    // A graze can go either way, so the oracle brackets the hit with a fatter and a thinner capsule.
    let fraction = |margin: f64| {
        oracle.sweep(capsule.inflated(margin as f32), travel).map_or(1.0, |hit| hit.time_of_impact)
    };
    let reached = ours.map_or(1.0, |hit| f64::from(hit.fraction));
    let (soonest, latest) = (fraction(TOLERANCE), fraction(-TOLERANCE));
    assert!(
        soonest - 1e-6 <= reached && reached <= latest + 1e-6,
        "not {soonest}..{latest}: {context}"
    );

    let Some(hit) = ours else { return false };
    assert!(!hit.started_inside(), "{context}");
    let beside =
        Capsule { centre: hit.impact_point + 2.0 * hit.normal, radius: 1.0, half_height: 1.0 };
    assert!((oracle.gap(beside, 2.0) - 1.0).abs() < TOLERANCE, "impact off the surface: {context}");
    let on_axis = hit.impact_point + hit.normal * f64::from(capsule.radius) - hit.location;
    assert!(on_axis.truncate().length() < 1e-5, "normal misses the axis: {context}");
    assert!(on_axis.z.abs() < capsule.half_axis() + 1e-5, "normal misses the axis: {context}");
    assert!(hit.normal.dot(travel) <= 0.0 && hit.impact_normal.is_normalized(), "{context}");
    true
}

fn vector(extent: f64) -> impl Strategy<Value = DVec3> + Clone {
    // Round numbers line things up exactly, which is where geometry code goes wrong.
    let component = prop_oneof![3 => -extent..extent, 1 => (-2..=2).prop_map(move |n| f64::from(n) * extent / 2.0)];
    [component.clone(), component.clone(), component].prop_map(DVec3::from)
}

fn obstacle() -> impl Strategy<Value = (Shape, DAffine3)> {
    let size = 5.0..150.0;
    let faceted = prop_oneof![
        [size.clone(), size.clone(), size.clone()]
            .prop_map(|half| Shape::Box { half_extent: half.into() }),
        prop::collection::vec(vector(150.0), 0..12).prop_map(|mut vertices| {
            vertices
                .extend([DVec3::X, DVec3::Y, DVec3::Z, -DVec3::ONE].map(|corner| corner * 20.0));
            Shape::Convex { vertices }
        }),
        prop::collection::vec(vector(200.0), 4).prop_filter_map("no area", |vertices| {
            let area = |a: usize| {
                (vertices[a + 1] - vertices[a]).cross(vertices[a + 2] - vertices[a]).length()
            };
            let triangles = vec![[0, 1, 2], [1, 2, 3]];
            (area(0).min(area(1)) > 1.0).then_some(Shape::Mesh {
                vertices,
                triangles,
                double_sided: true,
            })
        }),
    ];
    let scale = || prop_oneof![Just(1.0), 0.3..2.0, -2.0..-0.3];
    let round = prop_oneof![
        size.clone().prop_map(|radius| Shape::Sphere { radius }),
        (size.clone(), size)
            .prop_map(|(radius, more)| Shape::Capsule { radius, half_height: radius + more }),
    ];
    let scaled =
        prop_oneof![3 => (faceted, [scale(), scale(), scale()]), 1 => (round, Just([1.0; 3]))];
    let rotation = prop_oneof![Just(DVec3::ZERO), vector(3.0)].prop_map(DQuat::from_scaled_axis);
    (scaled, rotation, vector(100.0)).prop_map(|((shape, scale), rotation, at)| {
        (shape, DAffine3::from_scale_rotation_translation(scale.into(), rotation, at))
    })
}

fn capsule() -> impl Strategy<Value = Capsule> {
    (vector(350.0), 10.0_f32..60.0, prop_oneof![Just(0.0), 0.0_f32..80.0])
        .prop_map(|(centre, radius, more)| Capsule { centre, radius, half_height: radius + more })
}

fn scene_of(obstacles: Vec<(Shape, DAffine3)>) -> (Surroundings, Oracle) {
    let mut scene = Scene::default();
    obstacles.into_iter().for_each(|(shape, transform)| scene.level.place(shape, transform));
    (scene.world(), Oracle::of(&scene.level))
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn a_sweep_stops_where_parry_says(
        obstacles in prop::collection::vec(obstacle(), 1..3),
        capsule in capsule(),
        target in vector(200.0),
    ) {
        let (mut world, oracle) = scene_of(obstacles);
        let gap = oracle.gap(capsule, 1.0);
        let travel = target - capsule.centre;
        if gap > 2.0 * TOLERANCE {
            prop_assert!(!world.overlaps(capsule));
            check_sweep(&mut world, &oracle, capsule, travel);
        } else if gap < -TOLERANCE {
            prop_assert!(world.overlaps(capsule));
            prop_assert!(world.sweep(capsule, travel).is_some_and(|hit| hit.started_inside()));
        }
    }

    #[test]
    fn the_way_out_of_a_solid_is_as_short_as_parry_says(obstacle in obstacle(), capsule in capsule()) {
        let is_solid = !matches!(obstacle.0, Shape::Mesh { .. });
        let (mut world, oracle) = scene_of(vec![obstacle]);
        let capsule = capsule.at(capsule.centre / 3.0);
        let hit = world.sweep(capsule, DVec3::X).filter(|hit| is_solid && hit.started_inside());
        if let Some(hit) = hit {
            let depth = f64::from(hit.penetration.unwrap());
            let gap_after = |push: f64| oracle.gap(capsule.at(capsule.centre + hit.normal * push), 5.0);
            prop_assert!((gap_after(depth + 1.0) - 1.0).abs() < TOLERANCE, "it does not lead out");
            // Parry estimates deep overlaps from a polytope inside the true shape, so a little low.
            prop_assert!(depth < -1.01 * oracle.gap(capsule, 1.0) + 0.1, "there is a shorter way");
        }
    }
}

#[test]
fn one_edge_is_a_wall_from_the_side_and_a_floor_from_above() {
    let top = [[0.0, -99.0, 20.0], [99.0, -99.0, 20.0], [99.0, 99.0, 20.0], [0.0, 99.0, 20.0]];
    let side = [[0.0, -99.0, -99.0], [0.0, 99.0, -99.0], top[3], top[0]];
    let vertices: Vec<_> = [top, side].concat().into_iter().map(DVec3::from).collect();
    let triangles = vec![[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]];
    let block = Scene::default().block([0.0, -99.0, -99.0], [99.0, 99.0, 20.0]).level;
    for (shape, transform) in [
        (
            Shape::Mesh { vertices: vertices.clone(), triangles, double_sided: true },
            DAffine3::IDENTITY,
        ),
        (Shape::Convex { vertices }, DAffine3::IDENTITY),
        (block.shapes[0].clone(), block.instances[0].transform),
    ] {
        let (mut world, _) = scene_of(vec![(shape, transform)]);
        // A ball of radius 50 touches the edge with its centre 30 back and 40 up.
        let touching = DVec3::new(-30.0, 0.0, 60.0);
        for (travel, face) in [(DVec3::X * 80.0, -DVec3::X), (-DVec3::Z * 80.0, DVec3::Z)] {
            let ball = Capsule { centre: touching - travel / 2.0, radius: 50.0, half_height: 50.0 };
            let hit = world.sweep(ball, travel).unwrap();
            assert_abs_diff_eq!(hit.fraction, 0.5, epsilon = 1e-6);
            assert!(hit.normal.abs_diff_eq(DVec3::new(-0.6, 0.0, 0.8), 1e-9), "{hit:?}");
            assert!(degrees_between(hit.impact_normal, face) < 1e-6, "{hit:?}");
        }
    }
}

#[test]
fn a_ray_cannot_slip_through_a_seam() {
    let corners = [[0.1, 0.2, 0.3], [700.7, 0.4, 90.1], [700.9, 700.3, 33.3], [0.7, 700.1, 7.7]];
    let mut world = Scene::default().quad(corners, true).world();
    for step in 1..1000 {
        let on_seam = DVec3::from(corners[0]).lerp(corners[2].into(), f64::from(step) / 1000.0);
        let hit = world.cast_ray(on_seam + DVec3::Z * 50.0, -DVec3::Z * 100.0);
        assert_abs_diff_eq!(hit.expect("it slipped through").fraction, 0.5, epsilon = 1e-6);
    }
}

#[test]
fn a_long_ray_finds_the_first_of_two_walls_wherever_they_stand() {
    for near in [1.0, 299.9, 300.0, 300.1, 1500.0, 2999.0] {
        let wall = |x: f64| [[x, -1e4, -1e4], [x, 1e4, -1e4], [x, 1e4, 1e4], [x, -1e4, 1e4]];
        let mut world =
            Scene::default().quad(wall(near + 0.5), true).quad(wall(near), true).world();
        let hit = world.cast_ray(DVec3::ZERO, DVec3::new(3000.0, 2000.0, 500.0)).unwrap();
        assert_abs_diff_eq!(hit.impact_point.x, near, epsilon = 1e-9);
    }
}
