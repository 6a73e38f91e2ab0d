//! `surefoot check`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use surefoot_formats::LoggedMove;
use surefoot_judge::{Effects, Judge, PlayerId, Profile};

use super::Outcome;
use super::clock_doubts::ClockDoubts;
use super::inputs::{LevelSpace, Replay};
use super::summary::{PlayerSummary, list_incidents};
use super::table::{Table, count, counted};
use super::terminal::{self, Output, one_line};

/// The name of whoever made a move that names no player.
const UNNAMED: &str = "player";
/// Findings pile up in the judge until they are taken, and taking them visits every player.
const MOVES_BETWEEN_COLLECTIONS: u64 = 4096;

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 if it finds an incident.

Examples:
  surefoot check --level arena.glb moves.csv
  surefoot check --level dungeon.obj --axes y-up-m --profile hero.toml --json moves.jsonl
  surefoot check --effects unreported moves.csv")]
pub(super) struct Options {
    /// The level: glTF, GLB, OBJ, native JSON or .sflevel. Without it, what depends on geometry is
    /// unverified.
    #[arg(long, env = "SUREFOOT_LEVEL", value_name = "FILE")]
    level: Option<PathBuf>,
    #[command(flatten)]
    space: LevelSpace,
    /// Whether the log leaves out things that the server did, such as respawns and jump pads.
    #[arg(
        long,
        env = "SUREFOOT_EFFECTS",
        value_enum,
        default_value = "reported",
        ignore_case = true
    )]
    effects: EffectsChoice,
    #[command(flatten)]
    replay: Replay,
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

pub(super) fn run(options: &Options) -> anyhow::Result<Outcome> {
    let profile = Arc::new(options.replay.profile()?);
    let level = options.level.as_deref().map(|path| options.space.load(path)).transpose()?;
    let effects = match options.effects {
        EffectsChoice::Reported => Effects::Reported,
        EffectsChoice::Unreported => Effects::Unreported,
    };
    let mut session = Session::new(Judge::new(level.map(|loaded| loaded.level), effects), &profile);

    let spinner = terminal::spinner("Judging moves");
    let warnings = options.replay.for_each_move(&profile, |row| {
        session.judge(&row);
        Ok(())
    })?;
    let doubts: BTreeSet<_> = session.clocks.iter().filter_map(ClockDoubts::warning).collect();
    let results = session.finish();
    spinner.finish_and_clear();

    warnings.iter().for_each(terminal::warn);
    doubts.iter().for_each(|doubt| terminal::tell(format_args!("note: {doubt}")));
    if effects == Effects::Reported {
        terminal::tell(
            "note: assuming that the log leaves out no server effect, such as a respawn or a jump \
             pad; if it may, use --effects unreported",
        );
    }
    for player in results.players.iter().filter(|player| player.is_mostly_unverified()) {
        terminal::warn(format_args!(
            "only {} of {} by {} could be verified: {}",
            count(player.moves - player.verdicts.unverified),
            counted(player.moves, "move"),
            one_line(&player.player),
            player.unverified_reasons()
        ));
    }
    options.output.print(&results)?;
    let found = results.players.iter().any(|player| !player.incidents.is_empty());
    Ok(if found { Outcome::Found } else { Outcome::Done })
}

/// One log's way through the judge. It keeps counts and incidents, and nothing for each move.
struct Session {
    judge: Judge,
    profile: Arc<Profile>,
    moves: u64,
    /// In order of first appearance.
    players: Vec<PlayerSummary>,
    clocks: Vec<ClockDoubts>,
    /// Each player's id in the judge, and their place in `players`.
    seats: HashMap<String, (PlayerId, usize)>,
    /// By player and number, so that an incident that grew replaces its earlier self.
    incidents: BTreeMap<(String, u32), surefoot_judge::Incident>,
}

impl Session {
    fn new(judge: Judge, profile: &Arc<Profile>) -> Self {
        let (players, clocks, seats, incidents) = Default::default();
        Self { judge, profile: profile.clone(), moves: 0, players, clocks, seats, incidents }
    }

    fn judge(&mut self, row: &LoggedMove<'_>) {
        let name = row.player.unwrap_or(UNNAMED);
        let (id, place) = self.seats.get(name).copied().unwrap_or_else(|| self.seat(name));
        self.players[place].count(self.judge.judge_move(id, &row.client_move).verdict);
        self.clocks[place].observe(&row.client_move);
        self.moves += 1;
        if self.moves.is_multiple_of(MOVES_BETWEEN_COLLECTIONS) {
            self.collect_findings();
        }
    }

    fn seat(&mut self, name: &str) -> (PlayerId, usize) {
        let seat = (self.judge.join(name, self.profile.clone()), self.players.len());
        self.players.push(PlayerSummary { player: name.to_owned(), ..Default::default() });
        self.clocks.push(ClockDoubts::default());
        self.seats.insert(name.to_owned(), seat);
        seat
    }

    fn collect_findings(&mut self) {
        for incident in self.judge.take_findings().incidents {
            self.incidents.insert((incident.player.clone(), incident.number), incident);
        }
    }

    fn finish(mut self) -> Results {
        self.judge.finish();
        self.collect_findings();
        for ((name, _), incident) in self.incidents {
            if let Some(&(_, place)) = self.seats.get(&name) {
                self.players[place].incidents.push(incident.into());
            }
        }
        Results { players: self.players }
    }
}

#[derive(Serialize)]
struct Results {
    players: Vec<PlayerSummary>,
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(b"<>>>>><");
        table.row(["Player", "Moves", "Clean", "Desync", "Violation", "Unverified", "Result"]);
        let mut reasons = Table::new(b"<<").indented();
        for player in &self.players {
            let result = match player.incidents.len() {
                0 if player.is_mostly_unverified() => "not verified".to_owned(),
                0 => "nothing found".to_owned(),
                incidents => counted(incidents as u64, "incident"),
            };
            let [clean, desync, violation, unverified] = &player.verdicts.cells();
            let moves = count(player.moves);
            table.row([&player.player, &moves, clean, desync, violation, unverified, &result]);
            if !player.unverified.is_empty() {
                reasons.row([&player.player, &player.unverified_reasons()]);
            }
        }
        write!(out, "{table}")?;

        if self.players.iter().any(|player| !player.unverified.is_empty()) {
            write!(out, "\nWhy moves were unverified\n{reasons}")?;
        }
        for player in self.players.iter().filter(|player| !player.incidents.is_empty()) {
            writeln!(out, "\nIncidents of {}", one_line(&player.player))?;
            list_incidents(out, &player.incidents)?;
        }
        Ok(())
    }
}
