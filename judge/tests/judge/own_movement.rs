//! Games whose movement the stock profile does not describe, on a server that simulates it by itself.

use surefoot_sim::{ClientMove, DAffine3, DVec2, DVec3, Mode, ServerOutcome, Shape};

use crate::game::{Game, Pawn, Physics, STOCK, Server, Step, by_direction, input, link, stock};
use crate::log::{Log, Row, STANDING, level};

const RADIUS: f64 = 34.0;

/// On a clean link, and on one whose losses get the client corrected.
#[track_caller]
fn assert_honest(game: Game<'_>) {
    game.assert_innocent(&[Server::Corrects]);
    Game { link: &link::losing(0.05), ..game }.assert_innocent(&[Server::Corrects]);
}

/// The same for free play on open ground, with physics that depends on the pawn and its input.
#[track_caller]
fn assert_honest_with(physics: impl Fn(&Pawn, &Step) -> Physics) {
    let physics = &|pawn: &mut Pawn, step: &Step| physics(pawn, step).run(pawn, step);
    assert_honest(Game { physics, input: &input::wander_and_hop, ..Game::default() });
}

#[test]
fn top_speed_may_depend_on_the_direction() {
    assert_honest_with(|_, step| by_direction(step));
}

#[test]
fn top_speed_may_come_from_an_attribute() {
    assert_honest_with(|_, step| Physics { top_speed: 700.0 + 12.0 * step.time, ..STOCK });
}

#[test]
fn acceleration_and_friction_may_fade_with_speed() {
    assert_honest_with(|pawn, _| {
        let share = pawn.velocity.truncate().length() / STOCK.top_speed;
        Physics { acceleration: 5_000.0 - 4_200.0 * share, friction: 14.0 - 11.0 * share, ..STOCK }
    });
}

#[test]
fn a_fall_may_be_heavier_than_the_rise() {
    assert_honest_with(|pawn, _| {
        let gravity = if pawn.velocity.z < 0.0 { 2_300.0 } else { 980.0 };
        Physics { gravity, jump_speed: 560.0, ..STOCK }
    });
}

#[test]
fn a_jump_may_be_cut_short() {
    let physics = &|pawn: &mut Pawn, step: &Step| {
        if pawn.mode == Mode::Falling && pawn.at.z > STANDING + 45.0 {
            pawn.velocity.z = pawn.velocity.z.min(60.0);
        }
        stock(pawn, step);
    };
    assert_honest(Game { physics, input: &input::hop, ..Game::default() });
}

#[test]
fn air_strafing_may_gain_speed() {
    // Quake's law: the input adds speed until the part along it is 120 cm/s, and nothing else limits it.
    let physics = &|pawn: &mut Pawn, step: &Step| {
        if pawn.mode != Mode::Falling {
            return stock(pawn, step);
        }
        let room = (120.0 - pawn.velocity.truncate().dot(step.way)).max(0.0);
        pawn.velocity += step.way.extend(0.0) * room.min(6_000.0 * step.seconds);
        Physics { air_control: 0.0, top_speed: 1e4, ..STOCK }.run(pawn, step);
    };
    // In each jump the input starts square to the run, and turns on from there.
    let input = &|step: Step| {
        let (jumps, since) = ((step.time / 1.5).floor(), step.time % 1.5);
        let turned =
            if jumps > 0.0 && (0.05..0.85).contains(&since) { 1.57 + 2.5 * since } else { 0.0 };
        Step { way: DVec2::from_angle(turned), ..input::hop(step) }
    };
    assert_honest(Game { physics, input, ..Game::default() });
}

#[test]
fn a_jump_may_come_just_after_running_off_a_ledge() {
    const EDGE: f64 = 1_200.0;
    const HEIGHT: f64 = 700.0;
    let physics = &|pawn: &mut Pawn, step: &Step| {
        let is_late_jump = step.jumps && (-250.0..0.0).contains(&pawn.velocity.z);
        if is_late_jump {
            pawn.velocity.z = STOCK.jump_speed;
        }
        let floor = if pawn.at.x < EDGE + RADIUS { HEIGHT } else { 0.0 };
        Physics { floor, ..STOCK }.run(pawn, step);
    };
    // It has run 1,234 cm after 2.2 s.
    for jumps_at in [2.28, 2.38] {
        assert_honest(Game {
            seconds: 6.0,
            level: level(&[[[-1e3, -1e3, 0.0], [EDGE, 1e3, HEIGHT]]]),
            start: DVec3::Z * (HEIGHT + STANDING),
            physics,
            input: &|step| Step { jumps: step.passes(jumps_at), ..input::run(step) },
            ..Game::default()
        });
    }
}

#[test]
fn the_upward_speed_of_a_ramp_may_be_kept_on_leaving_it() {
    const RAMP: std::ops::Range<f64> = 900.0..1_900.0;
    for degrees in [20.0, 38.0_f64] {
        let (gradient, mut level) = (degrees.to_radians().tan(), level(&[]));
        let outline = [[RAMP.start, 0.0], [RAMP.end, 0.0], [RAMP.end, 1_000.0 * gradient]];
        let corners =
            outline.iter().flat_map(|&[x, z]| [-500.0, 500.0].map(|y| DVec3::new(x, y, z)));
        level.place(Shape::Convex { vertices: corners.collect() }, DAffine3::IDENTITY);
        // A capsule touches a slope ahead of its axis.
        let ahead = RADIUS * (degrees.to_radians() / 2.0).tan();
        let physics = &|pawn: &mut Pawn, step: &Step| {
            if pawn.at.x >= RAMP.end {
                return stock(pawn, step);
            }
            Physics { floor: pawn.at.z - STANDING, ..STOCK }.run(pawn, step);
            pawn.at.z = STANDING + gradient * (pawn.at.x + ahead - RAMP.start).max(0.0);
            if pawn.at.x >= RAMP.end {
                (pawn.mode, pawn.velocity.z) = (Mode::Falling, gradient * pawn.velocity.x);
            }
        };
        assert_honest(Game { seconds: 7.0, level, physics, ..Game::default() });
    }
}

#[test]
fn a_ladder_may_set_flying() {
    const FACE: f64 = 1_100.0;
    const HEIGHT: f64 = 800.0;
    let physics = &|pawn: &mut Pawn, step: &Step| {
        let (foot, top) = (FACE - RADIUS - 1.0, HEIGHT + STANDING);
        if pawn.mode != Mode::Flying {
            let floor = if pawn.at.x > FACE { HEIGHT } else { 0.0 };
            Physics { floor, ..STOCK }.run(pawn, step);
            if floor == 0.0 && pawn.at.x >= foot {
                (pawn.at.x, pawn.mode) = (foot, Mode::Flying);
            }
            return;
        }
        pawn.velocity = 320.0 * if pawn.at.z < top { DVec3::Z } else { DVec3::X };
        pawn.at = (pawn.at + pawn.velocity * step.seconds).min(DVec3::INFINITY.with_z(top));
        if pawn.at.x > FACE {
            pawn.mode = Mode::Walking;
        }
    };
    let level = level(&[[[FACE, -1e3, 0.0], [1e4, 1e3, HEIGHT]]]);
    assert_honest(Game { seconds: 8.0, level, physics, ..Game::default() });
}

#[test]
fn a_zipline_and_a_wall_run_may_be_modes_that_the_profile_lacks() {
    let wall = [[0.0, RADIUS + 2.0, 0.0], [1e4, 200.0, 2e3]];
    let zipline = (Mode::Custom(5), DVec3::new(1_400.0, 0.0, 250.0), level(&[]));
    let wall_run = (Mode::Custom(1), DVec3::new(850.0, 0.0, 30.0), level(&[wall]));
    for (mode, velocity, level) in [zipline, wall_run] {
        // It takes whoever is in the air over this stretch.
        let physics = &|pawn: &mut Pawn, step: &Step| {
            if pawn.mode == Mode::Walking || !(1_000.0..4_500.0).contains(&pawn.at.x) {
                return stock(pawn, step);
            }
            (pawn.mode, pawn.velocity) = (mode, velocity);
            pawn.at += velocity * step.seconds;
        };
        assert_honest(Game {
            seconds: 10.0,
            level,
            physics,
            input: &input::hop,
            ..Game::default()
        });
    }
}

/// Runs on a server whose outcomes are its client's claims. Every 2 s, both jump at 650 cm/s under
/// a gravity of 700 cm/s², from `first_jump` seconds on.
fn high_jumps(log: &mut Log, first_jump: f64, mut tamper: impl FnMut(f64, &mut ClientMove<'_>)) {
    for frame in 1..=(12.0 / log.frame) as u32 {
        let time = f64::from(frame) * log.frame;
        let aloft = if time > first_jump { (time - first_jump) % 2.0 } else { 0.0 };
        let height = (650.0 * aloft - 350.0 * aloft * aloft).max(0.0);
        let (mode, rise) = if height > 0.0 {
            (Mode::Falling, 650.0 - 700.0 * aloft)
        } else {
            (Mode::Walking, 0.0)
        };
        let row = Row::running(600.0 * time)
            .raised(height, mode)
            .flagged((height > 0.0 && aloft < 0.1).into());
        log.send_with(row, |sent| {
            let velocity = DVec3::new(600.0, 0.0, rise);
            sent.outcome = sent.location.map(|it| ServerOutcome::new(it, velocity, mode));
            tamper(time, sent);
        });
    }
}

#[test]
fn a_server_that_adopts_only_what_it_has_checked_shows_its_own_jumps() {
    for rate in [30.0, 60.0, 240.0] {
        let mut log = Log { frame: 1.0 / rate, ..Log::flat() };
        high_jumps(&mut log, 4.0, |_, sent| {
            sent.outcome.iter_mut().for_each(|it| it.adopted = Some(true))
        });
        log.assert_innocent();
    }
}

#[test]
fn a_client_that_is_corrected_in_its_first_jump_of_the_games_own_is_innocent() {
    for rate in [60.0, 120.0, 240.0] {
        let mut log = Log { frame: 1.0 / rate, ..Log::flat() };
        high_jumps(&mut log, 4.0, |time, sent| {
            if let Some(outcome) = sent.outcome.as_mut().filter(|_| (4.0..4.9).contains(&time)) {
                (outcome.location.z, outcome.corrected) = (outcome.location.z + 1.9, true);
            }
        });
        log.assert_innocent();
    }
}
