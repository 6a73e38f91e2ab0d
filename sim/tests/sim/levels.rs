//! Building levels and characters from good and bad data.

use surefoot_sim::{
    Character, DAffine3, DVec3, Instance, Level, LevelSource, Settings, Shape, WallRunSettings,
};

use crate::scene::Scene;

fn error_of(shape: Shape, transform: DAffine3) -> String {
    let mut source = LevelSource::default();
    source.place(shape, transform);
    Level::new(&source).unwrap_err().to_string()
}

fn mesh(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Shape {
    Shape::Mesh { vertices: vertices.to_vec(), triangles: triangles.to_vec(), double_sided: true }
}

#[test]
fn a_broken_level_is_refused_with_its_cause() {
    let ball = || Shape::Sphere { radius: 1.0 };
    let here = DAffine3::IDENTITY;
    for (error, cause) in [
        (error_of(mesh(&[], &[]), here), "no collision"),
        (error_of(mesh(&DVec3::AXES, &[[0, 1, 3]]), here), "uses vertex 3"),
        (error_of(mesh(&[DVec3::NAN, DVec3::X, DVec3::Y], &[[0, 1, 2]]), here), "NaN"),
        (error_of(Shape::Sphere { radius: -1.0 }, here), "radius of -1"),
        (error_of(Shape::Box { half_extent: DVec3::X }, here), "half extent of 0"),
        (error_of(Shape::Convex { vertices: vec![DVec3::X] }, here), "hull of 1 points"),
        (error_of(Shape::Convex { vertices: vec![DVec3::X; 5] }, here), "hull"),
        (
            error_of(
                Shape::Convex { vertices: [0.0, 1.0, 2.0, 3.0].map(DVec3::splat).into() },
                here,
            ),
            "hull",
        ),
        (error_of(ball(), DAffine3::from_scale(DVec3::X)), "flattens"),
        (error_of(ball(), DAffine3::from_translation(DVec3::splat(1e300))), "from the origin"),
        (error_of(ball(), DAffine3::NAN), "not finite"),
    ] {
        assert!(error.contains(cause), "{error:?} does not mention {cause:?}");
    }
    let mut source = LevelSource::default();
    source.instances.push(Instance::new(2, here));
    assert!(Level::new(&source).unwrap_err().to_string().contains("uses shape 2"));
}

#[test]
fn counts_and_bounds_apply_instances_and_ignore_unused_vertices() {
    let mut source = LevelSource::default();
    let vertices = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::splat(99.0)];
    let shape = source.add_shape(mesh(&vertices, &[[0, 1, 2], [0, 0, 1]]));
    source.instances.push(Instance::new(shape, DAffine3::from_scale(DVec3::new(-2.0, 3.0, 0.0))));
    source.instances.push(Instance::new(shape, DAffine3::from_translation(DVec3::Z)));
    let level = Level::new(&source).unwrap();
    assert_eq!((level.triangle_count(), level.instance_count()), (4, 2));
    assert_eq!(level.bounds().min, DVec3::new(-2.0, 0.0, 0.0));
    assert_eq!(level.bounds().max, DVec3::new(1.0, 3.0, 1.0));
}

#[test]
fn a_flat_hull_blocks_as_a_sheet() {
    let mut scene = Scene::default();
    let vertices = [DVec3::X, DVec3::Y, -DVec3::X, -DVec3::Y].map(|corner| corner * 500.0).into();
    scene.level.place(Shape::Convex { vertices }, DAffine3::IDENTITY);
    assert_eq!(scene.spawn().state.floor().map(|floor| floor.walkable), Some(true));
}

#[test]
fn a_mirrored_one_sided_mesh_keeps_its_front() {
    let up = [[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [9.0, 9.0, 0.0], [-9.0, 9.0, 0.0]];
    let mut scene = Scene::default().quad(up, false);
    scene.level.instances[0].transform = DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    let mut world = scene.world();
    assert!(world.cast_ray(DVec3::Z, -2.0 * DVec3::Z).is_some());
    assert!(world.cast_ray(-DVec3::Z, 2.0 * DVec3::Z).is_none());
}

#[test]
fn settings_out_of_range_are_refused_by_name() {
    let error = |change: fn(&mut Settings)| {
        let mut settings = Settings::default();
        settings.abilities.wall_run = Some(WallRunSettings::default());
        change(&mut settings);
        Character::new(settings).unwrap_err().key
    };
    assert_eq!(error(|it| it.movement.max_walk_speed = f32::NAN), "movement.max_walk_speed");
    assert_eq!(error(|it| it.movement.capsule_half_height = 30.0), "movement.capsule_half_height");
    assert_eq!(error(|it| it.network.max_move_delta_time = 0.0), "network.max_move_delta_time");
    assert_eq!(
        error(|it| it.abilities.wall_run.as_mut().unwrap().flag = 1),
        "abilities.wall_run.flag"
    );
}
