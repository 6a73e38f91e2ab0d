//! Sets a match of bots up, and streams it to the service.

use std::path::Path;
use std::sync::Arc;

use anyhow::ensure;
use surefoot_bots::{Entrant, Match, Plan};
use surefoot_formats::{canonical_profile, encode_level};
use surefoot_judge::Profile;
use surefoot_proto::v1::MoveBatch;
use surefoot_sim::Level;

use super::streaming::{on_build, stream};
use crate::cli::client::Client;
use crate::cli::inputs::{LevelSpace, default_name};
use crate::cli::terminal;

/// A match that is ready to be played.
pub(super) struct Fixture {
    plan: Plan,
    batches: Vec<MoveBatch>,
    roster: Vec<Entrant>,
    /// The level in its binary form.
    level: Vec<u8>,
}

/// A match that is wholly in the database.
pub(super) struct Played {
    pub(super) plan: Plan,
    pub(super) roster: Vec<Entrant>,
}

impl Fixture {
    pub(super) fn new(file: Option<&Path>, space: &LevelSpace, seed: u64) -> anyhow::Result<Self> {
        let (name, source, level) = match file {
            Some(path) => {
                let loaded = space.load(path)?;
                (default_name(path), loaded.source, loaded.level)
            }
            None => {
                let arena = surefoot_bots::arena();
                let level = Arc::new(Level::new(&arena)?);
                ("arena".to_owned(), arena, level)
            }
        };

        // The prefixes keep the demo apart from a real game that uses the same database.
        let mut plan = Plan::new(level);
        plan.match_id = jiff::Timestamp::now().strftime("demo-%Y%m%d-%H%M%S%.3f").to_string();
        plan.level_name = format!("demo-{name}");
        plan.profile_name = "demo-bots".to_owned();
        plan.player_prefix = "bot-".to_owned();
        plan.seed = seed;

        // Only the match itself shows who finds a chance to cheat.
        let _spinner = terminal::spinner("Playing a match of bots");
        let mut game = Match::new(plan.clone())?;
        let batches = game.by_ref().collect();
        Ok(Self { plan, batches, roster: game.roster(), level: encode_level(&source)? })
    }

    /// An empty `build` is none.
    pub(super) async fn play(self, client: &Client, build: &'static str) -> anyhow::Result<Played> {
        let Self { plan, batches: game, roster, level } = self;
        // The bots play on these very meshes.
        client.upload_level(&plan.level_name, "", level, false).await?;
        for (name, settings) in plan.profiles() {
            client.upload_profile(&name, canonical_profile(&Profile::new(settings)?)?).await?;
        }

        terminal::tell(format_args!(
            "Streaming {} s of play by {} bots on {:?}",
            plan.seconds,
            roster.len(),
            plan.level_name
        ));
        let batches = game.len() as u64;
        let bar = terminal::progress("Playing", batches);
        let durable = stream(client, game.into_iter().map(on_build(build)), |result| {
            for warning in &result.warnings {
                bar.suspend(|| terminal::warn(warning));
            }
            bar.set_position(result.sequence);
        })
        .await?;
        ensure!(durable == batches, "the stream ended with {durable} of {batches} batches stored");
        Ok(Played { plan, roster })
    }
}
