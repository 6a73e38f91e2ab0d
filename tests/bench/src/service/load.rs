//! What players cost the service: CPU time, waiting, memory and storage.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::process::Service;
use super::traffic::Traffic;
use super::{Figures, named};

const ENDURANCE: Duration = Duration::from_secs(600);
const SAMPLE_INTERVAL: Duration = Duration::from_secs(5);

/// Every table that grows with play, with its indexes and its dead rows.
const STORED_BYTES: &str = "
    SELECT sum(pg_total_relation_size(oid))::float8 FROM pg_class
    WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
      AND relname NOT IN ('checkpoints', 'levels')";

/// What `surefoot load` printed.
pub(super) struct Load(Value);

impl Load {
    pub(super) fn run(service: &Service, traffic: &Traffic, flags: &str) -> Result<Self> {
        let load = Self(service.ask(&format!("load {flags}"), Some(&traffic.file()))?);
        ensure!(load.get("/clean")? > 0.8 * load.get("/moves")?, "few moves were replayed");
        Ok(load)
    }

    pub(super) fn get(&self, pointer: &str) -> Result<f64> {
        self.0.pointer(pointer).and_then(Value::as_f64).with_context(|| format!("no {pointer}"))
    }
}

pub(super) fn cost(binary: &Path) -> Result<Figures> {
    let mut figures = Figures::new();
    for (name, traffic) in [("calm", Traffic::calm()?), ("eventful", Traffic::eventful()?)] {
        figures.extend(named(name, [("judging_us", traffic.judging()?)]));
        for (run, flags) in [
            ("1000", "--players 1000 --seconds 59"),
            ("1000_unpaced", "--players 1000 --seconds 20 --unpaced"),
            ("10000_unpaced", "--players 10000 --seconds 60 --unpaced"),
        ] {
            let service = Service::start(binary)?;
            let (cpu, idle) = (service.cpu_seconds()?, service.resident_kib()?);
            let load = Load::run(&service, &traffic, flags)?;
            let prefix = format!("{name}.{run}");
            figures.extend(named(
                &prefix,
                [
                    ("cpu_us", (service.cpu_seconds()? - cpu) * 1e6 / load.get("/moves")?),
                    ("moves_per_s", load.get("/moves_per_second")?),
                    ("kib_per_player", (service.peak_kib()? - idle) / load.get("/players")?),
                ],
            ));
            if !flags.contains("--unpaced") {
                let [p50, p99] = ["/latency_ms/p50", "/latency_ms/p99"].map(|it| load.get(it));
                figures.extend(named(&prefix, [("p50_ms", p50?), ("p99_ms", p99?)]));
            }
        }
    }
    Ok(figures)
}

/// Every player is replaced each minute. The two kinds of traffic have a service each, side by side.
pub(super) fn endurance(binary: &Path) -> Result<Figures> {
    let (calm, eventful) = (Traffic::calm()?, Traffic::eventful()?);
    std::thread::scope(|scope| {
        let other = scope.spawn(|| endure(binary, "endurance.eventful", &eventful));
        let figures = endure(binary, "endurance.calm", &calm)?;
        Ok([figures, other.join().expect("measuring does not panic")?].concat())
    })
}

fn endure(binary: &Path, name: &str, traffic: &Traffic) -> Result<Figures> {
    let service = Service::start(binary)?;
    let mut database = service.database()?;
    let empty: f64 = database.query_one(STORED_BYTES, &[])?.get(0);
    let mut resident = Vec::new();
    std::thread::scope(|scope| {
        let flags = format!("--players 1000 --seconds {}", ENDURANCE.as_secs());
        let load = scope.spawn({
            let service = &service;
            move || Load::run(service, traffic, &flags)
        });
        while !load.is_finished() {
            resident.push(service.resident_kib()? / 1024.0);
            std::thread::sleep(SAMPLE_INTERVAL);
        }
        load.join().expect("waiting does not panic")
    })?;
    let most_in_minute = |minute: usize| {
        let samples = (60 / SAMPLE_INTERVAL.as_secs()) as usize;
        resident.iter().skip((minute - 1) * samples).take(samples).copied().fold(0.0, f64::max)
    };
    let stored: f64 = database.query_one(STORED_BYTES, &[])?.get(0);
    let played = "SELECT sum(played_ns)::float8 / 3.6e12, (SELECT count(*)::float8 FROM episodes)
                  FROM player_minutes";
    let played = database.query_one(played, &[])?;
    let (hours, episodes): (f64, f64) = (played.get(0), played.get(1));
    Ok(named(
        name,
        [
            ("minute_2_mib", most_in_minute(2)),
            ("minute_6_mib", most_in_minute(6)),
            ("minute_10_mib", most_in_minute(10)),
            ("kb_per_player_hour", (stored - empty) / 1e3 / hours),
            ("episodes_per_player_hour", episodes / hours),
        ],
    ))
}
