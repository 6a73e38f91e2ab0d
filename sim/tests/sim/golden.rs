//! Long replays that use everything at once, pinned to the bit.
//!
//! The hashes say nothing of being right. They show that a result has changed, on another platform
//! or in another version: update one only with a change that is meant to correct a result.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use surefoot_sim::{
    Body, BodyShape, Curve, CustomData, CustomValue, DVec3, Drive, Effect, Input, Mode, Pose,
    RootMotionSource, Rotator, Settings, State, Surroundings, WallRunLaw, heading,
};

use crate::scene::{Player, STANDING, Scene};

const MOVES: usize = 30_000;

/// A copy of the bots' arena, so that changing that changes no hash.
fn playground() -> Scene {
    let level = surefoot_samples::decode_level(include_bytes!("playground.sflevel")).unwrap();
    Scene { level, ..Scene::default() }
}

fn surprise(random: &mut Random, at: DVec3) -> Effect {
    let way = heading(random.random_range(0.0..360.0));
    let source = |drive, additive| {
        let mut source = RootMotionSource::new("push", drive, 0.7);
        source.additive = additive;
        Effect::AddRootMotion(Arc::new(source))
    };
    let (offset, time_mapping) = (Curve::default(), Curve::default());
    match random.random_range(0..16) {
        0 => Effect::Launch((way * 600.0).with_z(700.0)),
        1 => Effect::Impulse(way * 50_000.0),
        2 => Effect::Mode([Mode::Flying, Mode::NavWalking][random.random_range(0..2)]),
        3 | 4 => Effect::Mode(Mode::Falling),
        5 => Effect::Gravity(way.with_z(-2.0)),
        6..=8 => Effect::Gravity(DVec3::NEG_Z),
        9 => source(Drive::Constant { velocity: way * 400.0, strength: Curve::default() }, true),
        10 => source(
            Drive::MoveTo {
                start: at,
                end: at + way * 300.0,
                restrict_speed: false,
                offset,
                time_mapping,
            },
            false,
        ),
        11 => {
            Effect::Animation { translation: way * 9.0, rotation: Rotator::facing(5.0).to_quat() }
        }
        // The pool, the turntable, the hill and the corridor.
        place => Effect::Teleport(
            [[1600.0, -1600.0], [-2000.0, 2000.0], [50.0, -850.0], [-400.0, -1800.0]]
                .map(|[x, y]| DVec3::new(x, y, 250.0))[place - 12],
        ),
    }
}

/// Plays seeded chaos. `between` may swap the state and the view for others that should be as good.
fn replay(settings: Settings, mut between: impl FnMut(&mut Player)) -> Vec<State> {
    let mut player = playground()
        .with(|it| *it = settings)
        .spawn_at(DVec3::new(-500.0, 100.0, STANDING), Mode::Walking);
    let (mut random, mut input) = (Random::seed_from_u64(3), Input::default());
    let mut turntable = player.world.level().body(1.into()).unwrap();
    player.place(9, Body::new(BodyShape::Box(DVec3::splat(40.0)), Pose::at(DVec3::X * 300.0)));
    let next = |tick: usize| {
        turntable.pose.rotation = Rotator::facing((tick % 720) as f32).to_quat();
        player.place(1, turntable);
        if tick.is_multiple_of(5000) {
            let on_the_mesh = Effect::Teleport(DVec3::new(0.0, 200.0, STANDING));
            player
                .apply(Effect::Gravity(DVec3::NEG_Z))
                .apply(on_the_mesh)
                .apply(Effect::Mode(Mode::NavWalking));
        } else if random.random_bool(0.01) {
            player.apply(surprise(&mut random, player.at()));
        }
        if random.random_bool(0.03) {
            let view = Rotator {
                pitch: random.random_range(-30.0..60.0),
                yaw: random.random_range(0.0..360.0),
                roll: 0.0,
            };
            input = Input::new(
                view.forward() * 2400.0,
                [0, 0, 0x02, 0x10, 0x10, 0x20, 0x40, 0x80][random.random_range(0..8)],
            )
            .facing(view.yaw);
            input.pitch = Some(view.pitch);
            let seen = player
                .world
                .cast_ray(player.at(), view.forward() * 2000.0)
                .filter(|_| random.random_bool(0.3));
            player.custom = Vec::from_iter(seen.map(|hit| CustomData {
                name: "grapple_anchor",
                value: CustomValue::Vector(hit.impact_point),
            }));
        }
        if random.random_bool(0.02) {
            let above = player.at() + heading(player.state.rotation.yaw) * 90.0 + DVec3::Z * 100.0;
            let top = player.world.cast_ray(above, DVec3::Z * -150.0);
            player.custom.extend(top.map(|hit| CustomData {
                name: "mantle_target",
                value: CustomValue::Vector(hit.impact_point),
            }));
        }
        input.flags = input.flags & !Input::JUMP | u8::from(random.random_bool(0.03));
        player.frame =
            [0.004, 1.0 / 60.0, 1.0 / 60.0, 1.0 / 30.0, 0.125][random.random_range(0..5)];
        between(&mut player);
        player.step(input)
    };
    (0..MOVES).map(next).collect()
}

/// FNV-1a, over every bit of each location, velocity and yaw, and the mode.
fn hash(states: &[State]) -> u64 {
    let words = states.iter().flat_map(|state| {
        let vectors = [state.location, state.velocity].into_iter().flat_map(|it| it.to_array());
        vectors
            .map(f64::to_bits)
            .chain([state.rotation.yaw.to_bits().into(), state.packed_mode().into()])
    });
    words.flat_map(u64::to_le_bytes).fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

fn unusual() -> Settings {
    let mut settings = Settings::parkour();
    settings.abilities.wall_run.as_mut().unwrap().law = WallRunLaw::Accelerated;
    let movement = &mut settings.movement;
    (movement.use_flat_base_for_floor_checks, movement.perch_radius_threshold) = (true, 12.0);
    (movement.stay_based_in_air, movement.jump_max_hold_time, movement.buoyancy) = (true, 0.2, 1.3);
    settings
}

fn profiles() -> [Settings; 4] {
    [Settings::default(), Settings::third_person(), Settings::parkour(), unusual()]
}

#[test]
fn long_replays_give_the_pinned_bits() {
    let mut modes = std::collections::HashSet::new();
    let hashes = profiles().map(|settings| {
        let states = replay(settings, |_| {});
        assert!(
            states.iter().all(|state| state.location.is_finite() && state.velocity.is_finite())
        );
        assert!(
            states.iter().any(|state| state.mode == Mode::Swimming)
                && states.iter().any(|state| state.base().is_some())
        );
        modes.extend(states.iter().map(|state| state.mode));
        format!("{:016x}", hash(&states))
    });
    assert_eq!(modes.len(), 9, "five of the engine's and four custom ones: {modes:?}");
    assert_eq!(
        hashes,
        ["d9dfafbe2609228a", "978ceb8ecccdffc9", "a8e031912d7362a4", "e3c01452d14fa8b6"]
    );
}

#[test]
fn resuming_from_a_stored_state_in_a_fresh_view_changes_no_bit() {
    let fresh: Surroundings = playground().world();
    for settings in profiles() {
        let resumed = replay(settings.clone(), |player| {
            player.state =
                serde_json::from_str(&serde_json::to_string(&player.state).unwrap()).unwrap();
            let bodies = serde_json::to_string(&player.bodies).unwrap();
            (player.bodies, player.world) = (serde_json::from_str(&bodies).unwrap(), fresh.clone());
            player.world.set_bodies(Some(Arc::new(player.bodies.clone())));
        });
        for (tick, (resumed, whole)) in resumed.iter().zip(replay(settings, |_| {})).enumerate() {
            assert_eq!(*resumed, whole, "diverged at tick {tick}");
            assert_eq!(
                hash(std::slice::from_ref(resumed)),
                hash(&[whole]),
                "a zero changed its sign at tick {tick}"
            );
        }
    }
}
