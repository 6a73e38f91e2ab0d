//! The token in the demo's link. It is an analyst's, and lasts as long as the run.

use surefoot_proto::v1::token_service_client::TokenServiceClient;
use surefoot_proto::v1::{CreateTokenRequest, RevokeTokenRequest, Role};
use tonic::Code;

use crate::cli::client::Client;

/// Only one token of a name is in force, so runs that were killed leave one at most.
const NAME: &str = "demo-analyst";

/// Makes the token, in place of an earlier run's, and returns its secret.
pub(super) async fn admit(admin: &Client) -> anyhow::Result<String> {
    dismiss(admin).await?;
    let request = CreateTokenRequest {
        name: NAME.to_owned(),
        role: Role::Analyst.into(),
        ..Default::default()
    };
    let mut tokens = TokenServiceClient::new(admin.channel());
    Ok(admin.unpack(tokens.create_token(admin.signed(request)).await)?.secret)
}

/// Revokes the token, if there is one.
pub(super) async fn dismiss(admin: &Client) -> anyhow::Result<()> {
    let request = admin.signed(RevokeTokenRequest { name: NAME.to_owned() });
    match TokenServiceClient::new(admin.channel()).revoke_token(request).await {
        Err(status) if status.code() != Code::NotFound => Err(admin.explain(&status)),
        _ => Ok(()),
    }
}
