//! Replays a short stretch of play from where the client said that it was.
//!
//! A claim has no velocity. So a window begins with a *lead-in*, whose starting velocity is searched
//! for until the replay ends on the claim. Only the claims after that are compared.

use std::ops::RangeInclusive;
use std::sync::Arc;

use surefoot_sim::{
    Character, CustomData, DAffine3, DVec3, Effect, Input, Level, LevelSource, Mode, Shape, State,
    Surroundings,
};

use crate::play::{Claim, Clip, GAME_FLAGS};

/// How far a walking capsule hovers over its floor, in cm.
pub(crate) const FLOOR_GAP: f64 = 2.15;
/// The shortest lead-in on the ground and in the air, in seconds. Rounding of the claims then makes
/// an error of about 0.1 cm/s, which friction wears off on the ground.
const LEAD_IN: [f64; 2] = [0.025, 0.05];
/// How long a window is, likewise: about as long as a start, a stop or the rise of a jump.
const LENGTH: [f64; 2] = [0.25, 0.4];
/// How far back a replay looks for the start of an ability, in seconds.
const LONGEST_WARM_UP: f64 = 3.0;

/// Some claims of a clip, by their numbers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Window<'a> {
    pub(crate) clip: &'a Clip,
    /// Where the lead-in starts.
    pub(crate) lead: usize,
    /// Where it ends.
    pub(crate) start: usize,
    /// The last claim that is compared.
    pub(crate) end: usize,
    /// Whether its long moves are taken for several, of which all but the last were lost.
    pub(crate) has_losses: bool,
}

impl<'a> Window<'a> {
    /// The window whose lead-in starts at claim number `lead`. `allows` says whether one claim can
    /// follow another in it.
    pub(crate) fn at(
        clip: &'a Clip,
        lead: usize,
        allows: impl Fn(&Claim, &Claim) -> bool,
    ) -> Option<Self> {
        let first = &clip.claims[lead];
        let start = clip.after(lead, LEAD_IN[usize::from(!first.mode.is_ground())])?;
        let is_plain = |it: &Claim| it.mode == first.mode && !it.has(Input::JUMP);
        clip.claims[lead + 1..=start].iter().all(is_plain).then_some(())?;
        Self { clip, lead, start, end: start, has_losses: false }
            .extended(LENGTH[usize::from(!first.mode.is_ground())], allows)
    }

    /// The window of a jump from claim number `start`. It has no lead-in, so only its heights hold.
    pub(crate) fn of_jump(clip: &'a Clip, start: usize) -> Option<Self> {
        let [from, to] = clip.claims.get(start..)?.first_chunk()?;
        (from.mode.is_ground() && to.mode == Mode::Falling && to.has(Input::JUMP)).then_some(())?;
        Self { clip, lead: start, start, end: start, has_losses: false }
            .extended(LENGTH[1], needs_no_level)
    }

    fn extended(mut self, seconds: f64, allows: impl Fn(&Claim, &Claim) -> bool) -> Option<Self> {
        let due = self.clip.claims[self.start].time + seconds;
        let goes_on = |pair: &&[Claim]| pair[0].time < due && allows(&pair[0], &pair[1]);
        self.end += self.clip.claims[self.start..].windows(2).take_while(goes_on).count();
        (self.end > self.start).then_some(self)
    }

    /// Windows one after another throughout `clips`.
    pub(crate) fn tiles(clips: &'a [Clip], allows: impl Fn(&Claim, &Claim) -> bool) -> Vec<Self> {
        let mut tiles = Vec::new();
        for clip in clips {
            let mut lead = 0;
            while lead < clip.claims.len() {
                let tile = Self::at(clip, lead, &allows);
                lead += tile.map_or(1, |tile| tile.end - tile.start);
                tiles.extend(tile);
            }
        }
        tiles
    }

    /// Its claims, those of the lead-in included.
    pub(crate) fn claims(&self) -> &'a [Claim] {
        &self.clip.claims[self.lead..=self.end]
    }

    pub(crate) fn has(&self, flags: u8) -> bool {
        self.claims().iter().any(|claim| claim.has(flags))
    }

    /// Where the ability that may be in use began, since its memory is not in the claims.
    fn warm_up_start(&self) -> usize {
        let (claims, since) =
            (&self.clip.claims, self.clip.claims[self.lead].time - LONGEST_WARM_UP);
        let is_special = |it: &Claim| {
            it.time > since && (matches!(it.mode, Mode::Custom(_)) || it.has(GAME_FLAGS))
        };
        claims[..=self.lead].iter().rposition(|claim| !is_special(claim)).unwrap_or(0)
    }
}

/// Whether `to` can follow `from` without knowing where floors are.
pub(crate) fn needs_no_level(from: &Claim, to: &Claim) -> bool {
    match (from.mode, to.mode) {
        // A new press in the air may hide a landing.
        (Mode::Falling, Mode::Falling) => from.has(Input::JUMP) || !to.has(Input::JUMP),
        (Mode::Flying, Mode::Flying) => true,
        (mode, Mode::Falling) => mode.is_ground() && to.has(Input::JUMP),
        (from, to) => from.is_ground() && to.is_ground(),
    }
}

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
