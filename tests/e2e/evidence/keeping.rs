//! Clips, when the service or its database fails.

use approx::assert_abs_diff_eq;
use surefoot_proto::v1::Bearing;
use tonic::Code;

use super::{SECOND, bearing, incident, leap};
use crate::support::eventful::wait_until_durable;
use crate::support::scene::*;
use crate::support::{Service, assert_refused, until};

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
