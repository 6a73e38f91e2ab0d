//! The command that runs the evaluation and prints its tables.

mod cheat_tables;
mod shards;
mod tables;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use surefoot_evaluation::classes::CLASSES;
use surefoot_evaluation::{LevelCache, adaptive, cheats, honest, limits, recordings};

use crate::shards::Shards;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    Honest,
    Cheats,
    Limits,
    Adaptive,
}

/// Plays bots against the judge, and prints Markdown tables. Exits 1 if a target is missed.
///
/// Finished shards are kept, so a run that is stopped carries on where it was.
#[derive(Debug, Parser)]
struct Options {
    /// The parts to run. All of them by default.
    parts: Vec<Part>,
    /// Decides everything that is left to chance.
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// Shards of honest play, most of them a player-hour.
    #[arg(long, default_value_t = 1140)]
    hours: u32,
    /// Shards of each class of cheat. Each has a gained trial and an attempted one, and every
    /// second is on a bad link.
    #[arg(long, default_value_t = 400)]
    rounds: u32,
    /// Only these classes of cheat, by number: 4,17 is C4 and C17.
    #[arg(long, value_delimiter = ',', value_parser = clap::value_parser!(u8).range(1..=CLASSES.len() as i64))]
    class: Vec<u8>,
    /// Run only these shards, such as one that a finding names, whether or not they are kept.
    #[arg(long, value_delimiter = ',')]
    only: Vec<u32>,
    /// Writes the weights that the honest play gives, as judge/src/decision/measured.rs has them.
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Where finished shards are kept.
    #[arg(long, default_value = "target/evaluation")]
    dir: PathBuf,
}

fn main() -> anyhow::Result<ExitCode> {
    let Options { parts, seed, hours, rounds, class, only, weights, dir } = Options::parse();
    let (sources, shards) = (surefoot_samples::levels()?, Shards::open(&dir, seed, only)?);
    let levels = LevelCache::new(&sources, seed);
    let wanted = |part| parts.is_empty() || parts.contains(&part);
    let mut holds = true;
    if wanted(Part::Cheats) {
        let mut trials = Vec::new();
        for class in CLASSES.iter().filter(|it| class.is_empty() || class.contains(&it.number)) {
            let play = |nth| cheats::play(&levels, class, seed, nth);
            trials.push((class, shards.run(&format!("C{}", class.number), rounds, play)?.concat()));
        }
        holds &= cheat_tables::print(&trials);
    }
    if wanted(Part::Limits) {
        tables::limits(&shards.run("limits", 16, |nth| limits::play(seed, nth))?.concat());
    }
    if wanted(Part::Adaptive) {
        let play = |nth| adaptive::play(&levels, adaptive::Effort::FULL, nth);
        holds &= tables::adaptive(&shards.run("adaptive", adaptive::shards(&levels), play)?);
    }
    if wanted(Part::Honest) {
        let played = shards.run("honest", hours, |nth| honest::play(&levels, seed, nth))?;
        holds &= tables::honest(&played);
        let mut residuals = tables::residuals(&played);
        if let Some(path) = weights {
            let known =
                recordings::play(&surefoot_samples::fixture("false-accusations"), &sources)?;
            known.iter().for_each(|(_, referee)| residuals.add(&referee.residuals));
            let seconds: f64 = played.iter().map(|it| it.tally.seconds).sum();
            std::fs::write(path, residuals.weights(seconds / 3600.0))?;
        }
    }
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
