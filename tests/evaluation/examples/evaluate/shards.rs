//! Runs shards on every core, and keeps each one's result in a file.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use anyhow::{Context, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) struct Shards {
    folder: PathBuf,
    only: Vec<u32>,
}

impl Shards {
    /// Each build of the program has a folder of its own, so that no result outlives its judge.
    pub(crate) fn open(dir: &Path, seed: u32, only: Vec<u32>) -> anyhow::Result<Self> {
        let mut build = DefaultHasher::new();
        build.write(&fs::read(std::env::current_exe()?)?);
        let folder = dir.join(format!("seed-{seed}-build-{:016x}", build.finish()));
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        eprintln!("Shards are kept in {}", folder.display());
        Ok(Self { folder, only })
    }

    pub(crate) fn run<T>(
        &self,
        part: &str,
        count: u32,
        play: impl Fn(u32) -> anyhow::Result<T> + Sync,
    ) -> anyhow::Result<Vec<T>>
    where
        T: Serialize + DeserializeOwned,
    {
        let shards = if self.only.is_empty() { (0..count).collect() } else { self.only.clone() };
        let path = |nth| self.folder.join(format!("{part}-{nth}.json"));
        let read = |nth| anyhow::Ok(serde_json::from_slice::<T>(&fs::read(path(nth))?)?);
        let next = AtomicUsize::new(0);
        let work = || loop {
            let place = next.fetch_add(1, Ordering::Relaxed);
            let Some(&nth) = shards.get(place) else { return anyhow::Ok(()) };
            // One that was cut off while it was written is played again.
            if !self.only.is_empty() || read(nth).is_err() {
                fs::write(path(nth), serde_json::to_vec(&play(nth)?)?)?;
            }
            if (place + 1).is_multiple_of(100) {
                eprintln!("{part}: {} of {}", place + 1, shards.len());
            }
        };
        thread::scope(|scope| {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().map_err(|_| anyhow!("a shard panicked"))?)
        })?;
        shards.into_iter().map(read).collect()
    }
}
