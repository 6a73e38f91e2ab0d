//! Finding what is wrong with a level, from play that the simulation made on the right one.

use std::f64::consts::TAU;
use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Value, json};
use surefoot_formats::{ImportOptions, LevelFormat, parse_level};
use surefoot_sim::{Character, DVec3, Input, Level, Mode, Settings, Surroundings};

use super::formulas::draw;
use super::{agreement, assert_recovers, calibrate, desk_with, list, parameter};

/// A box's centre and half extent, in cm.
type Block = ([f64; 3], [f64; 3]);

const PLATFORM: Block = ([1400.0, 900.0, 215.0], [200.0, 200.0, 15.0]);
const PILLAR: Block = ([700.0, 300.0, 400.0], [100.0, 100.0, 200.0]);
const CRATE: Block = ([1300.0, 200.0, 260.0], [60.0, 60.0, 60.0]);
/// A walled yard away from the origin, with its floor at z = 200, and ledges of 50 and 60 cm.
const YARD: [Block; 9] = [
    PLATFORM,
    PILLAR,
    ([1000.0, 500.0, 150.0], [900.0, 800.0, 50.0]),
    ([150.0, 500.0, 500.0], [50.0, 800.0, 300.0]),
    ([1850.0, 500.0, 500.0], [50.0, 800.0, 300.0]),
    ([1000.0, -250.0, 500.0], [900.0, 50.0, 300.0]),
    ([1000.0, 1250.0, 500.0], [900.0, 50.0, 300.0]),
    ([400.0, 1000.0, 225.0], [200.0, 200.0, 25.0]),
    ([1650.0, -50.0, 230.0], [150.0, 150.0, 30.0]),
];

/// Native JSON, with each point written through `export`.
fn level(blocks: &[Block], export: fn([f64; 3]) -> [f64; 3]) -> String {
    let shape = |(index, block): (usize, &Block)| {
        (index.to_string(), json!({"box": {"half_extent": export(block.1).map(f64::abs)}}))
    };
    let instance = |(index, block): (usize, &Block)| json!({"shape": index.to_string(), "location": export(block.0)});
    let shapes: serde_json::Map<_, _> = blocks.iter().enumerate().map(shape).collect();
    let instances: Vec<_> = blocks.iter().enumerate().map(instance).collect();
    json!({"shapes": shapes, "instances": instances}).to_string()
}

/// Four minutes of wandering in the yard.
fn play(settings: Settings) -> String {
    let source = parse_level(
        level(&YARD, |it| it).as_bytes(),
        LevelFormat::NativeJson,
        &ImportOptions::default(),
    );
    let mut world = Surroundings::new(Arc::new(Level::new(&source.unwrap().source).unwrap()));
    let (strength, character) =
        (f64::from(settings.movement.max_acceleration), Character::new(settings).unwrap());
    let mut state = character.spawn(&mut world, DVec3::new(1000.0, 600.0, 320.0), Mode::Falling);
    let mut log = "timestamp,accel_x,accel_y,flags,x,y,z,mode\n".to_owned();
    let (mut seed, mut clock, mut input) = (7, 0.0_f32, Input::default());
    let mut pressed = 0.0;
    for frame in 0..14_000 {
        if clock - pressed >= character.settings().movement.jump_max_hold_time {
            input.flags &= !Input::JUMP;
        }
        if frame % 70 == 0 {
            let (angle, act) = (TAU * draw(&mut seed), draw(&mut seed));
            pressed = clock;
            let push = if act < 0.15 { 0.0 } else { strength };
            let flags = if act > 0.85 { Input::JUMP } else { Input::CROUCH * u8::from(act > 0.75) };
            input = Input::new(DVec3::new(angle.cos(), angle.sin(), 0.0) * push, flags).quantised();
        }
        if frame % 140 == 20 && state.mode == Mode::Falling {
            input.acceleration = DVec3::ZERO;
        }
        let before = clock;
        clock += 0.012 + 0.009 * draw(&mut seed) as f32;
        character.step(&mut world, &mut state, &input, clock - before);
        let ([ax, ay, _], [x, y, z]) = (input.acceleration.to_array(), state.location.to_array());
        writeln!(log, "{clock},{ax},{ay},{},{x:.2},{y:.2},{z:.2},{}", input.flags, state.mode)
            .unwrap();
    }
    log
}

#[test]
fn a_changed_character_is_recovered_among_walls_and_ledges() {
    let truth = [
        ("max_walk_speed", 523.0),
        ("max_acceleration", 1777.0),
        ("ground_friction", 6.3),
        ("braking_friction_factor", 1.2),
        ("jump_z_velocity", 512.0),
        ("gravity_z", -1234.0),
        ("air_control", 0.27),
        ("capsule_half_height", 93.0),
        ("capsule_radius", 41.0),
        ("crouched_half_height", 57.0),
        ("max_walk_speed_crouched", 213.0),
        ("max_step_height", 55.0),
    ];
    let keys: String = truth.iter().map(|(name, value)| format!("{name} = {value}\n")).collect();
    let profile =
        surefoot_formats::parse_profile(&format!("[movement]\ncan_crouch = true\n{keys}"));
    let desk = desk_with(&play(profile.unwrap().settings().clone()));
    desk.write("yard.json", level(&YARD, |it| it));

    let found = calibrate(&desk, "--level yard.json moves.csv");

    assert_recovers(&found, &[&truth[..], &[("can_crouch", 1.0)]].concat());
    assert_eq!(parameter(&found, "max_step_height")["finding"], "bounded");
    assert!(agreement(&found, "walking", "after") > 0.97);
    assert_eq!(found["places"], json!([]));
}

#[test]
fn a_held_jump_and_braking_in_the_air_are_not_taken_for_a_higher_jump() {
    let mut settings = Settings::default();
    settings.movement.jump_max_hold_time = 0.2;
    settings.movement.braking_deceleration_falling = 1500.0;

    let found = calibrate(&desk_with(&play(settings)), "moves.csv");

    let hold = parameter(&found, "jump_max_hold_time")["value"].as_f64().unwrap();
    assert!((0.2..0.25).contains(&hold), "{hold}");
    assert_recovers(
        &found,
        &[("jump_max_hold_time", hold), ("braking_deceleration_falling", 1500.0)],
    );
}

#[test]
fn the_axes_and_scale_that_fit_are_named() {
    let desk = desk_with(&play(Settings::default()));
    desk.write("metres.json", level(&YARD, |[x, y, z]| [x, z, y].map(|it| it / 100.0)));
    desk.write("mirrored.json", level(&YARD, |[x, y, z]| [-x, z, -y]));
    desk.write("large.json", level(&YARD, |it| it.map(|it| it * 1.25)));

    for (level, axes, scale) in [
        ("metres.json", "y-up-m", 1.0),
        ("mirrored.json --axes y-up-m", "unreal-navmesh", 1.0),
        ("large.json", "unreal", 0.8),
    ] {
        let found = calibrate(&desk, &format!("moves.csv --level {level}"));
        let better = &found["level_fit"]["better"];
        assert_eq!((&better["axes"], &better["scale"]), (&json!(axes), &json!(scale)), "{level}");
        assert!(agreement(&found, "walking", "after") > 0.97);
        assert_recovers(&found, &[]);
    }
    desk.run("calibrate moves.csv --level metres.json")
        .prints("with --axes y-up-m --scale 1 it fits");
}

#[test]
fn missing_and_extra_collision_is_placed_and_bends_no_parameter() {
    let desk = desk_with(&play(Settings::default()));
    desk.write("stale.json", level(&[&YARD[2..], &[CRATE]].concat(), |it| it));

    let found = calibrate(&desk, "--level stale.json moves.csv");

    let culprits =
        [("missing_floor", PLATFORM), ("missing_wall", PILLAR), ("extra_collision", CRATE)];
    let is_at = |place: &Value, (fault, (centre, half)): &(&str, Block)| {
        let off = |axis: usize| (place["location"][axis].as_f64().unwrap() - centre[axis]).abs();
        place["fault"] == *fault && off(0) < half[0] + 40.0 && off(1) < half[1] + 40.0
    };
    assert!(
        culprits.iter().all(|it| list(&found, "places").any(|place| is_at(place, it))),
        "{found}"
    );
    assert!(
        list(&found, "places").all(|place| culprits.iter().any(|it| is_at(place, it))),
        "{found}"
    );
    assert!(found["level_fit"]["better"].is_null());
    assert_recovers(&found, &[]);
}
