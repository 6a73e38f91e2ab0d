//! Drives the real binary and its Postgres with `surefoot load`.

mod endurance;
mod load;
mod process;
mod reports;
mod traffic;
mod world;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use self::traffic::Traffic;

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// The parts to run. All of them by default, which takes about 20 minutes.
    #[arg(value_enum)]
    parts: Vec<Part>,
    /// Prints JSON in place of a table.
    #[arg(long)]
    json: bool,
    /// The service.
    #[arg(long, hide = true, default_value = "target/release/surefoot")]
    binary: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// CPU time, latency and memory with 1,000 and 10,000 players.
    Cost,
    /// Two threads against one, on traffic in memory.
    Threads,
    /// Memory and database growth over ten minutes, while players come and go.
    Endurance,
    /// A million instances and an 8129² heightfield.
    World,
    /// An audit report among ten million rows of statistics.
    Report,
}

/// What was measured, each with its unit in its name.
type Figures = Vec<(String, f64)>;

fn named<const N: usize>(prefix: &str, figures: [(&str, f64); N]) -> Figures {
    figures.map(|(name, value)| (format!("{prefix}.{name}"), value)).into()
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let (binary, mut all) = (&*options.binary, serde_json::Map::new());
    for part in Part::value_variants() {
        if !options.parts.is_empty() && !options.parts.contains(part) {
            continue;
        }
        eprintln!("Measuring {part:?}");
        let figures = match part {
            Part::Cost => load::cost(binary)?,
            Part::Threads => Traffic::calm()?.scaling()?,
            Part::Endurance => endurance::measure(binary)?,
            Part::World => world::measure(binary)?,
            Part::Report => reports::measure(binary)?,
        };
        for (name, value) in figures {
            if !options.json {
                println!("{name:<44} {value:>12.2}");
            }
            all.insert(name, value.into());
        }
    }
    if options.json {
        println!("{}", serde_json::Value::from(all));
    }
    Ok(())
}
