//! Turning, stopping and falling faster than the character can, at no more than its top speed.

use surefoot_judge::{Rule, ServerEvent, Verdict};
use surefoot_sim::{DVec2, DVec3, Input, Mode};

use crate::game::{EVERY_SERVER, Game, Pawn, Physics, STOCK, Server, Step, input, stock};
use crate::log::{FRAME, Log, Row};

/// Jumps every 1.5 s, and turns its input by `degrees` 0.35 s into each jump.
fn turning_in_jumps(degrees: f64) -> impl Fn(Step) -> Step {
    move |step| {
        let turns = ((step.time - 0.35) / 1.5).floor().max(0.0);
        Step { way: DVec2::from_angle(turns * degrees.to_radians()), ..input::hop(step) }
    }
}

fn snap_to_input(pawn: &mut Pawn, step: &Step) {
    pawn.velocity = (step.way * STOCK.top_speed).extend(pawn.velocity.z);
}

/// Without this, the other tests could be catching a mistake in the formulas.
#[test]
fn the_same_input_with_the_engines_formulas_is_clean() {
    for input in [&turning_in_jumps(180.0) as &dyn Fn(Step) -> Step, &input::wander_and_hop] {
        Game { input, ..Game::default() }.assert(EVERY_SERVER, |played| {
            let settled = &played.verdicts[played.verdicts.len() / 20..];
            played.findings.incidents.is_empty() && settled.iter().all(|it| *it == Verdict::Clean)
        });
    }
}

#[test]
fn turning_at_once_in_mid_air_is_handling() {
    let cheat = |pawn: &mut Pawn, step: &Step| {
        if pawn.mode == Mode::Falling {
            snap_to_input(pawn, step);
        }
        stock(pawn, step);
    };
    for degrees in [70.0, 130.0, 180.0] {
        Game { client: Some(&cheat), input: &turning_in_jumps(degrees), ..Game::default() }
            .assert_caught(EVERY_SERVER, &[Rule::Handling]);
    }
}

#[test]
fn full_air_control_is_handling() {
    let cheat =
        |pawn: &mut Pawn, step: &Step| Physics { air_control: 1.0, ..STOCK }.run(pawn, step);

    Game { client: Some(&cheat), input: &turning_in_jumps(150.0), ..Game::default() }
        .assert_caught(EVERY_SERVER, &[Rule::Handling]);
}

#[test]
fn having_no_inertia_is_handling() {
    let cheat = |pawn: &mut Pawn, step: &Step| {
        snap_to_input(pawn, step);
        stock(pawn, step);
    };

    Game { client: Some(&cheat), input: &input::wander, ..Game::default() }
        .assert_caught(EVERY_SERVER, &[Rule::Handling]);
}

/// Drops at `speed` as soon as its vertical speed is under `from`, both in cm/s.
fn plunging(from: f64, speed: f64) -> impl Fn(&mut Pawn, &Step) {
    move |pawn, step| {
        if pawn.mode == Mode::Falling && pawn.velocity.z < from {
            pawn.velocity.z = pawn.velocity.z.min(-speed);
        }
        stock(pawn, step);
    }
}

#[test]
fn cutting_jumps_short_with_a_plunge_is_handling() {
    for (from, speed) in [(200.0, 900.0), (0.0, 2_000.0)] {
        Game { client: Some(&plunging(from, speed)), input: &input::hop, ..Game::default() }
            .assert_caught(EVERY_SERVER, &[Rule::Handling]);
    }
}

#[test]
fn one_plunge_from_a_height_is_handling() {
    for speed in [2_500.0, 3_800.0] {
        let start = DVec3::Z * 4_000.0;
        Game { seconds: 6.0, start, client: Some(&plunging(-900.0, speed)), ..Game::default() }
            .assert_caught(&[Server::Unseen, Server::Adopts], &[Rule::Handling]);
    }
}

/// Jumps to and fro, and reverses 0.3 s into each jump. `cover` may drop or change the row of a frame.
fn reversing(cover: impl Fn(u32, Row) -> Option<Row>) -> Log {
    let mut log = Log::flat();
    log.event(ServerEvent::ClientAuthority(true)).run_up();
    let (mut x, mut way) = (0.0, 1.0);
    for frame in (0..10).flat_map(|_| 1..=90) {
        way = if frame == 18 { -way } else { way };
        x += way * 600.0 * FRAME;
        let row = Row { input: Input::new(DVec3::X * way * 2048.0, 0), ..Row::standing(x) };
        match cover(frame, row.jumping(f64::from(frame) * FRAME, 420.0, 980.0)) {
            Some(row) => _ = log.send_with(row, |_| {}),
            None => _ = log.lose(FRAME),
        }
    }
    log
}

#[test]
fn a_silence_hides_no_turn_of_a_pawn_that_keeps_to_its_arc() {
    reversing(|frame, row| (!(15..37).contains(&frame)).then_some(row))
        .assert_caught(Rule::Handling, 18.0);
}

#[test]
fn a_false_mode_hides_no_turn() {
    for mode in [Mode::Flying, Mode::Custom(77)].map(Some) {
        reversing(|frame, row| Some(if frame == 18 { Row { mode, ..row } } else { row }))
            .assert_caught(Rule::Handling, 9.0);
    }
}
