//! `surefoot simulate`.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use surefoot_audit::parts::counted;
use surefoot_judge::ClientMove;
use surefoot_sim::{DVec3, Mode, MoveClock, State, Surroundings, is_in_world};

use super::clock_doubts::ClockDoubts;
use super::inputs::{LevelSpace, Replay};
use super::{Outcome, terminal};

#[derive(clap::Args)]
#[command(after_help = "\
Prints CSV with a row for each move: timestamp,x,y,z,vx,vy,vz,mode.

Examples:
  surefoot simulate --level arena.glb --start=0,0,90.15 moves.csv
  surefoot simulate --level map.json --start=-50,0,900 --mode falling moves.jsonl > path.csv")]
pub(super) struct Options {
    /// The level: glTF, GLB, OBJ, native JSON or .sflevel.
    #[arg(long, env = "SUREFOOT_LEVEL", value_name = "FILE")]
    level: PathBuf,
    #[command(flatten)]
    space: LevelSpace,
    /// Where the capsule's centre starts, at rest, in cm.
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = location)]
    start: DVec3,
    /// The mode that it starts in. In water it swims.
    #[arg(long, value_enum, default_value = "walking", ignore_case = true)]
    mode: StartMode,
    #[command(flatten)]
    replay: Replay,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StartMode {
    Walking,
    Falling,
    Flying,
    #[value(name = "nav_walking")]
    NavWalking,
}

fn location(text: &str) -> Result<DVec3, &'static str> {
    let numbers: Result<Vec<f64>, _> = text.split(',').map(|part| part.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[x, y, z]) if is_in_world(DVec3::new(x, y, z)) => Ok(DVec3::new(x, y, z)),
        _ => Err("give three numbers within the world, such as 0,0,90.15"),
    }
}

struct Pawn {
    surroundings: Surroundings,
    state: State,
    clock: MoveClock,
    doubts: ClockDoubts,
}

pub(super) fn run(options: &Options) -> anyhow::Result<Outcome> {
    // The readers have an error type of their own, so a bare I/O error comes from writing.
    simulate(options).or_else(|error| terminal::forgive_closed_pipe(error.downcast()?))?;
    Ok(Outcome::Done)
}

fn simulate(options: &Options) -> anyhow::Result<()> {
    let profile = options.replay.profile()?;
    let character = profile.character();
    let level = options.space.load(&options.level)?.level;
    let spawn = || {
        let mode = match options.mode {
            StartMode::Walking => Mode::Walking,
            StartMode::Falling => Mode::Falling,
            StartMode::Flying => Mode::Flying,
            StartMode::NavWalking => Mode::NavWalking,
        };
        let mut surroundings = Surroundings::new(level.clone());
        let state = character.spawn(&mut surroundings, options.start, mode);
        Pawn { surroundings, state, clock: MoveClock::default(), doubts: ClockDoubts::default() }
    };

    let log = options.replay.log_name();
    let mut out = BufWriter::new(io::stdout().lock());
    let mut pawns = HashMap::new();
    let (mut rejected, mut first_rejection) = (0, None);
    let warnings = options.replay.for_each_move(&profile, |row| {
        let step = row.client_move;
        check_numbers(&step).with_context(|| format!("{log}: line {}", row.line))?;
        if pawns.is_empty() {
            writeln!(out, "timestamp,x,y,z,vx,vy,vz,mode")?;
        }

        let pawn = pawns.entry(row.player.map(str::to_owned)).or_insert_with(spawn);
        pawn.doubts.observe(&step);
        let tick = pawn.clock.accept(step.timestamp, &profile.settings().network);
        match step.delta_time.map_or(tick.map(|tick| tick.delta), Ok) {
            Ok(dt) => {
                let Pawn { surroundings, state, .. } = pawn;
                character.step_with_data(surroundings, state, &step.input, step.custom, dt);
            }
            Err(rejection) => {
                rejected += 1;
                first_rejection.get_or_insert((row.line, rejection));
            }
        }
        Ok(write_row(&mut out, step.timestamp, &pawn.state)?)
    })?;
    out.flush()?;

    warnings.iter().for_each(terminal::warn);
    let doubts = pawns.values().filter_map(|pawn| pawn.doubts.timestamp_warning());
    BTreeSet::from_iter(doubts)
        .iter()
        .for_each(|doubt| terminal::warn(format_args!("{log}: {doubt}")));
    if let Some((line, rejection)) = first_rejection {
        terminal::warn(format_args!(
            "{log}: line {line}: {rejection}; {} with such a timestamp left the state unchanged",
            counted(rejected, "move")
        ));
    }
    if pawns.len() > 1 {
        terminal::warn(format_args!("{log}: its {} players each began at --start", pawns.len()));
    }
    Ok(())
}

/// There is no player to blame here, so a number that cannot be simulated is bad input.
fn check_numbers(step: &ClientMove<'_>) -> anyhow::Result<()> {
    let input = step.input;
    let numbers = [
        ("timestamp", step.timestamp.into()),
        ("dt", step.delta_time.map_or(0.0, f64::from)),
        ("accel_x", input.acceleration.x),
        ("accel_y", input.acceleration.y),
        ("accel_z", input.acceleration.z),
        ("yaw", input.yaw.map_or(0.0, f64::from)),
        ("pitch", input.pitch.map_or(0.0, f64::from)),
    ];
    for (column, number) in numbers {
        ensure!(
            number.is_finite(),
            "column {column:?}: {number} cannot be simulated; mend the row, or use `surefoot \
             check` to judge it"
        );
    }
    ensure!(
        step.delta_time.is_none_or(|dt| (0.0..=3600.0).contains(&dt)),
        "column \"dt\": it must not be negative or over 3600 s"
    );
    Ok(())
}

/// Each number has the fewest digits that give back all its bits.
fn write_row(out: &mut impl Write, timestamp: f32, state: &State) -> io::Result<()> {
    // Adding zero turns −0 into 0.
    let [x, y, z] = (state.location + 0.0).to_array();
    let [vx, vy, vz] = (state.velocity + 0.0).to_array();
    writeln!(out, "{timestamp},{x},{y},{z},{vx},{vy},{vz},{}", state.mode)
}
