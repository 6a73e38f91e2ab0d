//! Webhooks, and the outbox of what they have yet to be sent.

use std::time::Duration;

use sqlx::{FromRow, Row};
use surefoot_proto::v1 as wire;

use super::incidents::incident;
use super::{Result, Store};

/// One incident for one webhook. It has no `Debug`, so that nothing can log its secrets.
#[derive(FromRow)]
pub(in crate::server) struct Delivery {
    webhook_key: i64,
    position: i64,
    pub(in crate::server) message_id: String,
    pub(in crate::server) name: String,
    pub(in crate::server) url: String,
    pub(in crate::server) is_discord: bool,
    pub(in crate::server) secret: Vec<u8>,
    /// Before this one.
    pub(in crate::server) attempts: i32,
    /// `None` if it counts against nobody, or has expired.
    #[sqlx(skip)]
    pub(in crate::server) incident: Option<wire::Incident>,
}

/// A webhook, as an operator may see it once its URL has been cut short.
#[derive(FromRow)]
pub(in crate::server) struct WebhookRecord {
    pub(in crate::server) name: String,
    pub(in crate::server) url: String,
    pub(in crate::server) is_discord: bool,
    pub(in crate::server) last_error: String,
    #[sqlx(try_from = "i64")]
    pub(in crate::server) backlog: u64,
}

impl Store {
    /// Returns whether the name was free.
    pub(in crate::server) async fn add_webhook(
        &self,
        webhook: &WebhookRecord,
        secret: &[u8],
    ) -> Result<bool> {
        let query = sqlx::query(
            "INSERT INTO webhooks (name, url, format, secret) VALUES ($1, $2, $3, $4)
             ON CONFLICT DO NOTHING",
        );
        let format = if webhook.is_discord { "discord" } else { "json" };
        self.changes_a_row(query.bind(&webhook.name).bind(&webhook.url).bind(format).bind(secret))
            .await
    }

    pub(in crate::server) async fn webhooks(&self) -> Result<Vec<WebhookRecord>> {
        let query = sqlx::query_as(
            "SELECT name, url, format = 'discord' AS is_discord, last_error,
                    (SELECT count(*) FROM outbox o WHERE o.webhook_key = w.webhook_key) AS backlog
             FROM webhooks w ORDER BY name",
        );
        self.attempt(query.fetch_all(&self.pool)).await
    }

    /// Returns whether there was one.
    pub(in crate::server) async fn remove_webhook(&self, name: &str) -> Result<bool> {
        self.changes_a_row(sqlx::query("DELETE FROM webhooks WHERE name = $1").bind(name)).await
    }

    pub(in crate::server) async fn count_outbox(&self) -> Result<i64> {
        self.attempt(sqlx::query_scalar("SELECT count(*) FROM outbox").fetch_one(&self.pool)).await
    }

    /// Gives up what has waited for `too_long`, and counts it.
    pub(in crate::server) async fn drop_deliveries(&self, too_long: Duration) -> Result<u64> {
        let query = sqlx::query(
            "DELETE FROM outbox o USING incident_feed f
             WHERE o.position = f.position AND stored_at < now() - $1",
        );
        Ok(self.attempt(query.bind(too_long).execute(&self.pool)).await?.rows_affected())
    }

    /// The keys of the webhooks that have something due.
    pub(in crate::server) async fn webhooks_due(&self) -> Result<Vec<i64>> {
        let query = sqlx::query_scalar(
            "SELECT webhook_key FROM webhooks w
             WHERE EXISTS (SELECT FROM outbox o
                           WHERE o.webhook_key = w.webhook_key AND due_at <= now())",
        );
        self.attempt(query.fetch_all(&self.pool)).await
    }

    /// Takes a webhook's next delivery. If nothing more is heard of it, it is due again after `lease`.
    pub(in crate::server) async fn claim_delivery(
        &self,
        webhook_key: i64,
        lease: Duration,
    ) -> Result<Option<Delivery>> {
        let query = sqlx::query(
            "WITH claimed AS (
                 UPDATE outbox SET due_at = now() + $2
                 WHERE webhook_key = $1 AND position = (
                     SELECT position FROM outbox WHERE webhook_key = $1 AND due_at <= now()
                     ORDER BY due_at, position LIMIT 1 FOR UPDATE SKIP LOCKED)
                 RETURNING *
             )
             SELECT webhook_key, position, message_id::text, attempts, name, url, secret,
                    format = 'discord' AS is_discord, i.*
             FROM claimed JOIN webhooks USING (webhook_key) JOIN incident_feed f USING (position)
             LEFT JOIN LATERAL (
                 SELECT * FROM reviewed_incidents
                 WHERE (player, match_key, number) = (f.player, f.match_key, f.number) LIMIT 1
             ) AS i ON true",
        );
        self.attempt(async {
            let row = query.bind(webhook_key).bind(lease).fetch_optional(&self.pool).await?;
            let Some(row) = row else { return Ok(None) };
            let stands = row.try_get::<Option<bool>, _>("stands")? == Some(true);
            let incident = stands.then(|| incident(&row)).transpose()?;
            Ok(Some(Delivery { incident, ..Delivery::from_row(&row)? }))
        })
        .await
    }

    /// Takes a delivery out of the outbox, or leaves it until `retry_in` has passed.
    pub(in crate::server) async fn settle_delivery(
        &self,
        delivery: &Delivery,
        retry_in: Option<Duration>,
        last_error: Option<&str>,
    ) -> Result<()> {
        let query = sqlx::query(
            "WITH done AS (
                 DELETE FROM outbox WHERE (webhook_key, position) = ($1, $2) AND $3 IS NULL
             ), put_off AS (
                 UPDATE outbox SET attempts = attempts + 1, due_at = now() + $3
                 WHERE (webhook_key, position) = ($1, $2) AND $3 IS NOT NULL
             )
             UPDATE webhooks SET last_error = $4 WHERE webhook_key = $1 AND last_error <> $4",
        );
        let query = query.bind(delivery.webhook_key).bind(delivery.position);
        self.changes_a_row(query.bind(retry_in).bind(last_error)).await.map(drop)
    }
}
