//! The benchmarks behind `docs/performance.md`.

mod allocations;
mod judge;
mod service;
#[cfg(feature = "peers")]
mod sim;
mod timing;
mod walk;
mod walker;
mod world;
mod worst;

use anyhow::{Result, ensure};
use clap::Parser;
use serde::Serialize;
use surefoot_sim::LevelSource;

#[derive(Debug, Parser)]
#[command(name = "scripts/bench")]
enum Benchmark {
    /// A whole move, against Jolt's and Rapier's character controllers.
    #[cfg(feature = "peers")]
    Sim(Levels),
    /// Judging an honest move, against the bare step.
    Judge(Levels),
    /// The costliest among many random crafted moves.
    Worst(Levels),
    /// The real service and its database, under load. It needs Linux.
    Service(service::Options),
}

#[derive(Debug, clap::Args)]
struct Levels {
    /// Prints JSON in place of a table.
    #[arg(long)]
    json: bool,
    /// Runs only the levels with these names. "world" is the huge one, which is otherwise left out.
    #[arg(long)]
    level: Vec<String>,
}

impl Levels {
    /// Measures each level that was asked for, and prints the rows.
    fn report<Row: Serialize>(
        &self,
        measure: impl Fn(&'static str, &LevelSource) -> Result<Row>,
        print_table: impl Fn(&[Row]),
    ) -> Result<()> {
        let mut levels = surefoot_samples::levels()?;
        if self.level.iter().any(|it| it == "world") {
            levels.push(("world", world::whole()));
        }
        let names: Vec<_> = levels.iter().map(|(name, _)| *name).collect();
        for wanted in &self.level {
            let is_known = names.contains(&wanted.as_str());
            ensure!(is_known, "no level {wanted:?}: use {}", names.join(", "));
        }
        let mut rows = Vec::new();
        for (name, source) in &levels {
            if self.level.is_empty() || self.level.iter().any(|it| it == name) {
                eprintln!("Timing {name}");
                rows.push(measure(name, source)?);
            }
        }
        if self.json {
            println!("{}", serde_json::json!({ "levels": rows }));
        } else {
            print_table(&rows);
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    match Benchmark::parse() {
        #[cfg(feature = "peers")]
        Benchmark::Sim(levels) => sim::run(&levels),
        Benchmark::Judge(levels) => judge::run(&levels),
        Benchmark::Worst(levels) => worst::run(&levels),
        Benchmark::Service(options) => service::run(&options),
    }
}
