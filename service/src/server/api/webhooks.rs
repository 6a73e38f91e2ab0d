//! Making, listing and removing webhooks.

use std::sync::Arc;

use reqwest::Url;
use surefoot_proto::v1::webhook_service_server::{WebhookService, WebhookServiceServer};
use surefoot_proto::v1::{
    CreateWebhookRequest, CreateWebhookResponse, DeleteWebhookRequest, DeleteWebhookResponse,
    ListWebhooksRequest, ListWebhooksResponse, Webhook, WebhookFormat,
};
use tonic::service::Routes;
use tonic::{Request, Response, Status};
use tracing::info;

use super::names;
use crate::server::caller::Caller;
use crate::server::error::Refusal;
use crate::server::store::{Store, WebhookRecord};
use crate::server::webhooks::show_secret;
use crate::server::{Shared, limits};

pub(super) fn register(routes: Routes, shared: &Arc<Shared>) -> Routes {
    routes.add_service(WebhookServiceServer::new(Webhooks(shared.store.clone())))
}

struct Webhooks(Store);

#[tonic::async_trait]
impl WebhookService for Webhooks {
    async fn create_webhook(
        &self,
        request: Request<CreateWebhookRequest>,
    ) -> Result<Response<CreateWebhookResponse>, Status> {
        let (caller, record) = (Caller::of(&request)?, check(request.into_inner())?);
        if self.0.webhooks().await?.len() >= limits::WEBHOOKS {
            return Err(Refusal::over_limit("webhooks", limits::WEBHOOKS).into());
        }
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(|it| Refusal::fault("no secret was made", it))?;
        if !self.0.add_webhook(&record, &secret).await? {
            return Err(Refusal::NameTaken { what: "webhook", name: record.name }.into());
        }
        let webhook = to_wire(record);
        info!(name = webhook.name, origin = webhook.origin, by = caller.name(), "made a webhook");
        let secret = show_secret(&secret);
        Ok(Response::new(CreateWebhookResponse { webhook: Some(webhook), secret }))
    }

    async fn list_webhooks(
        &self,
        _: Request<ListWebhooksRequest>,
    ) -> Result<Response<ListWebhooksResponse>, Status> {
        let webhooks = self.0.webhooks().await?.into_iter().map(to_wire);
        Ok(Response::new(ListWebhooksResponse { webhooks: webhooks.collect() }))
    }

    async fn delete_webhook(
        &self,
        request: Request<DeleteWebhookRequest>,
    ) -> Result<Response<DeleteWebhookResponse>, Status> {
        let (caller, name) = (Caller::of(&request)?, request.into_inner().name);
        names::required("name", &name)?;
        if !self.0.remove_webhook(&name).await? {
            return Err(Refusal::NoSuch { what: "webhook", name }.into());
        }
        info!(name, by = caller.name(), "removed a webhook");
        Ok(Response::new(DeleteWebhookResponse {}))
    }
}

/// No refusal here quotes the URL, which may hold a password.
fn check(request: CreateWebhookRequest) -> Result<WebhookRecord, Refusal> {
    let CreateWebhookRequest { name, url, format } = request;
    names::required("name", &name)?;
    if url.len() > limits::URL_BYTES {
        return Err(Refusal::over_limit("bytes in a URL", limits::URL_BYTES));
    }
    let url = (Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https")))
        .ok_or_else(|| Refusal::invalid("url", "must be like https://HOST/PATH"))?;
    let format = WebhookFormat::try_from(format).map_err(|it| Refusal::invalid("format", it))?;
    let is_discord = format == WebhookFormat::Discord;
    Ok(WebhookRecord { name, url: url.into(), is_discord, last_error: String::new(), backlog: 0 })
}

fn to_wire(WebhookRecord { name, url, is_discord, last_error, backlog }: WebhookRecord) -> Webhook {
    let origin = Url::parse(&url).map(|url| url.origin().ascii_serialization());
    let format = if is_discord { WebhookFormat::Discord } else { WebhookFormat::Json };
    Webhook { name, origin: origin.unwrap_or_default(), format: format.into(), backlog, last_error }
}
