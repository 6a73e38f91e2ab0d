//! What players cost the service: CPU time, waiting, memory and storage.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::process::Service;
use super::traffic::Traffic;
use super::{Figures, named};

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
