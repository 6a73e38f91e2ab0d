//! Players whose first moves were never seen, so that their server may have them elsewhere.

use surefoot_judge::{Effects, Rule};
use surefoot_sim::{Mode, Settings};

use crate::log::{FRAME, Log, Row, level};

#[test]
fn a_jump_that_was_lost_before_a_player_was_first_seen_is_corrected_away() {
    let mut log = Log::flat();
    log.lose(2.0 * FRAME);
    log.play(0.4, |time| Row::standing(0.0).jumping(time + 2.0 * FRAME, 420.0, 980.0));
    log.play(1.0, |_| Row::standing(190.0)).assert_innocent();
}

#[test]
fn a_short_correction_may_throw_a_late_starter_forward() {
    let mut log = Log::flat();
    log.frame = 0.1;
    log.lose(0.4).play(0.3, |time| Row::running(600.0 * time));
    log.play(1.0, |time| Row::running(280.0 + 600.0 * time)).assert_innocent();
}

#[test]
fn a_short_correction_may_put_a_late_starter_on_a_later_jump() {
    let jump = |x: f64, time: f64| Row::running(x).jumping(time, 420.0, 980.0);
    let mut log = Log::flat();
    log.frame = 1.0 / 30.0;
    log.lose(0.4).play(0.3, |time| jump(240.0 * time, 0.4 + time));
    log.play(0.5, |time| jump(96.0 + 240.0 * time, 0.15 + time)).assert_innocent();
}

#[test]
fn a_loss_before_the_first_claim_may_put_off_a_fall_by_a_move() {
    let jump = |time: f64| Row::standing(0.0).jumping(time, 420.0, 980.0);
    let mut log = Log::flat();
    log.frame = 0.05;
    log.lose(0.1).send_with(jump(0.05).flagged(1), |sent| sent.location = None);
    log.lose(0.2).play(0.4, |time| jump(0.25 + time));
    log.play(0.5, |time| jump(0.6 + time)).assert_innocent();
}

#[test]
fn a_silence_before_the_first_claim_gives_its_corrections_longer_to_arrive() {
    let mut log = Log::flat();
    log.send_with(Row::running(0.0), |sent| sent.location = None);
    log.lose(1.1).stand(0.9).play(1.0, |_| Row::standing(-700.0)).assert_innocent();
}

#[test]
fn a_client_may_be_put_back_by_as_far_as_it_ran_unseen_but_not_much_further() {
    let put_at = |x: f64| {
        let mut log = Log::flat();
        log.lose(3.0).stand(0.3).play(1.0, |_| Row::standing(x));
        log
    };
    put_at(-3.0 * 600.0).assert_innocent();
    put_at(-6000.0).assert_caught(Rule::Teleport, 0.4);
}

#[test]
fn a_client_may_be_put_back_on_the_ledge_that_it_fell_from_unseen_but_no_higher_one() {
    let put_on = |height: f64| {
        let mut log = Log::on(&level(&[[[-900.0, -500.0, 0.0], [-50.0, 500.0, height]]]));
        log.lose(2.5).stand(0.3);
        log.play(1.0, |_| Row::standing(-200.0).raised(height, Mode::Walking));
        log
    };
    put_on(490.0 * 2.0 * 2.0).assert_innocent();
    put_on(10_000.0).assert_caught(Rule::Teleport, 0.4);
}

#[test]
fn a_clock_that_starts_late_buys_no_teleport_and_no_row_of_short_ones() {
    let leaping = |length: f64, leaps: f64| {
        // With no ability, its top speed is its run.
        let mut log = Log::new(Some(&level(&[])), Settings::default(), Effects::Reported);
        log.lose(0.1).play(1.0, |time| Row::running(600.0 * time));
        log.play(3.0, |time| {
            Row::running(600.0 * (1.0 + time) + length * (10.0 * time).ceil().min(leaps))
        });
        log
    };
    leaping(2500.0, 1.0).assert_caught(Rule::Teleport, 1.1);
    leaping(500.0, 30.0).assert_caught(Rule::Teleport, 4.0);
}
