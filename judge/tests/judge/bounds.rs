//! What an edge or a wall could have given a pawn is no room for a cheat once its claims show otherwise.

use surefoot_judge::{Effects, Rule, ServerEvent};
use surefoot_sim::{Mode, Settings};

use crate::log::{FRAME, Log, Row, level};

/// The whole frames of a stock jump, in seconds.
const HOP: f64 = 51.0 * FRAME;

/// Hops along a kerb for 6 s, and gains `gain` cm/s in each second.
fn hopping_along_a_kerb(gain: f64) -> Log {
    let kerb = level(&[[[-1e4, 30.0, 0.0], [1e4, 300.0, 3.0]]]);
    let mut log = Log::new(Some(&kerb), Settings::default(), Effects::Reported);
    log.run_up().event(ServerEvent::ClientAuthority(true)).play(6.0, |time| {
        let row = Row::running(600.0 * time + gain * time * time / 2.0);
        row.jumping((time - FRAME / 2.0) % HOP + FRAME / 2.0, 420.0, 980.0)
    });
    log
}

#[test]
fn hopping_beside_an_edge_does_not_let_a_pawn_speed_up_in_the_air() {
    hopping_along_a_kerb(0.0).assert_innocent();
    for gain in [40.0, 80.0] {
        let incidents = hopping_along_a_kerb(gain).findings().incidents;
        assert!(matches!(&incidents[..], [it] if it.rule == Rule::Speed), "{gain}: {incidents:?}");
    }
}

#[test]
fn a_wall_to_kick_off_does_not_explain_a_jump_that_keeps_beside_it() {
    let floating = |gravity: f64| {
        let mut log = Log::on(&level(&[[[-1e4, 60.0, 0.0], [1e4, 110.0, 900.0]]]));
        log.frame = 1.0 / 30.0;
        log.play(1.0, |_| Row::standing(-1800.0)).event(ServerEvent::ClientAuthority(true));
        log.run_up().play(420.0 / gravity, |time| {
            let height = 420.0 * time - gravity * time * time / 2.0;
            let row = Row::running(600.0 * time).raised(height, Mode::Falling);
            row.flagged(if time < 0.05 { 0x11 } else { 0x10 })
        });
        log
    };
    floating(980.0).assert_innocent();
    floating(550.0).assert_caught(Rule::Flight, 4.8);
}
