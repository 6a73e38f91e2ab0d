//! A huge open world: rolling terrain 8 km across, with a million props on it.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use surefoot_sim::{DAffine3, DQuat, DVec2, DVec3, Instance, LevelSource, Shape};

/// The largest landscape that Unreal recommends, in samples along each side.
const SAMPLES: usize = 8129;
const PROPS: usize = 1_000_000;
/// In cm.
const SPACING: f64 = 100.0;

/// The samples, along each side, of the scene that is also played alone.
const SCENE: Range<usize> = 4000..4300;

/// In cm, and in the steps that an Unreal landscape has.
fn height(at: DVec2) -> f32 {
    let hills = 170.0 * (at.x / 1900.0).sin() * (at.y / 2300.0).cos();
    let bumps = 12.0 * (at.x / 170.0 + at.y / 230.0).sin();
    ((hills + bumps) * 128.0).round() as f32 / 128.0
}

/// A closed cone of 24 triangles.
fn tent() -> Shape {
    let rim = (0..12_u8).map(|at| surefoot_sim::heading(f32::from(at) * 30.0) * 150.0);
    let vertices = rim.chain([DVec3::Z * 250.0, DVec3::ZERO]).collect();
    let triangles = (0..12).flat_map(|at| [[at, (at + 1) % 12, 12], [(at + 1) % 12, at, 13]]);
    Shape::Mesh { vertices, triangles: triangles.collect(), double_sided: false }
}

fn part(samples: Range<usize>) -> LevelSource {
    let place = |x: usize, y: usize| DVec2::new(x as f64, y as f64) * SPACING;
    let rows = samples.clone().flat_map(|y| samples.clone().map(move |x| height(place(x, y))));
    let (near, far) =
        (place(samples.start, samples.start), place(samples.end - 1, samples.end - 1));
    let terrain = Shape::Heightfield {
        columns: samples.len() as u32,
        spacing: DVec2::splat(SPACING),
        heights: rows.collect(),
        holes: Vec::new(),
    };
    let mut source = LevelSource::default();
    source.place(terrain, DAffine3::from_translation(near.extend(0.0)));

    let mut random = Random::seed_from_u64(1);
    let rock = (0..16).map(|_| DVec3::from([(); 3].map(|()| random.random_range(-90.0..90.0))));
    let shapes = [
        Shape::Convex { vertices: rock.collect() },
        Shape::Box { half_extent: DVec3::new(120.0, 60.0, 40.0) },
        Shape::Capsule { radius: 25.0, half_height: 400.0 },
        tent(),
    ];
    let shapes = shapes.map(|shape| source.add_shape(shape));
    for prop in 0..PROPS {
        let at = DVec2::new(random.random(), random.random()) * place(SAMPLES - 1, SAMPLES - 1);
        let transform = DAffine3::from_scale_rotation_translation(
            DVec3::splat(random.random_range(0.6..1.6)),
            DQuat::from_rotation_z(random.random_range(0.0..std::f64::consts::TAU)),
            at.extend(height(at).into()),
        );
        if at.cmpge(near).all() && at.cmple(far).all() {
            source.instances.push(Instance::new(shapes[prop % shapes.len()], transform));
        }
    }
    source
}

pub(crate) fn whole() -> LevelSource {
    part(0..SAMPLES)
}

/// 300 m of it, with nothing else around.
pub(crate) fn scene() -> LevelSource {
    part(SCENE)
}
