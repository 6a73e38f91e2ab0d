//! Webhooks, against a receiver on loopback.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use base64::prelude::{BASE64_STANDARD, Engine};
use ring::hmac;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::support::scene::{lay_floor, one_cheat};
use crate::support::{Service, eventually, until};

#[derive(Clone)]
struct Post {
    headers: HeaderMap,
    body: String,
}

impl Post {
    fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    /// As Standard Webhooks lays down, and with another library than the service's.
    fn is_signed_by(&self, secret: &str) -> bool {
        let key = BASE64_STANDARD.decode(secret.trim().strip_prefix("whsec_").unwrap()).unwrap();
        let tag = self.header("webhook-signature").strip_prefix("v1,").unwrap();
        let signed =
            [self.header("webhook-id"), self.header("webhook-timestamp"), &self.body].join(".");
        let key = hmac::Key::new(hmac::HMAC_SHA256, &key);
        hmac::verify(&key, signed.as_bytes(), &BASE64_STANDARD.decode(tag).unwrap()).is_ok()
    }
}

struct Receiver {
    url: String,
    posts: Arc<Mutex<Vec<Post>>>,
    /// It gives `status` to this many posts, and takes the rest.
    failures: Arc<AtomicUsize>,
}

impl Receiver {
    async fn start(failures: usize, status: StatusCode) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/hook/hidden-key", port.local_addr().unwrap());
        let receiver = Self { url, posts: Arc::default(), failures: Arc::new(failures.into()) };
        let (posts, failures) = (Arc::clone(&receiver.posts), Arc::clone(&receiver.failures));
        let take = async move |headers, body| {
            let mut posts = posts.lock().unwrap();
            posts.push(Post { headers, body });
            let fails = posts.len() <= failures.load(Ordering::Relaxed);
            (if fails { status } else { StatusCode::NO_CONTENT }, [("location", "/hook/elsewhere")])
        };
        tokio::spawn(
            axum::serve(port, Router::new().route("/hook/{key}", post(take))).into_future(),
        );
        receiver
    }

    async fn posts(&self, count: usize) -> Vec<Post> {
        let posts =
            async || Some(self.posts.lock().unwrap().clone()).filter(|it| it.len() >= count);
        eventually("the posts have come", posts).await
    }
}

async fn wait_for_empty_outbox(service: &Service) {
    until("it is empty", async || service.host.number("SELECT count(*) FROM outbox").await == 0)
        .await;
}

#[tokio::test]
async fn a_signed_post_is_retried_through_a_crash_until_it_is_taken() {
    let service = Service::start().await;
    let receiver = Receiver::start(usize::MAX, StatusCode::TEMPORARY_REDIRECT).await;
    let secret = service.command(&["webhook", "add", "tools", &receiver.url]);
    lay_floor(&service.client()).await;
    service.client().submit(&one_cheat("m", "eve")).await.unwrap();

    let retried =
        async || service.host.number("SELECT count(*) FROM outbox WHERE attempts > 1").await;
    until("it has been retried", async || retried().await == 1).await;
    let listed = service.command(&["webhook", "list"]);
    assert!(listed.contains("307") && !listed.contains("hidden-key"), "{listed}");
    let service = service.kill().await.start().await;
    receiver.failures.store(0, Ordering::Relaxed);
    wait_for_empty_outbox(&service).await;

    let posts = receiver.posts(3).await;
    assert!(
        posts.iter().all(|it| it.is_signed_by(&secret)
            && it.header("webhook-id") == posts[0].header("webhook-id"))
    );
    assert!(
        !Post { body: posts[0].body.replace("eve", "ann"), ..posts[0].clone() }
            .is_signed_by(&secret)
    );
    let (data, stored) = (&posts[0].json()["data"], service.json(&["report", "eve"]));
    assert_eq!(
        (&data["player"], &data["summary"]),
        (&json!("eve"), &stored["incidents"][0]["summary"])
    );
}

#[tokio::test]
async fn replicas_post_each_incident_once_and_a_failing_webhook_delays_no_other() {
    let service = Service::start().await;
    let _replica = service.host.replica().start().await;
    let failing = Receiver::start(usize::MAX, StatusCode::INTERNAL_SERVER_ERROR).await;
    let sound = Receiver::start(0, StatusCode::OK).await;
    service.command(&["webhook", "add", "failing", &failing.url]);
    service.command(&["webhook", "add", "sound", &sound.url]);
    let client = service.client();
    lay_floor(&client).await;
    client.upload_profile("trial", "[rules.teleport]\nstate = \"shadow\"").await.unwrap();
    let mut matches = Vec::from_iter((0..21).map(|nth| one_cheat(&format!("m{nth}"), "eve")));
    matches[0].start.as_mut().unwrap().profile = "trial".into();

    client.play(&matches).await;
    client.play(&matches).await;

    sound.posts(20).await;
    // After three days it is given up.
    service
        .host
        .execute("UPDATE incident_feed SET stored_at = now() - interval '73 h' WHERE position = 2")
        .await;
    let is_dropped = "SELECT count(*) FROM outbox WHERE position = 2";
    until("one is dropped", async || service.host.number(is_dropped).await == 0).await;
    service.command(&["webhook", "remove", "failing"]);
    wait_for_empty_outbox(&service).await;
    let posts = sound.posts(20).await;
    let ids =
        HashSet::<_>::from_iter(posts.iter().map(|it| it.json()["data"]["match_id"].to_string()));
    assert!(posts.len() == 20 && ids.len() == 20 && !ids.contains("\"m0\""));
}

#[tokio::test]
async fn a_name_in_a_discord_message_is_plain_text_and_pings_nobody() {
    let service = Service::start().await;
    let discord = Receiver::start(0, StatusCode::OK).await;
    service.command(&["webhook", "add", "channel", &discord.url, "--discord"]);
    lay_floor(&service.client()).await;

    let name = "@everyone <@1> **b** [x](https://a.b)\n# `h`\\";
    service.client().submit(&one_cheat("m_1", name)).await.unwrap();

    let message = discord.posts(1).await[0].json();
    assert_eq!(message["allowed_mentions"], json!({"parse": []}));
    let plain = r"\@everyone \<\@1\> \*\*b\*\* \[x\]\(https\:\/\/a\.b\)�\# \`h\`\\";
    let first_line = message["content"].as_str().unwrap().lines().next().unwrap();
    assert_eq!(first_line, format!(r"**teleport** by {plain} in m\_1"));
    assert!(service.failure(&["webhook", "add", "file", "file:///hook"]).contains("https://HOST"));
    assert!(service.failure(&["webhook", "add", "channel", &discord.url]).contains("already"));
}
