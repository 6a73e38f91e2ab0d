//! The doors for moves, and sequence numbers.

mod content;

use hyper::Version;
use prost::Message;
use surefoot_proto::v1::*;
use tonic::Code;

use crate::support::scene::{Script, is_all_clean, lay_floor};
use crate::support::{Service, assert_refused, get, post};

/// Ann stands still, and Eve teleports 50 m in the second of three batches.
fn one_teleport(match_id: &str) -> [MoveBatch; 3] {
    let mut script = Script::new(match_id);
    [
        script.enter("ann").enter("eve").stand(32).batch(),
        script.shift(1, 5_000.0).stand(32).batch(),
        script.stand(32).last(),
    ]
}

async fn submit_over_grpc_web(service: &Service, batch: &MoveBatch) -> BatchResult {
    let (path, token) =
        ("/surefoot.v1.MoveService/SubmitMoves", format!("Bearer {}", service.token));
    let message = batch.encode_to_vec();
    let response = post(service.address, Version::HTTP_11, path, Some(&token), &message).await;

    let (head, rest) = response.body().split_at(5);
    let length = u32::from_be_bytes(head[1..].try_into().unwrap());
    let (message, trailers) = rest.split_at(length as usize);
    assert!(String::from_utf8_lossy(trailers).contains("grpc-status:0"));
    BatchResult::decode(message).unwrap()
}

/// Results without what differs from one match to the next.
fn judged(results: Vec<BatchResult>) -> Vec<BatchResult> {
    let anonymous = |it| Incident { match_id: String::new(), time: None, ..it };
    let strip = |result: BatchResult| BatchResult {
        match_id: String::new(),
        durable_sequence: 0,
        incidents: result.incidents.into_iter().map(anonymous).collect(),
        ..result
    };
    results.into_iter().map(strip).collect()
}

#[tokio::test]
async fn the_stream_the_unary_call_and_grpc_web_agree() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;

    let unary = client.play(&one_teleport("unary")).await;
    assert!(is_all_clean(&unary[0]));
    let (incident, detail) = (&unary[1].incidents[0], &unary[1].details[0]);
    assert_eq!((&*incident.player, &*incident.rule), ("eve", "teleport"));
    assert_eq!((detail.index, &*detail.label, detail.error), (1, "teleport", 5_000.0));
    assert_eq!((unary[2].durable_sequence, unary[2].next_sequence), (3, 4));

    let mut stream = client.stream().await;
    let streamed = stream.play(&one_teleport("stream")).await;
    let mut web = Vec::new();
    for batch in &one_teleport("web") {
        web.push(submit_over_grpc_web(&service, batch).await);
    }
    let [first, second, third] = one_teleport("mixed");
    let mut mixed = vec![submit_over_grpc_web(&service, &first).await];
    mixed.extend(stream.play(&[second]).await);
    mixed.extend(client.play(&[third]).await);

    let expected = judged(unary);
    for results in [streamed, web, mixed] {
        assert_eq!(judged(results), expected);
    }
    let (_, metrics) = get(service.ops_address, "/metrics").await;
    for line in [
        "surefoot_batches_total{outcome=\"judged\"} 12",
        "surefoot_incidents_total{rule=\"teleport\"} 4",
        "surefoot_open_matches 0",
    ] {
        assert!(metrics.lines().any(|it| it == line), "{line} is not in\n{metrics}");
    }
}

#[tokio::test]
async fn a_batch_counts_once_and_in_its_turn() {
    let service = Service::start().await;
    let client = service.client();
    let [first, second, third] = one_teleport("m");
    let expected_by = async |batch| {
        let gap = assert_refused(client.submit(batch).await, Code::OutOfRange, "resend from");
        gap.metadata().get("surefoot-expected-sequence").unwrap().to_str().unwrap().to_owned()
    };

    assert_eq!(client.progress("m").await, (0, 1));
    assert_eq!(expected_by(&second).await, "1");
    let (one, other) = tokio::join!(client.submit(&first), client.submit(&first));
    let mut verdicts = [one, other].map(Result::unwrap).map(|it| (it.duplicate, it.verdicts.len()));
    verdicts.sort();
    assert_eq!(verdicts, [(false, 64), (true, 0)]);
    assert_eq!(expected_by(&third).await, "2");
    assert_eq!(client.progress("m").await.1, 2);

    client.play(&[second.clone(), second.clone(), first.clone(), third.clone()]).await;
    for again in client.play(&[first, second.clone(), third]).await {
        assert!(again.duplicate && again.durable_sequence == 3, "{again:?}");
    }
    let late = client.submit(&MoveBatch { sequence: 4, ..second }).await;
    assert_refused(late, Code::FailedPrecondition, "closed after batch 3");
    assert_eq!(client.progress("m").await, (3, 4));
    assert_eq!(client.report("ann").await.unwrap().moves, 96);
}

#[tokio::test]
async fn a_refusal_on_a_stream_leaves_the_stream_and_its_other_matches_going() {
    let service = Service::start().await;
    let client = service.client();
    lay_floor(&client).await;
    let ([a1, a2, a3], [b1, b2, b3]) = (one_teleport("a"), one_teleport("b"));
    let mut stream = client.stream().await;

    let results = stream.play(&[a1, b1, a3.clone(), b2, MoveBatch::default(), a2, b3, a3]).await;

    let outcomes = results.iter().map(|result| {
        let code = Code::from(result.refusal.as_ref().map_or(0, |refusal| refusal.code));
        (&*result.match_id, result.sequence, code, result.next_sequence)
    });
    assert_eq!(
        Vec::from_iter(outcomes),
        [
            ("a", 1, Code::Ok, 2),
            ("b", 1, Code::Ok, 2),
            ("a", 3, Code::OutOfRange, 2),
            ("b", 2, Code::Ok, 3),
            ("", 0, Code::InvalidArgument, 0),
            ("a", 2, Code::Ok, 3),
            ("b", 3, Code::Ok, 4),
            ("a", 3, Code::Ok, 4),
        ]
    );
    let huge = MoveBatch { match_id: "x".repeat(5 << 20), ..Default::default() };
    assert_refused(client.submit(&huge).await, Code::ResourceExhausted, "bytes in one message");
    stream.send(&huge);
    assert_refused(stream.next().await, Code::ResourceExhausted, "bytes in one message");
}
