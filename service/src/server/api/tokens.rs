//! Making, listing and revoking tokens.

use std::sync::Arc;

use surefoot_proto::v1::token_service_server::{TokenService, TokenServiceServer};
use surefoot_proto::v1::{
    self as wire, CreateTokenRequest, CreateTokenResponse, ListTokensRequest, ListTokensResponse,
    RevokeTokenRequest, RevokeTokenResponse,
};
use tonic::service::Routes;
use tonic::{Request, Response, Status};
use tracing::info;

use super::{names, paging};
use crate::server::caller::{Caller, Role};
use crate::server::error::Refusal;
use crate::server::store::{Page, TokenRecord};
use crate::server::{Shared, tokens};

pub(super) fn register(routes: Routes, shared: &Arc<Shared>) -> Routes {
    routes.add_service(TokenServiceServer::new(Issuer(Arc::clone(shared))))
}

struct Issuer(Arc<Shared>);

#[tonic::async_trait]
impl TokenService for Issuer {
    async fn create_token(
        &self,
        request: Request<CreateTokenRequest>,
    ) -> Result<Response<CreateTokenResponse>, Status> {
        let (caller, request) = (Caller::of(&request)?, request.get_ref());
        let CreateTokenRequest { name, sender, .. } = request;
        names::required("name", name)?;
        names::optional("sender", sender)?;
        if tokens::is_reserved(name) {
            let problem = "is of the kind that the service gives its own tokens; choose another";
            return Err(Refusal::invalid("name", problem).into());
        }
        let role = match request.role() {
            wire::Role::Ingest => Role::Ingest,
            wire::Role::Analyst => Role::Analyst,
            wire::Role::Admin => Role::Admin,
            wire::Role::Unspecified => {
                return Err(Refusal::invalid("role", "must be INGEST, ANALYST or ADMIN").into());
            }
        };
        let secret = tokens::new_token().map_err(|it| Refusal::fault("no token was made", it))?;
        let added = self.0.store.add_token(&tokens::hash(&secret), name, sender, role).await?;
        let taken = || Refusal::NameTaken { what: "token", name: name.clone() };
        let token = added.ok_or_else(taken)?;
        info!(name, %role, by = caller.name(), "made a token");
        Ok(Response::new(CreateTokenResponse { token: Some(to_wire(token)), secret }))
    }

    async fn list_tokens(
        &self,
        request: Request<ListTokensRequest>,
    ) -> Result<Response<ListTokensResponse>, Status> {
        let ListTokensRequest { page_size, page_token } = request.into_inner();
        let after: String = paging::after(&page_token, |_| true)?.unwrap_or_default();
        let all = self.0.store.tokens_in_force().await?;
        let mut rest = all.into_iter().filter(|token| token.name > after).map(to_wire);
        let entries = Vec::from_iter(rest.by_ref().take(paging::size(page_size) as usize));
        let next = rest.next().and(entries.last()).map(|token| token.name.clone());
        let (tokens, next_page_token) = paging::split(Page { entries, next });
        Ok(Response::new(ListTokensResponse { tokens, next_page_token }))
    }

    async fn revoke_token(
        &self,
        request: Request<RevokeTokenRequest>,
    ) -> Result<Response<RevokeTokenResponse>, Status> {
        let (caller, name) = (Caller::of(&request)?, request.into_inner().name);
        names::required("name", &name)?;
        if !self.0.store.revoke_token(&name).await? {
            return Err(Refusal::NoSuch { what: "token", name }.into());
        }
        self.0.tokens.refresh().await;
        info!(name, by = caller.name(), "revoked a token");
        Ok(Response::new(RevokeTokenResponse {}))
    }
}

fn to_wire(TokenRecord { name, sender, role, created_at, .. }: TokenRecord) -> wire::Token {
    let role = match role {
        Role::Ingest => wire::Role::Ingest,
        Role::Analyst => wire::Role::Analyst,
        Role::Admin => wire::Role::Admin,
    };
    wire::Token { name, sender, role: role.into(), create_time: Some(created_at.to_proto()) }
}
