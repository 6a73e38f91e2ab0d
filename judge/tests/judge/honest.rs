//! Honest play that looks odd.

use std::sync::Arc;

use approx::assert_abs_diff_eq;
use surefoot_judge::{Cause, MoveKind, Profile, Reason, Rule, ServerEvent, Verdict};
use surefoot_sim::{DVec3, Effect, Mode};

use crate::log::{FRAME, Log, Row, STANDING, level};

#[test]
fn running_and_frame_perfect_jumping_are_clean() {
    let mut log = Log::flat();
    log.run_up();
    for hop in 0..12 {
        let start = 520.0 * f64::from(hop);
        log.play(52.0 * FRAME, |time| {
            Row::running(start + 600.0 * time).jumping(time, 420.0, 980.0)
        });
    }
    assert_eq!(log.assert_innocent().episodes, []);
    assert_eq!(log.verdicts[..2], [Verdict::Unverified(Reason::Joining); 2]);
    assert!(log.verdicts[2..].iter().all(|verdict| *verdict == Verdict::Clean));
}

#[test]
fn a_player_may_be_first_seen_in_mid_flight() {
    for rate in [20.0, 60.0, 500.0] {
        let mut log = Log { frame: 1.0 / rate, ..Log::flat() };
        log.play(2.0, |time| Row::standing(1500.0 * time).jumping(time + 0.2, 1200.0, 980.0));
        log.assert_innocent();
        assert!(log.count(|verdict| *verdict == Verdict::Clean) > log.verdicts.len() * 9 / 10);
    }
}

#[test]
fn a_spawn_makes_even_the_first_move_verifiable() {
    let mut log = Log::flat();
    log.event(ServerEvent::Spawn { location: DVec3::Z * STANDING, yaw: 0.0, body: None })
        .stand(1.0);
    assert!(log.verdicts.iter().all(|verdict| *verdict == Verdict::Clean));
}

#[test]
fn lost_moves_are_one_episode_that_ends_in_a_snap() {
    // The server simulates only 0.125 s of the 0.2 s that the next move spans, so it is 45 cm short.
    let mut log = Log::flat();
    log.run_up().lose(0.2 - FRAME);
    let x = |time: f64| 600.0 * (0.2 - FRAME + time) - if time > 0.11 { 45.0 } else { 0.0 };
    log.play(1.0, |time| Row::running(x(time)));

    let episodes = log.assert_innocent().episodes;
    let [episode] = &episodes[..] else { panic!("{episodes:#?}") };
    assert_eq!((episode.cause, episode.moves, episode.snapped), (Cause::PacketLoss, 6, true));
    assert_abs_diff_eq!(episode.size, 45.0, epsilon = 0.05);
    assert_eq!(log.count(|verdict| *verdict == Verdict::Desync(Cause::PacketLoss)), 1);
}

#[test]
fn a_long_outage_is_unverified_but_still_bounds_the_distance() {
    let mut log = Log::flat();
    log.run_up().lose(10.0).play(1.0, |time| Row::running(6000.0 + 600.0 * time)).assert_innocent();
    assert_eq!(log.verdicts[180], Verdict::Unverified(Reason::Gap));

    let mut log = Log::flat();
    log.run_up().lose(10.0).play(1.0, |time| Row::running(5e4 + 600.0 * time));
    log.assert_caught(Rule::Teleport, 3.1);
}

#[test]
fn a_lost_jump_press_is_not_flight() {
    for names_modes in [true, false] {
        let mut log = Log { names_modes, ..Log::flat() };
        log.run_up().lose(FRAME);
        log.play(2.0, |time| {
            Row::running(600.0 * (time + FRAME)).jumping(time + FRAME, 420.0, 980.0)
        });
        assert_eq!(log.assert_innocent().episodes[0].cause, Cause::PacketLoss);
    }
}

#[test]
fn resent_and_pending_moves_claim_nothing() {
    let mut log = Log::flat();
    log.stand(1.0);
    // The engine's old calls put a placeholder into a pending move.
    let placeholder = Row { location: DVec3::new(1.0, 2.0, 3.0), ..Row::standing(0.0) };
    log.send_with(placeholder, |sent| sent.kind = MoveKind::Pending);
    log.stand(1.0)
        .send_with(placeholder, |sent| (sent.kind, sent.timestamp) = (MoveKind::Old, 0.5));
    log.stand(1.0).assert_innocent();
    assert!(log.verdicts[1..].iter().all(|verdict| *verdict == Verdict::Clean));
}

#[test]
fn a_server_teleport_is_one_episode_however_late_the_client_hears() {
    for stale_moves in [1.0, 6.0, 30.0] {
        let mut log = Log::flat();
        log.run_up()
            .event(ServerEvent::Effect(Effect::Teleport(DVec3::new(9000.0, 0.0, STANDING))));
        let offset = |time: f64| if time > (stale_moves + 0.5) * FRAME { 9000.0 } else { 0.0 };
        log.play(3.0, |time| Row::running(offset(time) + 600.0 * time));
        let episodes = log.assert_innocent().episodes;
        let told: Vec<_> =
            episodes.iter().map(|it| (it.cause, it.size.round(), it.snapped)).collect();
        assert_eq!(told, [(Cause::ServerImpulse, 9000.0, true)]);
    }
}

#[test]
fn stale_moves_after_a_respawn_are_no_teleport() {
    let mut log = Log::flat();
    log.run_up().event(ServerEvent::Spawn {
        location: DVec3::new(9000.0, 0.0, STANDING),
        yaw: 0.0,
        body: None,
    });
    log.play(0.1, |time| Row::running(600.0 * time)).play(2.0, |_| Row::standing(9000.0));
    log.assert_innocent();
}

#[test]
fn the_stale_moves_of_a_pawn_that_has_only_just_spawned_are_no_teleport_either() {
    for age in [0.1, 0.8, 1.5] {
        let mut log = Log::flat();
        let spawn =
            |x| ServerEvent::Spawn { location: DVec3::new(x, 0.0, STANDING), yaw: 0.0, body: None };
        log.event(spawn(0.0)).stand(age).event(spawn(9000.0)).stand(2.0 * FRAME);
        log.time = 0.0;
        log.play(3.0, |_| Row::standing(9000.0)).assert_innocent();
        assert_eq!(log.verdicts.last(), Some(&Verdict::Clean));
    }
}

#[test]
fn a_client_may_visit_each_of_two_quick_teleports_once() {
    let visits = |places: &[f64]| {
        let mut log = Log::flat();
        let teleport = |x| ServerEvent::Effect(Effect::Teleport(DVec3::new(x, 0.0, STANDING)));
        log.stand(3.0).event(teleport(5000.0)).stand(0.05).event(teleport(-5000.0)).stand(0.05);
        places.iter().for_each(|&x| _ = log.play(0.1, |_| Row::standing(x)));
        log.findings().incidents.len()
    };
    assert_eq!(visits(&[5000.0, -5000.0]), 0);
    assert_eq!(visits(&[5000.0, -5000.0, 5000.0]), 1);
}

#[test]
fn a_launch_may_be_corrected_into_or_applied_late() {
    let pad = ServerEvent::Effect(Effect::Launch(DVec3::Z * 1200.0));
    let flying = |time: f64| Row {
        input: Default::default(),
        ..Row::standing(0.0).jumping(time, 1200.0, 980.0)
    };
    for lost_time in [0.0, 0.1] {
        let mut log = Log::flat();
        log.stand(3.0)
            .event(pad.clone())
            .stand(0.1)
            .play(4.0, |time| flying(time + 0.1 - lost_time));
        assert_eq!(log.assert_innocent().episodes[0].cause, Cause::ServerImpulse);
    }
    Log::flat().stand(3.0).play(4.0, flying).assert_caught(Rule::Flight, 3.1);
}

#[test]
fn a_buff_may_end_late_on_the_client() {
    let mut buffed = surefoot_bots::settings();
    buffed.movement.max_walk_speed = 900.0;
    let mut log = Log::flat();
    log.run_up().judge.join("a", Arc::new(Profile::new(buffed).unwrap()));
    log.play(5.0, |time| Row::running(900.0 * time));
    log.judge.join("a", Arc::new(Profile::new(surefoot_bots::settings()).unwrap()));
    log.play(0.4, |time| Row::running(4500.0 + 900.0 * time));
    log.play(3.0, |time| Row::running(4860.0 + 600.0 * time)).assert_innocent();
}

#[test]
fn whatever_cannot_be_known_is_unverified_with_its_reason() {
    let last = |log: &mut Log| {
        log.assert_innocent();
        *log.verdicts.last().unwrap()
    };
    let soar = |time: f64| Row::standing(3000.0 * time).raised(500.0 * time, Mode::Falling);
    let unverified = Verdict::Unverified;

    let mut log = Log::flat();
    log.stand(1.0).event(ServerEvent::Suspend).play(2.0, soar);
    assert_eq!(last(&mut log), unverified(Reason::Suspended));
    assert_eq!(last(log.event(ServerEvent::Resume).stand(3.0)), Verdict::Clean);

    let off_the_map = |time: f64| Row::running(1e5 - 600.0 + 600.0 * time);
    assert_eq!(last(Log::flat().play(5.0, off_the_map)), unverified(Reason::OutsideLevel));

    let mut log = Log::on(&level(&[[[100.0, -500.0, 0.0], [5000.0, 500.0, 500.0]]]));
    assert_eq!(
        last(log.run_up().play(2.0, |time| Row::running(600.0 * time))),
        unverified(Reason::InsideGeometry)
    );

    let mut log = Log::flat();
    log.stand(1.0).send_with(Row::standing(0.0), |sent| sent.location = None);
    assert_eq!(last(&mut log), unverified(Reason::NoClaim));

    let mut log = Log::flat();
    log.stand(1.0).judge.world_event(&surefoot_judge::WorldEvent::DataDropped);
    assert_eq!(last(log.play(0.5, |_| Row::standing(9000.0))), unverified(Reason::Gap));
}

#[test]
fn a_clock_that_starts_again_unannounced_is_picked_up() {
    let mut log = Log::flat();
    log.stand(50.0).time = 0.0;
    log.play(3.0, |_| Row::standing(9000.0)).assert_innocent();
    assert_eq!(log.verdicts.last(), Some(&Verdict::Clean));
}

#[test]
fn a_client_may_be_put_back_after_every_stall_by_a_server_that_went_on_without_it() {
    let mut log = Log::flat();
    log.stand(2.0);
    for _ in 0..10 {
        (log.server_time, log.clock_rate) = (log.server_time + 1.0, f64::INFINITY);
        let run = |time: f64| if time < 0.293 { 1024.0 * time * time } else { 600.0 * time - 88.0 };
        log.play(1.0, |time| Row::running(run(time))).clock_rate = 1.0;
        log.stand(2.0);
    }
    log.assert_innocent();
}
