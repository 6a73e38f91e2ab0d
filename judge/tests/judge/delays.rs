//! Delay that is paid back is honest. Time that was hoarded, or never there, is not.

use surefoot_judge::{Rule, ServerEvent};
use surefoot_sim::{MovementOverrides, Settings};

use crate::game::{EVERY_SERVER, Game, Pawn, Physics, STOCK, Server, Step, input, link};
use crate::log::{Log, Row};

/// Plays for 30 s over a link whose delay follows `points`.
fn with_delay(points: &[[f64; 2]], check: impl FnOnce(Game<'_>)) {
    let (input, link) = (&input::wander_and_hop, &link::delayed(points));
    check(Game { seconds: 30.0, input, link, ..Game::default() });
}

#[test]
fn joining_behind_a_queue_that_drains_is_honest() {
    for (queue, drained_at) in [(0.6, 0.6), (1.2, 12.0), (1.5, 1.5), (1.5, 4.0)] {
        with_delay(&[[0.0, queue], [drained_at, 0.0]], |it| it.assert_innocent(EVERY_SERVER));
    }
}

#[test]
fn a_first_queue_may_grow_for_long_before_it_drains() {
    let link = &link::delayed(&[[0.0, 0.9], [13.0, 2.7], [15.0, 2.7], [38.0, 0.0]]);
    Game { seconds: 42.0, link, ..Game::default() }.assert_innocent(EVERY_SERVER);
}

#[test]
fn a_queue_that_grows_to_three_seconds_and_empties_is_honest() {
    for [full_at, draining_at, empty_at] in [[6.0, 6.5, 10.0], [12.0, 18.0, 28.0]] {
        let points = [[2.0, 0.0], [full_at, 3.0], [draining_at, 3.0], [empty_at, 0.0]];
        with_delay(&points, |it| it.assert_innocent(EVERY_SERVER));
    }
}

#[test]
fn stalls_of_up_to_five_seconds_and_then_all_their_moves_are_honest() {
    for stall in [2.3, 4.0, 5.0] {
        let points = [4.0, 13.0, 22.0].map(|at| [[at, 0.0], [at, stall], [at + stall, 0.0]]);
        with_delay(points.as_flattened(), |it| it.assert_innocent(EVERY_SERVER));
    }
}

#[test]
fn a_stall_under_a_dilation_holds_more_play_than_real_time() {
    let stalled = |seconds: f64| {
        let mut log = Log::flat();
        log.event(ServerEvent::TimeDilation(1.5)).clock_rate = 1.5;
        log.stand(20.0).server_time += seconds;
        log.event(ServerEvent::TimeDilation(1.0)).clock_rate = 1e4;
        log.stand(1.5 * seconds).clock_rate = 1.0;
        log.stand(3.0);
        log
    };
    stalled(5.0).assert_innocent();
    stalled(8.0).assert_caught(Rule::Clock, 32.0);
}

#[test]
fn a_buff_that_ends_under_a_round_trip_of_a_second_is_honest() {
    let buffed_until = |time: f64| {
        move |pawn: &mut Pawn, step: &Step| {
            let top_speed = if step.time < time { 950.0 } else { 600.0 };
            Physics { top_speed, ..STOCK }.run(pawn, step);
        }
    };
    let change = |(time, top_speed)| {
        let mut overrides = Box::<MovementOverrides>::default();
        overrides.max_walk_speed = Some(top_speed);
        (time, ServerEvent::Parameters(overrides))
    };
    let game = Game {
        seconds: 12.0,
        physics: &buffed_until(5.001),
        client: Some(&buffed_until(6.0)),
        link: &|_| Some(0.9),
        events: [(0.0, 950.0), (5.0, 600.0)].map(change).into(),
        ..Game::default()
    };
    game.assert_innocent(&[Server::Adopts, Server::Corrects]);
}

#[test]
fn banking_eight_seconds_and_spending_them_is_clock() {
    // In a silence or under a slow clock, and spent at once or at twice the rate.
    for banked_at in [12.0, 14.0] {
        for spent_at in [banked_at + 8.0, banked_at + 15.9] {
            let points = [[12.0, 0.0], [banked_at, 8.0], [spent_at, 0.0]];
            with_delay(&points, |it| it.assert_caught(EVERY_SERVER, &[Rule::Clock]));
        }
    }
}

#[test]
fn cycling_timestamps_for_a_minute_is_one_incident() {
    let cycles: [&[f32]; 4] = [
        &[60.0, 120.0, 180.0, 239.0],
        &[1.0, 100.0, 200.0],
        &[100.0, 200.0, 0.01],
        &[20.02, 20.04, 20.06, 20.08, 0.5, 40.0],
    ];
    for cycle in cycles {
        let mut log = Log::flat();
        log.stand(2.0);
        for &timestamp in cycle.iter().cycle().take(3_600) {
            log.send_with(Row::standing(0.0), |sent| sent.timestamp = timestamp);
        }

        let incidents = log.findings().incidents;
        assert_eq!(incidents.len(), 1, "{cycle:?} begins with {:?}", incidents.first());
        assert!(matches!(incidents[0].rule, Rule::Timestamp | Rule::Clock), "{incidents:?}");
    }
}

#[test]
fn a_move_that_overtakes_a_new_pawns_queue_sets_no_clock_back() {
    for queue in [2.5, 3.5, 5.0] {
        let mut log = Log::spawned(Settings::default());
        let arrival = log.server_time + queue;
        let last = (queue / log.frame) as u32;
        for frame in [last].into_iter().chain(1..last) {
            log.send_with(Row::standing(0.0), |sent| {
                (sent.timestamp, sent.server_time) = (frame as f32 / 60.0, Some(arrival));
            });
        }
        log.stand(5.0).assert_innocent();
    }
}

#[test]
fn behind_a_queue_a_correction_may_be_older_than_the_last_claims() {
    let corrected = |queue: f64| {
        let mut log = Log::spawned(Settings::default());
        log.stand(2.0).lose(0.1).stand(10.0).clock_rate = 0.3 / (0.3 + queue);
        log.stand(0.3).clock_rate = 1.0;
        log.stand(0.2).play(2.0, |_| Row::standing(3300.0));
        log
    };
    corrected(1.2).assert_innocent();
    corrected(0.0).assert_caught(Rule::Teleport, 13.0);
}
