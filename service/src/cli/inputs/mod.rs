//! The files that several commands take: levels, profiles, move logs and recordings.

mod playback;
mod players;
mod recorded;

use std::fs::{File, Metadata};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use indicatif::ProgressBar;
use surefoot_formats::{
    Axes, FormatError, ImportOptions, ImportedLevel, LoggedMove, MoveLog, Recording,
};
use surefoot_judge::Profile;
use surefoot_sim::{Level, LevelError, LevelSource};

pub(super) use self::playback::{Playback, ReplayEvent};
use super::terminal;

/// How a level file's coordinates become Unreal's.
#[derive(clap::Args)]
pub(super) struct LevelSpace {
    /// The level file's axes and unit: y-up-m, unreal, unreal-obj or unreal-navmesh. OBJ needs it.
    #[arg(long, env = "SUREFOOT_AXES")]
    axes: Option<Axes>,
    /// A factor on the level's lengths, after --axes.
    #[arg(long, env = "SUREFOOT_SCALE", default_value_t = 1.0, allow_negative_numbers = true)]
    pub(super) scale: f64,
}

impl LevelSpace {
    /// Reads a level file, checks it by indexing it, and prints its warnings.
    pub(super) fn load(&self, path: &Path) -> anyhow::Result<LoadedLevel> {
        let spinner = terminal::spinner("Reading the level");
        let read = surefoot_formats::read_level(path, &ImportOptions::new(self.axes, self.scale))?;
        let loaded = LoadedLevel::new(read).with_context(|| path.display().to_string())?;
        spinner.finish_and_clear();

        for warning in &loaded.warnings {
            terminal::warn(format_args!("{}: {warning}", path.display()));
        }
        Ok(loaded)
    }
}

pub(super) struct LoadedLevel {
    pub(super) source: LevelSource,
    pub(super) level: Arc<Level>,
    pub(super) warnings: Vec<String>,
    pub(super) axes: Axes,
    pub(super) is_approximate: bool,
}

impl LoadedLevel {
    fn new(read: ImportedLevel) -> Result<Self, LevelError> {
        let level = Arc::new(Level::new(&read.source)?);
        let ImportedLevel { source, warnings, axes, is_approximate, .. } = read;
        Ok(Self { source, level, warnings, axes, is_approximate })
    }
}

/// A file of moves, and the profile to replay it with.
#[derive(clap::Args)]
pub(super) struct Replay {
    /// The character's settings: a TOML file, or the built-in stock, third-person or parkour.
    /// The default is stock, or a recording's own.
    #[arg(long, env = "SUREFOOT_PROFILE")]
    profile: Option<PathBuf>,
    /// The moves: a log in CSV or JSON Lines, or for check and calibrate a recording. Use - for
    /// standard input.
    moves: PathBuf,
}

/// A file of moves, told by its first bytes.
enum Moves {
    Log(MoveLog<'static>),
    Recording(Box<Recording<Box<dyn Read>>>),
}

impl Replay {
    pub(super) fn profile(&self) -> Result<Profile, FormatError> {
        load_profile(self.profile.as_deref().unwrap_or(Path::new("stock")))
    }

    /// Whether a recording's own profiles give way to the one that was named.
    pub(super) fn replaces_profiles(&self) -> bool {
        self.profile.is_some()
    }

    pub(super) fn log_name(&self) -> String {
        if self.is_piped() { "standard input".to_owned() } else { self.moves.display().to_string() }
    }

    /// The files that it reads.
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.profile.as_deref().into_iter().chain([self.moves.as_path()])
    }

    /// Visits each move of a log, and returns warnings about it.
    pub(super) fn for_each_move(
        &self,
        profile: &Profile,
        visit: impl FnMut(LoggedMove<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<Vec<String>> {
        let Moves::Log(log) = self.open(&ProgressBar::hidden())? else {
            bail!(
                "{}: this is a recording, which only check and calibrate read; give a move log",
                self.log_name()
            );
        };
        let warnings = log.for_each(profile.settings(), visit)?;
        Ok(warnings.iter().map(|warning| format!("{}: {warning}", self.log_name())).collect())
    }

    /// A pipe cannot be read twice, so the bytes that were looked at are put back in front.
    /// `read` counts the bytes, out of the file's if that is known.
    fn open(&self, read: &ProgressBar) -> anyhow::Result<Moves> {
        let name = self.log_name();
        let unreadable = |error: std::io::Error| match error.kind() {
            std::io::ErrorKind::NotFound => {
                anyhow::anyhow!("{name}: there is no such file; check the path")
            }
            _ => anyhow::anyhow!("{name}: cannot read it: {error}"),
        };
        let mut input: Box<dyn Read> = if self.is_piped() {
            Box::new(std::io::stdin())
        } else {
            let file = File::open(&self.moves).map_err(unreadable)?;
            if let Some(facts) = file.metadata().ok().filter(Metadata::is_file) {
                read.set_length(facts.len());
            }
            Box::new(read.wrap_read(file))
        };
        let mut head = Vec::new();
        let mut signature = input.by_ref().take(Recording::SIGNATURE_LENGTH as u64);
        signature.read_to_end(&mut head).map_err(unreadable)?;

        let is_recording = Recording::recognises(&head);
        let whole: Box<dyn Read> = Box::new(Cursor::new(head).chain(input));
        Ok(if is_recording {
            Moves::Recording(Box::new(Recording::new(whole, Path::new(&name))))
        } else {
            Moves::Log(MoveLog::new(name, whole))
        })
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
