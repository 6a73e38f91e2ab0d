//! `surefoot calibrate`.

mod placement;
mod results;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use surefoot_calibrate::{Play, Sample};
use surefoot_formats::canonical_profile;
use surefoot_judge::Profile;

use self::results::{Class, Results};
use super::Outcome;
use super::clock_doubts::ClockDoubts;
use super::inputs::{LevelSpace, Playback, Replay, ReplayEvent};
use super::terminal::{self, Output};

/// The class of every player in a move log.
const ONLY_CLASS: &str = "";

#[derive(clap::Args)]
#[command(after_help = "\
The play must be honest: whatever it shows is taken for the game's own physics.

Examples:
  surefoot calibrate moves.csv
  surefoot calibrate --level dungeon.obj --axes y-up-m --output hero.toml moves.csv
  surefoot calibrate --class scout --json match.sfrec")]
pub(super) struct Options {
    /// The level: glTF, GLB, OBJ, native JSON or .sflevel. The default is a recording's own. With
    /// none, the capsule and the collision are not looked at.
    #[arg(long, env = "SUREFOOT_LEVEL", value_name = "FILE")]
    level: Option<PathBuf>,
    #[command(flatten)]
    space: LevelSpace,
    /// In a recording, the name of the profile whose players to look at. The default is the one
    /// with the most moves.
    #[arg(long, env = "SUREFOOT_CLASS", value_name = "NAME")]
    class: Option<String>,
    #[command(flatten)]
    replay: Replay,
    /// Write the proposed profile to this file.
    #[arg(long = "output", env = "SUREFOOT_OUTPUT", value_name = "FILE")]
    destination: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(options: &Options) -> anyhow::Result<Outcome> {
    if let Some(destination) = &options.destination {
        spare_inputs(destination, options)?;
    }
    let mut playback = Playback::open(&options.replay)?;
    let given = playback.level(options.level.as_deref(), &options.space)?;
    let play = gather(playback, Play::new(given.as_ref().map(|it| it.level.clone())))?;
    let (sample, class, classes) =
        choose(play, options).with_context(|| options.replay.log_name())?;

    let spinner = terminal::spinner("Fitting");
    let (level_fit, moved) = match &given {
        Some(given) => placement::review(&sample, given, options)?,
        None => (None, None),
    };
    let given = given.map(|loaded| loaded.level);
    let found =
        surefoot_calibrate::calibrate(&sample, given.as_ref(), moved.as_ref().or(given.as_ref()))?;
    let profile = canonical_profile(&Profile::new(found.settings.clone())?)?;
    spinner.finish_and_clear();

    if let Some(path) = &options.destination {
        std::fs::write(path, &profile).map_err(|error| {
            anyhow::anyhow!("{}: cannot write it: {error}; give another --output", path.display())
        })?;
        terminal::tell(format_args!("wrote the proposed profile to {}", path.display()));
    }
    let (claims, has_level) = (sample.claim_count(), given.is_some());
    options.output.print(&Results {
        class,
        classes,
        claims,
        has_level,
        level_fit,
        found,
        profile,
    })?;
    Ok(Outcome::Done)
}

/// The proposal has none of a profile's comments, and a log may be the only copy.
fn spare_inputs(destination: &Path, options: &Options) -> anyhow::Result<()> {
    let Ok(real) = destination.canonicalize() else { return Ok(()) };
    let mut inputs = options.replay.paths().chain(options.level.as_deref());
    ensure!(
        !inputs.any(|input| input.canonicalize().is_ok_and(|it| it == real)),
        "{}: this is one of the inputs, and would be overwritten; give another --output",
        destination.display()
    );
    Ok(())
}

fn gather(playback: Playback, mut play: Play) -> anyhow::Result<Play> {
    let mut first_clock = ClockDoubts::default();
    let warnings = playback.play("Reading moves", |event| {
        match event {
            ReplayEvent::Join { number, class, profile, .. } => {
                play.join(number, class.unwrap_or(ONLY_CLASS), profile)
            }
            ReplayEvent::Leave(number) => play.leave(number),
            ReplayEvent::Move(number, client_move) => {
                if number == 0 {
                    first_clock.observe(client_move);
                }
                play.client_move(number, client_move);
            }
            ReplayEvent::Server(number, event) => play.server_event(number, event),
            ReplayEvent::World(event) => play.world_event(event),
        }
        Ok(())
    })?;
    warnings.iter().for_each(terminal::warn);
    first_clock.timestamp_warning().into_iter().for_each(terminal::warn);
    Ok(play)
}

/// The play of one class, its name if it has one, and all the classes that have names.
fn choose(play: Play, options: &Options) -> anyhow::Result<(Sample, Option<String>, Vec<Class>)> {
    let all = play.classes().into_iter();
    let mut classes: Vec<_> =
        all.map(|(name, moves)| Class { name: name.to_owned(), moves }).collect();
    let busiest = classes.first().map(|class| class.name.clone());
    let name =
        options.class.clone().or(busiest).context("nobody joins; give a match with players")?;
    classes.retain(|class| class.name != ONLY_CLASS);

    let sample = play.into_sample(&name).with_context(|| match &classes[..] {
        [] => "a move log has no classes; leave out --class".to_owned(),
        some => {
            let names: Vec<_> = some.iter().map(|class| format!("{:?}", class.name)).collect();
            format!("no player has the profile {name:?}; give --class one of {}", names.join(", "))
        }
    })?;
    ensure!(
        sample.claim_count() > 0,
        "no player claims a location in four moves in a row; calibration needs x, y and z, and \
         timestamps in seconds that rise"
    );
    Ok((sample, Some(name).filter(|name| name != ONLY_CLASS), classes))
}
