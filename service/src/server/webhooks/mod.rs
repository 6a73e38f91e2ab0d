//! Posts incidents from the outbox, at least once each.

mod message;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, redirect};
use surefoot_proto::v1::Incident;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;
use tracing::warn;

pub(super) use self::message::show_secret;
use super::Shared;
use super::store::{Delivery, StoreError};

/// How often the outbox is looked at. A webhook that is failing is tried no more often.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const POST_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a delivery stays with a replica that may have died in the middle of it.
const LEASE: Duration = Duration::from_secs(30);

/// The pause before a retry doubles from a second up to this.
const LONGEST_PAUSE: Duration = Duration::from_secs(60 * 60);
const GIVEN_UP_AFTER: Duration = Duration::from_secs(3 * 24 * 60 * 60);

struct Failure {
    cause: String,
    /// What the receiver asked for in `Retry-After`.
    rest: Duration,
}

/// Runs until the service stops. Each webhook has a task, so that a slow one delays no other.
pub(super) async fn deliver(shared: Arc<Shared>) {
    let mut couriers = HashMap::<_, AbortOnDropHandle<_>>::new();
    while shared.stopping.run_until_cancelled(sleep(POLL_INTERVAL)).await.is_some() {
        couriers.retain(|_, courier| !courier.is_finished());
        for key in shared.store.webhooks_due().await.unwrap_or_default() {
            let start = || AbortOnDropHandle::new(tokio::spawn(empty(Arc::clone(&shared), key)));
            couriers.entry(key).or_insert_with(start);
        }
    }
}

/// Drops what has waited for too long, and measures the rest.
pub(super) async fn tidy(Shared { store, metrics, .. }: &Shared) -> Result<(), StoreError> {
    let posts = store.drop_deliveries(GIVEN_UP_AFTER).await?;
    if posts > 0 {
        metrics.webhook_deliveries.add("dropped", posts);
        warn!(posts, "gave up posts that no webhook would take");
    }
    metrics.webhook_backlog.set(store.count_outbox().await?);
    Ok(())
}

/// Delivers what is due to one webhook, until there is no more or a post fails.
async fn empty(shared: Arc<Shared>, webhook_key: i64) -> Result<(), StoreError> {
    let Shared { store, metrics, .. } = &*shared;
    let mut client = None;
    while let Some(delivery) = store.claim_delivery(webhook_key, LEASE).await? {
        let Some(incident) = &delivery.incident else {
            store.settle_delivery(&delivery, None, None).await?;
            continue;
        };
        let Err(Failure { cause, rest }) = post(&mut client, &delivery, incident).await else {
            metrics.webhook_deliveries.add("delivered", 1);
            store.settle_delivery(&delivery, None, Some("")).await?;
            continue;
        };
        metrics.webhook_deliveries.add("retried", 1);
        warn!(webhook = delivery.name, cause, "a webhook did not take an incident");
        let retry_in = pause_after(delivery.attempts).max(rest);
        store.settle_delivery(&delivery, Some(retry_in), Some(&cause)).await?;
        sleep(rest).await;
        break;
    }
    Ok(())
}

fn pause_after(earlier_attempts: i32) -> Duration {
    Duration::from_secs(2_u64.saturating_pow(earlier_attempts.unsigned_abs())).min(LONGEST_PAUSE)
}

async fn post(
    client: &mut Option<Client>,
    delivery: &Delivery,
    incident: &Incident,
) -> Result<(), Failure> {
    let client = match client {
        Some(client) => client,
        None => client.insert(new_client(&delivery.url)?),
    };
    let body =
        if delivery.is_discord { message::discord(incident) } else { message::json(incident) };
    let (id, body) = (&delivery.message_id, body.to_string());
    let now = jiff::Timestamp::now().as_second();
    let request = (client.post(&delivery.url).header(CONTENT_TYPE, "application/json"))
        .header("webhook-id", id)
        .header("webhook-timestamp", now)
        .header("webhook-signature", message::signature(&delivery.secret, id, now, &body));
    let response = request.body(body).send().await?;
    if response.status().is_success() {
        return Ok(());
    }
    let asked = response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
    let rest = asked.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Err(Failure {
        cause: format!("it answered {}", response.status()),
        rest: rest.unwrap_or_default().min(LONGEST_PAUSE),
    })
}

/// A redirect is a failure: it could lead anywhere in the service's own network.
fn new_client(url: &str) -> reqwest::Result<Client> {
    let builder = (Client::builder().timeout(POST_TIMEOUT).redirect(redirect::Policy::none()))
        .user_agent(concat!("surefoot/", env!("CARGO_PKG_VERSION")));
    // Plain HTTP must work on a machine that has no authorities' certificates.
    if url.starts_with("http:") { builder.tls_certs_only([]) } else { builder }.build()
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let error = anyhow::Error::new(error.without_url());
        Self { cause: error.root_cause().to_string(), rest: Duration::ZERO }
    }
}
