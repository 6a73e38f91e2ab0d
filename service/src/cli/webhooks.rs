//! `surefoot webhook`.

use std::fmt;

use serde::Serialize;
use surefoot_audit::parts::{Table, convert_all};
use surefoot_proto::v1::webhook_service_client::WebhookServiceClient;
use surefoot_proto::v1::{self, WebhookFormat};

use super::Outcome;
use super::client::{Query, Target};
use super::listing::Secret;
use super::terminal::tell;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Post each later incident to a URL, and print the secret that verifies the posts.
    #[command(after_help = "\
Examples:
  surefoot webhook add moderation https://tools.example.com/surefoot
  surefoot webhook add channel https://discord.com/api/webhooks/ID/KEY --discord")]
    Add {
        /// A name that no webhook has.
        name: String,
        /// Where to post. Other users can read a command line, but not the variable.
        #[arg(env = "SUREFOOT_WEBHOOK_URL", hide_env_values = true)]
        url: String,
        /// Post a message for a Discord channel, and not the incident's fields.
        #[arg(long)]
        discord: bool,
        #[command(flatten)]
        query: Query,
    },
    /// List the webhooks, with what each has yet to take and why.
    #[command(after_help = "Examples:\n  surefoot webhook list")]
    List(Query),
    /// Remove a webhook, and what it had yet to take.
    #[command(after_help = "Examples:\n  surefoot webhook remove moderation")]
    Remove {
        /// The webhook's name.
        name: String,
        #[command(flatten)]
        target: Target,
    },
}

pub(super) async fn run(command: Command) -> anyhow::Result<Outcome> {
    let (Command::Add { query: Query { target, .. }, .. }
    | Command::List(Query { target, .. })
    | Command::Remove { target, .. }) = &command;
    let client = target.connect().await?;
    let mut service = WebhookServiceClient::new(client.channel());
    match command {
        Command::Add { name, url, discord, query } => {
            let format = if discord { WebhookFormat::Discord } else { WebhookFormat::Json }.into();
            let request =
                client.signed(v1::CreateWebhookRequest { name: name.clone(), url, format });
            let secret = client.unpack(service.create_webhook(request).await)?.secret;
            query.output.print(&Secret { name, secret })?;
        }
        Command::List(query) => {
            let listed = service.list_webhooks(client.signed(v1::ListWebhooksRequest {})).await;
            query
                .output
                .print(&Webhooks { webhooks: convert_all(client.unpack(listed)?.webhooks) })?;
        }
        Command::Remove { name, .. } => {
            let request = client.signed(v1::DeleteWebhookRequest { name: name.clone() });
            client.unpack(service.delete_webhook(request).await)?;
            tell(format_args!("Removed {name:?}"));
        }
    }
    Ok(Outcome::Done)
}

#[derive(Serialize)]
struct Webhooks {
    webhooks: Vec<Webhook>,
}

#[derive(Serialize)]
struct Webhook {
    name: String,
    origin: String,
    format: &'static str,
    backlog: u64,
    last_error: String,
}

impl From<v1::Webhook> for Webhook {
    fn from(webhook: v1::Webhook) -> Self {
        let format = if webhook.format() == WebhookFormat::Discord { "discord" } else { "json" };
        let v1::Webhook { name, origin, backlog, last_error, .. } = webhook;
        Self { name, origin, format, backlog, last_error }
    }
}

impl fmt::Display for Webhooks {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.webhooks.is_empty() {
            return writeln!(out, "No webhooks");
        }
        let mut table = Table::new(b"<<<><");
        table.row(["Name", "Origin", "Format", "Waiting", "Last error"]);
        for Webhook { name, origin, format, backlog, last_error } in &self.webhooks {
            table.row([name, origin, format, &backlog.to_string(), last_error]);
        }
        table.fmt(out)
    }
}
