//! `surefoot check`, on paths worked out by hand.

mod long_logs;

use serde_json::json;

use crate::desk::{Desk, Ran, STANDING};

const HEADER: &str = "timestamp,player,accel_x,x,y,z,mode\n";

/// Rows for 3 s of running from rest in steps of 50 ms, at `cheat` times the legal speed.
fn run(player: &str, cheat: f64) -> Vec<String> {
    let mut x = 0.0;
    let row = |step: u32| {
        let seconds = f64::from(step) / 20.0;
        x += cheat * (2048.0 * seconds).min(600.0) / 20.0;
        format!("{seconds},{player},2048,{x:.2},0,{STANDING},walking\n")
    };
    (1..=60).map(row).collect()
}

fn check(rows: &[String], flags: &str) -> Ran {
    let desk = Desk::new();
    desk.write("moves.csv", HEADER.to_owned() + &rows.concat());
    desk.run(format!("check moves.csv --level floor.json {flags}").trim())
}

#[test]
fn an_honest_run_is_clean() {
    let ran = check(&run("ada", 1.0), "--json").exits(0).tells("leaves out no server effect");

    let player = &ran.json()["players"][0];
    assert_eq!((&player["moves"], &player["incidents"]), (&json!(60), &json!([])));
    assert!(player["verdicts"]["clean"].as_u64().unwrap() >= 55, "{player}");
    check(&run("ada", 1.0), "").exits(0).prints("nothing found");
}

#[test]
fn a_legal_run_that_the_replay_never_matches_is_pointed_out() {
    let hint = "of 60 moves by ada differ from the replay";
    check(&run("ada", 0.5), "").exits(0).tells(hint).tells("surefoot calibrate");
    assert!(!check(&run("ada", 1.0), "").stderr.contains(hint));
}

#[test]
fn of_two_interleaved_players_only_the_fast_one_is_accused() {
    let rows: Vec<_> =
        run("ada", 1.0).iter().zip(run("bob", 1.5)).map(|(a, b)| a.clone() + &b).collect();

    let results = check(&rows, "--json").exits(1).json();

    let [ada, bob] = &results["players"].as_array().unwrap()[..] else { panic!("{results}") };
    assert_eq!((&ada["player"], &ada["incidents"]), (&json!("ada"), &json!([])));
    let [incident] = &bob["incidents"].as_array().unwrap()[..] else { panic!("{bob}") };
    assert_eq!((&incident["rule"], &incident["unit"]), (&json!("speed"), &json!("cm/s")));
    assert!((incident["measured"].as_f64().unwrap() - 900.0).abs() < 10.0, "{incident}");
    assert_eq!(incident["to"], 3.0);
    check(&rows, "").exits(1).prints("Incidents of bob");
}

#[test]
fn a_leap_is_a_teleport_unless_the_server_may_have_done_it() {
    let row = |step: u32| {
        let x = if step <= 20 { 0 } else { 5000 };
        format!("{},ada,0,{x},0,{STANDING},walking\n", f64::from(step) / 20.0)
    };
    let rows: Vec<_> = (1..=40).map(row).collect();

    let ran = check(&rows, "--json").exits(1).prints("\"to\": 1.05,");
    assert_eq!(ran.json()["players"][0]["incidents"][0]["rule"], "teleport");
    let ran = check(&rows, "--effects unreported").exits(0).prints("effects_unreported");
    assert!(!ran.stderr.contains("assuming"));
}

#[test]
fn nan_is_the_clients_doing_but_a_word_is_bad_input() {
    let mut rows = run("ada", 1.0);
    rows[30] = rows[30].replace("2048", "NaN");
    let player = &check(&rows, "--json").exits(1).json()["players"][0];
    assert_eq!((&player["moves"], &player["incidents"][0]["rule"]), (&json!(60), &json!("input")));

    rows[30] = rows[30].replace("NaN", "fast");
    let ran = check(&rows, "--json").exits(2).tells("moves.csv: line 32: column \"accel_x\"");
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_log_with_no_usable_claims_does_not_look_honest() {
    let desk = Desk::new();
    desk.write("moves.csv", HEADER.replace(",x,y,z", ",px,py,pz") + &run("ada", 3.0).concat());

    desk.run("check --level floor.json moves.csv")
        .exits(0)
        .tells("ignored the unknown column \"px\"")
        .tells("only 0 of 60 moves by ada could be verified: no_claim")
        .prints("not verified");
}

#[test]
fn a_script_can_tell_an_unchecked_player_from_an_honest_one() {
    // Each log but the first could hide a player who runs at 20 m/s from the fifth move on.
    let check = |columns: &str, moves: u32, row: &dyn Fn(f64, f64) -> String| {
        let desk = Desk::new();
        let rows = (1..=moves).map(|it| row(f64::from(it) / 20.0, f64::from(it.max(4)) * 100.0));
        desk.write("log", format!("timestamp,{columns}\n{}", rows.collect::<String>()));
        ["", " --json", " --require-verified"]
            .map(|flag| desk.run(&format!("check --level floor.json log{flag}")))
    };
    let [_, json, strict] = check("x,y,z", 40, &|t, _| format!("{t},0,0,{STANDING}\n"));
    assert_eq!(json.json()["not_verified"], json!([]));
    strict.exits(0).prints("nothing found");

    let plain = |t: f64, x: f64| format!("{t},{x},0,{STANDING}\n");
    let of_kind = |t: f64, x: f64, kind: &str| format!("{t},{x},0,{STANDING},{kind}\n");
    let needs_columns = "a claim needs the columns x, y and z";
    for ([text, json, strict], hint) in [
        (check("yaw", 40, &|t, _| format!("{t},0\n")), needs_columns),
        (check("LocationX,LocationY,LocationZ", 40, &plain), needs_columns),
        (check("x,y,z", 40, &|t, _| format!("{t},,,\n")), needs_columns),
        (check("x,y,z,kind", 40, &|t, x| of_kind(t, x, "old")), needs_columns),
        (
            check("x,y,z,kind", 40, &|t, x| of_kind(t, x, if t > 0.2 { "pending" } else { "new" })),
            needs_columns,
        ),
        (check("x,y,z,dt", 40, &|t, _| of_kind(t, 0.0, "50")), "dt is mostly over a second"),
        (check("x,y,z", 40, &|t, x| plain(t * 1000.0, x)), "timestamp is in milliseconds"),
        (
            // Two players with no names, in turns of five moves.
            check("x,y,z", 8, &|t, _| {
                let times = || (0..5).map(|it| t * 5.0 + f64::from(it) / 20.0);
                let ada = times().map(|t| plain(t, 0.0));
                ada.chain(times().map(|t| plain(t, t * 2000.0))).collect()
            }),
            "in a column named player",
        ),
        (check("x,y,z", 40, &|t, x| plain(t.min(0.2), x)), "timestamps do not rise"),
        (
            check("x,y,z,name", 40, &|t, x| of_kind(t, 0.0, "ada") + &of_kind(t, x, "bob")),
            "in a column named player",
        ),
        (check("x,y,z", 1, &plain), "only 0 of 1 move"),
    ] {
        text.exits(0).tells(hint).prints("not verified");
        assert_eq!(json.json()["not_verified"], json!(["player"]), "{hint}");
        strict.exits(2).tells("log: 1 player could not be verified");
    }
}

#[test]
fn a_name_cannot_steer_the_terminal_or_forge_a_line() {
    let name = "eve\u{1b}[2J\u{9b}\u{202e}\nforged";
    let rows = run(&format!("\"{name}\""), 2.0);

    let (text, json) = (check(&rows, "").exits(1), check(&rows, "--json").exits(1));

    for output in [&text.stdout, &text.stderr, &json.stdout] {
        assert!(!output.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !output.contains("\nforged"));
    }
    assert_eq!(json.json()["players"][0]["player"], name);
}

#[test]
fn the_log_may_come_through_a_pipe_and_the_flags_from_the_environment() {
    let desk = Desk::new();
    desk.write("moves.csv", HEADER.to_owned() + &run("ada", 2.0).concat());
    let log = std::fs::File::open(desk.path().join("moves.csv")).unwrap();

    let flags = [("SUREFOOT_LEVEL", "floor.json"), ("SUREFOOT_JSON", "1")];
    let ran = Ran::from(desk.command("check -").envs(flags).stdin(log).output().unwrap());

    assert_eq!(ran.exits(1).stdout, desk.run("check --level floor.json --json moves.csv").stdout);
}

#[test]
fn a_closed_pipe_does_not_hide_incidents_from_the_exit_status() {
    let desk = Desk::new();
    desk.write("moves.csv", HEADER.to_owned() + &run("ada", 2.0).concat());
    let ran = desk.run_unread("check --level floor.json moves.csv").exits(1);
    assert!(!ran.stderr.contains("error"), "{ran:?}");
}

#[test]
fn the_manuals_level_profile_and_log_work_together() {
    let desk = Desk::new();
    for (page, language) in [("levels", "json"), ("profiles", "toml"), ("commands", "csv")] {
        let path = format!("{}/../docs/{page}.md", env!("CARGO_MANIFEST_DIR"));
        let manual = std::fs::read_to_string(path).unwrap();
        let example = manual.split("```").find_map(|block| block.strip_prefix(language));
        desk.write(&format!("manual.{language}"), example.unwrap());
    }
    let ran = desk.run("check --level manual.json --profile manual.toml --json manual.csv");
    assert_eq!(ran.exits(0).json()["players"][0]["moves"], 2);
}

#[test]
fn times_that_are_missing_or_in_another_unit_are_pointed_out() {
    let told = |header: &str, row: fn(u32) -> String, hint: &str| {
        let desk = Desk::new();
        desk.write("moves.csv", format!("{header}\n{}", (1..9).map(row).collect::<String>()));
        desk.run("check moves.csv").tells(hint);
    };
    told("timestamp", |step| format!("0.{step}\n"), "no server_time");
    told("timestamp", |step| format!("{}\n", step * 16), "milliseconds");
    told("timestamp,server_time", |step| format!("0.{step},{step}00\n"), "far faster");
    told("timestamp", |step| format!("180000000{step}\n"), "time of day");
    told("timestamp,player_id", |step| format!("0.{step},a\n"), "did you mean \"player\"");
}
