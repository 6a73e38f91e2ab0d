//! One honest cause can leave many residuals, or late ones. They must not add up to an incident.

use std::sync::Arc;

use surefoot_judge::{Effects, Profile, Rule, ServerEvent, ServerOutcome};
use surefoot_sim::{DVec3, Effect, Input, Mode, MovementOverrides, Positions, Settings, Switch};

use crate::log::{FRAME, Log, Row, STANDING, level, spawn, with_prone};

#[test]
fn the_speed_that_a_correction_brings_to_a_fall_is_the_corrections_until_it_lands() {
    let falling = |is_corrected: bool| {
        let at = |x: f64, y: f64, time: f64| {
            let row = Row::running(x).raised(5000.0 - 490.0 * time * time, Mode::Falling);
            Row { location: row.location + DVec3::Y * y, ..row }
        };
        let (lost, aside) = if is_corrected { (0.1, 5.0) } else { (0.0, 0.0) };
        let (mut log, start) = (Log::flat(), 0.5 + lost);
        log.play(0.5, |time| at(600.0 * time, 0.0, time)).lose(lost);
        log.play(1.8, |time| at(600.0 * start + 650.0 * time, aside, start + time));
        log
    };
    falling(true).assert_innocent();
    falling(false).assert_caught(Rule::Speed, 2.0);
}

#[test]
fn a_long_leap_that_the_server_refuses_after_a_loss_must_happen_twice() {
    let leaping = |leaps: u32| {
        let mut log = Log::flat();
        let run = |log: &mut Log, frames: u32, ahead: f64| {
            for _ in 0..frames {
                let x = 600.0 * (log.time + FRAME);
                let on_server = DVec3::new(x, 0.0, STANDING);
                let mut outcome = ServerOutcome::new(on_server, DVec3::X * 600.0, Mode::Walking);
                outcome.corrected = ahead > 0.0;
                log.send_with(Row::running(x + ahead), |sent| sent.outcome = Some(outcome));
            }
        };
        run(&mut log, 180, 0.0);
        for _ in 0..leaps {
            log.lose(0.1);
            for (frames, ahead) in [(6, 3.0), (6, 900.0), (180, 0.0)] {
                run(&mut log, frames, ahead);
            }
        }
        log
    };
    leaping(1).assert_innocent();
    leaping(2).assert_caught(Rule::Teleport, 6.5);
}

#[test]
fn a_step_that_the_server_refuses_is_one_try_until_its_correction_has_come() {
    let stepping = |tries: u32| {
        let ledge = level(&[[[1834.1, -500.0, 0.0], [9e3, 500.0, 60.0]]]);
        let mut log = Log::new(Some(&ledge), Settings::default(), Effects::Reported);
        let send = |log: &mut Log, on_server: f64, claim: Row| {
            let velocity = if on_server < 1800.0 { DVec3::X * 600.0 } else { DVec3::ZERO };
            let place = Row::standing(on_server).location;
            let mut outcome = ServerOutcome::new(place, velocity, Mode::Walking);
            outcome.corrected = claim.location != place;
            log.send_with(claim, |sent| sent.outcome = Some(outcome));
        };
        for x in (1..=240).map(|frame| (10.0 * f64::from(frame)).min(1800.0)) {
            send(&mut log, x, Row::running(x));
        }
        for _ in 0..tries {
            for x in (1..=12).map(|frame| 1800.0 + 5.0 * f64::from(frame)) {
                send(&mut log, 1800.0, Row::running(x).raised(60.0, Mode::Walking));
            }
            (0..180).for_each(|_| send(&mut log, 1800.0, Row::running(1800.0)));
        }
        log
    };
    stepping(1).assert_innocent();
    stepping(2).assert_caught(Rule::StepUp, 7.3);
}

#[test]
fn an_edge_that_lifts_a_pawn_again_and_again_is_one_cause_for_a_while() {
    let lifted = |apart: f64, times: u32| {
        let mut log = Log::spawned_on(
            &level(&[[[-9e3, 34.2, 0.0], [9e3, 500.0, 125.0]]]),
            Settings::default(),
        );
        log.event(ServerEvent::ClientAuthority(true)).stand(1.0);
        for nth in 0..times {
            let from = apart * f64::from(nth);
            let at = |x: f64| Row { input: Input::default(), ..Row::standing(from + x) };
            // From the top of a jump, where the capsule's round end is beside the edge.
            log.play(26.0 * FRAME, |time| at(0.0).jumping(time, 420.0, 980.0));
            log.play(0.45, |time| at(0.0).raised(102.0 - 490.0 * time * time, Mode::Falling));
            log.play(2.0, |time| at(apart * (time / 2.0)));
        }
        log
    };
    lifted(0.0, 6).assert_innocent();
    lifted(0.0, 20).assert_caught(Rule::Flight, 45.0);
    lifted(200.0, 6).assert_caught(Rule::Flight, 12.0);
}

/// A corner of two walls that the pawn at the origin touches, moved by `shift` cm.
fn corner(shift: DVec3) -> surefoot_sim::LevelSource {
    let walls =
        [[[34.1, -500.0, 0.0], [99.0, 500.0, 2e3]], [[-500.0, 34.1, 0.0], [99.0, 99.0, 2e3]]];
    let mut source = level(&walls);
    for instance in &mut source.instances {
        instance.transform.translation += shift;
    }
    source
}

#[test]
fn a_game_that_rounds_to_f32_may_land_in_a_corner_and_jump_again() {
    let climbing = |positions, jumps: u32| {
        let (mut settings, far_out) = (Settings::default(), DVec3::X * 7e5);
        settings.rules.positions = positions;
        let mut log = Log::new(Some(&corner(far_out)), settings, Effects::Reported);
        let at = |height: f64, time: f64| {
            let row = Row::standing(far_out.x).jumping(time, 420.0, 980.0);
            Row { location: row.location + DVec3::Z * height, ..row }
        };
        log.event(ServerEvent::ClientAuthority(true)).play(1.0, |_| at(0.0, 0.0));
        for nth in 0..jumps {
            log.play(0.5, |time| at(87.5 * f64::from(nth), time));
        }
        log
    };
    climbing(Positions::F32, 4).assert_innocent();
    climbing(Positions::F32, 8).assert_caught(Rule::Flight, 4.5);
    climbing(Positions::F64, 4).assert_caught(Rule::Flight, 2.5);
}

#[test]
fn a_pawn_that_stays_crouched_beside_a_wall_is_not_taken_to_lie_down() {
    let settings = with_prone();
    // The game's wall is a centimetre further out than this one.
    let wall_and_roof =
        [[[-9e3, 33.0, 0.0], [9e3, 99.0, 500.0]], [[-9e3, -500.0, 130.0], [9e3, 99.0, 500.0]]];
    let mut log = Log::new(Some(&level(&wall_and_roof)), settings, Effects::Reported);
    let crouched = |x: f64| Row::running(x).raised(-28.0, Mode::Walking);
    log.event(ServerEvent::ClientAuthority(true));
    log.play(1.0, |time| crouched(300.0 * time).flagged(Input::CROUCH));
    // The roof keeps it down once the key is let go, and the wall holds it back for a move.
    log.play(3.0, |time| crouched(297.0 + 300.0 * time)).assert_innocent();
}

#[test]
fn the_end_of_a_buff_may_wait_in_a_queue_that_has_since_drained() {
    let top_speed = |speed: f32| {
        let mut overrides = Box::<MovementOverrides>::default();
        overrides.max_walk_speed = Some(speed);
        ServerEvent::Parameters(overrides)
    };
    let buffed = |seconds: f64| {
        let mut log = Log::flat();
        let run = |log: &mut Log, seconds: f64| {
            let from = 900.0 * log.time;
            log.play(seconds, |time| Row::running(from + 900.0 * time));
        };
        log.event(top_speed(900.0)).event(ServerEvent::ClientAuthority(true));
        run(&mut log, 12.0);
        // A queue grows to 1.5 s, and empties as the buff ends.
        log.clock_rate = 0.5;
        run(&mut log, 1.5);
        log.event(top_speed(600.0)).clock_rate = 2.0;
        run(&mut log, 3.0);
        log.clock_rate = 1.0;
        run(&mut log, seconds - 3.0);
        log
    };
    buffed(4.2).assert_innocent();
    buffed(9.0).assert_caught(Rule::Ability, 22.0);
}

#[test]
fn a_grapple_may_begin_at_the_end_of_a_long_outage() {
    let roof = level(&[[[-500.0, -500.0, 2000.0], [500.0, 500.0, 2100.0]]]);
    let pulled = |time: f64| {
        Row::standing(0.0)
            .raised(50.0 + 900.0 * time, Mode::Falling)
            .naming("grapple_anchor", DVec3::Z * 2000.0)
    };
    let mut log = Log::spawned_on(&roof, Settings::parkour());
    log.event(ServerEvent::ClientAuthority(true)).stand(1.0).lose(4.0);
    log.play(1.5, pulled).assert_innocent();
}

#[test]
fn a_grapple_may_go_on_pulling_in_lost_moves() {
    let letting_go = |is_lost: bool| {
        let roof = level(&[[[-500.0, -500.0, 2000.0], [500.0, 500.0, 2100.0]]]);
        let mut log = Log::spawned_on(&roof, Settings::parkour());
        log.event(ServerEvent::ClientAuthority(true)).stand(3.0);
        let (mut height, mut speed) = (0.0, 0.0);
        for frame in 0..80 {
            speed += if frame < 24 { 3000.0 * FRAME } else { 0.0 };
            height += speed * FRAME - 490.0 * FRAME * FRAME;
            speed -= 980.0 * FRAME;
            let row = Row::standing(0.0).raised(height, Mode::Falling);
            match frame {
                ..18 => _ = log.send_with(row.naming("grapple_anchor", DVec3::Z * 2000.0), |_| {}),
                18..24 if is_lost => _ = log.lose(FRAME),
                _ => _ = log.send_with(row, |_| {}),
            }
        }
        log
    };
    letting_go(true).assert_innocent();
    letting_go(false).assert_caught(Rule::Flight, 4.0);
}

#[test]
fn a_teleport_may_reach_a_client_behind_a_queue_after_a_later_one() {
    let visiting = |queue: f64| {
        let mut log = Log::flat();
        let teleport = |x| ServerEvent::Effect(Effect::Teleport(DVec3::new(x, 0.0, STANDING)));
        log.stand(12.0).clock_rate = 1.0 / (1.0 + queue);
        log.stand(1.0).clock_rate = 1.0;
        log.event(teleport(2200.0)).play(0.05, |_| Row::standing(2200.0));
        log.event(teleport(0.0)).stand(0.3).play(1.0, |_| Row::standing(2200.0));
        log
    };
    visiting(0.36).assert_innocent();
    visiting(0.0).assert_caught(Rule::Teleport, 13.5);
}

#[test]
fn a_walker_that_must_keep_from_ledges_may_hang_where_its_floor_was() {
    let hanging = |can_walk_off_ledges| {
        let mut settings = Settings::default();
        settings.movement.can_walk_off_ledges = can_walk_off_ledges;
        let mut log = Log::new(Some(&level(&[])), settings, Effects::Reported);
        let other = log.judge.join("b", Arc::new(Profile::new(Settings::default()).unwrap()));
        log.judge.server_event(other, &spawn(2, DVec3::Z * STANDING));
        let on_its_head = |_| Row::running(0.0).raised(178.15, Mode::Walking);
        log.event(spawn(1, on_its_head(0.0).location));
        log.event(ServerEvent::ClientAuthority(true)).play(1.0, on_its_head);
        log.judge.leave(other);
        log.play(5.0, on_its_head);
        log
    };
    hanging(false).assert_innocent();
    hanging(true).assert_caught(Rule::Flight, 4.25);
}

#[test]
fn a_correction_from_before_a_stun_ended_does_not_bring_it_back() {
    let running = |is_ended: bool| {
        let (mut settings, mut stun) = (Settings::default(), Switch::default());
        (stun.grant, stun.movement.max_walk_speed) = (Some("stun".to_owned()), Some(150.0));
        settings.switches.insert("stun".to_owned(), stun);
        let grant = |granted| ServerEvent::Effect(Effect::Grant { name: "stun".into(), granted });
        let teleport = |x| ServerEvent::Effect(Effect::Teleport(DVec3::new(x, 0.0, STANDING)));
        let mut log = Log::spawned(settings);
        log.event(grant(true)).stand(1.0);
        // The game refuses the second teleport, and the client ends up where the first led.
        log.event(teleport(1000.0)).event(teleport(1050.0)).event(grant(!is_ended)).stand(0.1);
        log.play(4.0, |_| Row::standing(1000.0));
        log.play(10.0, |time| {
            let gathering = time.min(600.0 / 2048.0);
            Row::running(1000.0 + 1024.0 * gathering * gathering + 600.0 * (time - gathering))
        });
        log
    };
    running(true).assert_innocent();
    running(false).assert_caught(Rule::Speed, 7.0);
}

#[test]
fn a_client_that_flies_a_move_behind_the_servers_track_has_taken_the_knockback() {
    let launched = |share: f64| {
        let mut log = Log::spawned(Settings::default());
        log.frame = 0.05;
        log.event(ServerEvent::RoundTrip(0.1)).stand(1.0).lose(0.1).stand(1.0);
        let launch = DVec3::new(300.0, 0.0, 1200.0);
        log.event(ServerEvent::Effect(Effect::Launch(launch))).stand(0.2);
        log.play(1.7, |time| {
            let (time, velocity) = (time + 0.2, launch * share);
            // Two corrections bring it there, and the second is a little off.
            let behind = [80.0, 27.0].get(((time - 0.24) / 0.05) as usize).unwrap_or(&35.0);
            let height = (velocity.z - 490.0 * time) * time - behind;
            Row::standing(velocity.x * time - 9.0).raised(height, Mode::Falling)
        });
        log
    };
    launched(1.0).assert_innocent();
    launched(0.85).assert_caught(Rule::Impulse, 4.0);
}
