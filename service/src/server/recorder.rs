//! Writes each match's stream to a file, on a thread that no verdict waits for.
//!
//! One queue serves every match, so a match that resumes finds its file as it left it.

use std::collections::{HashMap, HashSet};
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, thread};

use anyhow::{Context, ensure};
use prometheus_client::metrics::counter::Counter;
use sha2::{Digest, Sha256};
use surefoot_formats::RecordingWriter;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
use tracing::warn;

use super::store::Store;
use super::time::Time;

/// Bytes of batches, as encoded, that may wait for the disk.
const BACKLOG_BYTES: usize = 64 << 20;

/// Files open at once. Many systems allow a process 1,024, and connections need the rest.
const OPEN_FILES: usize = 256;

/// Characters of a match's id that go into its file's name.
const NAME_CHARS: usize = 64;

enum Job {
    Open { path: Arc<Path>, level_hash: Option<String> },
    Write { path: Arc<Path>, take: Take, _room: OwnedSemaphorePermit },
    Close(Arc<Path>),
    Flush(oneshot::Sender<()>),
}

/// A batch, and the names and texts of the profiles that it is the first to need.
struct Take {
    profiles: Vec<(String, String)>,
    sequence: u64,
    encoded: Arc<Vec<u8>>,
}

#[derive(Clone)]
pub(super) struct Recorder {
    directory: Arc<Path>,
    jobs: mpsc::UnboundedSender<Job>,
    room: Arc<Semaphore>,
    failures: Counter,
}

/// Makes the directory, for its owner alone, since recordings name players.
pub(super) fn prepare(directory: &Path) -> anyhow::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(directory).with_context(|| {
        format!(
            "cannot record into {} (choose another directory with --record)",
            directory.display()
        )
    })
}

impl Recorder {
    pub(super) fn start(directory: &Path, store: Store, failures: Counter) -> anyhow::Result<Self> {
        let (jobs, queue) = mpsc::unbounded_channel();
        let (runtime, files) = (Handle::current(), HashMap::new());
        let scribe = Scribe { store, runtime, files, failures: failures.clone() };
        let thread = thread::Builder::new().name("recorder".into());
        thread.spawn(move || scribe.run(queue)).context("cannot start the recorder's thread")?;
        let room = Arc::new(Semaphore::new(BACKLOG_BYTES));
        Ok(Self { directory: directory.into(), jobs, room, failures })
    }

    /// Starts a match's recording, or carries it on.
    pub(super) fn open(
        &self,
        match_id: &str,
        started_at: Time,
        level_hash: Option<String>,
    ) -> MatchRecorder {
        let path: Arc<Path> = self.directory.join(file_name(match_id, started_at)).into();
        self.send(Job::Open { path: Arc::clone(&path), level_hash });
        MatchRecorder { recorder: self.clone(), path, profiles: HashSet::new(), has_stopped: false }
    }

    /// Waits until all that is queued has been written.
    pub(super) async fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        self.send(Job::Flush(done));
        let _ = flushed.await;
    }

    fn send(&self, job: Job) {
        // The thread ends only once every sender has gone.
        let _ = self.jobs.send(job);
    }
}

/// One match's recording, which is closed when this is dropped.
pub(super) struct MatchRecorder {
    recorder: Recorder,
    path: Arc<Path>,
    /// The profiles that have been queued.
    profiles: HashSet<String>,
    has_stopped: bool,
}

impl MatchRecorder {
    /// Queues a batch that has been accepted, after those of its `profiles` that are new.
    pub(super) fn record<'a>(
        &mut self,
        sequence: u64,
        encoded: Arc<Vec<u8>>,
        profiles: impl Iterator<Item = &'a str>,
        text_of: impl Fn(&str) -> Option<String>,
    ) {
        if self.has_stopped {
            return;
        }
        let bytes = u32::try_from(encoded.len()).unwrap_or(u32::MAX);
        let Ok(room) = Arc::clone(&self.recorder.room).try_acquire_many_owned(bytes) else {
            self.has_stopped = true;
            return give_up(&self.path, "the disk cannot keep up", &self.recorder.failures);
        };
        let profiles = profiles
            .filter(|&name| !self.profiles.contains(name) && self.profiles.insert(name.to_owned()))
            .filter_map(|name| Some((name.to_owned(), text_of(name)?)));
        let take = Take { profiles: profiles.collect(), sequence, encoded };
        self.recorder.send(Job::Write { path: Arc::clone(&self.path), take, _room: room });
    }
}

impl Drop for MatchRecorder {
    fn drop(&mut self) {
        self.recorder.send(Job::Close(Arc::clone(&self.path)));
    }
}

/// The thread's side.
struct Scribe {
    store: Store,
    runtime: Handle,
    files: HashMap<Arc<Path>, RecordingWriter>,
    failures: Counter,
}

impl Scribe {
    fn run(mut self, mut queue: mpsc::UnboundedReceiver<Job>) {
        while let Some(job) = queue.blocking_recv() {
            let (outcome, path) = match job {
                Job::Open { path, level_hash } => (self.open(&path, level_hash), path),
                Job::Write { path, take, .. } => (self.write(&path, &take), path),
                Job::Close(path) => (self.close(&path), path),
                Job::Flush(done) => {
                    let _ = done.send(());
                    continue;
                }
            };
            if let Err(cause) = outcome {
                self.files.remove(&path);
                give_up(&path, cause, &self.failures);
            }
        }
    }

    fn open(&mut self, path: &Arc<Path>, level_hash: Option<String>) -> anyhow::Result<()> {
        ensure!(self.files.len() < OPEN_FILES, "{OPEN_FILES} matches are being recorded already");
        let mut file = RecordingWriter::append(path)?;
        if let Some(hash) = level_hash.filter(|_| !file.has_level()) {
            file.level(&self.runtime.block_on(self.store.level_content(&hash))?)?;
        }
        self.files.insert(Arc::clone(path), file);
        Ok(())
    }

    fn write(&mut self, path: &Path, take: &Take) -> anyhow::Result<()> {
        let Some(file) = self.files.get_mut(path) else { return Ok(()) };
        if take.sequence > file.sequence() + 1 {
            let (from, to) = (file.sequence() + 1, take.sequence - 1);
            warn!(?path, from, to, "the recording lacks batches that were judged without it");
        }
        take.profiles.iter().try_for_each(|(name, text)| file.profile(name, text))?;
        Ok(file.encoded_batch(&take.encoded)?)
    }

    fn close(&mut self, path: &Path) -> anyhow::Result<()> {
        Ok(self.files.remove(path).map_or(Ok(()), |file| file.sync())?)
    }
}

fn give_up(path: &Path, cause: impl fmt::Display, failures: &Counter) {
    failures.inc();
    warn!(?path, %cause, "stopped recording the match; it is still being judged");
}

/// A name that sorts by time and is safe anywhere. The hash tells apart ids that look alike in it.
fn file_name(match_id: &str, started_at: Time) -> PathBuf {
    let start = jiff::Timestamp::from_second(started_at.to_proto().seconds).unwrap_or_default();
    let safe = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let id: String = match_id.chars().take(NAME_CHARS).map(safe).collect();
    let hash = hex::encode(&Sha256::digest(match_id)[..8]);
    format!("{}-{id}-{hash}.sfrec", start.strftime("%Y%m%dT%H%M%SZ")).into()
}
