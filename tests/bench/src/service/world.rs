//! What a huge world costs to load, and to move in.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use surefoot_formats::{RecordingWriter, encode_level};
use surefoot_proto::v1::event::Kind;
use surefoot_proto::v1::{Event, Join, MatchStart, MoveBatch};

use super::load::Load;
use super::process::Service;
use super::traffic::Traffic;
use super::{Figures, named};
use crate::walk::race;
use crate::walker::Surefoot;
use crate::world;

/// Other matches are under way by then.
const SETTLED: Duration = Duration::from_secs(4);

pub(super) fn measure(binary: &Path) -> Result<Figures> {
    let (mut service, traffic) = (Service::start(binary)?, Traffic::calm()?);
    let (source, file) = (world::whole(), service.path("world.sflevel"));
    let encoded = encode_level(&source)?;
    let mut figures = named("world", [("file_mb", encoded.len() as f64 / 1e6)]);
    std::fs::write(&file, encoded)?;

    let mut alone = Surefoot::new(&world::scene())?;
    let walks = alone.find_walks()?;
    let [(alone, _), (within, _)] = race([&mut alone, &mut Surefoot::new(&source)?], &walks);
    figures.extend(named("world.move", [("alone_us", alone), ("within_us", within)]));
    drop(source);

    figures.extend(beside_others("world.upload", &service, &traffic, || {
        let began = Instant::now();
        service.ask("level upload --name world", Some(&file))?;
        Ok(began.elapsed().as_secs_f64())
    })?);

    service.restart()?;
    let opening = service.path("opening.sfrec");
    RecordingWriter::append(&opening)?.batch(&first_batch())?;
    figures.extend(beside_others("world.from_database", &service, &traffic, || {
        let began = Instant::now();
        service.ask("load --players 1 --seconds 1 --unpaced", Some(&opening))?;
        ensure!(service.resident_kib()? > 300_000.0, "the world was not loaded");
        Ok(began.elapsed().as_secs_f64())
    })?);
    Ok(figures)
}

fn first_batch() -> MoveBatch {
    let join = Kind::Join(Join { player: "first".to_owned(), ..Join::default() });
    MoveBatch {
        match_id: "opening".to_owned(),
        sequence: 1,
        start: Some(MatchStart { level: "world".to_owned(), ..MatchStart::default() }),
        events: vec![Event { kind: Some(join), ..Event::default() }],
        last: true,
    }
}

/// Runs `load_level`, which gives its seconds, while 256 players are being judged.
fn beside_others(
    name: &str,
    service: &Service,
    traffic: &Traffic,
    load_level: impl FnOnce() -> Result<f64>,
) -> Result<Figures> {
    std::thread::scope(|scope| {
        let others = scope.spawn(|| Load::run(service, traffic, "--players 256 --seconds 20"));
        std::thread::sleep(SETTLED);
        let seconds = load_level()?;
        let others = others.join().expect("waiting does not panic")?;
        Ok(named(
            name,
            [
                ("seconds", seconds),
                ("peak_mib", service.peak_kib()? / 1024.0),
                ("kept_mib", service.resident_kib()? / 1024.0),
                ("others_p99_ms", others.get("/latency_ms/p99")?),
                ("others_max_ms", others.get("/latency_ms/max")?),
            ],
        ))
    })
}
