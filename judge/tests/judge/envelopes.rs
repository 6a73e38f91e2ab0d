//! Custom modes against their envelopes: the built-in climb, dash and mantle, and a game's own.

use approx::assert_abs_diff_eq;
use surefoot_judge::{Rule, ServerEvent, Verdict};
use surefoot_sim::{DVec3, Effect, Envelope, Input, Mode, Settings};

use crate::log::{Log, Row, level};

const WALL: [[f64; 3]; 2] = [[34.1, -500.0, 0.0], [500.0, 500.0, 3000.0]];

fn climbing(speed: f64, normal: DVec3) -> impl Fn(f64) -> Row {
    move |time| {
        let row = Row { input: Input::new(DVec3::Z * 2048.0, 0x20), ..Row::standing(0.0) };
        row.raised(speed * time, Mode::Custom(2)).naming("climb_normal", normal)
    }
}

#[test]
fn a_climb_needs_a_wall_its_real_normal_and_its_own_speed() {
    let at_wall = || Log::spawned_on(&level(&[WALL]), Settings::parkour());
    for speed in [150.0, 250.0] {
        at_wall().stand(1.0).play(5.0, climbing(speed, DVec3::NEG_X)).assert_innocent();
    }
    let fast = at_wall()
        .stand(1.0)
        .play(2.0, climbing(400.0, DVec3::NEG_X))
        .assert_caught(Rule::Climb, 1.5);
    assert_abs_diff_eq!(fast.measured, 400.0, epsilon = 1.0);
    let forged =
        at_wall().stand(1.0).play(2.0, climbing(250.0, DVec3::Y)).assert_caught(Rule::Climb, 1.5);
    assert_abs_diff_eq!(forged.measured, 90.0, epsilon = 0.01);
    let in_air = Log::spawned(Settings::parkour())
        .stand(1.0)
        .play(2.0, climbing(250.0, DVec3::NEG_X))
        .assert_caught(Rule::Climb, 1.5);
    assert_eq!(in_air.summary, "Climbed 2.0 s with no wall within 300 cm; the limit is 60 cm.");
}

/// Dashes of `lasts` seconds at 1,500 cm/s, each followed by a rest, begun every `period`.
fn dashes(lasts: f64, period: f64) -> Log {
    let mut log = Log::spawned(Settings::parkour());
    log.stand(1.0);
    for nth in 0..4 {
        let start = 1500.0 * lasts * f64::from(nth);
        log.play(lasts, |time| {
            Row::standing(start + 1500.0 * time).raised(0.0, Mode::Custom(3)).flagged(0x40)
        });
        log.play(period - lasts, |_| Row::standing(start + 1500.0 * lasts));
    }
    log
}

#[test]
fn a_dash_keeps_to_its_cooldown_and_its_length() {
    dashes(0.2, 1.0).assert_innocent();
    // A game's version that lasts three moves longer.
    dashes(0.25, 1.0).assert_innocent();
    assert_abs_diff_eq!(dashes(0.2, 0.5).assert_caught(Rule::Ability, 2.5).limit, 1.0);
    assert_abs_diff_eq!(
        dashes(1.0, 2.0).assert_caught(Rule::Ability, 2.0).measured,
        1.0,
        epsilon = 0.05
    );
}

#[test]
fn a_dash_in_its_cooldown_does_not_pass_for_a_correction_on_a_lossy_link() {
    let dashing = |period: f64| {
        let mut log = Log::spawned(Settings::parkour());
        log.stand(1.0);
        for nth in 0..10 {
            let start = 300.0 * f64::from(nth);
            log.play(0.2, |time| {
                Row::standing(start + 1500.0 * time).raised(0.0, Mode::Custom(3)).flagged(0x40)
            });
            log.play(0.1, |_| Row::standing(start + 300.0)).lose(0.1);
            log.play(period - 0.4, |_| Row::standing(start + 300.0));
        }
        log
    };
    dashing(1.0).assert_innocent();
    dashing(0.5).assert_caught(Rule::Ability, 4.0);
}

#[test]
fn a_mantle_or_a_grapple_needs_something_at_its_target() {
    let mantle = |time: f64| {
        Row::standing(0.0)
            .raised(400.0 * time, Mode::Custom(4))
            .naming("mantle_target", DVec3::new(80.0, 0.0, 190.0))
    };
    let ledge = level(&[[[34.1, -500.0, 0.0], [500.0, 500.0, 190.0]]]);
    Log::spawned_on(&ledge, Settings::parkour()).stand(1.0).play(0.45, mantle).assert_innocent();
    Log::spawned(Settings::parkour())
        .stand(1.0)
        .play(0.45, mantle)
        .assert_caught(Rule::Ability, 2.0);

    // Straight up at a steady speed, which is not how the reference pulls.
    let grapple = |time: f64| {
        Row::standing(0.0)
            .raised(900.0 * time, Mode::Falling)
            .naming("grapple_anchor", DVec3::Z * 2000.0)
    };
    let roof = level(&[[[-500.0, -500.0, 2000.0], [500.0, 500.0, 2100.0]]]);
    Log::spawned_on(&roof, Settings::parkour()).stand(1.0).play(1.5, grapple).assert_innocent();
    Log::spawned(Settings::parkour())
        .stand(1.0)
        .play(1.5, grapple)
        .assert_caught(Rule::Ability, 2.0);
}

/// A jet pack that Surefoot cannot simulate, as `change` leaves it, and a pawn that may use it.
fn jet_pack(change: impl FnOnce(&mut Envelope)) -> Log {
    let (mut settings, mut jet) = (Settings::default(), Envelope::default());
    (jet.custom_mode, jet.max_speed, jet.max_climb_speed, jet.max_duration) =
        (7, 900.0, 300.0, 3.0);
    change(&mut jet);
    settings.envelopes.insert("jet_pack".into(), jet);
    let mut log = Log::spawned(settings);
    log.event(ServerEvent::Effect(Effect::Grant { name: "fuel".into(), granted: true })).stand(1.0);
    log
}

fn flying(speed: f64, climb: f64) -> impl Fn(f64) -> Row {
    move |time| Row::standing(speed * time).raised(climb * time, Mode::Custom(7))
}

#[test]
fn a_mode_that_keeps_to_its_envelope_is_clean() {
    let mut log = jet_pack(|jet| {
        (jet.grant, jet.entry_modes) = (Some("fuel".into()), vec!["walking".into()])
    });
    assert_eq!(log.play(3.0, flying(900.0, 300.0)).assert_innocent().episodes, []);
    assert!(log.verdicts.iter().all(|verdict| *verdict == Verdict::Clean));
}

#[test]
fn each_limit_of_an_envelope_is_held_to() {
    let told = |change: fn(&mut Envelope), seconds, flight: &dyn Fn(f64) -> Row| {
        jet_pack(change).play(seconds, flight).assert_caught(Rule::Ability, 1.0 + seconds).summary
    };
    let legal = flying(900.0, 300.0);
    assert_eq!(
        told(|_| {}, 1.0, &flying(1200.0, 300.0)),
        "Used jet_pack at 1200 cm/s; the limit is 900 cm/s."
    );
    assert_eq!(
        told(|_| {}, 1.0, &flying(900.0, 400.0)),
        "Used jet_pack at 400 cm/s upward; the limit is 300 cm/s."
    );
    assert_eq!(told(|_| {}, 4.0, &legal), "Used jet_pack for 4.0 s; the limit is 3.0 s.");
    assert_eq!(
        told(|jet| jet.grant = Some("licence".into()), 1.0, &legal),
        "Used jet_pack for 1.0 s without the grant for it."
    );
    assert!(
        told(|jet| jet.entry_modes = vec!["falling".into()], 1.0, &legal)
            .contains("straight from walking")
    );
    assert!(
        told(|jet| jet.surface_distance = 200.0, 2.0, &legal).contains("with no surface for it")
    );
    let speeding_up = |time: f64| Row::standing(400.0 * time * time).raised(1.0, Mode::Custom(7));
    assert!(
        told(|jet| jet.max_acceleration = 400.0, 1.0, &speeding_up)
            .ends_with("the limit is 400 cm/s².")
    );
}

#[test]
fn a_mode_passes_through_walls_only_if_its_envelope_says_so() {
    for clear_path in [false, true] {
        let (mut settings, mut ghost) = (Settings::default(), Envelope::default());
        (ghost.custom_mode, ghost.clear_path) = (7, clear_path);
        settings.envelopes.insert("ghost".into(), ghost);
        let mut log = Log::spawned_on(&level(&[WALL]), settings);
        let rules: Vec<_> = log
            .stand(1.0)
            .play(2.0, flying(600.0, 0.0))
            .findings()
            .incidents
            .iter()
            .map(|it| it.rule)
            .collect();
        assert_eq!(rules, if clear_path { &[Rule::Noclip][..] } else { &[] });
    }
}

#[test]
fn a_dash_that_a_correction_ends_may_go_on_by_the_clients_timer() {
    let mut log = Log::spawned(Settings::parkour());
    let dashing = |x: f64| Row::standing(x).raised(0.0, Mode::Custom(3)).flagged(0x40);
    log.stand(1.0).play(14.0 / 60.0, |_| Row::standing(0.0).flagged(0x40));
    log.play(1.0 / 60.0, |_| dashing(320.0)).play(1.0 / 60.0, |_| Row::standing(345.0));
    log.play(0.15, |time| dashing(345.0 + 1500.0 * time)).play(1.0, |_| Row::standing(570.0));
    log.assert_innocent();
}
