//! Brings a match into memory: a new one, or one that the database has.

use std::sync::Arc;

use surefoot_runner::{MatchConfig, Runner};
use tracing::info;

use super::batch::{Answer, Batch, Progress};
use super::replay::Replay;
use super::session::Session;
use super::{checkpoint, profiles};
use crate::server::Shared;
use crate::server::error::Refusal;
use crate::server::store::{Claim, MatchRecord, MatchSetup};

pub(super) enum Opening {
    /// The batch is the match's next, and here is the match.
    Opened(Box<Session>),
    /// The batch needs no judge, so the match was left where it is.
    Answered(Answer),
}

pub(super) async fn open(shared: &Arc<Shared>, batch: &Batch) -> Result<Opening, Refusal> {
    // A stream's other matches wait behind this answer, so it must not wait for a timeout.
    if shared.store.is_away() {
        return Err(Refusal::CannotOpen);
    }
    let record = shared.store.find_match(&batch.match_id, &shared.replica).await?;
    if let Some(record) = &record {
        batch.caller.check_sender(record.setup.sender.as_deref())?;
    }
    let progress = match &record {
        None => Progress::default(),
        Some(MatchRecord { held_at: Some(address), .. }) => {
            return Err(Refusal::OwnedElsewhere(address.clone()));
        }
        Some(MatchRecord { durable_sequence, closed, .. }) => {
            Progress { judged: *durable_sequence, durable: *durable_sequence, closed: *closed }
        }
    };
    if let Some(outcome) = progress.preempt(batch.sequence) {
        return outcome.map(Opening::Answered);
    }
    let session = match record {
        None => create(shared, batch).await?,
        Some(record) => resume(shared, &batch.match_id, record).await?,
    };
    Ok(Opening::Opened(Box::new(session)))
}

async fn create(shared: &Arc<Shared>, batch: &Batch) -> Result<Session, Refusal> {
    let Shared { store, replica, .. } = &**shared;
    let mut setup = (batch.setup.clone())
        .ok_or_else(|| Refusal::invalid("start", "batch 1 must describe the match"))?;

    // A first batch that is refused must leave no match behind.
    let mut config = config_of(&setup);
    batch.check(&Runner::new(config.clone()))?;
    let names = batch.profiles().chain([&*setup.default_profile]).collect();
    let profiles = profiles::look_up(&config, store, names).await?;
    let (level_hash, is_approximate) = store.find_level(&setup.level, &setup.build).await?.unzip();
    setup.approximate_level = is_approximate == Some(true);
    config.level = shared.levels.get(level_hash.as_deref()).await?;

    let created =
        store.create_match(&batch.match_id, &setup, level_hash.as_deref(), &profiles, replica);
    let lease = created.await?.ok_or(Refusal::Fenced)?;
    info!(level_name = setup.level, build = setup.build, "opened the match");
    let claim = Claim { lease, durable_sequence: 0, checkpoint: None, profiles };
    let session = assemble(shared, setup, config, claim).await?;
    Ok(session.recorded(&batch.match_id, level_hash))
}

async fn resume(
    shared: &Arc<Shared>,
    match_id: &str,
    record: MatchRecord,
) -> Result<Session, Refusal> {
    let mut config = config_of(&record.setup);
    // A large level could take longer to load than a lease lasts, so it comes first.
    config.level = shared.levels.get(record.level_hash.as_deref()).await?;
    let claim =
        shared.store.claim_match(match_id, &shared.replica).await?.ok_or(Refusal::Fenced)?;
    let (lease, durable) = (claim.lease, claim.durable_sequence);

    let session = assemble(shared, record.setup, config, claim).await;
    match session {
        Ok(_) => info!(durable, "resumed the match"),
        // A newer replica may be able to do what this one cannot.
        Err(_) => shared.store.release_match(lease).await?,
    }
    Ok(session?.recorded(match_id, record.level_hash))
}

async fn assemble(
    shared: &Arc<Shared>,
    setup: MatchSetup,
    mut config: MatchConfig,
    claim: Claim,
) -> Result<Session, Refusal> {
    let Claim { lease, durable_sequence, checkpoint, profiles } = claim;
    let warnings = Vec::from_iter(config.level.is_none().then(|| no_level(&setup)));
    let metrics = Arc::clone(&shared.metrics);
    let replay = shared.judges.run(move || {
        profiles::adopt(&mut config.profiles, profiles)?;
        let runner = match &checkpoint {
            Some(stored) => checkpoint::restore(config, stored)?,
            None => Runner::new(config),
        };
        Ok::<_, Refusal>(Replay::new(setup, runner, lease.started_at, metrics))
    });
    let replay = replay.await??;
    Ok(Session::new(Arc::clone(shared), lease, durable_sequence, replay, warnings))
}

/// With no level or pinned profile yet.
fn config_of(setup: &MatchSetup) -> MatchConfig {
    let mut config = MatchConfig::new(None, setup.reports_all_effects);
    config.default_profile.clone_from(&setup.default_profile);
    config
}

fn no_level(MatchSetup { level, build, .. }: &MatchSetup) -> String {
    let cause = if level.is_empty() {
        "the match names no level".to_owned()
    } else {
        format!("level {level:?} had not been uploaded for build {build:?} when the match started")
    };
    format!("{cause}, so whatever depends on geometry is unverified")
}
