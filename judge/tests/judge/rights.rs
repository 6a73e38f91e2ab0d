//! Buffs, stamina and knockbacks: what the server gives and takes, and how late a client may be.

use approx::assert_abs_diff_eq;
use surefoot_judge::{Cause, Rule, ServerEvent};
use surefoot_sim::{DVec3, Effect, Input, Mode, MovementOverrides, Settings, SprintSettings};

use crate::game::{Game, Physics, STOCK, Server};
use crate::log::{Log, Row, level};

fn parameter(name: &str, value: f64) -> ServerEvent {
    let mut overrides = Box::<MovementOverrides>::default();
    assert!(overrides.set(name, value));
    ServerEvent::Parameters(overrides)
}

fn buff_kept(seconds: f64, round_trip: Option<f32>) -> Log {
    let mut log = Log::flat();
    round_trip.into_iter().for_each(|it| _ = log.event(ServerEvent::RoundTrip(it)));
    log.run_up()
        .event(parameter("max_walk_speed", 900.0))
        .play(0.1, |time| Row::running(600.0 * time));
    log.play(2.9, |time| Row::running(60.0 + 900.0 * time))
        .event(parameter("max_walk_speed", 600.0));
    log.play(seconds + 2.0, |time| Row::running(2670.0 + 600.0 * time + 300.0 * time.min(seconds)));
    log
}

#[test]
fn a_buff_may_be_kept_for_as_long_as_its_end_takes_to_arrive() {
    let episodes = buff_kept(0.1, None).assert_innocent().episodes;
    assert!(!episodes.is_empty() && episodes.iter().all(|it| it.cause == Cause::ParameterChange));
    buff_kept(2.0, Some(1.0)).assert_innocent();
    let incident = buff_kept(2.0, None).assert_caught(Rule::Ability, 7.0);
    assert_abs_diff_eq!(incident.measured, 900.0, epsilon = 1.0);
    buff_kept(0.6, Some(0.02)).assert_caught(Rule::Ability, 6.5);
}

#[test]
fn a_top_speed_that_changes_ten_times_a_second_is_honest() {
    let (mut log, mut x) = (Log::flat(), 0.0);
    log.run_up();
    let speed = |tenth: i32| 600.0 + 5.0 * f64::from(50 - (tenth.max(0) % 100 - 50).abs());
    for tenth in 0..300 {
        log.event(parameter("max_walk_speed", speed(tenth)))
            .play(0.1, |time| Row::running(x + speed(tenth - 2) * time));
        x += speed(tenth - 2) * 0.1;
    }
    log.assert_innocent();
}

#[test]
fn settings_that_cannot_be_are_warned_of_and_change_nothing() {
    let mut log = Log::flat();
    log.stand(1.0).event(parameter("capsule_half_height", 10.0)).stand(3.0).assert_innocent();
    assert!(log.judge.take_warnings()[0].contains("capsule_half_height"));
}

#[test]
fn sprinting_needs_stamina_and_the_flag_alone_is_no_offence() {
    let sprint = |after: f64| {
        let (mut settings, mut sprint) = (Settings::default(), SprintSettings::default());
        sprint.stamina = 2.0;
        settings.abilities.sprint = Some(sprint);
        let mut log = Log::spawned(settings);
        log.play(5.0, |time| {
            Row::running(900.0 * time.min(2.0) + after * (time - 2.0).max(0.0)).flagged(0x80)
        });
        log
    };
    sprint(600.0).assert_innocent();
    assert_eq!(sprint(900.0).assert_caught(Rule::Ability, 3.0).limit, 600.0);
}

/// A launch that the client applies `late` seconds after the server, at `share` of its strength.
fn knocked(mut log: Log, share: f64, late: f64) -> Log {
    let [run, rise] = [500.0 * share, 600.0 * share];
    log.stand(3.0)
        .event(ServerEvent::Effect(Effect::Launch(DVec3::new(500.0, 0.0, 600.0))))
        .stand(late);
    log.play(3.0, |time| {
        let airborne = time.min(rise / 490.0);
        let mode = if airborne == time { Mode::Falling } else { Mode::Walking };
        Row::standing(run * airborne).raised(rise * airborne - 490.0 * airborne * airborne, mode)
    });
    log
}

#[test]
fn a_knockback_must_be_taken_in_full_by_its_deadline() {
    for frame in [1.0 / 30.0, 1.0 / 60.0, 1.0 / 200.0] {
        let trusted = || {
            let mut log = Log { frame, ..Log::spawned(Settings::default()) };
            log.event(ServerEvent::ClientAuthority(true));
            log
        };
        for late in [0.0, 0.1, 0.6] {
            knocked(trusted(), 1.0, late).assert_innocent();
        }
        for share in [0.0, 0.5, 0.9] {
            let incident =
                knocked(trusted(), share, 0.1).assert_caught(Rule::Impulse, 3.0 + 0.8 + 1.0);
            assert_abs_diff_eq!(incident.measured, share * 781.0, epsilon = 15.0);
            knocked(Log { frame, ..Log::flat() }, share, 0.1)
                .assert_caught(Rule::Impulse, 3.0 + 0.8 + 1.0);
        }
    }
}

#[test]
fn one_move_of_a_knockback_as_a_correction_brings_it_is_not_the_whole() {
    let frame = 1.0 / 30.0;
    let mut log = Log { frame, ..Log::spawned(Settings::default()) };
    log.stand(3.0).event(ServerEvent::Effect(Effect::Launch(DVec3::new(500.0, 0.0, 600.0))));
    log.stand(0.1).play(3.0, |time| {
        let height = 600.0 * frame - 490.0 * (time - frame).powi(2);
        let mode = if height > 0.0 { Mode::Falling } else { Mode::Walking };
        Row::standing(500.0 * frame).raised(height.max(0.0), mode)
    });
    log.assert_caught(Rule::Impulse, 3.0 + 0.8 + 1.0);
}

#[test]
fn two_steady_moves_of_a_knockback_are_the_whole_whatever_correction_follows() {
    let mut log = Log { frame: 1.0 / 30.0, ..Log::flat() };
    log.run_up().event(ServerEvent::Effect(Effect::Launch(DVec3::Z * 1200.0)));
    log.play(4.0 / 30.0, |time| Row::running(600.0 * time)).play(1.2, |time| {
        let corrections = [(0.09, 40.0), (0.15, -8.0)].into_iter().filter(|it| time > it.0);
        let height = 1200.0 * time - 490.0 * time * time + corrections.map(|it| it.1).sum::<f64>();
        Row::running(80.0).raised(height, Mode::Falling)
    });
    log.assert_innocent();
}

#[test]
fn a_character_that_is_kept_to_a_plane_owes_only_the_part_of_a_knockback_that_lies_in_it() {
    let launched = |rise: f64| {
        let mut settings = Settings::default();
        (settings.movement.constrain_to_plane, settings.movement.plane_constraint_normal) =
            (true, DVec3::Y);
        let mut log = Log::spawned(settings);
        log.event(ServerEvent::ClientAuthority(true)).stand(3.0);
        log.event(ServerEvent::Effect(Effect::Launch(DVec3::new(0.0, 500.0, 600.0)))).stand(0.1);
        log.play(3.0, |time| Row {
            input: Input::default(),
            ..Row::standing(0.0).jumping(time, rise, 980.0)
        });
        log
    };
    launched(600.0).assert_innocent();
    assert_abs_diff_eq!(
        launched(300.0).assert_caught(Rule::Impulse, 4.8).limit,
        570.0,
        epsilon = 0.1
    );
}

#[test]
fn feigning_to_be_stuck_at_a_kerb_does_not_call_a_knockback_off() {
    let kerb = level(&[[[32.0, -500.0, 0.0], [500.0, 500.0, 20.0]]]);
    let mut log = Log::spawned_on(&kerb, Settings::default());
    log.stand(3.0).event(ServerEvent::Effect(Effect::Launch(DVec3::new(-900.0, 0.0, 400.0))));
    log.send_with(Row::standing(0.0).raised(0.0, Mode::Falling), |_| {});
    log.stand(3.0).assert_caught(Rule::Impulse, 4.8);
}

#[test]
fn a_wall_may_swallow_a_knockback() {
    let mut log = Log::spawned_on(
        &level(&[[[34.1, -500.0, 0.0], [500.0, 500.0, 900.0]]]),
        Settings::default(),
    );
    log.event(ServerEvent::ClientAuthority(true)).stand(3.0);
    log.event(ServerEvent::Effect(Effect::VelocityChange(DVec3::X * 900.0)))
        .stand(3.0)
        .assert_innocent();
}

#[test]
fn a_knockback_keeps_the_deadline_of_the_link_that_it_was_sent_on() {
    let mut log = Log::spawned(Settings::default());
    log.event(ServerEvent::ClientAuthority(true)).event(ServerEvent::RoundTrip(2.0)).stand(1.0);
    log.event(ServerEvent::Effect(Effect::Launch(DVec3::Z * 900.0))).stand(0.2);
    log.event(ServerEvent::RoundTrip(0.05)).stand(2.8);
    log.play(3.0, |time| Row::standing(0.0).jumping(time, 900.0, 980.0)).assert_innocent();
}

#[test]
fn a_lost_move_may_have_let_go_of_the_sprint_key() {
    let sprints_again = |lost: f64| {
        let (mut settings, mut sprint) = (Settings::default(), SprintSettings::default());
        (sprint.stamina, sprint.stamina_recovery) = (2.0, 1.0);
        settings.abilities.sprint = Some(sprint);
        let mut log = Log::spawned(settings);
        let held = |x: f64| Row::running(x).flagged(0x80);
        log.play(6.0, |time| held(600.0 * time + 300.0 * time.min(2.0))).lose(lost);
        log.play(1.8, |time| held(4200.0 + 600.0 * lost + 900.0 * time));
        log
    };
    sprints_again(0.1).assert_innocent();
    sprints_again(0.0).assert_caught(Rule::Ability, 7.8);
}

#[test]
fn lost_moves_give_one_more_store_of_stamina_and_no_endless_one() {
    let sprinting = |seconds: f64| {
        let (mut settings, mut sprint) = (Settings::default(), SprintSettings::default());
        (sprint.stamina, sprint.stamina_recovery) = (2.0, 4.0);
        settings.abilities.sprint = Some(sprint);
        let mut log = Log::spawned(settings);
        let held = |x: f64| Row::running(x).flagged(0x80);
        log.play(3.0, |time| held(600.0 * time + 300.0 * time.min(2.0)));
        // It rests for as long as a store takes to refill, but is never seen to let go of the key.
        for nth in 0..(seconds / 1.5) as u32 {
            let from = 2460.0 + 1710.0 * f64::from(nth);
            log.lose(0.1).play(2.0, |time| held(from + 600.0 * time + 300.0 * time.min(1.5)));
        }
        log
    };
    sprinting(1.5).assert_innocent();
    sprinting(6.0).assert_caught(Rule::Ability, 8.0);
}

#[test]
fn a_kept_buff_is_named_as_one_although_each_correction_breaks_its_pace() {
    let running_at = |top_speed: f64| Physics { top_speed, ..STOCK };
    let game = Game {
        physics: &|pawn, step| {
            running_at(if step.time < 5.0 { 900.0 } else { 600.0 }).run(pawn, step)
        },
        client: Some(&|pawn, step| running_at(900.0).run(pawn, step)),
        events: vec![
            (0.0, parameter("max_walk_speed", 900.0)),
            (5.0, parameter("max_walk_speed", 600.0)),
        ],
        ..Game::default()
    };
    game.assert_caught(&[Server::Adopts, Server::Corrects], &[Rule::Ability]);
}
