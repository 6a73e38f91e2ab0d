//! Clips, replays and bundles.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Output;
use std::sync::Arc;

use approx::assert_abs_diff_eq;
use serde_json::Value;
use surefoot_bots::{Layer, Match, Plan, Server};
use surefoot_proto::v1::event::Kind;
use surefoot_proto::v1::evidence_service_client::EvidenceServiceClient;
use surefoot_proto::v1::*;
use surefoot_sim::Level;
use tonic::{Code, Status};

use crate::support::eventful::{upload_for, wait_until_durable};
use crate::support::scene::*;
use crate::support::{Client, Service, assert_refused, surefoot, until};

/// Moves in a second of a [`Script`].
const SECOND: usize = 64;

async fn incident(
    client: &Client,
    match_id: &str,
    player: &str,
) -> Result<GetIncidentResponse, Status> {
    let request =
        GetIncidentRequest { match_id: match_id.into(), player: player.into(), number: 0 };
    let mut service = EvidenceServiceClient::new(client.channel.clone());
    Ok(service.get_incident(client.signed(request)).await?.into_inner())
}

fn bearing(found: &GetIncidentResponse, kind: &str) -> Bearing {
    found.explanations.iter().find(|it| it.kind == kind).unwrap().bearing()
}

pub(crate) fn export(service: &Service, (match_id, player, number): (&str, &str, u32), to: &Path) {
    let (number, to) = (number.to_string(), to.to_str().unwrap());
    service.command(&[
        "evidence", "export", player, "--match", match_id, "--number", &number, "--output", to,
    ]);
}

pub(crate) fn key_of(service: &Service) -> String {
    service.command(&["evidence", "key"]).trim().to_owned()
}

fn verify(bundle: &Path, arguments: &[&str]) -> Output {
    surefoot().arg("verify").arg(bundle).args(arguments).output().unwrap()
}

pub(crate) fn verified(bundle: &Path, key: &str) -> Value {
    let output = verify(bundle, &["--key", key, "--json"]);
    assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A batch for each second. Ann leaps 50 m after `before` of them.
fn leap(script: &mut Script, before: usize, after: usize) -> Vec<MoveBatch> {
    let mut batches = Vec::from_iter((0..before).map(|_| script.stand(SECOND).batch()));
    script.shift(0, 5_000.0);
    batches.extend((0..after).map(|_| script.stand(SECOND).batch()));
    batches
}

#[tokio::test]
async fn a_replay_has_five_seconds_either_side_wherever_the_incident_falls() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;

    for before in 11..=16 {
        let match_id = format!("m{before}");
        let mut script = Script::new(&match_id);
        client.play(&leap(script.enter("ann"), before, 17)).await;
        client.submit(&script.last()).await.unwrap();

        let found = incident(&client, &match_id, "ann").await.unwrap();
        let replay = found.replay.as_ref().unwrap();
        let (first, last) = (&replay.frames[0], replay.frames.last().unwrap());
        assert_abs_diff_eq!(first.time, -5.0, epsilon = 0.02);
        assert_abs_diff_eq!(last.time, 5.0, epsilon = 0.02);
        let breach = replay.frames.iter().find(|it| it.verdict() == Verdict::Violation).unwrap();
        assert_eq!((breach.time, &*breach.label), (0.0, "teleport"));
        assert_eq!(breach.r#move.as_ref().unwrap().timestamp, (before as f64 + TICK) as f32);
        // With no input, the reference stays where she stood.
        assert_eq!((last.claimed.unwrap().x, last.reference.unwrap().x), (5_000.0, 0.0));
        assert_eq!(f64::from(breach.stride.unwrap().speed), 5_000.0 / TICK);
        assert!(breach.stride.unwrap().speed_limit <= 601.0);
        assert_eq!((replay.capsule_radius, breach.capsule_half_height), (34.0, 88.0));
        assert!(!replay.collision.as_ref().unwrap().corners.is_empty());
        let network = found.network.unwrap();
        assert_eq!((network.loss, network.longest_silence, network.move_rate), (0.0, TICK, 64.0));
        assert!(!found.replay_pending);
    }
}

#[tokio::test]
async fn explanations_follow_what_happened() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let play = async |match_id: &str, player: &str, disturb: fn(&mut Script)| {
        let mut script = Script::new(match_id);
        script.enter(player).stand(4 * SECOND);
        disturb(&mut script);
        client.submit(&script.stand(SECOND).shift(0, 15_000.0).stand(4).last()).await.unwrap();
        incident(&client, match_id, player).await.unwrap()
    };

    let calm = play("calm", "ann", |_| {}).await;
    for kind in ["loss", "hitch", "launch", "buff", "base", "others_failing"] {
        assert_eq!(bearing(&calm, kind), Bearing::RuledOut, "{kind}");
    }
    assert_eq!(bearing(&calm, "stale_level"), Bearing::Unknown);

    let troubled = play("troubled", "bob", |script| {
        script.wait(0.4);
        script.event(0, Kind::Grant(Grant { name: "haste".into(), granted: true }));
        script.event(0, Kind::Teleport(Teleport { location: standing_at(0.0) }));
        let shape = Some(place_body::Shape::Box(Vector { x: 20.0, y: 20.0, z: 20.0 }));
        let (id, location) = (Some(BodyId { component: 7, bone: 0 }), standing_at(-80.0));
        script.event(
            0,
            Kind::PlaceBody(Box::new(PlaceBody { id, location, shape, ..Default::default() })),
        );
    });
    let troubled = troubled.await;
    for kind in ["loss", "hitch", "launch", "buff", "base", "others_failing"] {
        assert_eq!(bearing(&troubled, kind), Bearing::Applies, "{kind}");
    }
    let replay = troubled.replay.unwrap();
    assert_eq!(Vec::from_iter(replay.events.iter().map(|it| &*it.kind)), ["grant", "teleport"]);
    assert_eq!(replay.bodies[0].poses[0].location, standing_at(-80.0));

    client.upload_level(header("floor", LevelFormat::NativeJson), &floor(10.0)).await.unwrap();
    let later = incident(&client, "calm", "ann").await.unwrap();
    assert_eq!(bearing(&later, "stale_level"), Bearing::Applies);
}

#[tokio::test]
async fn a_hover_is_held_against_the_height_of_a_jump_and_not_put_down_to_the_spawn() {
    let service = Service::start().await;
    lay_floor(&service.client()).await;
    let mut script = Script::new("m");
    script.enter("ann").event(0, Kind::TimeDilation(TimeDilation { factor: 1.0 }));
    let mut batch = script.stand(4 * SECOND).last();
    for (moves, event) in (0..).zip(&mut batch.events[3 + SECOND / 2..]) {
        let sent = move_in(event);
        sent.location.as_mut().unwrap().z += 300.0 * TICK * f64::from(moves);
        sent.claimed_mode = Some(r#move::ClaimedMode::PackedMode(3));
    }
    service.client().submit(&batch).await.unwrap();

    let found = incident(&service.client(), "m", "ann").await.unwrap();

    assert_eq!(found.incident.as_ref().unwrap().rule, "flight");
    assert_eq!([bearing(&found, "launch"), bearing(&found, "buff")], [Bearing::RuledOut; 2]);
    let last = found.replay.unwrap().frames.pop().unwrap();
    assert!(last.claimed.unwrap().z > 1_000.0);
    // The stock jump of 420 cm/s rises 90 cm.
    let limit = last.stride.unwrap().height_limit - STANDING_HEIGHT;
    assert!((-0.01..=90.0).contains(&limit), "{limit}");
}

#[tokio::test]
async fn every_incident_of_a_crowded_match_comes_out_the_same_from_its_bundle_alone() {
    let service = Service::start().await;
    let (client, folder) = (service.client(), tempfile::tempdir().unwrap());
    let (mut bundles, key) = (Vec::new(), key_of(&service));
    for (seed, server, layer) in
        [(1, Server::Trusts, Layer::Outcomes), (2, Server::Corrects, Layer::Events)]
    {
        let mut plan = Plan::new(Arc::new(Level::new(&surefoot_bots::arena()).unwrap()));
        (plan.match_id, plan.player_prefix) = (format!("m{seed}"), "who-".into());
        (plan.seed, plan.server, plan.layer, plan.seconds) = (seed, server, layer, 40.0);
        upload_for(&plan, &client).await;
        let answers = client.stream().await.play(&Vec::from_iter(Match::new(plan).unwrap())).await;
        let incidents = answers.iter().flat_map(|answer| &answer.incidents);
        for key in BTreeSet::from_iter(incidents.map(|it| (&*it.match_id, &*it.player, it.number)))
        {
            bundles.push(folder.path().join(bundles.len().to_string()));
            export(&service, key, bundles.last().unwrap());
        }
    }
    assert_eq!(service.metric("surefoot_evidence_failures_total").await, 0.0);
    service.stop().await;

    let mut rules = BTreeSet::new();
    for bundle in &bundles {
        let result = verified(bundle, &key);
        assert_eq!(result["same"], true, "{result:#}");
        assert_eq!(result["rerun"]["incident"]["rule"], result["stored"]["rule"]);
        if result["later_violations"] == 0 {
            assert_eq!(result["rerun"]["incident"]["summary"], result["stored"]["summary"]);
        }
        rules.insert(result["stored"]["rule"].to_string());

        let file = fs::read(bundle).unwrap();
        let content = miniz_oxide::inflate::decompress_to_vec(&file[44..file.len() - 64]).unwrap();
        let (content, own) =
            (String::from_utf8_lossy(&content), result["player"].as_str().unwrap());
        assert!(content.contains(own) && !content.replace(own, "").contains("who-"), "{own}");
    }
    assert!(rules.len() >= 6, "{rules:?}");
}

#[tokio::test]
async fn a_slow_finding_says_what_total_it_carried_in() {
    let service = Service::start().await;
    let (client, bundle) = (service.client(), tempfile::NamedTempFile::new().unwrap());
    lay_floor(&client).await;
    let mut script = Script::new("m");
    script.enter("ann");
    for _ in 0..60 {
        let mut batch = script.stand(SECOND).batch();
        // Her clock runs 2% faster than the server's.
        batch.events.iter_mut().for_each(|event| event.server_time /= 1.02);
        client.submit(&batch).await.unwrap();
    }
    client.submit(&script.last()).await.unwrap();
    export(&service, ("m", "ann", 0), bundle.path());

    let result = verified(bundle.path(), &key_of(&service));

    assert_eq!((&result["same"], &result["stored"]["rule"]), (&true.into(), &"clock".into()));
    let figure = |name: &str| result["carried_in"][name].as_f64().unwrap();
    assert!(figure("seconds") > 5.0);
    assert_abs_diff_eq!(figure("amount") / figure("seconds"), 0.02, epsilon = 1e-3);
    let text = verify(bundle.path(), &["--key", &key_of(&service)]).stdout;
    assert!(String::from_utf8(text).unwrap().contains("was not re-run"));
}

#[tokio::test]
async fn a_changed_byte_or_another_key_is_noticed() {
    let service = Service::start().await;
    let folder = tempfile::tempdir().unwrap();
    let [bundle, changed, key_file] = ["bundle", "changed", "key"].map(|it| folder.path().join(it));
    lay_floor(&service.client()).await;
    service.client().submit(&one_cheat("m", "ann\x1b[2J")).await.unwrap();
    export(&service, ("m", "ann\x1b[2J", 0), &bundle);
    let (key, file) = (key_of(&service), fs::read(&bundle).unwrap());
    let refusal = |bundle: &Path, arguments: &[&str]| {
        let output = verify(bundle, arguments);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        String::from_utf8(output.stderr).unwrap()
    };

    assert_eq!(key_of(&service.host.replica().start().await), key);
    fs::write(&key_file, format!("\u{feff}{key}\r\n")).unwrap();
    let output = verify(&bundle, &["--key", key_file.to_str().unwrap()]);
    assert!(output.status.code() == Some(1) && !output.stdout.contains(&0x1b));
    assert!(refusal(&bundle, &[]).contains("not trusted"));
    assert!(refusal(&bundle, &["--key", &"ab".repeat(32)]).contains("not trusted"));
    assert!(refusal(&bundle, &["--key", "abc"]).contains("neither a key nor a file"));
    for place in [8, 12, 43, 44, file.len() / 2, file.len() - 65, file.len() - 1] {
        let mut bytes = file.clone();
        bytes[place] ^= 1;
        fs::write(&changed, bytes).unwrap();
        assert!(refusal(&changed, &["--key", &key]).contains("was changed"), "byte {place}");
    }
    for length in [8, 50, file.len() - 1] {
        fs::write(&changed, &file[..length]).unwrap();
        assert!(refusal(&changed, &["--key", &key]).contains("cut short"));
    }
    assert!(refusal(&key_file, &["--key", &key]).contains("not an evidence bundle"));
}

#[tokio::test]
async fn an_incident_that_is_durable_keeps_its_moves_through_a_crash() {
    let service = Service::start().await;
    lay_floor(&service.client()).await;
    let mut script = Script::new("m");
    let batches = leap(script.enter("ann"), 7, 1);
    service.client().play(&batches).await;
    wait_until_durable(&service.client(), batches.last().unwrap()).await;
    assert!(incident(&service.client(), "m", "ann").await.unwrap().replay_pending);

    let service = service.kill().await.start().await;
    service.client().insist(&script.stand(SECOND).last()).await;

    let frames = incident(&service.client(), "m", "ann").await.unwrap().replay.unwrap().frames;
    assert_abs_diff_eq!(frames[0].time, -5.0, epsilon = 0.02);
    assert_abs_diff_eq!(frames.last().unwrap().time, 1.0, epsilon = 0.02);
}

#[tokio::test]
async fn a_shadow_incident_has_a_bundle_that_says_it_counts_against_nobody() {
    let service = Service::start().await;
    let (client, bundle) = (service.client(), tempfile::NamedTempFile::new().unwrap());
    lay_floor(&client).await;
    client.upload_profile("trial", "[rules.input]\nstate = \"shadow\"").await.unwrap();
    let mut script = Script::new("m");
    script.start.reports_all_effects = false;
    // The leap in the same move is set aside, since the server may have caused it.
    let mut batch = script.enter_as("ann", "trial").stand(32).shift(0, 700.0).stand(1).last();
    let impossible = Vector { x: f64::NAN, y: 0.0, z: 0.0 };
    move_in(batch.events.last_mut().unwrap()).acceleration = Some(impossible);
    client.submit(&batch).await.unwrap();
    export(&service, ("m", "ann", 0), bundle.path());

    let result = verified(bundle.path(), &key_of(&service));

    assert_eq!((&result["same"], &result["shadow"]), (&true.into(), &true.into()));
}

#[tokio::test]
async fn a_clip_outlasts_a_database_that_refuses_it_for_a_while() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let refuse = "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS
                  $$ BEGIN RAISE disk_full; END $$;
                  CREATE TRIGGER no_room BEFORE INSERT ON clips EXECUTE FUNCTION no_room()";
    service.host.execute(refuse).await;
    client.submit(&one_cheat("m", "ann")).await.unwrap();
    let errors = async || service.metric("surefoot_database_errors_total").await;
    until("it has tried often", async || errors().await > 12.0).await;

    service.host.execute("DROP TRIGGER no_room ON clips").await;

    until("it is stored", async || incident(&client, "m", "ann").await.unwrap().replay.is_some())
        .await;
}

#[tokio::test]
async fn an_incident_without_moves_says_so() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    client.submit(&one_cheat("m", "ann")).await.unwrap();
    service.host.execute("DELETE FROM clips").await;

    let found = incident(&client, "m", "ann").await.unwrap();

    assert!(found.replay.is_none() && found.missing_replay.contains("No moves are stored"));
    assert_eq!(bearing(&found, "loss"), Bearing::Unknown);
    let export = ["evidence", "export", "ann", "--match", "m", "--output", "/dev/null"];
    assert!(service.failure(&export).contains("No moves are stored"));
    assert_refused(incident(&client, "m", "bob").await, Code::NotFound, "no incident 0");
}
