//! What the server's own outcomes add: attempted against gained, and agreement.

use approx::assert_abs_diff_eq;
use surefoot_judge::{Advantage, ClientMove, Rule, ServerOutcome};
use surefoot_sim::{DVec3, Input, Mode};

use crate::log::{FRAME, Log, Row, STANDING};

fn outcome(x: f64, corrected: bool) -> Option<ServerOutcome> {
    let mut outcome =
        ServerOutcome::new(DVec3::new(x, 0.0, STANDING), DVec3::X * 600.0, Mode::Walking);
    outcome.corrected = corrected;
    Some(outcome)
}

/// Two seconds in which the client claims one speed, and the server's pawn has another.
fn race(claimed: f64, kept: f64) -> Log {
    let mut log = Log::flat();
    for frame in -180..=120 {
        let x = |speed: f64| f64::from(frame) * FRAME * if frame > 0 { speed } else { 600.0 };
        log.send_with(Row::running(x(claimed)), |sent| {
            sent.outcome = outcome(x(kept), x(kept) != x(claimed))
        });
    }
    log
}

#[test]
fn a_cheat_is_attempted_if_the_server_corrects_it_and_gained_if_it_goes_along() {
    for (kept, expected) in [(600.0, 0.0), (900.0, 600.0), (1200.0, 1200.0)] {
        let incident = race(1200.0, kept).assert_caught(Rule::Speed, 3.3);
        let Some(Advantage { attempted, gained, unit, .. }) = incident.advantage else {
            panic!("{incident:?}")
        };
        assert_abs_diff_eq!(attempted, 1200.0, epsilon = 15.0);
        assert_abs_diff_eq!(gained, expected, epsilon = 15.0);
        assert_eq!(unit, "cm");
    }
    let unknown = Log::flat()
        .run_up()
        .play(2.0, |time| Row::running(1200.0 * time))
        .assert_caught(Rule::Speed, 3.3);
    assert_eq!(unknown.advantage, None);
}

#[test]
fn a_client_may_follow_the_server_to_where_the_replay_never_was() {
    let mut log = Log::flat();
    for frame in -180..=120 {
        let x = |from: i32| 10.0 * f64::from(frame) + if frame > from { 500.0 } else { 0.0 };
        log.send_with(Row::running(x(12)), |sent| sent.outcome = outcome(x(0), x(0) != x(12)));
    }
    let episodes = log.assert_innocent().episodes;
    assert_eq!(
        episodes.iter().map(|it| (it.size.round(), it.snapped)).collect::<Vec<_>>(),
        [(500.0, true)]
    );
}

#[test]
fn agreement_is_the_servers_own_step_against_the_reference() {
    for (speed, agrees, error) in [(600.0, true, 0.0), (900.0, false, 5.0)] {
        let mut log = race(600.0, 600.0);
        let mut sent = ClientMove::default();
        (sent.timestamp, sent.input) =
            ((log.time + FRAME) as f32, Input::new(DVec3::X * 2048.0, 0));
        (sent.location, sent.outcome) =
            (Some(DVec3::new(1210.0, 0.0, STANDING)), outcome(1200.0 + speed * FRAME, false));
        let agreement = log.judge.judge_move(log.player, &sent).agreement.unwrap();
        assert_eq!((agreement.agrees, agreement.mode), (agrees, Mode::Walking));
        assert_abs_diff_eq!(agreement.error, error, epsilon = 0.01);
    }
}
