//! Faults that cannot be caused from outside the process. The end-to-end tests have the rest.

use std::sync::Arc;

use surefoot_proto::v1::event::Kind;
use surefoot_proto::v1::move_service_client::MoveServiceClient;
use surefoot_proto::v1::{Event, Join, MatchStart, MoveBatch};
use tempfile::TempDir;
use tonic::{Code, Request};

use super::Options;
use super::metrics::Metrics;
use super::postgres::PrivatePostgres;
use super::running::start_on;
use super::store::{Commit, Counts, MatchSetup, MinuteRow, Period, Replica, Store, Write};
use super::time::Time;

/// In test builds only, the replay panics when this player joins.
pub(super) const PLAYER_WHO_PANICS: &str = "a fault in the judge";

#[tokio::test]
async fn a_panic_ends_only_its_own_match() {
    let data_dir = TempDir::new().unwrap();
    let options = Options {
        listen: "127.0.0.1:0".into(),
        ops_listen: "127.0.0.1:0".into(),
        data_dir: Some(data_dir.path().to_owned()),
        record: None,
    };
    let service = start_on(None, options, Default::default()).await.unwrap();
    let url = format!("http://{}", service.address());
    let mut client = MoveServiceClient::connect(url).await.unwrap();
    let mut join = async |match_id: &str, sequence: u32, player: &str| {
        let join = Kind::Join(Join { player: player.into(), ..Default::default() });
        let mut request = Request::new(MoveBatch {
            match_id: match_id.into(),
            sequence: sequence.into(),
            start: Some(MatchStart::default()),
            events: vec![Event { slot: sequence, kind: Some(join), ..Default::default() }],
            last: false,
        });
        let authorization = format!("Bearer {}", service.admin_token()).parse().unwrap();
        request.metadata_mut().insert("authorization", authorization);
        client.submit_moves(request).await.map_or_else(|status| status.code(), |_| Code::Ok)
    };

    assert_eq!(join("doomed", 1, "ann").await, Code::Ok);
    assert_eq!(join("other", 1, "bob").await, Code::Ok);
    assert_eq!(join("doomed", 2, PLAYER_WHO_PANICS).await, Code::Internal);

    assert_eq!(join("doomed", 2, "cy").await, Code::FailedPrecondition);
    assert_eq!(join("other", 2, "cy").await, Code::Ok);
    assert!(service.metrics().contains("surefoot_failed_matches_total 1"));
    service.shutdown().await.unwrap();
}

#[tokio::test]
async fn a_commit_whose_acknowledgement_was_lost_counts_once() {
    let data_dir = TempDir::new().unwrap();
    let postgres = PrivatePostgres::start(data_dir.path()).await.unwrap();
    let store = Store::open(postgres.connect_options(), Arc::new(Metrics::new())).await.unwrap();
    let setup = MatchSetup { default_profile: "stock".into(), ..Default::default() };
    let us = Replica { id: "us".into(), address: String::new() };
    let lease = store.create_match("m", &setup, None, &[], &us).await.unwrap().unwrap();
    let minutes = vec![MinuteRow {
        player: "ann".into(),
        minute: lease.started_at.floor_to_minute(),
        counts: Counts { clean: 7, ..Default::default() },
    }];
    let commit = Commit { sequence: 1, minutes, ..Default::default() };
    let write = Write { commit: Some(commit), ..Default::default() };

    for _ in 0..2 {
        store.write_match(lease, &write).await.unwrap().unwrap();
    }

    let report = store.player_report("ann", Period { since: Time::MIN, until: Time::MAX }, 1).await;
    assert_eq!(report.unwrap().unwrap().moves, 7);
    postgres.stop().await.unwrap();
}
