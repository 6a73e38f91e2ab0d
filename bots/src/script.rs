//! A game's own code on the server: now and then it does something to an honest player.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use surefoot_sim::{
    Curve, DVec3, Drive, Effect, Finish, Mode, RootMotionSource, Rotator, State, heading,
};

use crate::Random;
use crate::action::{ServerAction, TICK};
use crate::classes::{HASTE, STUN};

/// Between the end of one surprise and the next, in seconds.
const CALM: Range<f64> = 5.0..25.0;
/// How long a surprise that has an end lasts, in seconds.
const SPELL: Range<f64> = 1.0..4.0;
const SOURCE: &str = "surprise";

/// Which surprises a game has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Surprises {
    All,
    /// All but spells of client authority.
    NeverTrusting,
    /// Those that reach a client which is never corrected.
    Announced,
}

impl Surprises {
    fn include(self, action: &ServerAction) -> bool {
        match action {
            ServerAction::Trust(_) => self == Self::All,
            ServerAction::Effect(Effect::Teleport(_)) => true,
            ServerAction::Effect(_) => self != Self::Announced,
            _ => true,
        }
    }
}

/// What the game is going to do to one pawn.
#[derive(Debug, Default)]
pub(crate) struct Script {
    /// With their times in seconds, soonest first.
    actions: VecDeque<(f64, ServerAction)>,
    /// When the next surprise is due, and after when there are no more, in seconds.
    surprises: Option<(Surprises, Range<f64>)>,
}

impl Script {
    /// One that springs surprises which are over by the end of `period`, in seconds.
    pub(crate) fn surprising(kinds: Surprises, period: Range<f64>, random: &mut Random) -> Self {
        let last = period.end - SPELL.end;
        let wait = random.random_range(CALM).min((last - period.start) * random.random::<f64>());
        Self { actions: VecDeque::new(), surprises: Some((kinds, period.start + wait..last)) }
    }

    /// Adds an action for `time`, in seconds.
    pub(crate) fn add(&mut self, time: f64, action: ServerAction) {
        let place = self.actions.partition_point(|(other, _)| *other <= time);
        self.actions.insert(place, (time, action));
    }

    /// The next thing to do to a pawn in `state` at `now`.
    pub(crate) fn next(
        &mut self,
        now: f64,
        state: &State,
        spots: &[DVec3],
        random: &mut Random,
    ) -> Option<ServerAction> {
        if let Some((kinds, period)) = self.surprises.as_mut().filter(|it| it.1.contains(&now)) {
            let actions = surprise(state, spots, random);
            if actions.iter().all(|(_, action)| kinds.include(action)) {
                let lasts = actions.last().map_or(0.0, |&(wait, _)| wait);
                period.start = now + lasts + random.random_range(CALM);
                actions.into_iter().for_each(|(wait, action)| self.add(now + wait, action));
            }
        }
        self.actions.pop_front_if(|(time, _)| *time <= now).map(|(_, action)| action)
    }
}

/// Actions, each with its time from now in seconds.
fn surprise(state: &State, spots: &[DVec3], random: &mut Random) -> Vec<(f64, ServerAction)> {
    let way = heading(random.random_range(0.0..360.0));
    let lasts = random.random_range(SPELL);
    let once = |effect| vec![(0.0, effect)];
    let spell = |begin, end| vec![(0.0, begin), (lasts, end)];
    let each_tick =
        |effect: Effect| (0..30).map(|tick| (f64::from(tick) * TICK, effect.clone())).collect();
    let name = if random.random() { HASTE } else { STUN };
    let grant = |granted| Effect::Grant { name: name.to_owned(), granted };
    let effects = match random.random_range(0..18) {
        0 => once(Effect::Launch((way * 500.0).with_z(900.0))),
        1 => once(Effect::Impulse((way * 80_000.0).with_z(30_000.0))),
        2 => once(Effect::VelocityChange(way * 700.0)),
        3 => once(Effect::Velocity(DVec3::ZERO)),
        4 => each_tick(Effect::Force(way * 300_000.0)),
        5 => once(Effect::Teleport(spots.choose(random).copied().unwrap_or(state.location))),
        6 => spell(Effect::Mode(Mode::Flying), Effect::Mode(Mode::Falling)),
        7 => spell(Effect::Mode(Mode::NavWalking), Effect::Mode(Mode::Walking)),
        8 => spell(
            Effect::Gravity(way.with_z(-random.random::<f64>())),
            Effect::Gravity(DVec3::NEG_Z),
        ),
        9 => spell(grant(true), grant(false)),
        10 => each_tick(Effect::Animation {
            translation: way * 8.0,
            rotation: Rotator::facing(3.0).to_quat(),
        }),
        11 => {
            return vec![
                (0.0, ServerAction::Dilation(random.random_range(0.5..1.5))),
                (lasts, ServerAction::Dilation(1.0)),
            ];
        }
        12 => return vec![(0.0, ServerAction::Told(Effect::Launch((way * 300.0).with_z(1200.0))))],
        13 => {
            return vec![
                (0.0, ServerAction::WalkSpeed(Some(900.0))),
                (lasts, ServerAction::WalkSpeed(None)),
            ];
        }
        14 => {
            // Stamina that runs down.
            let tired = |tenth: u8| {
                (
                    f64::from(tenth) / 10.0,
                    ServerAction::WalkSpeed(Some(800.0 - 20.0 * f32::from(tenth))),
                )
            };
            return (0..25).map(tired).chain([(2.5, ServerAction::WalkSpeed(None))]).collect();
        }
        15 => return vec![(0.0, ServerAction::Trust(true)), (lasts, ServerAction::Trust(false))],
        _ => vec![
            (0.0, Effect::AddRootMotion(Arc::new(source(state.location, way, random)))),
            (
                0.3,
                Effect::RetargetRootMotion {
                    name: SOURCE.to_owned(),
                    target: state.location - way * 200.0,
                },
            ),
            (lasts, Effect::RemoveRootMotion(SOURCE.to_owned())),
        ],
    };
    let action = |effect| match effect {
        Effect::Grant { .. } | Effect::RemoveRootMotion(_) => ServerAction::Told(effect),
        _ => ServerAction::Effect(effect),
    };
    effects.into_iter().map(|(time, effect)| (time, action(effect))).collect()
}

fn source(start: DVec3, way: DVec3, random: &mut Random) -> RootMotionSource {
    let fading = Curve::new(vec![(0.0, 1.0), (1.0, 0.3)]);
    let (offset, time_mapping, end) = (Curve::default(), Curve::default(), start + way * 400.0);
    let (drive, duration) = match random.random_range(0..4) {
        0 => (Drive::Constant { velocity: way * 500.0, strength: fading }, -1.0),
        1 => {
            let (direction, horizontal, over_time) = (None, true, Curve::default());
            (
                Drive::Radial {
                    centre: end,
                    radius: 900.0,
                    strength: 500.0,
                    direction,
                    horizontal,
                    over_distance: fading,
                    over_time,
                },
                1.5,
            )
        }
        2 => (Drive::MoveTo { start, end, restrict_speed: true, offset, time_mapping }, 0.7),
        _ => {
            let yaw = Rotator::towards(way).yaw;
            (
                Drive::Jump {
                    yaw,
                    distance: 500.0,
                    height: 150.0,
                    offset,
                    time_mapping,
                    until_removed: false,
                },
                0.8,
            )
        }
    };
    let mut source = RootMotionSource::new(SOURCE, drive, duration);
    source.additive = duration < 0.0 && random.random();
    source.finish = [Finish::Maintain, Finish::Clamp(400.0), Finish::Set(DVec3::ZERO)]
        [random.random_range(0..3)];
    source
}
