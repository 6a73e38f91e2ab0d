//! The stream of incidents.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use tonic::Code;

use crate::support::scene::{lay_floor, one_cheat};
use crate::support::{Service, assert_refused};

#[tokio::test]
async fn a_watcher_sees_every_replicas_incidents_and_goes_on_where_it_broke_off() {
    let service = Service::start().await;
    let (client, replica) = (service.client(), service.host.replica().start().await);
    lay_floor(&client).await;
    client.submit(&one_cheat("early", "first")).await.unwrap();
    client.fed_incidents(1).await;

    let mut watch = replica.client().watch(None, false).await.unwrap();
    client.submit(&one_cheat("m", "second")).await.unwrap();
    let (position, incident) = watch.incident().await;
    assert_eq!(incident, client.report("second").await.unwrap().incidents[0]);

    replica.stop().await;
    assert_refused(watch.next().await, Code::Unavailable, "stopping");
    client.submit(&one_cheat("late", "third")).await.unwrap();
    let mut watch = client.watch(Some(position), false).await.unwrap();
    assert_eq!(watch.incident().await.1.player, "third");
    assert_refused(client.watch(Some(1_000), false).await, Code::OutOfRange, "position 1000");
}

#[tokio::test]
async fn an_incident_in_shadow_comes_only_to_those_who_ask_for_all() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    client.upload_profile("trial", "[rules.teleport]\nstate = \"shadow\"").await.unwrap();
    let mut shadowed = one_cheat("a", "ann\x1b[2J");
    shadowed.start.as_mut().unwrap().profile = "trial".into();
    client.play(&[shadowed, one_cheat("b", "eve")]).await;

    assert_eq!(client.fed_incidents(1).await[0].player, "eve");

    let mut command = service.cli(&["watch", "--after", "0", "--all", "--json"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    let first: serde_json::Value = serde_json::from_str(&line).unwrap();
    assert!(first["shadow"] == true && first["player"] == "ann\x1b[2J" && !line.contains('\x1b'));
}
