//! A game's own code on the server: now and then it does something to an honest player.

use std::collections::VecDeque;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use surefoot_sim::{
    Curve, DVec3, Drive, Effect, Finish, Mode, RootMotionSource, Rotator, State, heading,
};

use crate::Random;
use crate::classes::HASTE;
use crate::game::TICK;

/// Between the end of one surprise and the next, in seconds.
const CALM: std::ops::Range<f64> = 5.0..25.0;
const SOURCE: &str = "surprise";

#[derive(Debug, Clone)]
pub(crate) enum Deed {
    /// The client learns of it from corrections alone.
    Effect(Effect),
    /// The client is told to apply it too, and does so when it hears.
    Told(Effect),
    Dilation(f32),
    /// In cm/s. `None` is the profile's.
    WalkSpeed(Option<f32>),
    /// Whether the server adopts the client's claims.
    Trust(bool),
}

#[derive(Debug, Default)]
pub(crate) struct Director {
    /// With their times in seconds, soonest first.
    script: VecDeque<(f64, Deed)>,
    next_surprise: Option<f64>,
}

impl Director {
    /// One that does these, each that many seconds after `now`, and nothing else.
    pub(crate) fn scripted(now: f64, deeds: Vec<(f64, Deed)>) -> Self {
        let script = deeds.into_iter().map(|(wait, deed)| (now + wait, deed)).collect();
        Self { script, next_surprise: Some(f64::INFINITY) }
    }

    /// The next thing to do to a pawn in `state` at `now`.
    pub(crate) fn next(
        &mut self,
        now: f64,
        state: &State,
        spots: &[DVec3],
        random: &mut Random,
    ) -> Option<Deed> {
        if now >= *self.next_surprise.get_or_insert_with(|| now + random.random_range(CALM)) {
            self.script = surprise(state, spots, random)
                .into_iter()
                .map(|(wait, deed)| (now + wait, deed))
                .collect();
            let end = self.script.back().map_or(now, |&(time, _)| time);
            self.next_surprise = Some(end + random.random_range(CALM));
        }
        self.script.pop_front_if(|(time, _)| *time <= now).map(|(_, deed)| deed)
    }
}

/// Deeds, each with its time from now in seconds.
fn surprise(state: &State, spots: &[DVec3], random: &mut Random) -> Vec<(f64, Deed)> {
    let way = heading(random.random_range(0.0..360.0));
    let lasts = random.random_range(1.0..4.0);
    let once = |effect| vec![(0.0, effect)];
    let spell = |begin, end| vec![(0.0, begin), (lasts, end)];
    let each_tick =
        |effect: Effect| (0..30).map(|tick| (f64::from(tick) * TICK, effect.clone())).collect();
    let haste = |granted| Effect::Grant { name: HASTE.to_owned(), granted };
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
        9 => spell(haste(true), haste(false)),
        10 => each_tick(Effect::Animation {
            translation: way * 8.0,
            rotation: Rotator::facing(3.0).to_quat(),
        }),
        11 => {
            return vec![
                (0.0, Deed::Dilation(random.random_range(0.5..1.5))),
                (lasts, Deed::Dilation(1.0)),
            ];
        }
        12 => return vec![(0.0, Deed::Told(Effect::Launch((way * 300.0).with_z(1200.0))))],
        13 => return vec![(0.0, Deed::WalkSpeed(Some(900.0))), (lasts, Deed::WalkSpeed(None))],
        14 => {
            // Stamina that runs down.
            let tired = |tenth: u8| {
                (f64::from(tenth) / 10.0, Deed::WalkSpeed(Some(800.0 - 20.0 * f32::from(tenth))))
            };
            return (0..25).map(tired).chain([(2.5, Deed::WalkSpeed(None))]).collect();
        }
        15 => return vec![(0.0, Deed::Trust(true)), (lasts, Deed::Trust(false))],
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
    let deed = |effect| match effect {
        Effect::Grant { .. } | Effect::RemoveRootMotion(_) => Deed::Told(effect),
        _ => Deed::Effect(effect),
    };
    effects.into_iter().map(|(time, effect)| (time, deed(effect))).collect()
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
