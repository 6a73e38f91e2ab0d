//! Proposing limits for a game's own moves.

use std::fmt::Write;

use surefoot_formats::parse_profile;
use surefoot_sim::Mode;

use super::formulas::{Game, ROUGH, STOCK, Session, log};
use super::{assert_recovers, calibrate, desk_with, list};
use crate::desk::{Desk, STANDING};
use crate::matches::{plan, record};

#[test]
fn an_unknown_mode_gets_an_envelope_with_a_margin_that_a_correction_does_not_widen() {
    // Each player stands by the wall, and then scrambles along and up it for a second.
    let scramble = |speed: f64| {
        let mut rows = "player,timestamp,x,y,z,mode\n".to_owned();
        for (player, frame) in (0..6).flat_map(|player| (1..=100).map(move |frame| (player, frame)))
        {
            let (clock, run) = (f64::from(frame) / 50.0, (f64::from(frame) / 50.0 - 1.0).max(0.0));
            let snap = if player == 0 && frame > 70 { 30.0 } else { 0.0 };
            let (y, z) = (speed * run + snap - 500.0, STANDING + 200.0 * run);
            let mode = if run > 0.0 { "custom:7" } else { "walking" };
            writeln!(rows, "p{player},{clock},-460,{y:.2},{z:.2},{mode}").unwrap();
        }
        rows
    };
    let desk = desk_with(&scramble(800.0));

    let found = calibrate(&desk, "--level floor.json --output new.toml moves.csv");

    let profile = parse_profile(found["profile"].as_str().unwrap()).unwrap();
    let envelope = &profile.settings().envelopes["custom_7"];
    assert_eq!(envelope.custom_mode, 7);
    assert!((840.0..=920.0).contains(&envelope.max_speed), "{envelope:?}");
    assert!((210.0..=240.0).contains(&envelope.max_climb_speed), "{envelope:?}");
    assert!((1.05..=1.3).contains(&envelope.max_duration), "{envelope:?}");
    assert!((45.0..=80.0).contains(&envelope.surface_distance), "{envelope:?}");
    assert!(envelope.min_slope < 90.0 && envelope.max_slope > 90.0, "{envelope:?}");
    assert!(envelope.starts_from(Mode::Walking) && !envelope.starts_from(Mode::Swimming));

    desk.write("fast.csv", scramble(1100.0));
    let accused = ["moves.csv", "fast.csv"].map(|log| {
        let checked =
            desk.run(&format!("check --json --level floor.json --profile new.toml {log}")).json();
        list(&checked, "players").filter(|it| it["incidents"][0].is_object()).count()
    });
    assert_eq!(accused, [0, 6]);
    let again = calibrate(&desk, "--level floor.json --profile new.toml moves.csv");
    assert_eq!(
        (&again["profile"], &again["envelopes"]),
        (&found["profile"], &serde_json::json!([]))
    );
}

#[test]
fn a_sprint_that_the_profile_lacks_is_blamed_on_its_flag() {
    let session = Session { jumps: false, loss: 0.0, ..ROUGH };
    let sprints = log(&Game { max_walk_speed: 900.0, ..STOCK }, session);
    let flagged = sprints.lines().skip(1).map(|row| {
        let mut cells: Vec<_> = row.split(',').collect();
        cells[4] = "0x20";
        format!("sprinter-{}\n", cells.join(","))
    });
    let desk = desk_with(&(log(&STOCK, session) + &flagged.collect::<String>()));

    let found = calibrate(&desk, "moves.csv");

    assert_recovers(&found, &[]);
    assert_eq!(found["flags"][0]["flag"], 0x20);
}

#[test]
fn an_envelope_from_one_match_of_wall_runs_holds_those_of_another() {
    let (desk, arena) = (Desk::new(), surefoot_bots::arena());
    for (name, seed) in [("first", 1), ("second", 2)] {
        let mut plan = plan(&arena, 60.0);
        (plan.cheats, plan.honest, plan.eventful, plan.seed) = (Vec::new(), 8, false, seed);
        record(&desk.path().join(name), plan, Some(&arena));
    }

    let found = calibrate(&desk, "--profile stock --output new.toml first");

    assert_eq!(found["envelopes"][0]["custom_mode"], 1);
    let checked = desk.run("check --json --profile new.toml second").json();
    for player in list(&checked, "players") {
        assert!(player["unverified"]["unknown_mode"].is_null(), "{player}");
        assert!(list(player, "incidents").all(|it| it["rule"] != "ability"), "{player}");
    }
}
