//! Honest play that Surefoot has accused before, in recordings of a few seconds each.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail};
use surefoot_formats::{Record, Recording, decode_level, parse_profile};
use surefoot_runner::MatchConfig;
use surefoot_sim::{DAffine3, DVec3, Level, LevelSource};

use crate::Referee;

/// Where a level is when its name ends in `-far-out`, in cm. Its game keeps positions in f32.
const FAR_OUT: DVec3 = DVec3::new(7e5, 1e5, 0.0);

/// Judges each recording in `folder`, and gives it with its file's name. One that only names its
/// level is left out if that is not among `levels`.
pub fn play(
    folder: &Path,
    levels: &[(&str, LevelSource)],
) -> anyhow::Result<Vec<(String, Referee)>> {
    let mut played = Vec::new();
    for file in fs::read_dir(folder)? {
        let (file, mut level, mut profiles, mut batches) = (file?, None, Vec::new(), Vec::new());
        for record in Recording::open(&file.path())? {
            match record? {
                Record::Level(bytes) => level = Some(decode_level(&bytes)?),
                Record::Profile { name, text } => {
                    profiles.push((name, Arc::new(parse_profile(&text)?)))
                }
                Record::Batch(batch) => batches.push(batch),
                other => bail!("{other:?} is not read"),
            }
        }
        let start = batches.first().and_then(|it| it.start.clone()).context("no match starts")?;
        let Some(level) = level.or_else(|| level_named(&start.level, levels)) else { continue };
        let mut config =
            MatchConfig::new(Some(Arc::new(Level::new(&level)?)), start.reports_all_effects);
        (config.profiles, config.default_profile) = (profiles.into_iter().collect(), start.profile);
        let mut referee = Referee::of(config);
        batches.into_iter().try_for_each(|batch| referee.take(batch))?;
        played.push((file.file_name().to_string_lossy().into_owned(), referee));
    }
    Ok(played)
}

fn level_named(name: &str, levels: &[(&str, LevelSource)]) -> Option<LevelSource> {
    let (name, offset) =
        name.strip_suffix("-far-out").map_or((name, DVec3::ZERO), |it| (it, FAR_OUT));
    let mut level = levels.iter().find(|it| it.0 == name)?.1.clone();
    for instance in &mut level.instances {
        instance.transform = DAffine3::from_translation(offset) * instance.transform;
    }
    Some(level)
}
