//! `surefoot check` on recordings.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use surefoot_bots::{CheatPlan, Exploit, Server};
use surefoot_formats::RecordingWriter;
use surefoot_proto::v1::{self, event::Kind};

use crate::desk::{Desk, STANDING};

const FAST: &str = "[movement]\nmax_walk_speed = 900\n";

/// Thirty batches in which a player of the class "fast" runs at 900 cm/s.
fn batches() -> Vec<v1::MoveBatch> {
    let event = |kind| v1::Event { slot: 3, kind: Some(kind), ..Default::default() };
    let mut x = 0.0;
    let batch = |sequence: u64| {
        let seconds = sequence as f64 / 20.0;
        x += (2048.0 * seconds).min(900.0) / 20.0;
        let sent = v1::Move {
            timestamp: seconds as f32,
            acceleration: Some(v1::Vector { x: 2048.0, y: 0.0, z: 0.0 }),
            location: Some(v1::Vector { x, y: 0.0, z: STANDING }),
            ..Default::default()
        };
        let join = Kind::Join(v1::Join { player: "ada\u{1b}[2J".into(), profile: "fast".into() });
        let start = v1::MatchStart { reports_all_effects: true, ..Default::default() };
        v1::MoveBatch {
            match_id: "final".into(),
            sequence,
            start: (sequence == 1).then_some(start),
            events: (sequence == 1)
                .then_some(join)
                .into_iter()
                .chain([Kind::Move(sent)])
                .map(event)
                .collect(),
            last: sequence == 30,
        }
    };
    (1..=30).map(batch).collect()
}

/// A desk with the recording `match.csv`, whose name must not mislead.
fn recorded(profile: Option<&str>, batches: &[v1::MoveBatch]) -> Desk {
    let desk = Desk::new();
    desk.run("level inspect floor.json --save floor.sflevel").exits(0);
    let mut writer = RecordingWriter::append(&desk.path().join("match.csv")).unwrap();
    writer.level(&std::fs::read(desk.path().join("floor.sflevel")).unwrap()).unwrap();
    profile.into_iter().for_each(|text| writer.profile("fast", text).unwrap());
    batches.iter().for_each(|batch| writer.batch(batch).unwrap());
    desk
}

fn player(desk: &Desk, flags: &str, status: i32) -> Value {
    desk.run(format!("check --json match.csv {flags}").trim()).exits(status).json()["players"][0]
        .take()
}

#[test]
fn a_recording_is_judged_by_its_own_level_and_profile_unless_others_are_given() {
    let desk = recorded(Some(FAST), &batches());
    desk.write(
        "far.json",
        r#"{"shapes": {"a": {"sphere": {"radius": 500}}}, "instances": [{"shape": "a", "location": [0, 9000, 0]}]}"#,
    );

    let own = player(&desk, "", 0);
    assert!(own["moves"] == 30 && own["verdicts"]["clean"].as_u64().unwrap() >= 25, "{own}");
    assert_eq!(player(&desk, "--profile stock", 1)["incidents"][0]["rule"], "speed");
    assert_eq!(player(&desk, "--level far.json", 0)["verdicts"]["clean"], 0);
    desk.run("check match.csv").exits(0).prints("ada\\u{1b}[2J");

    let file = std::fs::File::open(desk.path().join("match.csv")).unwrap();
    let piped = desk.command("check --json -").stdin(file).output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&piped.stdout).unwrap()["players"][0], own);
    desk.run("simulate --level floor.json --start=0,0,90 match.csv")
        .exits(2)
        .tells("give a move log");
}

#[test]
fn effects_are_as_the_match_declared_unless_the_flag_says_otherwise() {
    let mut leaping = batches();
    for batch in &mut leaping[15..] {
        let Some(Kind::Move(sent)) = &mut batch.events[0].kind else { unreachable!() };
        sent.location.as_mut().unwrap().x += 5000.0;
    }
    let desk = recorded(Some(FAST), &leaping);
    assert_eq!(player(&desk, "", 1)["incidents"][0]["rule"], "teleport");
    assert_eq!(player(&desk, "--effects unreported", 0)["incidents"], json!([]));

    leaping[0].start = Some(v1::MatchStart::default());
    let desk = recorded(Some(FAST), &leaping);
    assert_eq!(player(&desk, "", 0)["incidents"], json!([]));
    assert_eq!(player(&desk, "--effects reported", 1)["incidents"][0]["rule"], "teleport");
}

#[test]
fn what_is_missing_from_a_recording_is_said() {
    let all = batches();
    let desk = recorded(Some(FAST), &all);
    let bytes = std::fs::read(desk.path().join("match.csv")).unwrap();
    desk.write("match.csv", &bytes[..bytes.len() - 5]);
    assert_eq!(player(&desk, "", 0)["moves"], 29);
    desk.run("check match.csv").tells("cut off");

    let check = |profile, batches: &[_]| recorded(profile, batches).run("check match.csv");
    check(Some(FAST), &[&all[..10], &all[20..]].concat()).exits(0).tells("starting at batch 11");
    check(Some(FAST), &all[..10]).exits(0).tells("stops at batch 10");
    check(Some(FAST), &all[10..]).exits(2).tells("begins at batch 11");
    check(Some(FAST), &[]).exits(2).tells("holds no batch");
    check(None, &all).exits(2).tells("match.csv: batch 1, events[0]: the recording does not carry");
    check(Some("[movment]"), &all).exits(2).tells("its profile \"fast\": line 1");
}

#[test]
fn a_recording_gives_the_verdicts_and_incidents_that_the_service_gave() {
    let (desk, arena) = (Desk::new(), surefoot_bots::arena());
    let mut plan = crate::matches::plan(&arena, 60.0);
    plan.player_prefix = "bot-".into();
    crate::matches::record(&desk.path().join("match"), plan, Some(&arena));

    // Root starts Postgres as another user, who must reach into the desk.
    std::fs::set_permissions(desk.path(), PermissionsExt::from_mode(0o755)).unwrap();
    let served = desk.run("demo --once --json --seed 1 --data-dir data --listen 127.0.0.1:0 --ops-listen 127.0.0.1:0").json();
    let checked = desk.run("check --json match").exits(1).json();

    let findings = |all: &Value| {
        let of = |player: &Value| {
            let keys = ["rule", "from", "to", "measured", "limit", "summary", "moves", "location"];
            let incidents = player["incidents"].as_array().unwrap().iter();
            let mut incidents: Vec<_> =
                incidents.map(|it| keys.map(|key| it[key].to_string())).collect();
            incidents.sort();
            (player["player"].to_string(), (player["verdicts"].clone(), incidents))
        };
        std::collections::BTreeMap::from_iter(all["players"].as_array().unwrap().iter().map(of))
    };
    assert_eq!(findings(&checked), findings(&served));
}

#[test]
fn advantages_notes_and_shadow_incidents_are_shown_and_only_incidents_count() {
    let (desk, arena) = (Desk::new(), surefoot_bots::arena());
    let mut plan = crate::matches::plan(&arena, 40.0);
    (plan.honest, plan.eventful, plan.cheats) = (0, false, Vec::new());
    plan.cheat_plans =
        [Exploit::Speed(1.5), Exploit::LagSwitch].map(|it| CheatPlan::new(it, 25.0)).into();
    crate::matches::record(&desk.path().join("trusted"), plan.clone(), Some(&arena));
    plan.server = Server::Corrects;
    crate::matches::record(&desk.path().join("corrected"), plan, Some(&arena));
    desk.write(
        "shadow.toml",
        "[movement]\ncan_crouch = true\n[abilities.wall_run]\n[rules]\nstate = \"shadow\"\n",
    );

    let trusted = desk.run("check --json trusted").exits(1).json();
    let [speeder, staller] = [0, 1].map(|index| &trusted["players"][index]);
    let advantage = &speeder["incidents"][0]["advantage"];
    assert!(
        advantage["gained"].as_f64().unwrap() > 100.0 && advantage["unit"] == "cm",
        "{speeder}"
    );
    assert_eq!(
        (&staller["notes"][0]["pattern"], &staller["incidents"]),
        (&json!("lag_switch"), &json!([]))
    );
    desk.run("check corrected")
        .exits(1)
        .prints("the server corrected all of it")
        .prints("Notes on");

    let shadowed =
        &desk.run("check --json --profile shadow.toml trusted").exits(0).json()["players"][0];
    assert_eq!(
        (&shadowed["incidents"], &shadowed["shadow_incidents"][0]["rule"]),
        (&json!([]), &json!("speed"))
    );
    desk.run("check --profile shadow.toml trusted").exits(0).prints("which count against nobody");
}

#[test]
fn another_profile_can_be_tried_on_one_class_alone() {
    let mut batches = batches();
    let join = Kind::Join(v1::Join { player: "bo".into(), profile: "stock".into() });
    batches[0].events.push(v1::Event { slot: 4, kind: Some(join), ..Default::default() });
    let desk = recorded(Some(FAST), &batches);

    desk.run("check --profile stock match.csv").exits(1).tells("choose one with --only-class");
    desk.run("check --profile stock --only-class fast match.csv").exits(1);
    desk.run("check --profile stock --only-class stock match.csv").exits(0);
    desk.run("check --profile stock --only-class tank match.csv")
        .exits(2)
        .tells("\"fast\", \"stock\"");
}
