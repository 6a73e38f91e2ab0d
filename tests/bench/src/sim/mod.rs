//! Times the same seeded walkers through Surefoot and through its peers.

mod jolt;
mod rapier;
mod solids;

use anyhow::{Result, ensure};
use serde::Serialize;
use surefoot_sim::LevelSource;

use self::jolt::Jolt;
use self::rapier::Rapier;
use crate::Levels;
use crate::walk::race;
use crate::walker::Surefoot;

/// Median times are in µs a move, and mean speeds in cm/s.
#[derive(Debug, Serialize)]
struct Row {
    level: &'static str,
    surefoot_us: f64,
    rapier_us: f64,
    jolt_us: f64,
    surefoot_grounded: f64,
    rapier_grounded: f64,
    jolt_grounded: f64,
    surefoot_speed: f64,
    rapier_speed: f64,
    jolt_speed: f64,
}

fn measure(level: &'static str, source: &LevelSource) -> Result<Row> {
    let mut surefoot = Surefoot::new(source)?;
    let walks = surefoot.find_walks()?;
    let [(surefoot_us, ours), (rapier_us, rapier), (jolt_us, jolt)] =
        race([&mut surefoot, &mut Rapier::new(source)?, &mut Jolt::new(source)?], &walks);
    for (name, tally) in [("Surefoot", &ours), ("Rapier", &rapier), ("Jolt", &jolt)] {
        // A fall costs less than a walk, so the times would not compare.
        ensure!(tally.grounded_share() >= 0.7, "{name} is on the ground in under 70% of moves");
    }
    Ok(Row {
        level,
        surefoot_us,
        rapier_us,
        jolt_us,
        surefoot_grounded: ours.grounded_share(),
        rapier_grounded: rapier.grounded_share(),
        jolt_grounded: jolt.grounded_share(),
        surefoot_speed: ours.mean_speed(),
        rapier_speed: rapier.mean_speed(),
        jolt_speed: jolt.mean_speed(),
    })
}

fn print_table(rows: &[Row]) {
    println!(
        "level       Surefoot µs       Jolt µs       Rapier µs     % on ground      speed cm/s"
    );
    for row in rows {
        println!(
            "{:<11} {:>11.2} {:>7.2} {:>4.1}× {:>8.1} {:>5.1}× {:>7.0} {:>3.0} {:>3.0} {:>7.0} {:>3.0} {:>3.0}",
            row.level,
            row.surefoot_us,
            row.jolt_us,
            row.jolt_us / row.surefoot_us,
            row.rapier_us,
            row.rapier_us / row.surefoot_us,
            row.surefoot_grounded * 100.0,
            row.jolt_grounded * 100.0,
            row.rapier_grounded * 100.0,
            row.surefoot_speed,
            row.jolt_speed,
            row.rapier_speed,
        );
    }
}

pub(crate) fn run(levels: &Levels) -> Result<()> {
    levels.report(measure, print_table)
}
