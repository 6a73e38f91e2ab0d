//! Levels in memory, shared by the matches that play them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use surefoot_formats::{
    ImportOptions, LevelFormat, decode_level, encode_level, level_hash, parse_level,
};
use surefoot_sim::{Bounds, Level};
use tokio::sync::OnceCell;

use super::error::Refusal;
use super::limits;
use super::store::Store;
use super::workers::Workers;

/// Levels read at one time. They have threads of their own, so that a large one delays no verdict.
const READERS: usize = 2;

/// A level file, and how to read it.
pub(super) struct LevelFile {
    pub(super) bytes: Vec<u8>,
    pub(super) format: LevelFormat,
    pub(super) options: ImportOptions,
    /// As its uploader says. The file may show it too.
    pub(super) is_approximate: bool,
}

pub(super) struct StoredLevel {
    pub(super) hash: String,
    pub(super) triangles: u64,
    pub(super) instances: usize,
    pub(super) bounds: Bounds,
    pub(super) warnings: Vec<String>,
    pub(super) is_approximate: bool,
}

pub(super) struct Levels {
    store: Store,
    readers: Workers,
    by_hash: Mutex<HashMap<String, Entry>>,
}

#[derive(Default)]
struct Entry {
    /// Matches that start together wait here for a single load.
    level: Arc<OnceCell<Arc<Level>>>,
    was_unused: bool,
}

impl Levels {
    pub(super) fn new(store: Store) -> Self {
        let readers = Workers::new(READERS, "the level could not be read");
        Self { store, readers, by_hash: Mutex::default() }
    }

    /// Imports a file, and makes it what `name` means for `build`.
    pub(super) async fn put(
        &self,
        name: &str,
        build: &str,
        file: LevelFile,
    ) -> Result<StoredLevel, Refusal> {
        let (stored, encoded) = self.readers.run(move || import(file)).await??;
        self.store.put_level(name, build, (&stored.hash, stored.is_approximate), &encoded).await?;
        Ok(stored)
    }

    /// The level with this hash, for a match that has one.
    pub(super) async fn get(&self, hash: Option<&str>) -> Result<Option<Arc<Level>>, Refusal> {
        let Some(hash) = hash else { return Ok(None) };
        self.cell(hash).get_or_try_init(|| self.load(hash)).await.cloned().map(Some)
    }

    /// The level with this hash, which is not kept in memory unless it is there already.
    pub(super) async fn get_once(&self, hash: &str) -> Result<Arc<Level>, Refusal> {
        let resident = self.by_hash().get(hash).and_then(|entry| entry.level.get().cloned());
        match resident {
            Some(level) => Ok(level),
            None => self.load(hash).await,
        }
    }

    async fn load(&self, hash: &str) -> Result<Arc<Level>, Refusal> {
        let encoded = self.store.level_content(hash).await?;
        let level = self.readers.run(move || {
            let source = decode_level(&encoded)?;
            drop(encoded);
            anyhow::Ok(Level::new(&source)?)
        });
        let level = level.await?;
        level.map(Arc::new).map_err(|error| Refusal::fault("a stored level is unusable", error))
    }

    /// Frees the levels that no match has used since the previous call.
    pub(super) fn sweep(&self) {
        self.by_hash().retain(|_, entry| {
            let is_unused = Arc::strong_count(&entry.level) == 1
                && entry.level.get().is_none_or(|level| Arc::strong_count(level) == 1);
            let was_unused = std::mem::replace(&mut entry.was_unused, is_unused);
            !(is_unused && was_unused)
        });
    }

    fn cell(&self, hash: &str) -> Arc<OnceCell<Arc<Level>>> {
        let mut by_hash = self.by_hash();
        let entry = by_hash.entry(hash.to_owned()).or_default();
        entry.was_unused = false;
        Arc::clone(&entry.level)
    }

    fn by_hash(&self) -> MutexGuard<'_, HashMap<String, Entry>> {
        self.by_hash.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The level in a file, and its canonical bytes.
fn import(
    LevelFile { bytes, format, options, mut is_approximate }: LevelFile,
) -> Result<(StoredLevel, Vec<u8>), Refusal> {
    // Each form of a huge level takes hundreds of megabytes, so only two are held at a time.
    let read = || {
        let imported = parse_level(&bytes, format, &options)?;
        drop(bytes);
        is_approximate |= imported.is_approximate;
        let level = Level::new(&imported.source)?;
        let facts = (level.triangle_count(), level.instance_count(), level.bounds());
        drop(level);
        anyhow::Ok((facts, encode_level(&imported.source)?, imported.warnings))
    };
    let ((triangles, instances, bounds), encoded, warnings) =
        read().map_err(|error| Refusal::invalid("the level file", error))?;
    if encoded.len() > limits::STORED_LEVEL_BYTES {
        return Err(Refusal::over_limit("bytes in a converted level", limits::STORED_LEVEL_BYTES));
    }
    Ok((
        StoredLevel {
            hash: level_hash(&encoded),
            triangles,
            instances,
            bounds,
            warnings,
            is_approximate,
        },
        encoded,
    ))
}
