//! Numbers that cannot be true.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use surefoot_judge::{Checkpoint, ClientMove, MoveKind, Rule, ServerEvent, Verdict};
use surefoot_sim::{DVec3, Effect, Input, Mode};

use crate::log::{Log, Row};

#[test]
fn an_impossible_number_is_one_incident_and_the_other_moves_are_still_judged() {
    type Tamper = fn(&mut ClientMove<'_>, f64);
    let fields: [(Rule, Tamper); 4] = [
        (Rule::Timestamp, |sent, bad| sent.timestamp = bad as f32),
        (Rule::Input, |sent, bad| sent.input.acceleration.y = bad),
        (Rule::Input, |sent, bad| sent.input.yaw = Some(bad as f32)),
        (Rule::Input, |sent, bad| sent.location = Some(DVec3::splat(bad))),
    ];
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300] {
        for (rule, tamper) in fields {
            let mut log = Log::flat();
            let verdict = log.stand(1.0).send_with(Row::standing(0.0), |sent| tamper(sent, bad));
            assert_eq!(verdict, Verdict::Violation(rule));
            let incident = log.stand(1.0).assert_caught(rule, 1.02);
            assert!(incident.from.is_finite() && incident.measured.is_finite());
            assert!(log.verdicts[61..].iter().all(|verdict| *verdict == Verdict::Clean));
        }
    }
    let forged = Row::standing(0.0).naming("wall_normal", DVec3::NAN);
    assert_eq!(Log::flat().send_with(forged, |_| {}), Verdict::Violation(Rule::Input));
}

#[test]
fn timestamps_that_are_the_time_of_day_accuse_nobody_and_verify_nothing() {
    let mut log = Log::flat();
    (0..100).for_each(|_| _ = log.send_with(Row::standing(0.0), |sent| sent.timestamp += 1.8e9));
    log.assert_innocent();
    assert_eq!(log.count(|verdict| matches!(verdict, Verdict::Unverified(_))), 100);
}

fn wild() -> impl Strategy<Value = f64> + Clone {
    let special =
        prop::sample::select(vec![0.0, f64::NAN, f64::INFINITY, 1e-30, 9.9e9, -9.9e9, 1e300]);
    prop_oneof![12 => -300.0..300.0, 2 => -3000.0..3000.0, 1 => special]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn no_stream_of_moves_panics_or_spoils_a_finding_or_a_checkpoint(
        moves in prop::collection::vec(
            ([wild(), wild(), wild()], [wild(), wild(), wild()], wild(), any::<[u8; 3]>()),
            1..80,
        ),
        weightless in any::<bool>(),
    ) {
        let mut settings = surefoot_bots::settings();
        if weightless {
            (settings.movement.gravity_z, settings.movement.jump_z_velocity) = (0.0, 0.0);
        }
        let mut log = Log::new(Some(&surefoot_bots::arena()), settings, surefoot_judge::Effects::Reported);
        for (location, acceleration, number, [flags, mode, choice]) in moves {
            let input = Input::new(acceleration.into(), flags).facing(number as f32);
            let mode = [None, Some(Mode::Walking), Some(Mode::Custom(1)), Mode::from_packed(mode)][usize::from(mode % 4)];
            let row = Row { location: location.into(), mode, input, data: Some(("wall_normal", acceleration.into())) };
            log.send_with(row, |sent| match choice % 16 {
                0 => sent.timestamp = number as f32,
                1 => sent.timestamp += 2e-6 - 1.0 / 60.0,
                2 => sent.delta_time = Some(number as f32),
                3 => sent.server_time = Some(number),
                4 => sent.kind = MoveKind::Pending,
                _ => {}
            });
            if choice > 250 {
                log.event(ServerEvent::Effect(Effect::Launch(DVec3::splat(1e5))));
            }
            let stored = serde_json::to_string(&log.judge.checkpoint()).unwrap();
            prop_assert_eq!(serde_json::from_str::<Checkpoint>(&stored).ok(), Some(log.judge.checkpoint()), "{}", stored);
        }
        for incident in log.findings().incidents {
            prop_assert!(incident.measured.is_finite() && incident.limit.is_finite(), "{incident:?}");
        }
    }
}
