//! Times the same seeded walkers through Surefoot and through its peers.

mod rapier;
mod surefoot;
mod walk;

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use serde::Serialize;
use surefoot_sim::LevelSource;

use crate::rapier::Rapier;
use crate::surefoot::Surefoot;
use crate::walk::{Controller, Tally, Walk};

/// Timed runs of each controller. They take turns, so that a busy moment slows them all.
const ROUNDS: usize = 5;

#[derive(Debug, Parser)]
#[command(name = "scripts/bench sim")]
struct Options {
    /// Prints JSON in place of a table.
    #[arg(long)]
    json: bool,
    /// Runs only the levels with these names.
    #[arg(long)]
    level: Vec<String>,
}

/// Median times are in µs a move, and mean speeds in cm/s.
#[derive(Debug, Serialize)]
struct Row {
    level: &'static str,
    surefoot_us: f64,
    rapier_us: f64,
    surefoot_grounded: f64,
    rapier_grounded: f64,
    surefoot_speed: f64,
    rapier_speed: f64,
}

fn measure(level: &'static str, source: &LevelSource) -> Result<Row> {
    let mut surefoot = Surefoot::new(source)?;
    let walks = surefoot.find_walks()?;
    let mut rapier = Rapier::new(source)?;
    let mut controllers: [&mut dyn Controller; 2] = [&mut surefoot, &mut rapier];
    let rounds = [(); ROUNDS].map(|()| controllers.each_mut().map(|one| time(*one, &walks)));
    let [(surefoot_us, ours), (rapier_us, theirs)] = [0, 1].map(|index| {
        let mut runs = rounds.map(|round| round[index]);
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        runs[ROUNDS / 2]
    });
    Ok(Row {
        level,
        surefoot_us,
        rapier_us,
        surefoot_grounded: ours.grounded_share(),
        rapier_grounded: theirs.grounded_share(),
        surefoot_speed: ours.mean_speed(),
        rapier_speed: theirs.mean_speed(),
    })
}

/// The time for one move in µs, and what the walkers did.
fn time(controller: &mut dyn Controller, walks: &[Walk]) -> (f64, Tally) {
    let (mut tally, start) = (Tally::default(), Instant::now());
    walks.iter().for_each(|walk| controller.walk(walk, &mut tally));
    (start.elapsed().as_secs_f64() * 1e6 / f64::from(tally.moves), tally)
}

fn print_table(rows: &[Row]) {
    println!("level       Surefoot µs  Rapier µs  ratio   on ground   speed cm/s");
    for row in rows {
        println!(
            "{:<11} {:>11.2} {:>10.1} {:>5.1}× {:>4.0}% {:>4.0}% {:>7.0} {:>4.0}",
            row.level,
            row.surefoot_us,
            row.rapier_us,
            row.rapier_us / row.surefoot_us,
            row.surefoot_grounded * 100.0,
            row.rapier_grounded * 100.0,
            row.surefoot_speed,
            row.rapier_speed,
        );
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut levels = surefoot_samples::levels()?;
    let names: Vec<_> = levels.iter().map(|(name, _)| *name).collect();
    for wanted in &options.level {
        ensure!(names.contains(&wanted.as_str()), "no level {wanted:?}: use {}", names.join(", "));
    }
    levels
        .retain(|(name, _)| options.level.is_empty() || options.level.iter().any(|it| it == name));

    let mut rows = Vec::new();
    for (name, source) in &levels {
        eprintln!("Timing {name}");
        rows.push(measure(name, source)?);
    }
    if options.json {
        println!("{}", serde_json::json!({ "levels": rows }));
    } else {
        print_table(&rows);
    }
    Ok(())
}
