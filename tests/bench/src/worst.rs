//! Times the judge on a large random sample of the moves that a client is free to send.

use std::sync::Arc;

use anyhow::{Context, Result};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use serde::Serialize;
use surefoot_judge::{ClientMove, CustomData, CustomValue, Effects, Judge, Profile, ServerEvent};
use surefoot_sim::{DVec3, Input, Level, LevelSource, Mode, Settings, heading};

use crate::Levels;
use crate::timing::seconds;
use crate::walker::Surefoot;

/// Pawns that are tried at each walker's start, and the moves that each makes.
const LIVES: u64 = 20;
const MOVES: usize = 25;
/// Each life is played this often, and a move's least time counts, which leaves interruptions out.
const REPEATS: usize = 3;

const DATA: [&str; 5] =
    ["grapple_anchor", "mantle_target", "wall_normal", "climb_normal", "dash_direction"];

/// Times are in µs.
#[derive(Debug, Serialize)]
struct Row {
    level: &'static str,
    moves: usize,
    mean_us: f64,
    p999_us: f64,
    worst_us: f64,
}

/// Any way, and from a millimetre to 10 km long.
fn offset(random: &mut Random) -> DVec3 {
    let way = heading(random.random_range(0.0..360.0));
    let slope =
        [0.0, 0.0, 0.1, 1.0, 10.0][random.random_range(0..5)] * random.random_range(-1.0..1.0);
    way.with_z(slope).normalize() * 10.0_f64.powf(random.random_range(-1.0..6.0))
}

/// What each move of one crafted life takes to judge, in seconds.
fn live(level: &Arc<Level>, profile: &Arc<Profile>, start: DVec3, seed: u64) -> [f64; MOVES] {
    let mut judge = Judge::new(Some(level.clone()), Effects::Reported);
    let player = judge.join("crafty", profile.clone());
    judge.server_event(player, &ServerEvent::Spawn { location: start, yaw: 0.0, body: None });
    let (mut random, mut at, mut sent) =
        (Random::seed_from_u64(seed), start, ClientMove::default());
    [(); MOVES].map(|()| {
        // Coming back keeps it among geometry, and is a long way too.
        at = if at.distance(start) > 3000.0 { start } else { at + offset(&mut random) };
        sent.timestamp += [0.001, 0.0167, 0.125, 0.2, 0.45, 2.0][random.random_range(0..6)];
        sent.input = Input::new(offset(&mut random).normalize() * 2048.0, random.random())
            .facing(random.random_range(0.0..360.0));
        sent.location = Some(at);
        let modes = [Mode::Walking, Mode::Falling, Mode::Custom(random.random_range(0..6))];
        sent.mode = modes.get(random.random_range(0..4)).copied();
        let custom = DATA.map(|name| {
            let vector = offset(&mut random);
            let vector = if DATA[..2].contains(&name) { at + vector } else { vector.normalize() };
            CustomData { name, value: CustomValue::Vector(vector) }
        });
        let mut sent = sent;
        sent.custom = &custom;
        seconds(|| _ = std::hint::black_box(judge.judge_move(player, &sent)))
    })
}

fn measure(level: &'static str, source: &LevelSource) -> Result<Row> {
    let mut walker = Surefoot::new(source)?;
    let profile = Arc::new(Profile::new(Settings::parkour())?);
    let mut times = Vec::new();
    for (place, walk) in (0..).zip(walker.find_walks()?) {
        for seed in place * LIVES..(place + 1) * LIVES {
            let runs = [(); REPEATS].map(|()| live(&walker.level, &profile, walk.start, seed));
            let least = |at: usize| runs.iter().map(|run| run[at] * 1e6).fold(f64::MAX, f64::min);
            times.extend((0..MOVES).map(least));
        }
    }
    times.sort_by(f64::total_cmp);
    let moves = times.len();
    Ok(Row {
        level,
        moves,
        mean_us: times.iter().sum::<f64>() / moves as f64,
        p999_us: times[moves * 999 / 1000],
        worst_us: *times.last().context("no move was tried")?,
    })
}

fn print_table(rows: &[Row]) {
    println!("level         moves   mean µs  p99.9 µs  worst µs");
    for Row { level, moves, mean_us, p999_us, worst_us } in rows {
        println!("{level:<11} {moves:>7} {mean_us:>9.1} {p999_us:>9.0} {worst_us:>9.0}");
    }
}

pub(crate) fn run(levels: &Levels) -> Result<()> {
    levels.report(measure, print_table)
}
