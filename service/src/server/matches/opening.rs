//! Brings a match into memory: a new one, or one that the database has.

use std::sync::Arc;

use tracing::info;

use super::batch::{Answer, Batch, Progress};
use super::replay::Replay;
use super::roster::Roster;
use super::session::Session;
use super::stage::Stage;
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
    let setup = (batch.setup.clone())
        .ok_or_else(|| Refusal::invalid("start", "batch 1 must describe the match"))?;

    // A first batch that is refused must leave no match behind.
    Roster::default().check(&batch.events, |_| false)?;
    let mut stage = Stage::new(setup);
    let names = batch.profiles().chain([&*stage.setup.default_profile]).collect();
    let profiles = stage.look_up_profiles(store, names).await?;
    let Stage { setup, setting } = &mut stage;
    let (level_hash, is_approximate) = store.find_level(&setup.level, &setup.build).await?.unzip();
    setup.approximate_level = is_approximate == Some(true);
    setting.level = shared.levels.get(level_hash.as_deref()).await?;

    let created =
        store.create_match(&batch.match_id, setup, level_hash.as_deref(), &profiles, replica);
    let lease = created.await?.ok_or(Refusal::Fenced)?;
    info!(level_name = setup.level, build = setup.build, "opened the match");
    let claim = Claim { lease, durable_sequence: 0, checkpoint: None, profiles };
    let session = assemble(shared, stage, claim).await?;
    Ok(session.recorded(&batch.match_id, level_hash))
}

async fn resume(
    shared: &Arc<Shared>,
    match_id: &str,
    record: MatchRecord,
) -> Result<Session, Refusal> {
    let mut stage = Stage::new(record.setup);
    // A large level could take longer to load than a lease lasts, so it comes first.
    stage.setting.level = shared.levels.get(record.level_hash.as_deref()).await?;
    let claim =
        shared.store.claim_match(match_id, &shared.replica).await?.ok_or(Refusal::Fenced)?;
    let (lease, durable) = (claim.lease, claim.durable_sequence);

    let session = assemble(shared, stage, claim).await;
    match session {
        Ok(_) => info!(durable, "resumed the match"),
        // A newer replica may be able to do what this one cannot.
        Err(_) => shared.store.release_match(lease).await?,
    }
    Ok(session?.recorded(match_id, record.level_hash))
}

async fn assemble(
    shared: &Arc<Shared>,
    mut stage: Stage,
    claim: Claim,
) -> Result<Session, Refusal> {
    let Claim { lease, durable_sequence, checkpoint, profiles } = claim;
    let warnings = Vec::from_iter(stage.setting.level.is_none().then(|| no_level(&stage.setup)));
    let metrics = Arc::clone(&shared.metrics);
    let replay = shared.judges.run(move || {
        stage.adopt_profiles(profiles)?;
        Replay::new(stage, lease.started_at, checkpoint.as_ref(), metrics)
    });
    let replay = replay.await??;
    Ok(Session::new(Arc::clone(shared), lease, durable_sequence, replay, warnings))
}

fn no_level(MatchSetup { level, build, .. }: &MatchSetup) -> String {
    let cause = if level.is_empty() {
        "the match names no level".to_owned()
    } else {
        format!("level {level:?} had not been uploaded for build {build:?} when the match started")
    };
    format!("{cause}, so whatever depends on geometry is unverified")
}
