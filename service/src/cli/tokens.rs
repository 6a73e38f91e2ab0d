//! `surefoot token`.

use std::fmt;

use serde::Serialize;
use surefoot_audit::parts::{Table, convert_all, utc};
use surefoot_proto::v1;
use surefoot_proto::v1::token_service_client::TokenServiceClient;

use super::Outcome;
use super::client::{Query, Target};
use super::listing::{Listing, Paging, Secret};
use super::terminal::tell;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a token, and print it. It cannot be shown again.
    #[command(after_help = "\
Examples:
  surefoot token create eu-fleet --role ingest
  surefoot token create eu-fleet-2 --role ingest --sender eu-fleet")]
    Create {
        /// A name that no token in force has.
        name: String,
        /// What it may do.
        #[arg(long, value_enum)]
        role: Role,
        /// Let it carry on the matches of other tokens with this sender [default: its name].
        #[arg(long, value_name = "NAME")]
        sender: Option<String>,
        #[command(flatten)]
        query: Query,
    },
    /// List the tokens in force.
    #[command(after_help = "Examples:\n  surefoot token list")]
    List {
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        query: Query,
    },
    /// End a token and its streams, on every replica.
    #[command(after_help = "Examples:\n  surefoot token revoke eu-fleet")]
    Revoke {
        /// The token's name.
        name: String,
        #[command(flatten)]
        target: Target,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Role {
    /// Sends its own matches.
    Ingest,
    /// Reads reports and incidents.
    Analyst,
    /// Does everything.
    Admin,
}

pub(super) async fn run(command: Command) -> anyhow::Result<Outcome> {
    let (Command::Create { query: Query { target, .. }, .. }
    | Command::List { query: Query { target, .. }, .. }
    | Command::Revoke { target, .. }) = &command;
    let client = target.connect().await?;
    let mut service = TokenServiceClient::new(client.channel());
    match command {
        Command::Create { name, role, sender, query } => {
            let role = match role {
                Role::Ingest => v1::Role::Ingest,
                Role::Analyst => v1::Role::Analyst,
                Role::Admin => v1::Role::Admin,
            };
            let sender = sender.unwrap_or_default();
            let request = v1::CreateTokenRequest { name: name.clone(), role: role.into(), sender };
            let secret = client.unpack(service.create_token(client.signed(request)).await)?.secret;
            query.output.print(&Secret { name, secret })?;
        }
        Command::List { paging, query } => {
            let (page_size, page_token) = paging.into_request();
            let request = client.signed(v1::ListTokensRequest { page_size, page_token });
            let page = client.unpack(service.list_tokens(request).await)?;
            let tokens = Tokens { tokens: convert_all(page.tokens) };
            query.output.print(&Listing::new(tokens, page.next_page_token))?;
        }
        Command::Revoke { name, .. } => {
            let request = client.signed(v1::RevokeTokenRequest { name: name.clone() });
            client.unpack(service.revoke_token(request).await)?;
            tell(format_args!("Revoked {name:?}"));
        }
    }
    Ok(Outcome::Done)
}

#[derive(Serialize)]
struct Tokens {
    tokens: Vec<Token>,
}

#[derive(Serialize)]
struct Token {
    name: String,
    role: String,
    sender: String,
    create_time: String,
}

impl From<v1::Token> for Token {
    fn from(token: v1::Token) -> Self {
        let role = token.role().as_str_name().trim_start_matches("ROLE_").to_lowercase();
        let create_time = token.create_time.and_then(utc).unwrap_or_default();
        Self { name: token.name, role, sender: token.sender, create_time }
    }
}

impl fmt::Display for Tokens {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(b"<<<<");
        table.row(["Name", "Role", "Sender", "Made"]);
        for Token { name, role, sender, create_time } in &self.tokens {
            table.row([name, role, sender, create_time]);
        }
        table.fmt(out)
    }
}
