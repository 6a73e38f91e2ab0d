//! Shadow incidents, advantages and notes, on their way from the judge to a report.

use surefoot_proto::v1::*;

use crate::support::scene::{Script, TICK, lay_floor, move_in, standing_at};
use crate::support::{Service, get, until};

#[tokio::test]
async fn a_shadow_incident_is_shown_apart_and_counts_against_nobody() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    client.upload_profile("trial", "[rules]\nstate = \"shadow\"").await.unwrap();
    let mut script = Script::new("m");
    script.enter_as("eve", "trial").stand(32).shift(0, 5_000.0).stand(32);

    let result = client.submit(&script.last()).await.unwrap();

    assert_eq!((result.incidents.len(), result.shadow_incidents.len()), (0, 1));
    let report = client.report("eve").await.unwrap();
    assert_eq!(report.shadow_incidents, result.shadow_incidents);
    assert_eq!((report.incident_count, report.shadow_incident_count), (0, 1));
    assert_eq!((report.matches[0].incident_count, report.risk.unwrap().score), (0, 0.0));
    let metrics = get(service.ops_address, "/metrics").await.1;
    assert!(metrics.contains("surefoot_shadow_incidents_total{rule=\"teleport\"} 1"));
    assert!(metrics.contains("surefoot_incidents_total{rule=\"teleport\"} 0"));
    assert_eq!(service.json(&["report", "eve"])["shadow_incidents"][0]["rule"], "teleport");
    assert!(service.command(&["report", "eve"]).contains("1 incident in shadow"));
}

#[tokio::test]
async fn outcomes_tell_an_advantage_that_was_gained_from_one_that_was_attempted() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let mut script = Script::new("m");
    script.enter("believed").enter("corrected").stand(32).shift(0, 900.0).shift(1, 900.0).stand(4);
    let mut batch = script.shift(1, -900.0).stand(32).last();
    for event in &mut batch.events[4..] {
        let (is_believed, sent) = (event.slot == 0, move_in(event));
        let location = if is_believed { sent.location } else { standing_at(0.0) };
        let corrected = location != sent.location;
        let outcome = MoveOutcome { location, packed_mode: 1, corrected, ..Default::default() };
        sent.outcome = Some(Box::new(outcome));
    }

    let result = client.submit(&batch).await.unwrap();

    let mut scores = Vec::new();
    for (sent, has_gained) in result.incidents.iter().zip([true, false]) {
        let Advantage { attempted, gained, unit } = sent.advantage.clone().unwrap();
        assert!(attempted > 700.0 && unit == "cm" && (gained > 700.0) == has_gained, "{sent:?}");
        let report = client.report(&sent.player).await.unwrap();
        assert_eq!(report.incidents, std::slice::from_ref(sent));
        scores.push(report.risk.unwrap().score);
        let printed = service.json(&["report", &sent.player]);
        assert_eq!(printed["incidents"][0]["advantage"]["gained"], gained);
    }
    assert!(scores[0] > scores[1], "{scores:?}");
}

#[tokio::test]
async fn a_note_is_stored_once_though_a_crash_has_its_batch_judged_twice() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    // Twelve times, a second's moves are held up and then arrive together.
    let mut script = Script::new("m");
    let mut first = script.enter("eve").stand(64 * 48).batch();
    for (tick, event) in (0..).zip(&mut first.events[2..]) {
        if tick % 256 >= 192 {
            event.server_time += f64::from(255 - tick % 256) * TICK;
        }
    }
    let sent = client.submit(&first).await.unwrap().notes;
    let stored = async || service.host.number("SELECT count(*) FROM notes").await == 1;
    assert_eq!(Vec::from_iter(sent.iter().map(|note| &*note.pattern)), ["lag_switch"]);
    until("the note is stored", stored).await;

    let service = service.kill().await.start().await;
    let client = service.client();
    client.insist(&first).await;
    client.insist(&script.last()).await;

    let report = client.report("eve").await.unwrap();
    assert_eq!((report.notes, report.note_count), (sent, 1));
    assert_eq!((report.incident_count, report.risk.unwrap().score), (0, 0.0));
    assert_eq!(service.json(&["report", "eve"])["notes"][0]["pattern"], "lag_switch");
    assert!(service.command(&["report", "eve"]).contains("1 note for review"));
}
