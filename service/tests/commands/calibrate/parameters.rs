//! Recovering what a game has tuned.

use surefoot_formats::{Axes, ImportOptions, read_level};

use super::formulas::{Game, ROUGH, STOCK, Session, draw, log};
use super::{agreement, assert_recovers, calibrate, changed, desk_with, parameter};
use crate::desk::{Desk, sample, sample_level};
use crate::matches::{plan, record};

const TUNED: Game = Game {
    max_walk_speed: 473.3,
    max_acceleration: 3111.0,
    ground_friction: 5.37,
    jump_z_velocity: 637.7,
    gravity_z: -1533.0,
    capsule_half_height: 96.4,
    braking_deceleration_walking: 1373.0,
    air_control: 0.317,
};

/// The first class of bots, and a profile that has all of that wrong. They hardly ever stop, so
/// braking is left out.
const BOTS: [(&str, f64); 8] = [
    ("max_walk_speed", 600.0),
    ("max_acceleration", 2048.0),
    ("ground_friction", 8.0),
    ("jump_z_velocity", 420.0),
    ("gravity_z", -980.0),
    ("capsule_half_height", 88.0),
    ("capsule_radius", 34.0),
    ("air_control", 0.05),
];
const WRONG: &str = "[movement]
max_walk_speed = 450
max_acceleration = 3000
ground_friction = 5
jump_z_velocity = 600
gravity_z = -1400
capsule_half_height = 96
capsule_radius = 42
air_control = 0.3
can_crouch = true
[abilities.wall_run]
";

fn truth(mut game: Game) -> Vec<(&'static str, f64)> {
    game.values().map(|(name, value)| (name, *value)).to_vec()
}

#[test]
fn the_right_profile_is_confirmed_and_left_alone() {
    let desk = desk_with(&log(&STOCK, ROUGH));

    let found = calibrate(&desk, "--level plain.json moves.csv");

    assert_eq!(found["profile"], "version = 1\n");
    for (name, _) in truth(STOCK) {
        assert_eq!(parameter(&found, name)["finding"], "confirmed", "{name}");
    }
    assert_eq!(found["places"], serde_json::json!([]));
    assert!(found["level_fit"]["better"].is_null());
}

#[test]
fn each_parameter_is_recovered_alone() {
    for (index, (name, value)) in truth(TUNED).into_iter().enumerate().take(6) {
        let mut game = STOCK;
        *game.values()[index].1 = value;
        let desk = desk_with(&log(&game, Session { seed: index as u64, ..ROUGH }));

        assert_recovers(&calibrate(&desk, "--level plain.json moves.csv"), &[(name, value)]);
    }
}

#[test]
fn all_are_recovered_together_in_a_profile_that_keeps_the_rest_and_that_check_accepts() {
    let desk = desk_with(&log(&TUNED, ROUGH));
    desk.write("old.toml", "[movement]\nmass = 80\n[abilities.dash]\nspeed = 1234\n");

    let found =
        calibrate(&desk, "--level plain.json --profile old.toml --output new.toml moves.csv");

    assert_recovers(&found, &truth(TUNED));
    assert!(
        agreement(&found, "walking", "before") < 0.5 && agreement(&found, "walking", "after") > 0.8
    );
    let written = surefoot_formats::load_profile(&desk.path().join("new.toml")).unwrap();
    assert_eq!(written.settings().movement.mass, 80.0);
    assert_eq!(written.settings().abilities.dash.as_ref().unwrap().speed, 1234.0);

    desk.write("later.csv", log(&TUNED, Session { seed: 2, seconds: 5.0, loss: 0.0, ..ROUGH }));
    desk.run("check --level plain.json --profile new.toml later.csv").exits(0);
    desk.run("check --level plain.json --profile old.toml later.csv").exits(1);
}

/// `SUREFOOT_TEST_GAMES` sets how many games are drawn.
#[test]
fn games_tuned_at_random_are_recovered() {
    let games = std::env::var("SUREFOOT_TEST_GAMES").map_or(1, |it| it.parse().unwrap());
    for number in 0..games {
        let (mut game, mut seed) = (Game { air_control: 0.3, ..STOCK }, 1_000 + number);
        for (_, value) in game.values() {
            *value *= 2.0_f64.powf(2.0 * draw(&mut seed) - 1.0);
        }
        let desk = desk_with(&log(&game, Session { seed, ..ROUGH }));

        assert_recovers(&calibrate(&desk, "--level plain.json moves.csv"), &truth(game));
    }
}

#[test]
fn with_no_level_and_no_modes_all_but_the_capsule_is_recovered() {
    let without_mode = |row: &str| row.rsplit_once(',').unwrap().0.to_owned() + "\n";
    let desk = desk_with(&log(&TUNED, ROUGH).lines().map(without_mode).collect::<String>());

    let found = calibrate(&desk, "moves.csv");

    let mut shown = truth(TUNED);
    shown.retain(|it| it.0 != "capsule_half_height");
    assert_recovers(&found, &shown);
    assert_eq!(parameter(&found, "capsule_half_height")["finding"], "not_shown");
}

#[test]
fn what_the_play_does_not_show_is_not_invented() {
    let desk = desk_with(&log(&TUNED, Session { jumps: false, turns: false, ..ROUGH }));

    let found = calibrate(&desk, "moves.csv");

    let shown =
        ["max_walk_speed", "max_acceleration", "ground_friction", "braking_deceleration_walking"];
    assert_recovers(
        &found,
        &Vec::from_iter(truth(TUNED).into_iter().filter(|it| shown.contains(&it.0))),
    );
    for name in ["gravity_z", "jump_z_velocity", "air_control", "braking_friction_factor"] {
        assert_eq!(parameter(&found, name)["finding"], "not_shown", "{name}");
    }
    desk.run("calibrate moves.csv").exits(0).prints("not shown; it needs jumping");
}

#[test]
fn a_stick_that_is_never_pushed_fully_is_not_a_slower_game() {
    let gentle = Game { max_walk_speed: 300.0, max_acceleration: 1024.0, ..STOCK };

    assert_recovers(&calibrate(&desk_with(&log(&gentle, ROUGH)), "moves.csv"), &[]);
}

#[test]
fn bots_on_bad_links_give_back_their_class() {
    let (desk, arena) = (Desk::new(), surefoot_bots::arena());
    let mut plan = plan(&arena, 60.0);
    (plan.cheats, plan.honest, plan.worst_loss) = (Vec::new(), 12, 0.1);
    record(&desk.path().join("match"), plan, Some(&arena));

    for class in ["demo", "demo-parkour", "demo-scout", "demo-rail"] {
        let found = calibrate(&desk, &format!("--class {class} match"));
        assert_eq!(changed(&found), [""; 0], "{class}");
        assert_eq!(found["places"], serde_json::json!([]), "{class}");
    }
    desk.write("wrong.toml", WRONG);
    assert_recovers(&calibrate(&desk, "--class demo --profile wrong.toml match"), &BOTS);
    // This class also aims, sprints and crawls, at speeds that the profile does not know of.
    let found = calibrate(&desk, "--class demo-scout --profile wrong.toml match");
    let scout = [
        ("max_walk_speed", 500.0),
        ("jump_z_velocity", 500.0),
        ("air_control", 0.35),
        ("braking_deceleration_falling", 1500.0),
    ];
    assert_recovers(&found, &[&scout[..], &BOTS[1..3], &BOTS[4..5]].concat());
    desk.run("calibrate --class tank match").exits(2).tells("\"demo-scout\"");
}

/// Nineteen moves of a retail game's client. An independent parabola gave the expected values.
#[test]
fn one_real_jump_gives_its_games_gravity_and_jump_speed() {
    let Some(path) = sample("engine-traces/servermovepacked-jump.csv") else { return };
    let log =
        std::fs::read_to_string(path).unwrap().replacen("ax,ay,az", "accel_x,accel_y,accel_z", 1);

    let found = calibrate(&desk_with(&log), "moves.csv");

    let truth = [("gravity_z", -2450.0), ("jump_z_velocity", 900.0), ("max_acceleration", 8192.0)];
    assert_recovers(&found, &truth);
}

#[test]
#[ignore = "takes a minute"]
fn bots_on_the_sample_levels_give_back_their_class_and_the_levels_axes() {
    let metres = ["nav_test.obj", "undulating.obj", "dungeon.obj", "bridges.glb", "zdm2.glb"];
    for (name, scale) in metres.map(|it| (it, 1.0)).into_iter().chain([("pandora.obj", 0.125)]) {
        let Some(path) = sample_level(name) else { return };
        let source =
            read_level(&path, &ImportOptions::new(Some(Axes::YUpMetres), scale)).unwrap().source;
        let (desk, mut plan) = (Desk::new(), plan(&source, 60.0));
        (plan.cheats, plan.honest, plan.worst_loss, plan.eventful) = (Vec::new(), 8, 0.1, false);
        record(&desk.path().join("match"), plan, Some(&source));
        desk.write("wrong.toml", WRONG);
        std::fs::copy(path, desk.path().join(name)).unwrap();

        let right = calibrate(&desk, "match");
        let wrong =
            calibrate(&desk, &format!("--profile wrong.toml --level {name} --axes unreal match"));

        println!(
            "{name}: fit {}, walking {}",
            right["level_fit"]["fit"],
            agreement(&right, "walking", "before")
        );
        assert_eq!((changed(&right), &right["places"]), (vec![], &serde_json::json!([])), "{name}");
        let better = &wrong["level_fit"]["better"];
        assert!(better["axes"] == "y-up-m" && better["scale"] == scale, "{name}: {better}");
        assert_recovers(&wrong, &BOTS);
    }
}
