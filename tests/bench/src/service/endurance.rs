//! Memory and storage over ten minutes of play in real time.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::load::Load;
use super::process::Service;
use super::traffic::Traffic;
use super::{Figures, named};

const SECONDS: usize = 600;
const SAMPLES_A_MINUTE: usize = 12;

/// The bytes of every table that grows with play, with its indexes and its dead rows, and the
/// player-hours and episodes that they hold.
const STORED: &str = "
    SELECT sum(pg_total_relation_size(oid))::float8,
           (SELECT coalesce(sum(played_ns), 0)::float8 / 3.6e12 FROM player_minutes),
           (SELECT count(*)::float8 FROM all_episodes)
    FROM pg_class
    WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
      AND relname NOT IN ('checkpoints', 'levels')";

/// Each run has a service of its own, side by side.
pub(super) fn measure(binary: &Path) -> Result<Figures> {
    let long = |eventful| {
        Traffic::record(|plan| (plan.seconds, plan.eventful) = (SECONDS as f64, eventful))
    };
    let (short, calm, eventful) = (Traffic::eventful()?, long(false)?, long(true)?);
    std::thread::scope(|scope| {
        let runs = [
            scope.spawn(|| memory(binary, &short)),
            scope.spawn(|| storage(binary, "storage.calm", &calm)),
            scope.spawn(|| storage(binary, "storage.eventful", &eventful)),
        ];
        let figures = runs.into_iter().map(|run| run.join().expect("measuring does not panic"));
        Ok(figures.collect::<Result<Vec<_>>>()?.concat())
    })
}

/// Every player is replaced each minute.
fn memory(binary: &Path, traffic: &Traffic) -> Result<Figures> {
    let service = Service::start(binary)?;
    let resident = watch(&service, traffic, 1000, || Ok(service.resident_kib()? / 1024.0))?;
    let most = |minute: usize| {
        let samples = resident.iter().skip((minute - 1) * SAMPLES_A_MINUTE);
        samples.take(SAMPLES_A_MINUTE).copied().fold(0.0, f64::max)
    };
    let minutes =
        [("minute_2_mib", most(2)), ("minute_6_mib", most(6)), ("minute_10_mib", most(10))];
    Ok(named("memory", minutes))
}

/// Growth from the fourth minute on, when autovacuum has begun to reuse the room of dead rows.
fn storage(binary: &Path, name: &str, traffic: &Traffic) -> Result<Figures> {
    let service = Service::start(binary)?;
    let mut database = service.database()?;
    let stored = watch(&service, traffic, 256, || {
        let row = database.query_one(STORED, &[])?;
        Ok([0, 1, 2].map(|column| row.get::<_, f64>(column)))
    })?;
    let (early, late) = (stored[3 * SAMPLES_A_MINUTE], stored[stored.len() - 1]);
    let [bytes, hours, episodes] = [0, 1, 2].map(|column| late[column] - early[column]);
    Ok(named(
        name,
        [
            ("kb_per_player_hour", bytes / 1e3 / hours),
            ("episodes_per_player_hour", episodes / hours),
        ],
    ))
}

/// Takes samples while the load runs.
fn watch<T>(
    service: &Service,
    traffic: &Traffic,
    players: u32,
    mut sample: impl FnMut() -> Result<T>,
) -> Result<Vec<T>> {
    let flags = format!("--players {players} --seconds {SECONDS}");
    std::thread::scope(|scope| {
        let (load, mut samples) = (scope.spawn(|| Load::run(service, traffic, &flags)), Vec::new());
        while !load.is_finished() {
            samples.push(sample()?);
            std::thread::sleep(Duration::from_secs(60) / SAMPLES_A_MINUTE as u32);
        }
        load.join().expect("waiting does not panic").map(|_| samples)
    })
}
