//! One match, encoded ahead of time so that sending a copy of it costs next to nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use prost::Message;
use prost::bytes::Bytes;
use surefoot_bots::{Match, Plan};
use surefoot_formats::{Record, Recording, builtin_profile, canonical_profile, encode_level};
use surefoot_judge::Profile;
use surefoot_proto::v1::event::Kind;
use surefoot_proto::v1::{Event, Join, MatchStart, MoveBatch};
use surefoot_sim::Level;

use crate::cli::client::Client;
use crate::cli::terminal;

/// The time between batches that do not say when they were, and the longest that is kept, in seconds.
const USUAL_PAUSE: f64 = 0.1;
const LONGEST_PAUSE: f64 = 10.0;

/// On the wire this is a `MoveBatch`.
#[derive(Message)]
pub(super) struct EncodedBatch {
    #[prost(string, tag = "1")]
    match_id: String,
    #[prost(uint64, tag = "2")]
    sequence: u64,
    #[prost(message, optional, tag = "3")]
    start: Option<MatchStart>,
    #[prost(bytes = "bytes", repeated, tag = "4")]
    events: Vec<Bytes>,
    #[prost(bool, tag = "5")]
    last: bool,
}

/// One batch of the match.
pub(super) struct Take {
    /// From the first batch.
    pub(super) due: Duration,
    events: Vec<Bytes>,
    /// The joins among them, by position. Every copy has players of its own.
    joins: Vec<(usize, Event)>,
}

#[derive(Default)]
pub(super) struct Traffic {
    /// In the binary form.
    level: Option<Vec<u8>>,
    /// The text of each, by name.
    profiles: BTreeMap<String, String>,
    start: MatchStart,
    pub(super) takes: Vec<Take>,
    /// The most who are in the match at once.
    pub(super) players: u32,
    /// A copy calls its players by number, since their names may leave no room for its own.
    numbers: BTreeMap<String, usize>,
    seated: BTreeSet<u32>,
    server_time: Option<f64>,
}

/// Keeps what is uploaded from replacing a real game's level or profile.
fn set_apart(name: &str) -> String {
    if name.is_empty() { String::new() } else { format!("load-{name}") }
}

fn profile_set_apart(name: &str) -> String {
    if builtin_profile(name).is_some() { name.to_owned() } else { set_apart(name) }
}

impl Traffic {
    pub(super) fn of_bots() -> anyhow::Result<Self> {
        let _spinner = terminal::spinner("Recording a match of bots");
        let arena = surefoot_bots::arena();
        let mut plan = Plan::new(Arc::new(Level::new(&arena)?));
        (plan.honest, plan.cheats, plan.frame_rates) = (64, Vec::new(), vec![60.0]);
        plan.eventful = false;

        let mut traffic = Self { level: Some(encode_level(&arena)?), ..Self::default() };
        for (name, settings) in plan.profiles() {
            traffic.profiles.insert(name, canonical_profile(&Profile::new(settings)?)?);
        }
        Match::new(plan)?.try_for_each(|batch| traffic.add(batch))?;
        Ok(traffic)
    }

    pub(super) fn recorded(path: &Path) -> anyhow::Result<Self> {
        let (mut traffic, mut records) = (Self::default(), Recording::open(path)?);
        for record in &mut records {
            match record? {
                Record::Level(encoded) => traffic.level = Some(encoded),
                Record::Profile { name, text } => drop(traffic.profiles.insert(name, text)),
                Record::Batch(batch) => {
                    traffic.add(batch).with_context(|| path.display().to_string())?;
                }
                _ => {}
            }
        }
        records.warnings().iter().for_each(terminal::warn);
        ensure!(traffic.players > 0, "{}: nobody joins in this recording", path.display());
        Ok(traffic)
    }

    fn add(&mut self, batch: MoveBatch) -> anyhow::Result<()> {
        let expected = self.takes.len() as u64 + 1;
        ensure!(batch.sequence == expected, "batch {expected} is missing; use a whole recording");
        if let Some(start) = batch.start.filter(|_| expected == 1) {
            // A recording that brings no level is played on the service's own of that name.
            let level = if self.level.is_some() { set_apart(&start.level) } else { start.level };
            let profile = profile_set_apart(&start.profile);
            self.start = MatchStart { level, profile, ..start };
        }

        let mut joins = Vec::new();
        for (position, event) in batch.events.iter().enumerate() {
            match &event.kind {
                Some(Kind::Join(join)) => {
                    self.seated.insert(event.slot);
                    let next = self.numbers.len() + 1;
                    let number = self.numbers.entry(join.player.clone()).or_insert(next);
                    let profile = profile_set_apart(&join.profile);
                    let kind = Some(Kind::Join(Join { player: number.to_string(), profile }));
                    joins.push((position, Event { kind, ..*event }));
                }
                Some(Kind::Leave(_)) => drop(self.seated.remove(&event.slot)),
                _ => {}
            }
            self.players = self.players.max(self.seated.len() as u32);
        }

        let times = batch.events.iter().map(|it| it.server_time).filter(|it| it.is_normal());
        let latest = times.reduce(f64::max);
        let pause = latest.zip(self.server_time).map_or(USUAL_PAUSE, |(now, then)| now - then);
        let pause = Duration::from_secs_f64(pause.clamp(0.0, LONGEST_PAUSE));
        self.server_time = latest;
        let due = self.takes.last().map_or(Duration::ZERO, |last| last.due + pause);
        let events = batch.events.iter().map(|it| it.encode_to_vec().into()).collect();
        self.takes.push(Take { due, events, joins });
        Ok(())
    }

    pub(super) async fn upload(&self, client: &Client) -> anyhow::Result<()> {
        if let Some(level) = self.level.clone().filter(|_| !self.start.level.is_empty()) {
            client.upload_level(&self.start.level, &self.start.build, level, false).await?;
        }
        for (name, text) in self.profiles.iter().filter(|it| builtin_profile(it.0).is_none()) {
            client.upload_profile(&set_apart(name), text.clone()).await?;
        }
        Ok(())
    }

    /// The batch at `index` of the copy that is called `match_id`.
    pub(super) fn copy(&self, match_id: &str, index: usize, last: bool) -> EncodedBatch {
        let Take { events, joins, .. } = &self.takes[index];
        let mut events = events.clone();
        for (position, mut event) in joins.iter().cloned() {
            if let Some(Kind::Join(join)) = &mut event.kind {
                join.player = format!("{match_id}-{}", join.player);
            }
            events[position] = event.encode_to_vec().into();
        }
        let start = (index == 0).then(|| self.start.clone());
        EncodedBatch {
            match_id: match_id.to_owned(),
            sequence: index as u64 + 1,
            start,
            events,
            last,
        }
    }
}
