//! `surefoot evidence`: signed bundles, and the key that checks them.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use surefoot_proto::v1::evidence_service_client::EvidenceServiceClient;
use surefoot_proto::v1::{ExportBundleRequest, GetSigningKeyRequest};

use super::Outcome;
use super::client::{Query, Target};
use super::listing::save;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write an incident's signed bundle, for `surefoot verify`.
    #[command(after_help = "\
Examples:
  surefoot evidence export ibex --match harbour-114 --output ibex.sfevidence
  surefoot evidence export ibex --match harbour-114 --number 2 --output ibex.sfevidence")]
    Export {
        /// The player's account id.
        player: String,
        /// The match that it happened in.
        #[arg(long = "match", value_name = "ID")]
        match_id: String,
        /// Which of the player's incidents in that match, counted from 0.
        #[arg(long, value_name = "N", default_value_t = 0)]
        number: u32,
        /// The file to write.
        #[arg(long, value_name = "FILE")]
        output: PathBuf,
        #[command(flatten)]
        target: Target,
    },
    /// Print the public key that bundles are checked against.
    #[command(after_help = "Examples:\n  surefoot evidence key")]
    Key {
        #[command(flatten)]
        query: Query,
    },
}

#[derive(Serialize)]
struct Key {
    public_key: String,
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.public_key)
    }
}

pub(super) async fn run(command: Command) -> anyhow::Result<Outcome> {
    match command {
        Command::Export { player, match_id, number, output, target } => {
            let client = target.connect().await?;
            let request = client.signed(ExportBundleRequest { match_id, player, number });
            let mut service = EvidenceServiceClient::new(client.channel());
            let mut parts = client.unpack(service.export_bundle(request).await)?;
            let mut file = Vec::new();
            while let Some(part) = parts.message().await.map_err(|it| client.explain(&it))? {
                file.extend(part.chunk);
            }
            save(&output, &file)?;
        }
        Command::Key { query } => {
            let client = query.target.connect().await?;
            let mut service = EvidenceServiceClient::new(client.channel());
            let answer = service.get_signing_key(client.signed(GetSigningKeyRequest {})).await;
            query.output.print(&Key { public_key: client.unpack(answer)?.public_key })?;
        }
    }
    Ok(Outcome::Done)
}
