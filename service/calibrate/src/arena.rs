//! Replays a window, and measures how far each claim is from the replay.

use std::ops::RangeInclusive;
use std::sync::Arc;

use surefoot_sim::{
    Character, CustomData, DAffine3, DVec3, Effect, Input, Level, LevelSource, Mode, Shape, State,
    Surroundings,
};

use crate::play::Claim;
use crate::window::Window;

/// How far a walking capsule hovers over its floor, in cm.
pub(crate) const FLOOR_GAP: f64 = 2.15;

/// Where windows are replayed: in the game's level, or in the open.
pub(crate) struct Arena {
    world: Surroundings,
    /// In the open, walkers are moved onto an endless floor, and everyone else high above it.
    is_open: bool,
    /// From the game's space to the arena's, in cm.
    offset: DVec3,
}

impl Arena {
    /// Half the open floor's width, and the height of a fall over it, in cm.
    const ROOM: f64 = 1e6;

    pub(crate) fn new(level: Option<&Arc<Level>>) -> Option<Self> {
        let world = Surroundings::new(level.cloned().or_else(Self::open_floor)?);
        Some(Self { world, is_open: level.is_none(), offset: DVec3::ZERO })
    }

    fn open_floor() -> Option<Arc<Level>> {
        let (mut source, half_extent) =
            (LevelSource::default(), DVec3::splat(Self::ROOM).with_z(50.0));
        source.place(Shape::Box { half_extent }, DAffine3::from_translation(DVec3::Z * -50.0));
        Level::new(&source).ok().map(Arc::new)
    }

    /// Visits each claim after the lead-in, with the way from the replay to it.
    pub(crate) fn replay(
        &mut self,
        character: &Character,
        window: &Window<'_>,
        mut visit: impl FnMut(&Claim, DVec3),
    ) {
        let clip = window.clip;
        let mut state = self.warm_up(character, window);
        if window.lead < window.start {
            state = self.lead_in(character, window, state);
        }
        for index in window.start + 1..=window.end {
            self.run(character, &mut state, window, index..=index);
            let claim = &clip.claims[index];
            visit(claim, self.error(&state, claim));
        }
    }

    fn warm_up(&mut self, character: &Character, window: &Window<'_>) -> State {
        let clip = window.clip;
        let first = if self.is_open { window.lead } else { window.warm_up_start() };
        let claim = &clip.claims[first];
        self.offset =
            if self.is_open { DVec3::Z * Self::ROOM - claim.location } else { DVec3::ZERO };
        let mut state =
            character.spawn(&mut self.world, claim.location + self.offset, Mode::Falling);
        for name in &clip.grants {
            let grant = Effect::Grant { name: name.clone(), granted: true };
            character.apply(&mut self.world, &mut state, &grant);
        }
        state.crouched = character.settings().movement.can_crouch && claim.input.has(Input::CROUCH);
        self.place(character, &mut state, claim);
        for index in first + 1..=window.lead {
            state.velocity = clip.velocity(index - 1, index);
            self.run(character, &mut state, window, index..=index);
            self.place(character, &mut state, &clip.claims[index]);
        }
        state
    }

    /// The state at the end of the lead-in, by the secant method on its starting velocity.
    fn lead_in(&mut self, character: &Character, window: &Window<'_>, mut before: State) -> State {
        /// Nearer than this, in cm, is within the claims' rounding.
        const CLOSE: f64 = 0.005;
        const MOST_TRIES: usize = 5;

        let Window { clip, lead, start, .. } = *window;
        let claim = &clip.claims[start];
        let seconds = claim.time - clip.claims[lead].time;
        let free = if claim.mode.is_ground() { DVec3::ONE.with_z(0.0) } else { DVec3::ONE };
        before.velocity = clip.velocity(lead, start) * free;
        let mut attempt = |before: &State| {
            let mut state = before.clone();
            self.run(character, &mut state, window, lead + 1..=start);
            let error = self.error(&state, claim) * free;
            (state, error)
        };

        let ((mut state, mut error), mut gain) = (attempt(&before), 1.0);
        for _ in 0..MOST_TRIES {
            if error.length() < CLOSE {
                break;
            }
            before.velocity += error * gain / seconds;
            let (next, left) = attempt(&before);
            // At top speed, or against a wall, the starting velocity makes no difference.
            if left.length() > 0.9 * error.length() {
                break;
            }
            let removed = error - left;
            gain = (gain * error.dot(removed) / removed.length_squared()).clamp(0.5, 8.0);
            (state, error) = (next, left);
        }
        state.velocity += error / seconds;
        self.place(character, &mut state, claim);
        state
    }

    fn run(
        &mut self,
        character: &Character,
        state: &mut State,
        window: &Window<'_>,
        to: RangeInclusive<usize>,
    ) {
        for step in to.flat_map(|index| window.clip.steps_to(index)) {
            let custom = step.custom.iter().map(|(name, value)| CustomData { name, value: *value });
            let custom: Vec<_> = custom.collect();
            let parts = if window.has_losses { step.parts } else { 1 };
            let seconds = step.seconds / f32::from(parts);
            for left in (0..parts).rev() {
                // A lost jump is sent again, so one that arrives as a new move was not lost.
                let mut input = step.input;
                input.flags &= if left > 0 && state.mode.is_ground() { !Input::JUMP } else { !0 };
                character.step_with_data(&mut self.world, state, &input, &custom, seconds);
            }
        }
    }

    fn place(&mut self, character: &Character, state: &mut State, claim: &Claim) {
        let mut mode = claim.mode;
        if self.is_open && mode.is_ground() {
            let standing = f64::from(character.capsule_of(state).half_height) + FLOOR_GAP;
            (self.offset.z, mode) = (standing - claim.location.z, Mode::Walking);
        }
        character.place(&mut self.world, state, claim.location + self.offset, mode);
    }

    /// In the open, the floor follows a walker's height: ramps and stairs keep the level speed.
    fn error(&mut self, state: &State, claim: &Claim) -> DVec3 {
        if self.is_open && state.mode.is_ground() && claim.mode.is_ground() {
            self.offset.z = state.location.z - claim.location.z;
        }
        claim.location + self.offset - state.location
    }
}
