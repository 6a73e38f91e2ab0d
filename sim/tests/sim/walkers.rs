//! Random walkers on the arena and on every sample level.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use surefoot_sim::{
    Character, DVec3, Input, Level, Mode, Settings, Shape, State, Surroundings, WallRunSettings,
    heading,
};

use crate::oracle::Oracle;
use crate::sweeps::check_sweep;

const WALKERS: u64 = 40;
const MOVES: usize = 600;

struct Walker {
    character: Character,
    world: Surroundings,
    state: State,
    random: Random,
    input: Input,
}

impl Walker {
    /// One that starts somewhere clear of the level, with a floor not far below.
    fn new(level: &Arc<Level>, seed: u64) -> Self {
        let mut settings = Settings::default();
        settings.movement.can_crouch = true;
        settings.movement.perch_radius_threshold = if seed.is_multiple_of(4) { 15.0 } else { 0.0 };
        settings.abilities.wall_run = Some(WallRunSettings::default());
        let character = Character::new(settings).unwrap();
        let mut world = Surroundings::new(level.clone());
        let mut random = Random::seed_from_u64(seed);
        let bounds = level.bounds();
        let start = loop {
            let share = DVec3::new(random.random(), random.random(), random.random());
            let place = bounds.min + (bounds.max - bounds.min) * share + DVec3::Z * 100.0;
            let below = world.sweep(character.capsule(place, false), -DVec3::Z * 200.0);
            if below.is_some_and(|hit| !hit.started_inside()) {
                break place;
            }
        };
        let state = character.spawn(&mut world, start, Mode::Falling);
        Self { character, world, state, random, input: Input::default() }
    }

    /// Mashes the buttons, with frames from 2 ms to the longest that the engine allows.
    fn next_move(&mut self) -> (Input, f32) {
        if self.random.random_bool(0.04) {
            let yaw = self.random.random_range(0.0..360.0);
            let flags = [0, 0, 0, Input::CROUCH, 0x10][self.random.random_range(0..5)];
            self.input = Input::new(heading(yaw) * 2048.0, flags).facing(yaw);
        }
        let mut input = self.input;
        input.flags |= u8::from(self.random.random_bool(0.03));
        (input, [0.002, 1.0 / 60.0, 1.0 / 60.0, 1.0 / 30.0, 0.125][self.random.random_range(0..5)])
    }

    fn step(&mut self) -> (Input, f32) {
        let (input, seconds) = self.next_move();
        let outcome = self.character.step(&mut self.world, &mut self.state, &input, seconds);
        assert!(!outcome.depenetrated, "had to be pushed out at {:?}", self.state);
        (input, seconds)
    }
}

fn on_every_level(check: impl Fn(&str, &Arc<Level>, &Oracle)) {
    for (name, mut source) in surefoot_samples::levels().unwrap() {
        // The back of a one-sided surface can be walked into by design, so none is left open.
        for shape in &mut source.shapes {
            match shape {
                Shape::Mesh { double_sided, .. } => *double_sided = true,
                Shape::Heightfield { holes, .. } => holes.clear(),
                _ => {}
            }
        }
        check(name, &Arc::new(Level::new(&source).unwrap()), &Oracle::of(&source));
    }
}

#[test]
fn a_random_walker_never_ends_up_inside_geometry() {
    on_every_level(|name, level, oracle| {
        let mut near_misses = 0;
        for seed in 0..WALKERS {
            let mut walker = Walker::new(level, seed);
            for tick in 0..MOVES {
                walker.step();
                let State { location, crouched, .. } = walker.state;
                let gap = oracle.gap(walker.character.capsule(location, crouched), 1.0);
                assert!(gap > -0.005, "{name}, walker {seed}, move {tick}: {gap} cm at {location}");
                near_misses += usize::from(gap < 1.0);
            }
        }
        assert!(near_misses > 100, "the walkers on {name} barely touched anything");
    });
}

#[test]
fn sweeps_from_where_walkers_go_stop_where_parry_says() {
    on_every_level(|name, level, oracle| {
        let mut hits = 0;
        for seed in 0..WALKERS {
            let mut walker = Walker::new(level, seed);
            for _ in 0..30 {
                (0..5).for_each(|_| _ = walker.step());
                let capsule =
                    walker.character.capsule(walker.state.location, walker.state.crouched);
                let [x, y, z] = [(); 3].map(|()| walker.random.random_range(-80.0..80.0));
                if oracle.gap(capsule, 1.0) > 0.02 {
                    hits += usize::from(check_sweep(
                        &mut walker.world,
                        oracle,
                        capsule,
                        DVec3::new(x, y, z),
                    ));
                }
            }
        }
        assert!(hits > 100, "only {hits} sweeps on {name} hit anything");
    });
}

#[test]
fn neither_the_cache_nor_storing_the_state_changes_a_bit() {
    on_every_level(|name, level, _| {
        for seed in 0..8 {
            let mut walker = Walker::new(level, seed);
            for tick in 0..MOVES / 2 {
                let stored = serde_json::to_string(&walker.state).unwrap();
                let (input, seconds) = walker.step();
                let mut resumed: State = serde_json::from_str(&stored).unwrap();
                walker.character.step(
                    &mut Surroundings::new(level.clone()),
                    &mut resumed,
                    &input,
                    seconds,
                );
                assert_eq!(resumed, walker.state, "{name}, walker {seed}, move {tick}");
            }
        }
    });
}
