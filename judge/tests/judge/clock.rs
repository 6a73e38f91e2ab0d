//! Client clocks against the game server's.

use approx::assert_abs_diff_eq;
use surefoot_judge::{Effects, MoveKind, Reason, Rule, ServerEvent, Verdict};
use surefoot_sim::Settings;

use crate::log::{Log, Row};

/// By then the queue that a client may have joined behind has had its time to drain, in seconds.
const JOINED: f64 = 12.0;

fn at_rate(clock_rate: f64) -> Log {
    Log { clock_rate, ..Log::flat() }
}

/// The link stalls for `seconds`, and then delivers all that the client made meanwhile at once.
fn stall_and_burst(log: &mut Log, seconds: f64) {
    log.server_time += seconds;
    log.clock_rate = f64::INFINITY;
    log.stand(seconds).clock_rate = 1.0;
}

#[test]
fn a_fast_clock_is_caught_with_the_time_that_it_gained() {
    for (rate, within_real_seconds) in [(2.0, 1.0), (1.1, 5.0), (1.01, 60.0)] {
        let mut log = Log::flat();
        log.stand(JOINED).clock_rate = rate;
        let incident =
            log.stand(120.0).assert_caught(Rule::Clock, JOINED + within_real_seconds * rate);
        assert_abs_diff_eq!(incident.measured, 120.0 - 120.0 / rate, epsilon = 0.2);
    }
}

#[test]
fn a_clock_that_is_fast_from_the_start_gains_no_more_than_a_queue_could_have_held() {
    for (rate, within_real_seconds) in [(2.0, 3.5), (1.1, 35.0), (1.01, 60.0)] {
        at_rate(rate).stand(120.0).assert_caught(Rule::Clock, within_real_seconds * rate);
    }
}

#[test]
fn slow_and_barely_fast_clocks_are_honest_through_resets() {
    for rate in [0.5, 0.99, 1.0001] {
        let mut log = at_rate(rate);
        log.stand(1000.0).assert_innocent();
        assert!(log.verdicts[1..].iter().all(|verdict| *verdict == Verdict::Clean));
    }
}

#[test]
fn a_burst_after_a_stall_is_honest_up_to_the_bank() {
    let mut log = Log::flat();
    // The very first moves can be held up too.
    stall_and_burst(&mut log, 1.5);
    for _ in 0..10 {
        stall_and_burst(log.stand(2.0), 5.0);
    }
    log.assert_innocent();
}

#[test]
fn spending_more_than_the_bank_is_caught() {
    let mut log = Log::flat();
    stall_and_burst(log.stand(JOINED), 8.0);
    let gained = log.assert_caught(Rule::Clock, JOINED + 6.5).measured;
    assert_abs_diff_eq!(gained, 8.0 - 5.25, epsilon = 0.05);
}

#[test]
fn an_outage_is_honest_even_if_it_ends_with_a_move_from_its_start() {
    for kind in [MoveKind::Old, MoveKind::New] {
        let mut log = Log::flat();
        log.stand(2.0).server_time += 10.0;
        log.send_with(Row::standing(0.0), |sent| sent.kind = kind);
        log.time += 10.0;
        log.stand(2.0).assert_innocent();
    }
}

#[test]
fn skipping_ahead_of_real_time_is_caught() {
    let mut log = Log::flat();
    log.stand(2.0).time += 5.0;
    log.stand(2.0).assert_caught(Rule::Clock, 2.1);
}

#[test]
fn time_dilation_may_be_followed_late_but_not_ignored() {
    let mut log = Log::flat();
    log.stand(2.0).event(ServerEvent::TimeDilation(3.0)).stand(0.4).clock_rate = 3.0;
    log.stand(30.0).event(ServerEvent::TimeDilation(0.25)).stand(1.2).clock_rate = 0.25;
    log.stand(5.0).assert_innocent();

    Log::flat()
        .stand(JOINED)
        .event(ServerEvent::TimeDilation(0.25))
        .stand(9.0)
        .assert_caught(Rule::Clock, JOINED + 3.0);
}

#[test]
fn the_clock_is_checked_without_a_level_but_not_without_arrival_times() {
    let mut log = Log { clock_rate: 2.0, ..Log::new(None, Settings::default(), Effects::Reported) };
    log.stand(10.0).assert_caught(Rule::Clock, 7.0);
    assert_eq!(log.verdicts[10], Verdict::Unverified(Reason::NoLevel));

    let mut log = at_rate(2.0);
    (0..600).for_each(|_| _ = log.send_with(Row::standing(0.0), |sent| sent.server_time = None));
    log.assert_innocent();
}
