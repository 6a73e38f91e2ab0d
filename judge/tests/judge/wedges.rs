//! In a corner or a crevice, the game may do once what the replay does not.

use surefoot_judge::{Rule, ServerEvent};
use surefoot_sim::{DVec3, Settings};

use crate::log::{Log, Row, level};

/// Presses against a stair of ledges that are each 60 cm high, and walks up `ledges` of them.
fn stepping_up(ledges: u32, is_in_corner: bool) -> Log {
    let wall = if is_in_corner { 34.1 } else { 400.0 };
    let mut blocks = vec![[[-500.0, wall, 0.0], [900.0, 500.0, 900.0]]];
    blocks.extend(
        (0..8)
            .map(f64::from)
            .map(|nth| [[34.1 + 100.0 * nth, -500.0, 0.0], [900.0, 500.0, 60.0 * (nth + 1.0)]]),
    );
    let mut log = Log::spawned_on(&level(&blocks), Settings::default());
    log.event(ServerEvent::ClientAuthority(true));
    let at = |x: f64, nth: u32| {
        let row = Row::running(x);
        Row { location: row.location + DVec3::Z * 60.0 * f64::from(nth), ..row }
    };
    for nth in 0..ledges {
        let from = 100.0 * f64::from(nth);
        log.play(1.0, |_| at(from, nth)).play(1.0, |time| at(from + 100.0 * time, nth + 1));
    }
    log
}

#[test]
fn a_corner_may_push_a_pawn_onto_a_ledge_but_not_up_a_stair_of_them() {
    stepping_up(1, true).assert_innocent();
    stepping_up(8, true).assert_caught(Rule::StepUp, 14.0);
    stepping_up(1, false).assert_caught(Rule::StepUp, 1.1);
}
