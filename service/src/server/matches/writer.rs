//! Writes one match to the database in the background, one transaction at a time.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::batch::Judged;
use crate::server::error::Refusal;
use crate::server::store::{
    Commit, Fenced, IncidentRow, LEASE, Lease, NoteRow, Store, StoreError, Write,
};

/// The least time between writes, so that a growing incident is not written with every batch.
const INCIDENT_PAUSE: Duration = Duration::from_millis(100);
const RETRY_PAUSE: Duration = Duration::from_millis(500);

/// Three renewals in a row can fail before the lease is lost.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(LEASE.as_secs() / 4);

pub(super) struct Writer {
    store: Store,
    lease: Lease,
    durable_sequence: u64,
    /// Incidents for the next write, by player and number.
    incidents: BTreeMap<(String, u32), IncidentRow>,
    /// Likewise for notes.
    notes: BTreeMap<(String, u32), NoteRow>,
    /// A write that is not known to have succeeded. It is repeated unchanged until it does, which
    /// lets the database tell whether it has had the commit already.
    unconfirmed: Option<Arc<Write>>,
    in_flight: Option<AbortOnDropHandle<Result<Result<(), Fenced>, StoreError>>>,
    last_finished: Instant,
}

impl Writer {
    pub(super) fn new(store: Store, lease: Lease, durable_sequence: u64) -> Self {
        Self {
            store,
            lease,
            durable_sequence,
            incidents: BTreeMap::new(),
            notes: BTreeMap::new(),
            unconfirmed: None,
            in_flight: None,
            last_finished: Instant::now(),
        }
    }

    pub(super) fn durable_sequence(&self) -> u64 {
        self.durable_sequence
    }

    pub(super) fn queued_rows(&self) -> usize {
        self.incidents.len() + self.notes.len()
    }

    pub(super) fn queue(&mut self, judged: &Judged) {
        for row in &judged.notes {
            self.notes.insert((row.note.player.clone(), row.note.number), row.clone());
        }
        for row in &judged.incidents {
            self.incidents.insert((row.incident.player.clone(), row.incident.number), row.clone());
        }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.in_flight.is_some()
    }

    /// Whether every write so far has succeeded, so that the next may carry something new.
    pub(super) fn is_confirmed(&self) -> bool {
        self.unconfirmed.is_none()
    }

    /// When the next write should start, if a commit is wanted by `commit_due`.
    pub(super) fn next_due(&self, commit_due: Option<Instant>) -> Instant {
        if !self.is_confirmed() {
            return self.last_finished + RETRY_PAUSE;
        }
        let pause = if self.queued_rows() == 0 { RENEWAL_INTERVAL } else { INCIDENT_PAUSE };
        let due = self.last_finished + pause;
        commit_due.map_or(due, |commit_due| commit_due.min(due))
    }

    /// Starts the unconfirmed write again if there is one, in which case there is no `commit`.
    /// Otherwise it starts a new write, of the queued rows and `commit`, once `first` is over.
    pub(super) fn start(
        &mut self,
        commit: Option<Commit>,
        first: Option<impl Future<Output = ()> + Send + 'static>,
    ) {
        debug_assert!(!self.is_busy() && (self.is_confirmed() || commit.is_none()));
        let write = Arc::clone(self.unconfirmed.get_or_insert_with(|| {
            let incidents = mem::take(&mut self.incidents).into_values().collect();
            let notes = mem::take(&mut self.notes).into_values().collect();
            Arc::new(Write { incidents, notes, commit })
        }));
        let (store, lease) = (self.store.clone(), self.lease);
        let task = tokio::spawn(async move {
            if let Some(first) = first {
                first.await;
            }
            store.write_match(lease, &write).await
        });
        self.in_flight = Some(AbortOnDropHandle::new(task));
    }

    /// Waits for the write in flight, if any. Nothing is lost if the wait is cancelled.
    pub(super) async fn finished(&mut self) -> Result<(), Refusal> {
        let Some(task) = &mut self.in_flight else { return Ok(()) };
        let outcome = task.await;
        self.in_flight = None;
        self.last_finished = Instant::now();
        outcome.map_err(|panic| Refusal::fault("the match could not be written", panic))???;

        if let Some(commit) = self.unconfirmed.take().as_ref().and_then(|it| it.commit.as_ref()) {
            self.durable_sequence = commit.sequence;
        }
        Ok(())
    }
}
