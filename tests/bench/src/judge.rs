//! Times the judge on honest walkers, against the bare steps that it replays.

use std::hint::black_box;
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::Serialize;
use surefoot_judge::{ClientMove, Effects, Judge, PlayerId, Profile, ServerEvent, Verdict};
use surefoot_sim::{DVec3, Input, LevelSource, Mode, ServerOutcome, Settings};

use crate::Levels;
use crate::allocations::{allocations, bytes_held};
use crate::timing::medians;
use crate::walk::{FRAME, Walk};
use crate::walker::Surefoot;

/// Times are in µs a move.
#[derive(Debug, Serialize)]
struct Row {
    level: &'static str,
    step_us: f64,
    judge_us: f64,
    /// With the server's outcome of every move.
    outcomes_us: f64,
    /// Made while all the walks are judged, from the player's joining on, and when they are again.
    first_allocations: u64,
    later_allocations: u64,
    moves: usize,
    /// The most that the judge holds for the player after any walk.
    kib: f64,
}

/// A pawn's life, as its game server reports it.
struct Life {
    start: DVec3,
    moves: Vec<ClientMove<'static>>,
}

fn live(client: &mut Surefoot, walk: &Walk, reports_outcomes: bool) -> Life {
    let Surefoot { character, world, .. } = client;
    let full_input = f64::from(character.settings().movement.max_acceleration);
    let (mut state, mut timestamp) = (character.spawn(world, walk.start, Mode::Walking), 0.0_f32);
    let next = |direction: DVec3| {
        let input = Input::new(direction * full_input, 0).quantised();
        let before = timestamp;
        timestamp += FRAME;
        character.step(world, &mut state, &input, timestamp - before);
        let mut sent = ClientMove::claiming(world, &state, timestamp, input);
        sent.server_time = Some(100.0 + f64::from(timestamp));
        sent.outcome = reports_outcomes
            .then(|| ServerOutcome::new(state.location, state.velocity, state.mode));
        sent
    };
    Life { start: walk.start, moves: walk.moves().map(next).collect() }
}

fn step(Surefoot { character, world, .. }: &mut Surefoot, lives: &[Life]) {
    for life in lives {
        let (mut state, mut before) = (character.spawn(world, life.start, Mode::Walking), 0.0);
        for sent in &life.moves {
            character.step(world, &mut state, &sent.input, sent.timestamp - before);
            before = sent.timestamp;
        }
        black_box(state);
    }
}

/// What judging some lives came to.
#[derive(Default)]
struct Account {
    clean: usize,
    allocations: u64,
    most_bytes: isize,
}

fn judge((judge, player): &mut (Judge, PlayerId), lives: &[Life]) -> Account {
    let (mut account, held) = (Account::default(), bytes_held());
    for life in lives {
        let spawn = ServerEvent::Spawn { location: life.start, yaw: 0.0, body: None };
        judge.server_event(*player, &spawn);
        let before = allocations();
        for sent in &life.moves {
            account.clean += usize::from(judge.judge_move(*player, sent).verdict == Verdict::Clean);
        }
        account.allocations += allocations() - before;
        account.most_bytes = account.most_bytes.max(bytes_held() - held);
    }
    account
}

fn measure(level: &'static str, source: &LevelSource) -> Result<Row> {
    let mut client = Surefoot::new(source)?;
    let (walks, profile) = (client.find_walks()?, Arc::new(Profile::new(Settings::default())?));
    let layers = [false, true]
        .map(|outcomes| Vec::from_iter(walks.iter().map(|walk| live(&mut client, walk, outcomes))));
    let before_joining = bytes_held();
    let mut judges = [(); 2].map(|()| {
        let mut judge = Judge::new(Some(client.level.clone()), Effects::Reported);
        let player = judge.join("walker", profile.clone());
        (judge, player)
    });
    let on_joining = (bytes_held() - before_joining) / 2;
    let moves: usize = layers[0].iter().map(|life| life.moves.len()).sum();
    let Account { clean, allocations: first_allocations, most_bytes } =
        judge(&mut judges[0], &layers[0]);
    let later_allocations = judge(&mut judges[0], &layers[0]).allocations;
    let clean = clean.min(judge(&mut judges[1], &layers[1]).clean);
    // Some walkers step beyond the level's bounds, where nothing is verified.
    ensure!(100 * clean >= 90 * moves, "only {clean} of {moves} moves were judged clean");

    let seconds = medians(|job| match job {
        0 => step(&mut client, &layers[0]),
        _ => drop(black_box(judge(&mut judges[job - 1], &layers[job - 1]))),
    });
    let [step_us, judge_us, outcomes_us] = seconds.map(|it| it * 1e6 / moves as f64);
    let kib = (on_joining + most_bytes) as f64 / 1024.0;
    Ok(Row {
        level,
        step_us,
        judge_us,
        outcomes_us,
        first_allocations,
        later_allocations,
        moves,
        kib,
    })
}

fn print_table(rows: &[Row]) {
    println!("level       step µs     judge µs  with outcomes   moves  allocations, again    KiB");
    for row in rows {
        println!(
            "{:<11} {:>7.2} {:>6.2} {:>4.2}× {:>8.2} {:>4.2}× {:>7} {:>11} {:>7} {:>6.0}",
            row.level,
            row.step_us,
            row.judge_us,
            row.judge_us / row.step_us,
            row.outcomes_us,
            row.outcomes_us / row.step_us,
            row.moves,
            row.first_allocations,
            row.later_allocations,
            row.kib,
        );
    }
}

pub(crate) fn run(levels: &Levels) -> Result<()> {
    levels.report(measure, print_table)
}
