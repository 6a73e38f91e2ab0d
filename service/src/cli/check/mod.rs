//! `surefoot check`.

mod claims;
mod results;
mod session;

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use surefoot_audit::parts::counted;
use surefoot_judge::Effects;
use surefoot_runner::MatchConfig;

use self::session::Session;
use super::Outcome;
use super::inputs::{LevelSpace, Playback, Replay, ReplayEvent};
use super::terminal::{self, Output};

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 if it finds an incident.

Examples:
  surefoot check --level arena.glb moves.csv
  surefoot check --level dungeon.obj --axes y-up-m --profile hero.toml --json moves.jsonl
  surefoot check --level arena.glb --require-verified moves.csv
  surefoot check match.sfrec
  surefoot check --profile stricter.toml match.sfrec
  surefoot check --effects unreported moves.csv")]
pub(super) struct Options {
    /// The level: glTF, GLB, OBJ, native JSON or .sflevel. The default is a recording's own.
    /// With none, what depends on geometry is unverified.
    #[arg(long, env = "SUREFOOT_LEVEL", value_name = "FILE")]
    level: Option<PathBuf>,
    #[command(flatten)]
    space: LevelSpace,
    /// Whether the file leaves out things that the server did, such as respawns and jump pads.
    /// The default is reported, or what a recording says.
    #[arg(long, env = "SUREFOOT_EFFECTS", value_enum, ignore_case = true)]
    effects: Option<EffectsChoice>,
    #[command(flatten)]
    replay: Replay,
    /// The one class of a recording that --profile is for. The default is all of them.
    #[arg(long, env = "SUREFOOT_ONLY_CLASS", value_name = "NAME", requires = "profile")]
    only_class: Option<String>,
    /// Exit with 2, not 0, if nothing is found but a player is "not verified".
    #[arg(long, env = "SUREFOOT_REQUIRE_VERIFIED", value_parser = BoolishValueParser::new())]
    require_verified: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EffectsChoice {
    /// None is left out, so a move that only an effect could explain is a violation.
    Reported,
    /// Some may be, so such a move is unverified.
    Unreported,
}

impl Options {
    /// Holds the flags against the classes that played, and may give a warning.
    fn check_classes(&self, classes: &BTreeSet<String>) -> anyhow::Result<Option<String>> {
        let names = Vec::from_iter(classes.iter().map(|it| format!("{it:?}"))).join(", ");
        if let Some(class) = &self.only_class {
            anyhow::ensure!(
                classes.contains(class),
                "nobody plays the class {class:?}; the recording has {names}"
            );
            return Ok(None);
        }
        Ok((self.replay.replaces_profiles() && classes.len() > 1).then(|| {
            format!("--profile has replaced the profiles of {names}; choose one with --only-class")
        }))
    }
}

pub(super) fn run(options: &Options) -> anyhow::Result<Outcome> {
    let mut playback = Playback::open(&options.replay)?;
    if let Some(class) = &options.only_class {
        playback.replace_only(class)?;
    }
    let level = playback.level(options.level.as_deref(), &options.space)?;
    let declared = playback.effects();
    let effects = match options.effects {
        Some(EffectsChoice::Reported) => Effects::Reported,
        Some(EffectsChoice::Unreported) => Effects::Unreported,
        None => declared.unwrap_or(Effects::Reported),
    };
    let is_approximate = level.as_ref().is_some_and(|loaded| loaded.is_approximate);
    let level = level.map(|loaded| loaded.level);
    let mut session = Session::new(MatchConfig::new(level, effects == Effects::Reported));

    let mut classes = BTreeSet::new();
    let mut warnings = playback.play("Judging moves", |event| {
        if let ReplayEvent::Join { class: Some(class), .. } = event {
            classes.insert(class.to_owned());
        }
        Ok(session.follow(event)?)
    })?;
    warnings.extend(options.check_classes(&classes)?);
    warnings.extend(session.take_warnings());
    let doubts = session.clock_doubts();
    let mut results = session.finish();
    results.mark_level(is_approximate);

    warnings.iter().for_each(terminal::warn);
    doubts.iter().for_each(|doubt| terminal::tell(format_args!("note: {doubt}")));
    if effects == Effects::Reported && declared.is_none() {
        terminal::tell(
            "note: assuming that the log leaves out no server effect, such as a respawn or a jump \
             pad; if it may, use --effects unreported",
        );
    }
    results.doubts().for_each(terminal::warn);
    options.output.print(&results)?;
    if results.summaries().any(|player| !player.incidents.is_empty()) {
        return Ok(Outcome::Found);
    }
    anyhow::ensure!(
        !options.require_verified || results.not_verified.is_empty(),
        "{}: {} could not be verified; see the warnings, or leave out --require-verified",
        options.replay.log_name(),
        counted(results.not_verified.len() as u64, "player")
    );
    Ok(Outcome::Done)
}
