//! Bundles, and `surefoot verify`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use approx::assert_abs_diff_eq;
use surefoot_bots::{Layer, Match, Plan, Server};
use surefoot_proto::v1::Vector;
use surefoot_sim::Level;

use super::{SECOND, export, key_of, verified, verify};
use crate::support::Service;
use crate::support::eventful::upload_for;
use crate::support::scene::*;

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
