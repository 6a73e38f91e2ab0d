//! Legal play with moves taken out, and no server to correct it: whatever was lost stays lost.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use surefoot_judge::Effects;
use surefoot_sim::{Character, DVec3, Input, Level, Mode, Settings, Surroundings, heading};

use crate::log::{FRAME, Log, Row};

/// Mashes jump and the wall-run flag on every level, and sends what `arrives`.
fn accusations(settings: &Settings, arrives: impl Fn(u32, &mut Random) -> bool) -> Vec<String> {
    let character = Character::new(settings.clone()).unwrap();
    let mut accused = Vec::new();
    for (name, source) in surefoot_samples::levels().unwrap() {
        let mut world = Surroundings::new(Arc::new(Level::new(&source).unwrap()));
        let mut log = Log::new(Some(&source), settings.clone(), Effects::Reported);
        for seed in 12..24 {
            let mut random = Random::seed_from_u64(seed);
            let start = free_place(&character, &mut world, &mut random);
            let mut state = character.spawn(&mut world, start, Mode::Falling);
            let mut input = Input::default();
            log.judge.world_event(&surefoot_judge::WorldEvent::DataDropped);
            for frame in 0..1800 {
                if random.random_bool(0.02) {
                    let yaw = random.random_range(0.0..360.0);
                    input = Input::new(heading(yaw) * 2048.0, 0x10 * random.random_range(0..2))
                        .facing(yaw);
                }
                input.flags ^=
                    u8::from(random.random_bool(if input.has(Input::JUMP) { 0.2 } else { 0.04 }));
                character.step(&mut world, &mut state, &input, FRAME as f32);
                let row =
                    Row { location: state.location, mode: Some(state.mode), input, data: None };
                if arrives(frame, &mut random) {
                    _ = log.send_with(row, |_| {})
                } else {
                    _ = log.lose(FRAME)
                }
            }
            let found = log.findings().incidents;
            accused.extend(found.iter().map(|it| {
                format!(
                    "{name}, seed {seed}, {}..{} s, {:?}: {}",
                    it.from, it.to, it.location, it.summary
                )
            }));
        }
    }
    accused
}

fn free_place(character: &Character, world: &mut Surroundings, random: &mut Random) -> DVec3 {
    let bounds = world.level().bounds();
    loop {
        let share = DVec3::new(random.random(), random.random(), random.random());
        let place = bounds.min + (bounds.max - bounds.min) * share + DVec3::Z * 100.0;
        let below = world.sweep(character.capsule(place, false), DVec3::Z * -200.0);
        if below.is_some_and(|hit| !hit.started_inside()) {
            return place;
        }
    }
}

fn assert_innocent(settings: &Settings) {
    let mut accused = accusations(settings, |_, random| random.random_bool(0.9));
    accused.extend(accusations(settings, |frame, _| frame % 3 == 0));
    assert!(accused.is_empty(), "{}", accused.join("\n"));
}

#[test]
fn wall_kicks_in_lost_moves_are_no_flight() {
    assert_innocent(&surefoot_bots::settings());
}

#[test]
fn held_and_double_jumps_in_lost_moves_are_no_flight_or_speed() {
    let mut settings = Settings::third_person();
    let movement = &mut settings.movement;
    (movement.jump_z_velocity, movement.jump_max_count, movement.jump_max_hold_time) =
        (700.0, 2, 0.2);
    assert_innocent(&settings);
}
