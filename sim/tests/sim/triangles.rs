//! Levels and bodies as triangles, held against the volumes and areas of their shapes.

use std::f64::consts::PI;

use approx::assert_relative_eq;
use surefoot_samples::without_heightfield;
use surefoot_sim::{
    Body, BodyShape, Bounds, DAffine3, DQuat, DVec2, DVec3, Instance, Level, LevelSource, Pose,
    Shape,
};

const EVERYWHERE: Bounds = Bounds { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };

fn triangles_in(source: &LevelSource, region: Bounds) -> Vec<[DVec3; 3]> {
    let mut triangles = Vec::new();
    Level::new(source).unwrap().triangles_in(region, |corners| triangles.push(corners));
    triangles
}

/// It is positive only if the triangles face outward.
fn volume(triangles: &[[DVec3; 3]]) -> f64 {
    triangles.iter().map(|&[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// Seen from above. Triangles that face down count against it.
fn ground_area(triangles: &[[DVec3; 3]]) -> f64 {
    triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).z / 2.0).sum()
}

fn dune(x: f64) -> f64 {
    1_000.0 * (x / 10_000.0).sin()
}

/// A square of `cells` metres each way.
fn dunes(cells: u32) -> Shape {
    let columns = cells + 1;
    let heights = (0..columns * columns).map(|at| dune(f64::from(at % columns) * 100.0) as f32);
    let spacing = DVec2::splat(100.0);
    Shape::Heightfield { columns, spacing, heights: heights.collect(), holes: Vec::new() }
}

#[test]
fn solids_are_closed_and_face_outward_even_when_mirrored() {
    let ball = 4.0 / 3.0 * PI * 50.0 * 50.0 * 50.0;
    let pyramid = vec![DVec3::ZERO, DVec3::X * 30.0, DVec3::Y * 20.0, DVec3::Z * 10.0];
    for (shape, expected, facets_lose) in [
        (Shape::Box { half_extent: DVec3::new(1.0, 2.0, 3.0) }, 48.0, 1e-9),
        (Shape::Convex { vertices: pyramid }, 1_000.0, 1e-9),
        (Shape::Sphere { radius: 50.0 }, ball, 0.07),
        (Shape::Capsule { radius: 50.0, half_height: 150.0 }, ball + PI * 2_500.0 * 200.0, 0.07),
    ] {
        let (mirror, turn) = (DVec3::new(-1.0, 1.0, 1.0), DQuat::from_rotation_x(1.0));
        let mut source = LevelSource::default();
        source.place(
            shape,
            DAffine3::from_scale_rotation_translation(mirror, turn, DVec3::X * 900.0),
        );

        let enclosed = volume(&triangles_in(&source, EVERYWHERE));
        assert_relative_eq!(enclosed, expected, max_relative = facets_lose);
    }
}

#[test]
fn a_region_gives_only_the_triangles_that_meet_it() {
    let region = Bounds { min: DVec3::new(250.0, 250.0, -1e3), max: DVec3::new(450.0, 350.0, 1e3) };
    for shape in [dunes(20), without_heightfield(&dunes(20))] {
        let mut source = LevelSource::default();
        source.place(shape, DAffine3::IDENTITY);

        let triangles = triangles_in(&source, region);

        // Three cells by two.
        assert_eq!((triangles.len(), ground_area(&triangles)), (12, 60_000.0));
        assert_eq!(triangles_in(&source, EVERYWHERE).len(), 800);
    }
}

#[test]
fn a_body_is_left_out_of_the_level_and_given_in_its_own_frame() {
    let mut source = LevelSource::default();
    let at = DVec3::new(500.0, 0.0, 0.0);
    source.place(Shape::Box { half_extent: DVec3::splat(10.0) }, DAffine3::from_translation(at));
    source.instances[0].body = Some(1.into());
    source.rest_poses.insert(1.into(), Pose::at(at - DVec3::Z * 10.0));
    let level = Level::new(&source).unwrap();
    let elsewhere = Pose { location: DVec3::splat(77.0), rotation: DQuat::from_rotation_y(1.0) };
    let ends = |shape| {
        let corners = Body::new(shape, elsewhere).triangles(&level).into_flattened();
        [DVec3::min, DVec3::max].map(|end| corners.iter().copied().reduce(end).unwrap().to_array())
    };

    assert!(triangles_in(&source, EVERYWHERE).is_empty());
    assert_eq!(ends(BodyShape::Like(1.into())), [[-10.0, -10.0, 0.0], [10.0, 10.0, 20.0]]);
    assert_eq!(
        ends(BodyShape::Box(DVec3::new(1.0, 2.0, 3.0))),
        [[-1.0, -2.0, -3.0], [1.0, 2.0, 3.0]]
    );
    let pawn = BodyShape::Capsule { radius: 34.0, half_height: 88.0 };
    assert_eq!(ends(pawn), [[-34.0, -34.0, -88.0], [34.0, 34.0, 88.0]]);
    let sketch = level.sketch(12);
    assert_eq!((sketch.triangles.len(), sketch.is_simplified), (12, false));
}

#[test]
fn a_sketch_of_a_huge_level_keeps_its_ground_its_landmark_and_props_from_all_over() {
    // A mesh keeps about 40 by 40 squares, and each of its edges may draw in by one.
    for (ground, shrinkage) in [(dunes(400), 1e-9), (without_heightfield(&dunes(400)), 0.1)] {
        let mut source = LevelSource::default();
        source.place(ground, DAffine3::IDENTITY);
        let prop = source.add_shape(Shape::Box { half_extent: DVec3::splat(100.0) });
        for at in 0..40_000 {
            let place = DVec3::new(f64::from(at % 200), f64::from(at / 200), 25.0) * 200.0;
            source.instances.push(Instance::new(prop, DAffine3::from_translation(place)));
        }
        let tower = DAffine3::from_translation(DVec3::new(2e4, 2e4, 2e4));
        source.place(Shape::Capsule { radius: 500.0, half_height: 3_000.0 }, tower);
        let level = Level::new(&source).unwrap();

        let sketch = level.sketch(10_000);

        assert!(sketch.is_simplified && (9_000..=10_000).contains(&sketch.triangles.len()));
        let between = |low, high| {
            Vec::from_iter(
                sketch.triangles.iter().copied().filter(|it| (low..high).contains(&it[0].z)),
            )
        };
        let (ground, props) = (between(-2e3, 2e3), between(2e3, 1e4));
        assert_relative_eq!(ground_area(&ground), 4e4 * 4e4, max_relative = shrinkage);
        let middles = ground.iter().map(|&[a, b, c]| (a + b + c) / 3.0);
        assert!(middles.map(|at| (at.z - dune(at.x)).abs()).all(|error| error < 10.0));
        assert!(volume(&between(1e4, 1e5)) > 0.5 * PI * 500.0 * 500.0 * 5_000.0);
        for quarter in [[false, false], [false, true], [true, false], [true, true]] {
            let there = props.iter().filter(|[at, ..]| [at.x < 2e4, at.y < 2e4] == quarter);
            assert!(there.count() > props.len() / 8, "{quarter:?}");
        }
        for most in [0, 1, 15, 16, 100] {
            assert!(level.sketch(most).triangles.len() <= most);
        }
    }
}
