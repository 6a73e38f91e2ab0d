//! Excerpts of a level, held against the whole of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use surefoot_samples::{decode_level, encode_level, without_heightfield};
use surefoot_sim::{
    Bounds, Character, DAffine3, DQuat, DVec2, DVec3, Input, Instance, Level, LevelSource, Medium,
    Mode, Pose, Settings, Shape, SlopeOverride, State, Surroundings, Volume, WallRunSettings,
    heading,
};

const MOVES: usize = 400;

/// A square of 200 m with a hole, whose heights and spacing are not round numbers.
fn hills(phase: f32) -> Shape {
    let height = |at: u16| {
        let (x, y) = (f32::from(at % 200), f32::from(at / 200));
        130.3 * (x * 0.31 + phase).sin() * (y * 0.23).cos()
    };
    let (spacing, heights) = (DVec2::new(100.7, 99.3), (0..40_000).map(height).collect());
    Shape::Heightfield { columns: 200, spacing, heights, holes: vec![[100, 100]] }
}

/// Turned terrain that a mirrored mesh cuts through, with crates, ponds and a navigation mesh.
fn countryside() -> LevelSource {
    let mut level = LevelSource::default();
    let turned = |scale, angle, at| {
        DAffine3::from_scale_rotation_translation(scale, DQuat::from_rotation_z(angle), at)
    };
    let ground = turned(DVec3::new(1.1, 0.9, 1.3), 0.2, DVec3::new(-7_777.7, -9_999.9, 3.3));
    level.place(hills(0.0), ground);
    let rocks = turned(DVec3::new(-1.0, 1.0, 1.5), 0.1, DVec3::new(9_000.1, -9_000.0, -60.0));
    level.place(without_heightfield(&hills(2.0)), rocks);
    level.instances[1].rules.slope = Some(SlopeOverride::Decrease(20.0));
    let walkable = level.add_shape(without_heightfield(&hills(0.1)));
    level.navigation.push(Instance::new(walkable, ground));

    let cube = level.add_shape(Shape::Box { half_extent: DVec3::splat(150.0) });
    let mut random = Random::seed_from_u64(1);
    for number in 0..400 {
        let [x, y] = [(); 2].map(|()| random.random_range(-8_000.0..8_000.0));
        let mut instance = Instance::new(cube, turned(DVec3::ONE, x, DVec3::new(x, y, 0.0)));
        instance.body = (number % 4 == 0).then(|| (number / 8).into());
        level.instances.push(instance);
        if number % 10 == 0 {
            let pond = turned(DVec3::new(6.0, 6.0, 2.0), y, DVec3::new(y, x, 0.0));
            level.volumes.push(Volume::new(cube, pond, Medium::WATER));
        }
    }
    // A cellar that is wider and deeper than the rest, and a mast that is higher.
    level.place(
        Shape::Box { half_extent: DVec3::new(2e4, 2e4, 50.0) },
        DAffine3::from_translation(DVec3::Z * -2_000.0),
    );
    level.place(Shape::Sphere { radius: 10.0 }, DAffine3::from_translation(DVec3::Z * 900.0));
    level
}

/// Every state of a walker who mashes the buttons.
fn walk(level: &Arc<Level>, start: DVec3, seed: u64) -> Vec<State> {
    let mut settings = Settings::default();
    settings.movement.can_crouch = true;
    settings.abilities.wall_run = Some(WallRunSettings::default());
    let (character, mut world) =
        (Character::new(settings).unwrap(), Surroundings::new(level.clone()));
    let mode = if seed.is_multiple_of(5) { Mode::NavWalking } else { Mode::Falling };
    let mut state = character.spawn(&mut world, start, mode);
    let (mut random, mut held) = (Random::seed_from_u64(seed), Input::default());
    let step = |_| {
        if random.random_bool(0.04) {
            let yaw = random.random_range(0.0..360.0);
            let flags = [0, 0, 0, Input::CROUCH, 0x10][random.random_range(0..5)];
            held = Input::new(heading(yaw) * 2048.0, flags).facing(yaw);
        }
        let mut input = held;
        input.flags |= u8::from(random.random_bool(0.02));
        let seconds = [1.0 / 60.0, 1.0 / 30.0, 0.125][random.random_range(0..3)];
        character.step(&mut world, &mut state, &input, seconds);
        state.clone()
    };
    (0..MOVES).map(step).collect()
}

/// Somewhere with a floor just below.
fn start_on(level: &Arc<Level>, within: Bounds, seed: u64) -> DVec3 {
    let character = Character::new(Settings::default()).unwrap();
    let (mut world, mut random) = (Surroundings::new(level.clone()), Random::seed_from_u64(!seed));
    loop {
        let share = DVec3::new(random.random(), random.random(), random.random());
        let place = within.min + (within.max - within.min) * share + DVec3::Z * 100.0;
        let below = world.sweep(character.capsule(place, false), -DVec3::Z * 100.0);
        if below.is_some_and(|hit| !hit.started_inside()) {
            return place;
        }
    }
}

/// Forty boxes that just hold a walk's capsules.
fn regions_of(start: DVec3, states: &[State]) -> Vec<Bounds> {
    let places = Vec::from_iter([start].into_iter().chain(states.iter().map(|it| it.location)));
    let half = DVec3::new(34.0, 34.0, 88.0);
    let around = |stretch: &[DVec3]| Bounds {
        min: stretch.iter().copied().reduce(DVec3::min).unwrap() - half,
        max: stretch.iter().copied().reduce(DVec3::max).unwrap() + half,
    };
    places.windows(11).step_by(10).map(around).collect()
}

/// Walks on the whole and on the stored excerpt. Returns the states, and the excerpt with its size.
fn compare(
    source: &LevelSource,
    whole: &Arc<Level>,
    start: DVec3,
    seed: u64,
) -> (Vec<State>, Level, usize) {
    let expected = walk(whole, start, seed);
    let excerpt = source.excerpt(&regions_of(start, &expected), &BTreeSet::new()).unwrap();
    let encoded = encode_level(&excerpt).unwrap();
    let part = Arc::new(Level::new(&decode_level(&encoded).unwrap()).unwrap());
    for (tick, (ours, theirs)) in walk(&part, start, seed).iter().zip(&expected).enumerate() {
        assert_eq!(ours, theirs, "walker {seed}, move {tick}");
    }
    (expected, Arc::into_inner(part).unwrap(), encoded.len())
}

#[test]
fn walkers_cannot_tell_a_small_excerpt_from_the_countryside() {
    let source = countryside();
    let whole = Arc::new(Level::new(&source).unwrap());
    let whole_size = encode_level(&source).unwrap().len();
    let middle = Bounds { min: DVec3::new(-6e3, -6e3, -100.0), max: DVec3::new(6e3, 6e3, 300.0) };
    let (mut modes, mut rode_a_body) = (Vec::new(), false);

    for seed in 0..16 {
        // Some begin in a pond or on a body, which chance would seldom bring about.
        let start = match seed % 4 {
            1 => source.volumes[seed as usize].transform.translation + DVec3::Z * 280.0,
            2 => source.instances[2 + 4 * seed as usize].transform.translation + DVec3::Z * 300.0,
            _ => start_on(&whole, middle, seed),
        };
        let (states, part, size) = compare(&source, &whole, start, seed);

        assert_eq!(part.bounds(), whole.bounds());
        assert!(size < whole_size / 10, "{size} of {whole_size} bytes");
        modes.extend(states.iter().map(|state| state.mode));
        rode_a_body |= states.iter().any(|state| state.base().is_some());
    }

    for mode in [Mode::Walking, Mode::Falling, Mode::Swimming, Mode::NavWalking] {
        assert!(modes.contains(&mode), "nobody was {mode}");
    }
    assert!(rode_a_body);
}

#[test]
fn walkers_cannot_tell_an_excerpt_from_the_arena_or_a_sample_level() {
    for (name, source) in surefoot_samples::levels().unwrap() {
        let whole = Arc::new(Level::new(&source).unwrap());
        for seed in 1..5 {
            let (_, part, _) =
                compare(&source, &whole, start_on(&whole, whole.bounds(), seed), seed);
            assert_eq!(part.bounds(), whole.bounds(), "{name}");
        }
    }
}

#[test]
fn a_body_is_kept_whole_if_it_is_named_or_near_and_otherwise_not_at_all() {
    let mut source = LevelSource::default();
    let cube = source.add_shape(Shape::Box { half_extent: DVec3::splat(50.0) });
    for (body, x) in [(1, 9_000.0), (1, 0.0), (2, 5_000.0), (3, 6_000.0)] {
        let mut part = Instance::new(cube, DAffine3::from_translation(DVec3::X * x));
        part.body = Some(body.into());
        source.instances.push(part);
    }
    source.rest_poses.extend([2, 3].map(|body| (body.into(), Pose::at(DVec3::Y * 7.0))));
    let whole = Level::new(&source).unwrap();

    let origin = Bounds { min: DVec3::ZERO, max: DVec3::ZERO };
    let named = BTreeSet::from([3.into(), 99.into()]);
    let part = Level::new(&source.excerpt(&[origin], &named).unwrap()).unwrap();

    assert_eq!(Vec::from_iter(part.body_ids()), [1.into(), 3.into()]);
    for id in part.body_ids() {
        let body = whole.body(id).unwrap();
        assert_eq!((part.body(id), body.triangles(&part)), (Some(body), body.triangles(&whole)));
    }
}

#[test]
fn an_excerpt_of_nowhere_has_the_bounds_and_blocks_nothing() {
    let source = countryside();
    let bounds = Level::new(&source).unwrap().bounds();

    let part = Level::new(&source.excerpt(&[], &BTreeSet::new()).unwrap()).unwrap();

    assert_eq!(part.bounds(), bounds);
    let capsule = Character::new(Settings::default()).unwrap().capsule(bounds.min - 200.0, false);
    let mut world = Surroundings::new(Arc::new(part));
    assert_eq!(world.sweep(capsule, bounds.max - bounds.min + 400.0), None);
    assert_eq!(world.sweep(capsule.at(bounds.max), DVec3::Z), None);
}
