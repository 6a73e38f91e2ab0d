//! Clips, replays and bundles.

mod bundles;
mod keeping;
mod replays;

use std::path::Path;
use std::process::Output;

use serde_json::Value;
use surefoot_proto::v1::evidence_service_client::EvidenceServiceClient;
use surefoot_proto::v1::*;
use tonic::Status;

use crate::support::scene::Script;
use crate::support::{Client, Service, surefoot};

/// Moves in a second of a [`Script`].
const SECOND: usize = 64;

pub(crate) async fn incident(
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
