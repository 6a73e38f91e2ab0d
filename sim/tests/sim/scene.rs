//! A small level and a player in it.

use std::sync::Arc;

use surefoot_sim::{
    Bodies, Body, BodyId, Character, CustomData, CustomValue, DAffine3, DVec3, Effect, Input,
    Instance, Level, LevelSource, Mode, MovementSettings, Outcome, Settings, Shape, State,
    Surroundings,
};

pub(crate) const RADIUS: f64 = 34.0;
/// The height of a stock character's centre above a level floor.
pub(crate) const STANDING: f64 = 90.15;
pub(crate) const RATES: [f32; 3] = [30.0, 60.0, 120.0];
pub(crate) const IDLE: DVec3 = DVec3::ZERO;

/// Full input towards `direction`.
pub(crate) fn run(direction: DVec3) -> Input {
    Input::new(direction.normalize_or_zero() * 2048.0, 0)
}

pub(crate) fn with_flags(input: Input, flags: u8) -> Input {
    let mut input = input;
    input.flags = flags;
    input
}

#[derive(Default)]
pub(crate) struct Scene {
    pub(crate) level: LevelSource,
    pub(crate) settings: Settings,
}

impl Scene {
    /// A floor whose top is at z = 0.
    pub(crate) fn flat() -> Self {
        Self::default().block([-1e5, -1e5, -100.0], [1e5, 1e5, 0.0])
    }

    pub(crate) fn block(mut self, min: [f64; 3], max: [f64; 3]) -> Self {
        let (min, max) = (DVec3::from(min), DVec3::from(max));
        let half_extent = (max - min) / 2.0;
        self.level.place(Shape::Box { half_extent }, DAffine3::from_translation(min + half_extent));
        self
    }

    /// A block that begins at `x` and fills the way ahead.
    pub(crate) fn ledge(self, x: f64, height: f64) -> Self {
        self.block([x, -1e4, 0.0], [1e4, 1e4, height])
    }

    /// A sheet of two triangles.
    pub(crate) fn quad(mut self, corners: [[f64; 3]; 4], double_sided: bool) -> Self {
        let vertices = corners.map(DVec3::from).to_vec();
        let mesh = Shape::Mesh { vertices, triangles: vec![[0, 1, 2], [0, 2, 3]], double_sided };
        self.level.place(mesh, DAffine3::IDENTITY);
        self
    }

    /// A slope that rises along +X from z = 0 at `x`.
    pub(crate) fn slope(self, x: f64, degrees: f64) -> Self {
        let (far, top) = (x + 5000.0, 5000.0 * degrees.to_radians().tan());
        self.quad([[x, -1e4, 0.0], [far, -1e4, top], [far, 1e4, top], [x, 1e4, 0.0]], true)
    }

    pub(crate) fn tuned(mut self, tune: impl FnOnce(&mut MovementSettings)) -> Self {
        tune(&mut self.settings.movement);
        self
    }

    /// Changes the instance that was added last.
    pub(crate) fn where_last(mut self, change: impl FnOnce(&mut Instance)) -> Self {
        change(self.level.instances.last_mut().unwrap());
        self
    }

    pub(crate) fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    pub(crate) fn world(&self) -> Surroundings {
        Surroundings::new(Arc::new(Level::new(&self.level).unwrap()))
    }

    pub(crate) fn spawn_at(self, location: DVec3, mode: Mode) -> Player {
        let mut world = self.world();
        let character = Character::new(self.settings).unwrap();
        let state = character.spawn(&mut world, location, mode);
        let (bodies, custom, outcome) = Default::default();
        Player { character, world, state, frame: 1.0 / 60.0, bodies, custom, outcome }
    }

    /// At rest at the origin, at 60 moves a second.
    pub(crate) fn spawn(self) -> Player {
        self.spawn_at(DVec3::Z * STANDING, Mode::Walking)
    }
}

pub(crate) struct Player {
    pub(crate) character: Character,
    pub(crate) world: Surroundings,
    pub(crate) state: State,
    pub(crate) frame: f32,
    pub(crate) bodies: Bodies,
    /// Goes with every move.
    pub(crate) custom: Vec<CustomData<'static>>,
    pub(crate) outcome: Outcome,
}

impl Player {
    pub(crate) fn at_rate(self, moves_per_second: f32) -> Self {
        Self { frame: 1.0 / moves_per_second, ..self }
    }

    pub(crate) fn moving(mut self, velocity: DVec3) -> Self {
        self.state.velocity = velocity;
        self
    }

    pub(crate) fn step(&mut self, input: Input) -> State {
        self.world.set_bodies(Some(Arc::new(self.bodies.clone())));
        let Self { character, world, state, custom, frame, .. } = self;
        self.outcome = character.step_with_data(world, state, &input, custom, *frame);
        self.state.clone()
    }

    /// Holds `input` for `seconds`, and gives the state after each move.
    pub(crate) fn hold(&mut self, input: Input, seconds: f32) -> Vec<State> {
        (0..(seconds / self.frame).round() as usize).map(|_| self.step(input)).collect()
    }

    /// Holds `input` until `done`, and counts the moves.
    pub(crate) fn until(&mut self, input: Input, done: impl Fn(&State) -> bool) -> usize {
        (1..5000).find(|_| done(&self.step(input))).expect("it never happened")
    }

    pub(crate) fn apply(&mut self, effect: Effect) -> &mut Self {
        self.character.apply(&mut self.world, &mut self.state, &effect);
        self
    }

    pub(crate) fn place(&mut self, id: impl Into<BodyId>, body: Body) {
        self.bodies.place(self.world.level(), id.into(), body).unwrap();
    }

    pub(crate) fn naming(mut self, name: &'static str, vector: DVec3) -> Self {
        self.custom = vec![CustomData { name, value: CustomValue::Vector(vector) }];
        self
    }

    /// The place or direction that the ability in use remembers.
    pub(crate) fn held(&self) -> Option<DVec3> {
        self.character.active_abilities(&self.state).next().map(|(_, memory)| memory.vector)
    }

    pub(crate) fn speed(&self) -> f64 {
        self.state.velocity.truncate().length()
    }

    pub(crate) fn at(&self) -> DVec3 {
        self.state.location
    }

    pub(crate) fn is_walking(&self) -> bool {
        self.state.mode == Mode::Walking
    }
}

pub(crate) fn highest(states: &[State]) -> f64 {
    states.iter().map(|state| state.location.z).fold(f64::MIN, f64::max)
}

#[track_caller]
pub(crate) fn assert_near(actual: DVec3, expected: [f64; 3], tolerance: f64) {
    assert!(actual.abs_diff_eq(expected.into(), tolerance), "{actual} is not {expected:?}");
}
