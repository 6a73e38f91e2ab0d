//! Sending levels and profiles.

use surefoot_proto::v1::level_service_client::LevelServiceClient;
use surefoot_proto::v1::profile_service_client::ProfileServiceClient;
use surefoot_proto::v1::upload_level_request::Part;
use surefoot_proto::v1::{self, LevelFormat, LevelHeader, UploadLevelRequest};
use tokio_stream::StreamExt;

use super::Client;
use crate::cli::terminal;

/// A level is sent in pieces of this many bytes, well under gRPC's usual limit of 4 MiB.
const CHUNK: usize = 1 << 20;

impl Client {
    /// Uploads a level that is in the binary form.
    pub(in crate::cli) async fn upload_level(
        &self,
        name: &str,
        build: &str,
        encoded: Vec<u8>,
        approximate: bool,
    ) -> anyhow::Result<v1::UploadLevelResponse> {
        let size = encoded.len();
        let header = Part::Header(LevelHeader {
            name: name.to_owned(),
            build: build.to_owned(),
            format: LevelFormat::NativeBinary.into(),
            size: size as u64,
            approximate,
            ..Default::default()
        });
        let bar = terminal::progress("Uploading the level", size as u64);
        let sent = bar.clone();
        let chunks = (0..size).step_by(CHUNK).map(move |start| {
            let end = size.min(start + CHUNK);
            sent.set_position(end as u64);
            if end == size {
                sent.set_message("Waiting for the service to index the level");
            }
            Part::Chunk(encoded[start..end].to_vec())
        });
        let parts = [header].into_iter().chain(chunks);
        let request = tokio_stream::iter(parts).map(|part| UploadLevelRequest { part: Some(part) });

        let mut levels = LevelServiceClient::new(self.channel.clone());
        let answer = levels.upload_level(self.signed(request)).await;
        bar.finish_and_clear();
        self.unpack(answer)
    }

    /// Uploads a profile's text, and returns its hash.
    pub(in crate::cli) async fn upload_profile(
        &self,
        name: &str,
        toml: String,
    ) -> anyhow::Result<String> {
        let request = self.signed(v1::UploadProfileRequest { name: name.to_owned(), toml });
        let mut profiles = ProfileServiceClient::new(self.channel.clone());
        Ok(self.unpack(profiles.upload_profile(request).await)?.hash)
    }
}
