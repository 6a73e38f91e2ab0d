//! The files that several commands take: levels, profiles and move logs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use surefoot_formats::{Axes, FormatError, ImportOptions, LoggedMove, MoveLog};
use surefoot_judge::Profile;
use surefoot_sim::{Level, LevelSource};

use super::terminal;

/// How a level file's coordinates become Unreal's.
#[derive(clap::Args)]
pub(super) struct LevelSpace {
    /// The level file's axes and unit: y-up-m, unreal, unreal-obj or unreal-navmesh. OBJ needs it.
    #[arg(long, env = "SUREFOOT_AXES")]
    axes: Option<Axes>,
    /// A factor on the level's lengths, after --axes.
    #[arg(long, env = "SUREFOOT_SCALE", default_value_t = 1.0, allow_negative_numbers = true)]
    scale: f64,
}

impl LevelSpace {
    /// Reads a level file, checks it by indexing it, and prints its warnings.
    pub(super) fn load(&self, path: &Path) -> anyhow::Result<LoadedLevel> {
        let spinner = terminal::spinner("Reading the level");
        let read = surefoot_formats::read_level(path, &ImportOptions::new(self.axes, self.scale))?;
        let level = Level::new(&read.source).with_context(|| path.display().to_string())?;
        spinner.finish_and_clear();

        for warning in &read.warnings {
            terminal::warn(format_args!("{}: {warning}", path.display()));
        }
        Ok(LoadedLevel { source: read.source, level: Arc::new(level), warnings: read.warnings })
    }
}

pub(super) struct LoadedLevel {
    pub(super) source: LevelSource,
    pub(super) level: Arc<Level>,
    pub(super) warnings: Vec<String>,
}

/// A move log, and the profile to replay it with.
#[derive(clap::Args)]
pub(super) struct Replay {
    /// The character's settings: a TOML file, or the built-in stock or third-person.
    #[arg(long, env = "SUREFOOT_PROFILE", default_value = "stock")]
    profile: PathBuf,
    /// The move log, in CSV or JSON Lines. Use - for standard input.
    moves: PathBuf,
}

impl Replay {
    pub(super) fn profile(&self) -> Result<Profile, FormatError> {
        load_profile(&self.profile)
    }

    pub(super) fn log_name(&self) -> String {
        if self.is_piped() { "standard input".to_owned() } else { self.moves.display().to_string() }
    }

    /// Visits each move, and returns warnings about the log.
    pub(super) fn for_each_move(
        &self,
        profile: &Profile,
        visit: impl FnMut(LoggedMove<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<Vec<String>> {
        let log = if self.is_piped() {
            MoveLog::new(self.log_name(), std::io::stdin())
        } else {
            MoveLog::open(&self.moves)?
        };
        let warnings = log.for_each(profile.settings(), visit)?;
        Ok(warnings.iter().map(|warning| format!("{}: {warning}", self.log_name())).collect())
    }

    fn is_piped(&self) -> bool {
        self.moves.as_os_str() == "-"
    }
}

/// Reads a profile by name or path. An empty file is valid, but more likely a failed export.
pub(super) fn load_profile(path: &Path) -> Result<Profile, FormatError> {
    if path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
        terminal::warn(format_args!(
            "{}: the file is empty, so it is the stock profile",
            path.display()
        ));
    }
    surefoot_formats::load_profile(path)
}

/// The name that a file's content gets in the service unless the user chooses one.
pub(super) fn default_name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
