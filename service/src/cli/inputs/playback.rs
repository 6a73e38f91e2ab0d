//! A move log or a recording, as one sequence of things that happened.

use std::path::Path;
use std::sync::Arc;

use indicatif::ProgressBar;
use surefoot_audit::parts::counted;
use surefoot_formats::MoveLog;
use surefoot_judge::{ClientMove, Effects, Profile, ServerEvent, WorldEvent};

use super::players::{Attendance, PlayerIndex};
use super::recorded::Recorded;
use super::{LevelSpace, LoadedLevel, Moves, Replay};
use crate::cli::terminal;

/// The name of whoever made a move that names no player.
const UNNAMED: &str = "player";

/// One thing that happened. A player's number counts them from 0, in order of first appearance.
pub(in crate::cli) enum ReplayEvent<'a> {
    /// A player comes in, or changes their profile. It precedes every other event of theirs.
    Join {
        number: usize,
        player: &'a str,
        /// The name of the profile that the match gave them. A log has none.
        class: Option<&'a str>,
        profile: &'a Arc<Profile>,
    },
    Leave(usize),
    Move(usize, &'a ClientMove<'a>),
    Server(usize, &'a ServerEvent),
    World(&'a WorldEvent),
}

/// What is done with each event. An error ends the playback.
pub(super) trait Visit: FnMut(ReplayEvent<'_>) -> anyhow::Result<()> {}

impl<F: FnMut(ReplayEvent<'_>) -> anyhow::Result<()>> Visit for F {}

/// A file of moves that has been read as far as its first move.
pub(in crate::cli) struct Playback {
    name: String,
    source: Source,
    read: ProgressBar,
}

enum Source {
    Log(MoveLog<'static>, Arc<Profile>),
    Recording(Box<Recorded>),
}

impl Playback {
    pub(in crate::cli) fn open(replay: &Replay) -> anyhow::Result<Self> {
        let (name, profile) = (replay.log_name(), Arc::new(replay.profile()?));
        let read = ProgressBar::hidden();
        let source = match replay.open(&read)? {
            Moves::Log(log) => Source::Log(log, profile),
            Moves::Recording(recording) => {
                let chosen = replay.replaces_profiles().then_some(profile);
                Source::Recording(Box::new(Recorded::open(*recording, &name, chosen)?))
            }
        };
        Ok(Self { name, source, read })
    }

    /// Makes `--profile` apply to one class of a recording.
    pub(in crate::cli) fn replace_only(&mut self, class: &str) -> anyhow::Result<()> {
        let Source::Recording(recorded) = &mut self.source else {
            anyhow::bail!("{}: a move log has no classes; leave out --only-class", self.name);
        };
        recorded.replace_only(class);
        Ok(())
    }

    /// What the match declared. A log does not say.
    pub(in crate::cli) fn effects(&self) -> Option<Effects> {
        match &self.source {
            Source::Log(..) => None,
            Source::Recording(recorded) => Some(recorded.effects()),
        }
    }

    /// The level in `file`, or else the recording's own.
    pub(in crate::cli) fn level(
        &mut self,
        file: Option<&Path>,
        space: &LevelSpace,
    ) -> anyhow::Result<Option<LoadedLevel>> {
        match (file, &mut self.source) {
            (Some(path), _) => space.load(path).map(Some),
            (None, Source::Recording(recorded)) => recorded.take_level(),
            (None, Source::Log(..)) => Ok(None),
        }
    }

    /// Visits each event in constant memory, and returns warnings about the file.
    pub(in crate::cli) fn play(
        self,
        doing: &'static str,
        visit: impl FnMut(ReplayEvent<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<Vec<String>> {
        let _bar = terminal::show(self.read, doing);
        let warnings = match self.source {
            Source::Log(log, profile) => play_log(log, &profile, visit)?,
            Source::Recording(recorded) => recorded.play(visit)?,
        };
        Ok(warnings.iter().map(|warning| format!("{}: {warning}", self.name)).collect())
    }
}

fn play_log(
    log: MoveLog<'_>,
    profile: &Arc<Profile>,
    mut visit: impl Visit,
) -> anyhow::Result<Vec<String>> {
    let (mut players, mut attendance) = (PlayerIndex::default(), Attendance::new());
    let mut warnings = log.for_each(profile.settings(), |row| {
        let player = row.player.unwrap_or(UNNAMED);
        let number = players.number(player);
        if attendance.arrives(number) {
            visit(ReplayEvent::Join { number, player, class: None, profile })?;
        }
        visit(ReplayEvent::Move(number, &row.client_move))?;
        attendance.departures().into_iter().try_for_each(|gone| visit(ReplayEvent::Leave(gone)))
    })?;
    warnings.extend((attendance.returns > 0).then(|| {
        format!(
            "{}, a player began afresh after a long silence, so the way there was not checked; \
             give each match a log of its own",
            counted(attendance.returns, "time")
        )
    }));
    Ok(warnings)
}
