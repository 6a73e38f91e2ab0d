//! Movement recorded from the real engine.

use std::fs::read_to_string;

use serde_json::Value;
use surefoot_samples::sample;
use surefoot_sim::{DAffine3, DQuat, DVec3, Input, Mode, MoveClock, Shape};

use crate::scene::{Player, Scene};

/// Where the recording never touches more than a level floor, in cm.
const OPEN_TOLERANCE: f64 = 0.01;
/// Elsewhere the engine's f32 contacts decide borderline cases, in cm.
const CONTACT_TOLERANCE: f64 = 0.5;

fn rows(file: &str) -> Option<Vec<Vec<String>>> {
    let text = read_to_string(sample(file)?).unwrap();
    Some(text.lines().skip(1).map(|line| line.split(',').map(str::to_owned).collect()).collect())
}

fn cells(row: &[String]) -> DVec3 {
    DVec3::from([0, 1, 2].map(|column| row[column].parse().unwrap()))
}

fn numbers<const N: usize>(list: &Value) -> [f64; N] {
    std::array::from_fn(|index| list[index].as_f64().unwrap())
}

fn stage(parameters: &Value, scenario: &Value) -> Player {
    let number = |key: &str| parameters[key].as_f64().unwrap() as f32;
    let mut scene = Scene::default().tuned(|it| {
        it.gravity_z = number("worldGravityZ");
        it.gravity_scale = number("gravityScale");
        it.terminal_velocity = number("terminalVelocity");
        it.max_step_height = number("maxStepHeight");
        it.perch_radius_threshold = number("perchRadiusThreshold");
        it.perch_additional_height = number("perchAdditionalHeight");
        it.maintain_horizontal_ground_velocity =
            parameters["maintainHorizontalGroundVelocity"] == true;
        it.air_control = number("airControl");
        it.air_control_boost_multiplier = number("airControlBoostMultiplier");
        it.braking_friction_factor = number("brakingFrictionFactor");
        it.max_walk_speed = number("maxWalkSpeed");
        it.capsule_radius = number("capsuleRadius");
        it.capsule_half_height = number("capsuleHalfHeight");
    });
    for block in scenario["boxes"].as_array().unwrap() {
        let rotation = DQuat::from_array(numbers(&block["quat_xyzw"]));
        let transform =
            DAffine3::from_rotation_translation(rotation, numbers(&block["center"]).into());
        scene
            .level
            .place(Shape::Box { half_extent: numbers(&block["half_extent"]).into() }, transform);
    }
    let mode = scenario["start_mode"].as_str().unwrap().parse().unwrap();
    scene.spawn_at(numbers(&scenario["start_location"]).into(), mode)
}

#[test]
fn the_unreal_5_4_recordings_replay() {
    let Some(excerpts) = rows("engine-traces/ue544-excerpts.csv") else { return };
    let setup = read_to_string(sample("engine-traces/ue544-scenarios.json").unwrap()).unwrap();
    let setup: Value = serde_json::from_str(&setup).unwrap();
    let mut checked = 0;
    for (name, scenario) in setup["scenarios"].as_object().unwrap() {
        let mut player = stage(&setup["params"], scenario);
        let is_open = scenario["boxes"].as_array().unwrap().len() == 1;
        let mut worst: f64 = 0.0;
        for tick in 0..=scenario["last_excerpt_tick"].as_u64().unwrap() {
            let inputs = scenario["input"].as_array().unwrap();
            let input =
                inputs.iter().rfind(|input| input["from_tick"].as_u64() <= Some(tick)).unwrap();
            let seconds =
                scenario["dt_overrides"].get(tick.to_string()).unwrap_or(&setup["default_dt"]);
            player.frame = seconds.as_f64().unwrap() as f32;
            let state = player.step(Input::new(DVec3::from(numbers(&input["vector"])) * 2048.0, 0));

            for row in excerpts.iter().filter(|row| row[0] == *name && row[1] == tick.to_string()) {
                let error = state.location.distance(cells(&row[2..]));
                let tolerance = if is_open { OPEN_TOLERANCE } else { CONTACT_TOLERANCE };
                assert!(error <= tolerance, "{name}, tick {tick}: {error} cm off at {state:?}");
                assert_eq!(state.mode.to_string(), row[8], "{name}, tick {tick}");
                let by_ray = state.floor().is_some_and(|floor| floor.ray_gap.is_some());
                assert_eq!(by_ray, row[10] == "1", "{name}, tick {tick}");
                (worst, checked) = (worst.max(error), checked + 1);
            }
        }
        println!("{name}: worst error {worst:.1e} cm");
    }
    assert_eq!(checked, excerpts.len());
}

#[test]
fn a_retail_clients_jump_replays_from_its_network_moves() {
    let Some(moves) = rows("engine-traces/servermovepacked-jump.csv") else { return };
    let start = cells(&moves[0][6..]);
    let floor = start.z - crate::scene::STANDING;
    let scene = Scene::default().block([-8e5, 6e5, floor - 50.0], [-7e5, 7e5, floor]).tuned(|it| {
        (it.max_acceleration, it.jump_z_velocity, it.gravity_scale) = (8192.0, 900.0, 2.5);
    });
    let mut player =
        scene.spawn_at(start, Mode::Walking).moving(cells(&moves[0][3..]).normalize() * 600.0);
    let mut clock = MoveClock::default();
    clock.set_last(moves[0][2].parse().unwrap());

    // It lands on higher ground, which the recording does not describe.
    let landing = moves.iter().rposition(|row| row[12] == "3").unwrap();
    let mut worst: f64 = 0.0;
    for row in &moves[1..=landing] {
        let tick = clock.accept(row[2].parse().unwrap(), &player.character.settings().network);
        player.frame = tick.unwrap().delta;
        let state = player.step(Input::new(cells(&row[3..]), row[11].parse().unwrap()));
        worst = worst.max(state.location.distance(cells(&row[6..])));
        assert_eq!(Ok(state.mode), row[12].parse());
    }
    println!("jump: worst error {worst:.1e} cm");
    assert!(landing > 10 && worst < 0.1, "{worst} cm off");
}
