//! What another pawn can do to an honest client, and what it cannot.

use std::sync::Arc;

use surefoot_judge::{Effects, Profile, Rule, ServerEvent};
use surefoot_sim::{DVec3, Mode, Settings};

use crate::log::{Log, Row, STANDING, level};

/// A pawn at the origin whose claims are all adopted, with another that stands 4 cm from it.
fn beside_a_pawn(blocks: &[[[f64; 3]; 2]]) -> Log {
    let mut log = Log::new(Some(&level(blocks)), Settings::default(), Effects::Reported);
    let other = log.judge.join("b", Arc::new(Profile::new(Settings::default()).unwrap()));
    let spawn = |y: f64, body: u32| ServerEvent::Spawn {
        location: DVec3::new(0.0, y, STANDING),
        yaw: 0.0,
        body: Some(body.into()),
    };
    log.judge.server_event(other, &spawn(72.0, 2));
    log.event(spawn(0.0, 1)).event(ServerEvent::ClientAuthority(true)).stand(1.0);
    log
}

#[test]
fn no_pawn_walks_another_through_a_wall() {
    for speed in [20.0, 90.0, 600.0] {
        let mut log = beside_a_pawn(&[[[40.0, -900.0, 0.0], [60.0, 900.0, 500.0]]]);
        log.play(120.0 / speed, |time| Row::running(speed * time));
        log.assert_caught(Rule::Noclip, 1.0 + 120.0 / speed);
    }
}

#[test]
fn one_bounce_off_a_pawn_passes_and_a_habit_of_them_is_flight() {
    let bounces = |count: u32| {
        let mut log = beside_a_pawn(&[]);
        let top = 420.0 / 980.0;
        let twice = |time: f64| {
            let since = time - top;
            let height = 90.0 + 420.0 * since - 490.0 * since * since;
            match since {
                ..0.0 => Row::standing(0.0).jumping(time, 420.0, 980.0),
                _ if height > -2.15 => Row::standing(0.0).raised(height, Mode::Falling),
                _ => Row::standing(0.0),
            }
        };
        (0..count).for_each(|_| _ = log.play(2.0, twice));
        log
    };
    bounces(1).assert_innocent();
    bounces(10).assert_caught(Rule::Flight, 21.0);
}

#[test]
fn a_pawn_holds_up_nobody_who_hangs_in_the_air_beside_it() {
    let top = 420.0 / 980.0;
    let hang = |time: f64| Row::standing(0.0).jumping(time.min(top), 420.0, 980.0);
    beside_a_pawn(&[]).play(5.0, hang).assert_caught(Rule::Flight, 5.0);
}
