//! What a batch may hold: the server's mistakes are refused, and a client's are judged.

use surefoot_proto::v1::event::Kind;
use surefoot_proto::v1::r#move::ClaimedMode;
use surefoot_proto::v1::*;
use tonic::Code;

use crate::support::scene::{Script, is_all_clean, lay_floor, move_in, standing_at};
use crate::support::{Service, assert_refused};

const FAR: Option<Vector> = Some(Vector { x: 0.0, y: 1e30, z: 0.0 });
const NAN: Option<Vector> = Some(Vector { x: f64::NAN, y: 0.0, z: 0.0 });

fn join(player: &str, profile: &str) -> Kind {
    Kind::Join(Join { player: player.into(), profile: profile.into() })
}

/// Events that spoil a batch in which Ann has slot 0, each with its refusal.
fn bad_endings() -> Vec<(Vec<Event>, Code, &'static str)> {
    let at = |slot, kind| Event { slot, server_time: 0.0, kind: Some(kind) };
    let step = |delta_time, kind| Kind::Move(Move { delta_time, kind, ..Default::default() });
    let named = CustomData { name: "n".into(), value: Some(custom_data::Value::Number(1.0)) };
    let laden = Kind::Move(Move { custom: vec![named; 33], ..Default::default() });
    let crowd = (1..=1_024).map(|slot| at(slot, join(&format!("extra {slot}"), ""))).collect();

    let invalid = [
        (at(9, step(0.0, 0)), "no player is bound to slot 9"),
        (at(9, Kind::Leave(Leave {})), "no player is bound to slot 9"),
        (at(0, join("bob", "")), "slot 0 is bound to \"ann\""),
        (at(1, join("ann", "")), "\"ann\" is in slot 0"),
        (at(1, join("", "")), "join.player: is empty"),
        (at(1, join("bob\0", "")), "join.player: holds a NUL"),
        (at(1, join(&"b".repeat(257), "")), "join.player: is 257 bytes"),
        (at(0, step(f32::NAN, 0)), "move.delta_time: NaN"),
        (at(0, step(-1.0, 0)), "move.delta_time: -1"),
        (at(0, step(0.0, 9)), "move.kind"),
        (
            at(0, Kind::Spawn(Spawn { location: None, yaw: 0.0, body: 0 })),
            "spawn.location: is missing",
        ),
        (
            at(0, Kind::Spawn(Spawn { location: standing_at(0.0), yaw: f32::NAN, body: 0 })),
            "spawn.yaw",
        ),
        (at(0, Kind::Teleport(Teleport { location: FAR })), "teleport.location: 1e30"),
        (at(0, Kind::Launch(Launch { velocity: NAN })), "launch.velocity: NaN"),
        (at(0, Kind::TimeDilation(TimeDilation { factor: 0.0 })), "time_dilation.factor"),
        (Event { server_time: f64::INFINITY, ..at(0, step(0.0, 0)) }, "server_time: inf"),
        (Event::default(), "kind: is missing"),
    ];
    let mut endings =
        Vec::from(invalid.map(|(event, words)| (vec![event], Code::InvalidArgument, words)));
    endings.extend([
        (vec![at(0, Kind::Leave(Leave {})), at(0, step(0.0, 0))], Code::InvalidArgument, "slot 0"),
        (vec![at(1, join("bob", "wizard"))], Code::NotFound, "profile \"wizard\""),
        (vec![at(0, laden)], Code::ResourceExhausted, "custom data"),
        (vec![at(0, step(0.0, 0)); 16_384], Code::ResourceExhausted, "events in one batch"),
        (crowd, Code::ResourceExhausted, "players in a match at once"),
    ]);
    endings
}

#[tokio::test]
async fn a_refused_batch_changes_nothing() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let mut script = Script::new("m");
    let (first, last) = (script.enter("ann").stand(10).batch(), script.stand(10).last());

    let unstarted = client.submit(&MoveBatch { start: None, ..first.clone() }).await;
    assert_refused(unstarted, Code::InvalidArgument, "start");
    let unnumbered = client.submit(&MoveBatch { sequence: 0, ..first.clone() }).await;
    assert_refused(unnumbered, Code::InvalidArgument, "sequence");

    for (matches_so_far, good) in (0..).zip([first, last]) {
        for (ending, code, words) in bad_endings() {
            let mut bad = good.clone();
            bad.events.extend(ending);
            let status = assert_refused(client.submit(&bad).await, code, words);
            let place = format!("events[{}]", bad.events.len() - 1);
            assert!(code != Code::InvalidArgument || status.message().starts_with(&place));
        }
        assert_eq!(service.host.number("SELECT count(*) FROM matches").await, matches_so_far);
        assert!(is_all_clean(&client.submit(&good).await.unwrap()));
    }
    assert_eq!(client.report("ann").await.unwrap().moves, 20);
    assert_refused(client.report("bob").await, Code::NotFound, "never been seen");
}

#[tokio::test]
async fn a_clients_impossible_numbers_are_its_own_incident_and_survive_a_restart() {
    let service = Service::start().await;
    lay_floor(&service.client()).await;
    type Spoil = fn(&mut Move);
    let spoilers: [(&str, Spoil); 6] = [
        ("input", |sent| sent.location = NAN),
        ("input", |sent| sent.location = FAR),
        ("input", |sent| sent.acceleration = NAN),
        ("timestamp", |sent| sent.timestamp = f32::NAN),
        ("timestamp", |sent| sent.timestamp = f32::INFINITY),
        ("", |sent| {
            sent.claimed_mode = Some(ClaimedMode::PackedMode(u32::MAX));
            sent.flags = u32::MAX;
            sent.control_rotation =
                Some(ControlRotation { yaw: f32::NAN, pitch: f32::MAX, roll: 0.0 });
        }),
    ];
    let mut script = Script::new("m");
    for number in 0..spoilers.len() {
        script.enter(&format!("eve {number}"));
    }
    let first = script.enter("ann").stand(8).batch();
    let mut spoilt = script.stand(1).batch();
    for (event, (_, spoil)) in spoilt.events.iter_mut().zip(spoilers) {
        spoil(move_in(event));
    }

    service.client().play(&[first, spoilt]).await;
    let service = service.stop().await.start().await;
    let client = service.client();
    client.submit(&script.stand(8).last()).await.unwrap();

    for (number, (rule, _)) in spoilers.iter().enumerate() {
        let report = client.report(&format!("eve {number}")).await.unwrap();
        assert_eq!(report.moves, 17);
        assert!(rule.is_empty() || report.incidents[0].rule == *rule, "{report:?}");
    }
    let ann = client.report("ann").await.unwrap();
    assert_eq!((ann.verdicts.unwrap().clean, ann.incident_count), (17, 0));
}

#[tokio::test]
async fn the_servers_own_effects_accuse_nobody() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let mut script = Script::new("m");
    let suspension = |suspended| Kind::Suspension(Suspension { suspended });

    script.enter("ann").stand(8);
    script.event(0, Kind::Teleport(Teleport { location: standing_at(3_000.0) }));
    script.shift(0, 3_000.0).stand(8);
    script.event(0, suspension(true)).shift(0, 3_000.0).stand(8).event(0, suspension(false));
    script.stand(8).event(77, Kind::DataDropped(DataDropped {})).shift(0, 3_000.0).stand(8);
    script.event(0, Kind::Despawn(Despawn {})).event(0, Kind::Leave(Leave {}));
    script.event(0, join("ann", "stock")).shift(0, 3_000.0).stand(8);
    client.submit(&script.last()).await.unwrap();

    let report = client.report("ann").await.unwrap();
    assert_eq!((report.moves, report.incident_count), (48, 0));
    assert!(report.unverified.iter().any(|count| count.reason == "suspended"), "{report:?}");
}
