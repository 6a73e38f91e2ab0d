//! Surefoot's whole move, with stock settings.

use std::sync::Arc;

use anyhow::{Result, ensure};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use surefoot_sim::{
    Character, DVec3, Input, Level, LevelSource, Mode, Settings, Surroundings, heading,
};

use crate::walk::{Controller, FRAME, LEGS, Tally, Walk};

const WALKS: usize = 100;
const ATTEMPTS: usize = 1_000_000;
const LEAST_GROUNDED: f64 = 0.7;
/// A slower walker is trapped, in cm/s.
const LEAST_SPEED: f64 = 250.0;

pub(crate) struct Surefoot {
    pub(crate) level: Arc<Level>,
    pub(crate) character: Character,
    pub(crate) world: Surroundings,
}

impl Surefoot {
    pub(crate) fn new(source: &LevelSource) -> Result<Self> {
        let level = Arc::new(Level::new(source)?);
        let world = Surroundings::new(level.clone());
        Ok(Self { level, character: Character::new(Settings::default())?, world })
    }

    /// Seeded walks from all over the level, less those that are trapped or fall off it.
    pub(crate) fn find_walks(&mut self) -> Result<Vec<Walk>> {
        let mut random = Random::seed_from_u64(1);
        let walks: Vec<_> =
            (0..ATTEMPTS).filter_map(|_| self.try_walk(&mut random)).take(WALKS).collect();
        ensure!(walks.len() == WALKS, "the level has too little room to walk");
        Ok(walks)
    }

    fn try_walk(&mut self, random: &mut Random) -> Option<Walk> {
        let bounds = self.world.level().bounds();
        let share = DVec3::new(random.random(), random.random(), random.random());
        let above = bounds.min + (bounds.max - bounds.min) * share + DVec3::Z * 100.0;
        let floor = self.world.sweep(self.character.capsule(above, false), DVec3::Z * -200.0);
        let floor = floor.filter(|hit| !hit.started_inside() && hit.normal.z > 0.75)?;
        let headings = [(); LEGS].map(|()| heading(random.random_range(0.0..360.0)));
        let walk = Walk { start: floor.location + DVec3::Z * 2.15, headings };
        let mut tally = Tally::default();
        self.walk(&walk, &mut tally);
        (tally.grounded_share() >= LEAST_GROUNDED && tally.mean_speed() >= LEAST_SPEED)
            .then_some(walk)
    }
}

impl Controller for Surefoot {
    fn walk(&mut self, walk: &Walk, tally: &mut Tally) {
        let full_input = f64::from(self.character.settings().movement.max_acceleration);
        let mut state = self.character.spawn(&mut self.world, walk.start, Mode::Walking);
        for direction in walk.moves() {
            let (before, input) = (state.location, Input::new(direction * full_input, 0));
            self.character.step(&mut self.world, &mut state, &input, FRAME);
            tally.add(state.location - before, state.mode == Mode::Walking);
        }
    }
}
