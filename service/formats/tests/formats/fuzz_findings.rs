//! Inputs that have broken the fuzzer's checks.

use prost::Message;
use surefoot_formats::parse_profile;
use surefoot_proto::v1::{self as wire, event::Kind};

use crate::assert_says;
use crate::fuzzing::target;

#[test]
fn a_name_in_a_message_cannot_steer_a_terminal() {
    let wrong_type = "[switches.\"\\u001b[2J\"]\nflag = \"x\"";
    assert_says(parse_profile(wrong_type), r"line 2: switches.\u{1b}[2J.flag: found string");
    let out_of_range = "[envelopes.\"a\\nb\"]\nmax_speed = -1";
    assert_says(parse_profile(out_of_range), r"line 2: envelopes.a\nb.max_speed is -1");
}

#[test]
fn a_long_name_leaves_a_message_its_place_and_its_remedy() {
    for letter in ["x", "é", "語"] {
        let profile = format!("[envelopes.\"{}\"]\nmax_speed = -1", letter.repeat(5_000));
        let message = parse_profile(&profile).unwrap_err().to_string();
        assert!(message.len() < 1_100 && message.starts_with("line 2: envelopes."), "{message}");
        assert!(message.ends_with(".max_speed is -1, but must be between 0 and 100000"));
    }
}

#[test]
fn a_name_that_an_incident_could_not_be_stored_with_is_refused() {
    let profile = "\n[envelopes.\"jet\\u0000\"]\ncustom_mode = 7";
    assert_says(parse_profile(profile), r#"line 2: envelopes: "jet\0" holds a NUL"#);
}

#[test]
fn moves_after_a_despawn_are_judged_alike_after_a_checkpoint() {
    let at = |x| Some(wire::Vector { x, y: 0.0, z: 90.15 });
    let join =
        |player: &str| Kind::Join(wire::Join { player: player.into(), ..Default::default() });
    let spawn = |x, body| Kind::Spawn(wire::Spawn { location: at(x), yaw: 0.0, body });
    let before = [
        (1, join("ada")),
        (1, spawn(0.0, 21)),
        (2, join("bo")),
        (2, spawn(-90.0, 22)),
        (1, Kind::Despawn(wire::Despawn {})),
    ];
    let standing = (1..9_u8).map(|frame| {
        let timestamp = f32::from(frame) / 10.0;
        (1, Kind::Move(wire::Move { timestamp, location: at(0.0), ..Default::default() }))
    });
    let event = |(slot, kind)| wire::Event { slot, server_time: 0.0, kind: Some(kind) };
    let batch = wire::MoveBatch {
        sequence: before.len() as u64,
        start: Some(wire::MatchStart { level: "yard".into(), ..Default::default() }),
        events: before.into_iter().chain(standing).map(event).collect(),
        ..Default::default()
    };
    assert!((target("batch").check)(&batch.encode_to_vec()));
}
