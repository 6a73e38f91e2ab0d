//! `surefoot load`.

use surefoot_formats::{LevelFormat, RecordingWriter, encode_level, parse_level};
use surefoot_proto::v1::MoveBatch;
use tempfile::TempDir;

use crate::support::scene::{Script, floor};
use crate::support::{Service, surefoot};

/// A recording of these batches, with their floor.
fn record(folder: &TempDir, batches: &[MoveBatch]) -> String {
    let path = folder.path().join("match.sfrec");
    let mut file = RecordingWriter::append(&path).unwrap();
    let level = parse_level(&floor(0.0), LevelFormat::NativeJson, &Default::default()).unwrap();
    file.level(&encode_level(&level.source).unwrap()).unwrap();
    batches.iter().for_each(|batch| file.batch(batch).unwrap());
    path.display().to_string()
}

#[tokio::test]
async fn every_move_that_it_counts_is_stored_and_apart_from_real_play() {
    let (service, folder) = (Service::start().await, TempDir::new().unwrap());
    let mut script = Script::new("real");
    let first = script.enter("ada").enter(&"o".repeat(256)).stand(16).batch();
    let file = record(&folder, &[first, script.stand(16).batch(), script.stand(16).last()]);

    let mut moves = 0;
    for pace in [&[][..], &["--unpaced"]] {
        let load =
            service.json(&[&["load", &file, "--players", "5", "--seconds", "1"], pace].concat());
        assert_eq!(load["players"], 6, "three whole matches");
        assert!(load["moves"].as_i64() >= Some(3 * 32));
        assert_eq!(load["clean"], load["moves"]);
        assert!(load["latency_ms"]["p50"].as_f64() <= load["latency_ms"]["max"].as_f64());
        moves += load["moves"].as_i64().unwrap();
    }

    let host = &service.host;
    assert_eq!(host.number("SELECT sum(clean)::bigint FROM player_minutes").await, moves);
    for real in [
        "player_minutes WHERE player NOT LIKE 'load-%'",
        "matches WHERE match_id NOT LIKE 'load-%' OR closed_at IS NULL",
        "level_names WHERE name <> 'load-floor'",
    ] {
        assert_eq!(host.number(&format!("SELECT count(*) FROM {real}")).await, 0, "{real}");
    }
}

#[tokio::test]
async fn a_recording_that_cannot_be_copied_is_refused_with_the_cause() {
    let service = Service::start().await;
    let mut script = Script::new("real");
    script.enter("ada");
    let [first, _, third] = [(); 3].map(|()| script.stand(4).batch());

    for (batches, cause) in [
        (vec![first, third], "batch 2 is missing"),
        (vec![Script::new("m").last()], "nobody joins"),
    ] {
        let folder = TempDir::new().unwrap();
        let mut command = surefoot();
        command.args([
            "load",
            &record(&folder, &batches),
            "--server",
            &service.address.to_string(),
        ]);
        let output = command.env("SUREFOOT_TOKEN", &service.token).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2));
        assert!(said.contains(cause) && said.contains("match.sfrec"), "{said}");
    }
    assert_eq!(service.host.number("SELECT count(*) FROM matches").await, 0);
}
