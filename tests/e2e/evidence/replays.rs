//! What an incident's page shows: the replay, and the other explanations.

use approx::assert_abs_diff_eq;
use surefoot_proto::v1::event::Kind;
use surefoot_proto::v1::*;

use super::{SECOND, bearing, incident, leap};
use crate::support::Service;
use crate::support::scene::*;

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
