//! `serve --record`, and `check` on what it writes.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use surefoot_bots::{Match, Plan};
use surefoot_formats::{Record, Recording, canonical_profile, encode_level};
use surefoot_judge::Profile;
use surefoot_proto::v1::{LevelFormat, MoveBatch};
use surefoot_sim::Level;
use tempfile::TempDir;
use tonic::Code;

use crate::support::scene::{Script, header, is_all_clean, lay_floor};
use crate::support::{Host, assert_refused, get, surefoot, until};

fn recording_host() -> (Host, TempDir) {
    let directory = TempDir::new().unwrap();
    (Host::new().with("SUREFOOT_RECORD", directory.path().display()), directory)
}

fn files_in(directory: &Path) -> Vec<PathBuf> {
    fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn batches_in(file: &Path) -> Vec<MoveBatch> {
    let batch = |record| if let Record::Batch(batch) = record { Some(batch) } else { None };
    Recording::open(file).unwrap().map(Result::unwrap).filter_map(batch).collect()
}

#[tokio::test]
async fn check_finds_in_a_recording_what_the_service_found_across_a_crash() {
    let (host, directory) = recording_host();
    let service = host.start().await;
    let (client, arena) = (service.client(), surefoot_bots::arena());
    let mut plan = Plan::new(Arc::new(Level::new(&arena).unwrap()));
    (plan.seconds, plan.honest) = (20.0, 4);
    let level = encode_level(&arena).unwrap();
    client.upload_level(header(&plan.level_name, LevelFormat::NativeBinary), &level).await.unwrap();
    for (name, settings) in plan.profiles() {
        let toml = canonical_profile(&Profile::new(settings).unwrap()).unwrap();
        client.upload_profile(&name, &toml).await.unwrap();
    }
    let batches = Vec::from_iter(Match::new(plan.clone()).unwrap());

    // What is durable at a clean stop is resumed from a checkpoint; the rest is judged twice.
    client.play(&batches[..batches.len() / 3]).await;
    client.upload_profile(&plan.profile_name, "[movement]\nmax_walk_speed = 1").await.unwrap();
    let service = service.stop().await.start().await;
    service.client().play(&batches[..batches.len() / 2]).await;
    let service = service.kill().await.start().await;
    for batch in &batches {
        service.client().insist(batch).await;
    }
    let service = service.stop().await.start().await;

    let [file] = &files_in(directory.path())[..] else { panic!("not one file") };
    assert!(batches_in(file) == batches);
    let checked = surefoot().args(["check", "--json"]).arg(file).output().unwrap();
    assert_eq!(checked.status.code(), Some(1), "{}", String::from_utf8_lossy(&checked.stderr));
    let checked: Value = serde_json::from_slice(&checked.stdout).unwrap();
    let players = checked["players"].as_array().unwrap();
    assert_eq!(players.len(), plan.honest + plan.cheats.len());
    for offline in players {
        let live = service.json(&["report", offline["player"].as_str().unwrap()]);
        for field in ["moves", "verdicts", "unverified"] {
            assert_eq!(live[field], offline[field], "{field} of {}", offline["player"]);
        }
        assert_eq!(undated(&live["incidents"]), undated(&offline["incidents"]));
    }
}

/// Incidents in a fixed order, without what only the service knows of them.
fn undated(incidents: &Value) -> Vec<String> {
    let mut incidents = Vec::from_iter(incidents.as_array().unwrap().iter().map(|incident| {
        let mut fields = incident.as_object().unwrap().clone();
        let of_service = ["match_id", "time", "number", "network", "decision"];
        fields.retain(|name, _| !of_service.contains(&name.as_str()));
        Value::from(fields).to_string()
    }));
    incidents.sort();
    incidents
}

#[tokio::test]
async fn any_match_id_gets_a_file_of_its_own_that_holds_only_accepted_batches() {
    let (host, directory) = recording_host();
    let service = host.start().await;
    let client = service.client();
    let ids = ["../../up", "..\\..\\up", "-rf \n☃", &"é".repeat(128)];
    for id in ids {
        let mut script = Script::new(id);
        let (first, last) = (script.enter("ann").batch(), script.stand(2).last());
        let mut wrong = last.clone();
        wrong.events[0].slot = 9;
        client.play(&[first.clone(), first]).await;
        assert_refused(client.submit(&wrong).await, Code::InvalidArgument, "slot 9");
        client.submit(&last).await.unwrap();
    }
    service.stop().await;

    let files = files_in(directory.path());
    assert_eq!(files.len(), ids.len());
    for file in files {
        let name = file.file_stem().unwrap().to_str().unwrap();
        assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)), "{name}");
        let batches = batches_in(&file);
        assert_eq!((batches.len(), batches[1].events[0].slot), (2, 0));
    }
}

#[tokio::test]
async fn a_recording_that_cannot_be_written_costs_no_verdict() {
    let (host, directory) = recording_host();
    let service = host.start().await;
    let client = service.client();
    lay_floor(&client).await;
    directory.close().unwrap();

    let mut script = Script::new("m");
    let results =
        client.play(&[script.enter("ann").stand(8).batch(), script.stand(8).last()]).await;

    assert!(results.iter().all(is_all_clean));
    until("it warns", async || service.process.log().contains("stopped recording the match")).await;
    assert!(get(service.ops_address, "/metrics").await.1.contains("recording_failures_total 1"));
}

#[tokio::test]
async fn a_directory_that_cannot_be_made_is_refused_at_the_start() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let said = Host::new().with("SUREFOOT_RECORD", file.path().display()).fail_to_start().await;
    assert!(said.contains("cannot record into") && said.contains("--record"), "{said}");
}
