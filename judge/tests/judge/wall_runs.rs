//! Wall runs, legal and not.

use approx::assert_abs_diff_eq;
use surefoot_judge::{Effects, Reason, Rule, ServerEvent, Verdict};
use surefoot_sim::{DVec3, Mode, heading};

use crate::log::{Log, Row, level};

const HEIGHT: f64 = 88.0;

/// A log that has jumped at top speed and is at x = 0, beside a wall at `y` that ends at `end`.
fn beside_wall(y: f64, end: f64, names_modes: bool) -> Log {
    jumped(Log { names_modes, ..Log::on(&level(&[[[-1e4, y, 0.0], [end, y + 50.0, 900.0]]])) })
}

fn jumped(mut log: Log) -> Log {
    let take_off = 3.0 - 22.0 / 60.0;
    log.play(3.0, |time| Row::running(600.0 * (time - 3.0)).jumping(time - take_off, 420.0, 980.0));
    log
}

fn on_wall(time: f64) -> Row {
    let row = Row::running(600.0 * time).raised(HEIGHT, Mode::Custom(1)).flagged(0x10);
    row.naming("wall_normal", -DVec3::Y)
}

/// `time` seconds after letting go at x = `from`.
fn dropping(from: f64, time: f64) -> Row {
    Row::running(from + 600.0 * time).raised(HEIGHT - 490.0 * time * time, Mode::Falling)
}

fn with_and_without_modes(test: impl Fn(bool)) {
    [true, false].into_iter().for_each(test);
}

#[test]
fn a_legal_run_is_clean() {
    with_and_without_modes(|names_modes| {
        let mut log = beside_wall(34.1, 1e4, names_modes);
        log.play(1.9, on_wall).play(0.4, |time| dropping(1140.0, time)).assert_innocent();
        assert!(log.verdicts[5..].iter().all(|verdict| *verdict == Verdict::Clean));
    });
}

#[test]
fn a_games_own_version_is_at_most_a_desync() {
    with_and_without_modes(|names_modes| {
        // It keeps its distance, is slower, and stops a little late.
        let mut log = beside_wall(80.0, 1e4, names_modes);
        log.play(2.1, |time| on_wall(0.9 * time)).play(0.4, |time| dropping(1134.0, time));
        assert!(!log.assert_innocent().episodes.is_empty());
    });
}

#[test]
fn a_run_with_no_wall_is_caught() {
    with_and_without_modes(|names_modes| {
        let incident = beside_wall(410.0, 1e4, names_modes)
            .play(3.2, on_wall)
            .assert_caught(Rule::WallRun, 3.5);
        assert_eq!(
            incident.summary,
            "Wall-ran 3.2 s with no wall within 410 cm; the limit is 100 cm."
        );
        assert_eq!((incident.measured, incident.limit), (410.0, 100.0));
    });
}

#[test]
fn a_run_past_the_end_of_the_wall_is_caught() {
    with_and_without_modes(|names_modes| {
        beside_wall(34.1, 300.0, names_modes).play(1.5, on_wall).assert_caught(Rule::WallRun, 4.0);
    });
}

#[test]
fn a_forged_normal_is_caught_though_the_path_is_legal() {
    let forged = |time| on_wall(time).naming("wall_normal", heading(-60.0));
    let incident = beside_wall(34.1, 1e4, true).play(1.5, forged).assert_caught(Rule::WallRun, 3.5);
    assert_abs_diff_eq!(incident.measured, 30.0, epsilon = 1e-6);
}

#[test]
fn a_run_that_goes_on_too_long_is_caught() {
    with_and_without_modes(|names_modes| {
        let incident = beside_wall(34.1, 1e4, names_modes)
            .play(5.0, on_wall)
            .assert_caught(Rule::WallRun, 5.5);
        assert_abs_diff_eq!(incident.measured, 5.0, epsilon = 0.05);
        assert_eq!(incident.limit, 2.0);
    });
}

#[test]
fn a_run_that_is_held_up_may_hide_one_correction_and_so_last_twice_as_long() {
    let held_up_for = |seconds| {
        let (wall, post) = ([-1e4, 34.1, 0.0], [274.1, -500.0, 0.0]);
        let source = level(&[[wall, [1e4, 84.1, 900.0]], [post, [400.0, 34.1, 900.0]]]);
        // So that the post is no second wall, on which a new run could begin.
        let mut settings = surefoot_bots::settings();
        settings.abilities.wall_run.as_mut().unwrap().restart_angle = 150.0;
        let mut log = jumped(Log::new(Some(&source), settings, Effects::Reported));
        log.play(seconds, |time| on_wall((0.9 * time).min(0.4))).findings().incidents
    };
    assert_eq!(held_up_for(3.5), []);
    assert_eq!(Vec::from_iter(held_up_for(5.0).iter().map(|it| it.rule)), [Rule::WallRun]);
}

#[test]
fn going_straight_back_onto_the_same_wall_is_caught() {
    let mut log = beside_wall(34.1, 1e4, true);
    log.play(1.0, on_wall).play(0.1, |time| dropping(600.0, time));
    log.play(1.0, |time| on_wall(1.1 + time).raised(-4.9, Mode::Custom(1)));
    assert_abs_diff_eq!(log.assert_caught(Rule::WallRun, 4.6).measured, 0.1, epsilon = 0.02);
}

#[test]
fn climbing_a_wall_by_running_on_it_is_caught() {
    let climb = |time: f64| on_wall(time).raised(200.0 * time, Mode::Custom(1));
    beside_wall(34.1, 1e4, true).play(1.9, climb).assert_caught(Rule::WallRun, 4.0);
}

#[test]
fn unreported_root_motion_or_an_unreported_body_could_explain_a_run_with_no_wall() {
    let mut log = Log::new(Some(&level(&[])), surefoot_bots::settings(), Effects::Unreported);
    log.run_up().play(1.0, on_wall).assert_innocent();
    assert!(log.count(|verdict| *verdict == Verdict::Unverified(Reason::EffectsUnreported)) > 30);
}

#[test]
fn a_run_that_the_game_cuts_short_may_go_on_at_once() {
    let mut log = beside_wall(34.1, 1e4, true);
    log.play(1.0, on_wall).play(0.05, |time| dropping(600.0, time).flagged(0x10));
    log.play(0.8, |time| on_wall(1.05 + time).raised(-1.2, Mode::Custom(1))).assert_innocent();
}

#[test]
fn a_kick_off_a_wall_that_lost_moves_may_hold_keeps_nobody_hovering() {
    for speed in [170.0, 400.0, 600.0] {
        let mut log = beside_wall(60.0, 1e4, true);
        log.event(ServerEvent::ClientAuthority(true)).frame = 1.0 / 30.0;
        log.play(3.5, |time| {
            Row::running(speed * time).raised(HEIGHT, Mode::Falling).flagged(0x10)
        });
        let incidents = log.findings().incidents;
        assert!(matches!(&incidents[..], [it] if it.rule == Rule::Flight), "{incidents:?}");
    }
}
