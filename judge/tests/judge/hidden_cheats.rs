//! Cheats that hide behind a false mode, a silence, faked loss or the server's corrections.

use surefoot_judge::{Rule, ServerEvent};
use surefoot_sim::{
    DAffine3, DVec2, DVec3, Effect, Medium, Mode, ServerOutcome, Settings, Shape, Switch, Volume,
};

use crate::game::{
    EVERY_SERVER, Game, Pawn, Physics, STOCK, Server, Step, by_direction, input, link, stock,
};
use crate::log::{FRAME, Log, Row, level};

const FALSE_MODES: [Mode; 4] = [Mode::Swimming, Mode::Flying, Mode::NavWalking, Mode::Custom(11)];

fn jumping_at(factor: f64) -> impl Fn(&mut Pawn, &Step) {
    move |pawn, step| Physics { jump_speed: factor * STOCK.jump_speed, ..STOCK }.run(pawn, step)
}

fn running_at(top_speed: f64) -> Physics {
    Physics { top_speed, ..STOCK }
}

#[test]
fn a_teleport_in_one_move_of_a_false_mode_is_a_teleport() {
    for (mode, distance) in FALSE_MODES.into_iter().zip([2_500.0, 4_000.0, 9_000.0, 30_000.0]) {
        let cheat = |pawn: &mut Pawn, step: &Step| {
            stock(pawn, step);
            if step.passes(3.3) {
                (pawn.at.y, pawn.false_mode) = (pawn.at.y + distance, Some(mode));
            }
        };
        Game { seconds: 8.0, client: Some(&cheat), input: &input::wander, ..Game::default() }
            .assert_caught(EVERY_SERVER, &[Rule::Teleport]);
    }
}

#[test]
fn speed_under_a_false_mode_that_comes_and_goes_is_caught() {
    for (mode, (top_speed, one_in)) in
        FALSE_MODES.into_iter().zip([(900.0, 2), (1_200.0, 3), (1_500.0, 1), (2_100.0, 4)])
    {
        let cheat = |pawn: &mut Pawn, step: &Step| {
            if step.time < 3.0 {
                return stock(pawn, step);
            }
            running_at(top_speed).run(pawn, step);
            let number = (step.time / step.seconds).round() as u32;
            pawn.false_mode = number.is_multiple_of(one_in).then_some(mode);
        };
        Game { seconds: 12.0, client: Some(&cheat), ..Game::default() }
            .assert_caught(EVERY_SERVER, &[Rule::Speed, Rule::Mode]);
    }
}

#[test]
fn soaring_at_thirty_metres_a_second_is_an_incident_whatever_its_mode_is_called() {
    for mode in FALSE_MODES {
        let soar = |time: f64| Row::standing(3000.0 * time).raised(500.0 * time, mode);

        let incidents = Log::flat().stand(1.0).play(2.0, soar).findings().incidents;

        let rules = Vec::from_iter(incidents.iter().map(|it| it.rule));
        assert!(
            matches!(rules[..], [Rule::Mode | Rule::Speed | Rule::Flight]),
            "{mode}: {rules:?}"
        );
    }
}

#[test]
fn passing_a_sealed_wall_in_a_silence_is_noclip() {
    const FACE: f64 = 1_000.0;
    for (thickness, silence) in [(5.0, 0.3), (40.0, 0.5), (150.0, 0.9)] {
        let is_silent = |step: &Step| (3.0..3.0 + silence).contains(&step.time);
        let blocked = |pawn: &mut Pawn, step: &Step| {
            let (was_before, nearest) = (pawn.at.x < FACE, FACE - 34.1);
            stock(pawn, step);
            if was_before && pawn.at.x > nearest {
                (pawn.at.x, pawn.velocity.x) = (nearest, 0.0);
            }
        };
        let cheat = |pawn: &mut Pawn, step: &Step| {
            if is_silent(step) { stock(pawn, step) } else { blocked(pawn, step) }
        };
        let game = Game {
            seconds: 7.0,
            level: level(&[[[FACE, -5e4, 0.0], [FACE + thickness, 5e4, 3e3]]]),
            physics: &blocked,
            client: Some(&cheat),
            link: &|step| (!is_silent(step)).then_some(0.0),
            ..Game::default()
        };
        game.assert_caught(EVERY_SERVER, &[Rule::Noclip]);
    }
}

#[test]
fn one_high_jump_under_faked_loss_is_flight() {
    for (factor, loss) in [(1.4, 0.06), (1.5, 0.1), (1.8, 0.15)] {
        let game = Game {
            seconds: 8.0,
            client: Some(&jumping_at(factor)),
            input: &|step| Step { jumps: step.passes(4.2), ..input::run(step) },
            link: &link::losing(loss),
            ..Game::default()
        };
        game.assert_caught(&[Server::Unseen, Server::Adopts], &[Rule::Flight]);
    }
}

#[test]
fn repeated_high_jumps_are_flight_even_if_each_is_corrected() {
    for (factor, loss) in [(1.12, 0.0), (1.3, 0.0), (1.45, 0.1)] {
        let (cheat, link) = (jumping_at(factor), link::losing(loss));
        Game { client: Some(&cheat), input: &input::hop, link: &link, ..Game::default() }
            .assert_caught(EVERY_SERVER, &[Rule::Flight]);
    }
}

fn slowed_by(mut switch: Switch, top_speed: f32) -> Settings {
    let mut settings = Settings::default();
    switch.movement.max_walk_speed = Some(top_speed);
    settings.switches.insert("slow".to_owned(), switch);
    settings
}

#[test]
fn full_speed_while_a_flag_slows_the_character_is_caught() {
    for (flag, slow) in [(0x20, 150.0), (0x80, 380.0)] {
        let mut switch = Switch::default();
        switch.flag = flag;
        let speed = |step: &Step| if step.flags == 0 { 600.0 } else { slow.into() };
        let mut game = Game {
            seconds: 12.0,
            settings: slowed_by(switch, slow),
            physics: &|pawn, step| running_at(speed(step)).run(pawn, step),
            input: &|step| Step {
                flags: if step.time > 3.0 { flag } else { 0 },
                ..input::run(step)
            },
            ..Game::default()
        };
        game.assert_innocent(EVERY_SERVER);
        game.client = Some(&stock);
        game.assert_caught(EVERY_SERVER, &[Rule::Speed, Rule::Ability]);
    }
}

#[test]
fn full_speed_while_a_grant_slows_the_character_is_caught() {
    let (name, servers) = ("stunned".to_owned(), &[Server::Adopts, Server::Corrects]);
    for slow in [100.0, 350.0] {
        let mut switch = Switch::default();
        switch.grant = Some(name.clone());
        let slowed_from = |time: f64| {
            move |pawn: &mut Pawn, step: &Step| {
                running_at(if step.time > time { slow.into() } else { 600.0 }).run(pawn, step);
            }
        };
        let grant = Effect::Grant { name: name.clone(), granted: true };
        let mut game = Game {
            seconds: 12.0,
            settings: slowed_by(switch, slow),
            physics: &slowed_from(3.001),
            // An honest client hears of it a round trip later.
            client: Some(&slowed_from(3.15)),
            events: vec![(3.0, ServerEvent::Effect(grant))],
            ..Game::default()
        };
        game.assert_innocent(servers);
        game.client = Some(&stock);
        game.assert_caught(servers, &[Rule::Speed, Rule::Ability]);
    }
}

/// The profile is stock, so only the server's corrections show the cheat.
#[test]
fn the_forward_speed_in_every_direction_is_caught_in_a_game_that_has_its_own_speeds() {
    let physics = |pawn: &mut Pawn, step: &Step| by_direction(step).run(pawn, step);
    let cheat = |pawn: &mut Pawn, step: &Step| {
        let pretended = if step.time > 8.0 { input::run(*step) } else { *step };
        by_direction(&pretended).run(pawn, step);
    };
    let input = &input::wander;
    Game { seconds: 38.0, physics: &physics, client: Some(&cheat), input, ..Game::default() }
        .assert_caught(&[Server::Corrects], &[Rule::Speed, Rule::Creep]);
}

#[test]
fn a_cheats_corrections_are_not_episodes_and_an_honest_players_are() {
    let fast = |pawn: &mut Pawn, step: &Step| running_at(1_000.0).run(pawn, step);
    for cheat in [&jumping_at(1.3) as &dyn Fn(&mut Pawn, &Step), &fast] {
        Game { client: Some(cheat), input: &input::hop, ..Game::default() }
            .assert(&[Server::Corrects], |it| {
                it.corrections > 10 && it.findings.episodes.is_empty()
            });
    }
    Game { input: &input::wander_and_hop, link: &link::losing(0.2), ..Game::default() }
        .assert(&[Server::Corrects], |it| {
            it.findings.incidents.is_empty() && !it.findings.episodes.is_empty()
        });
}

#[test]
fn a_swimmer_cannot_swim_on_out_of_the_water() {
    let mut pond = level(&[]);
    pond.shapes.push(Shape::Box { half_extent: DVec3::new(900.0, 900.0, 200.0) });
    let shape = pond.shapes.len() - 1;
    let pose = DAffine3::from_translation(DVec3::Z * 200.0);
    pond.volumes.push(Volume::new(shape, pose, Medium::WATER));
    let rise_to = |height: f64| {
        let mut log = Log::on(&pond);
        log.play(6.0, |time| Row::standing(0.0).raised((200.0 * time).min(height), Mode::Swimming));
        log
    };
    rise_to(280.0).assert_innocent();
    // Steps may hold its centre 15 cm above the surface.
    rise_to(325.0).assert_innocent();
    // Its centre leaves the water after 1.55 s.
    rise_to(f64::INFINITY).assert_caught(Rule::Mode, 1.55 + 2.0);
}

#[test]
fn speed_on_an_unknown_base_counts_unless_the_server_ran_it_too() {
    let dash = |has_outcomes: bool| {
        let mut log = Log::flat();
        for frame in 0..300 {
            let x = 25.0 * f64::from((frame - 180).clamp(0, 100));
            let on_base = DVec3::new(x, 0.0, 500.0);
            log.send_with(Row::running(x), |sent| {
                sent.base = Some(77.into());
                sent.outcome =
                    has_outcomes.then(|| ServerOutcome::new(on_base, DVec3::ZERO, Mode::Walking));
            });
            if frame == 0 {
                log.event(ServerEvent::Spawn { location: on_base, yaw: 0.0, body: None });
            }
        }
        log
    };
    dash(true).assert_innocent();
    dash(false).assert_caught(Rule::Speed, 4.0);
}

#[test]
fn shedding_the_knockback_that_each_correction_brings_is_caught() {
    let (launch, times) = (DVec3::new(450.0, 0.0, 550.0), [4.0, 7.0, 10.0]);
    let launched = |pawn: &mut Pawn, step: &Step| {
        if times.iter().any(|&time| step.passes(time)) {
            (pawn.velocity, pawn.mode) = (launch, Mode::Falling);
        }
        stock(pawn, step);
    };
    let keeping = |share: f64| {
        move |pawn: &mut Pawn, step: &Step| {
            if pawn.mode == Mode::Falling && pawn.velocity.x > share * launch.x + 1.0 {
                pawn.velocity *= share;
            }
            stock(pawn, step);
        }
    };
    let [none, half] = [0.0, 0.5].map(keeping);
    let game = |client| Game {
        seconds: 13.0,
        physics: &launched,
        client: Some(client),
        input: &|step| if step.time < 3.0 { input::run(step) } else { step },
        events: times.map(|time| (time, ServerEvent::Effect(Effect::Launch(launch)))).into(),
        ..Game::default()
    };
    game(&stock).assert_innocent(&[Server::Corrects]);
    game(&none).assert_caught(&[Server::Corrects], &[Rule::Impulse]);
    game(&half).assert_caught(&[Server::Corrects], &[Rule::Impulse]);
}

/// Runs round a circle with a radius of 5 m, on which no claim is ever far from an earlier one.
fn circle(step: Step) -> Step {
    Step { way: DVec2::from_angle(1.2 * step.time), ..step }
}

/// From 3 s on, drops the moves of the first 0.1 s in every 0.2 s.
fn stuttering(step: &Step) -> Option<f64> {
    (step.time < 3.0 || (step.time + 1e-4) % 0.2 >= 0.1).then_some(0.0)
}

/// Runs this share further in the moves that `stuttering` drops.
fn gaining_unseen(share: f64) -> impl Fn(&mut Pawn, &Step) {
    move |pawn, step| {
        stock(pawn, step);
        if stuttering(step).is_none() {
            pawn.at += pawn.velocity * share * step.seconds;
        }
    }
}

#[test]
fn short_leaps_that_each_pass_for_a_correction_add_up_on_a_winding_course() {
    let game = || Game { input: &circle, link: &stuttering, ..Game::default() };
    game().assert_innocent(EVERY_SERVER);
    for client in &[0.5, 1.4].map(gaining_unseen) {
        Game { client: Some(client), ..game() }.assert_caught(&[Server::Unseen], &[Rule::Speed]);
    }
}

#[test]
fn short_leaps_add_up_on_a_lap_so_tight_that_half_a_second_could_cut_it() {
    let input = &|step: Step| Step { way: DVec2::from_angle(4.0 * step.time), ..step };
    let (game, client) =
        (|| Game { input, link: &stuttering, ..Game::default() }, gaining_unseen(0.6));
    game().assert_innocent(EVERY_SERVER);
    Game { client: Some(&client), ..game() }.assert_caught(&[Server::Unseen], &[Rule::Speed]);
}

#[test]
fn a_gain_within_the_margin_of_speed_in_each_silence_is_a_creep_on_a_winding_course() {
    let client = gaining_unseen(0.027);
    let game = Game { input: &circle, link: &stuttering, client: Some(&client), ..Game::default() };
    game.assert_caught(&[Server::Adopts], &[Rule::Creep]);
}

#[test]
fn one_leap_on_an_unknown_base_may_be_a_correction_and_a_row_of_them_is_none() {
    let leaping = |leaps: i32| {
        let mut log = Log::flat();
        log.stand(1.0);
        for frame in 0..300 {
            let x = 1500.0 * f64::from((frame - 180).clamp(0, leaps));
            log.send_with(Row::standing(x), |sent| sent.base = Some(77.into()));
        }
        log
    };
    leaping(1).assert_innocent();
    leaping(4).assert_caught(Rule::Teleport, 4.2);
}

#[test]
fn a_step_into_a_wall_that_passes_for_a_correction_does_not_hide_the_way_through() {
    for step in [38.0, 50.0, 60.0] {
        let mut log = Log::on(&level(&[[[34.1, -1e4, 0.0], [39.1, 1e4, 900.0]]]));
        log.run_up().play(1.0, |_| Row::running(0.0));
        log.lose(0.05).play(1.0, |time| Row::running(step + 600.0 * (time - FRAME)));
        log.assert_caught(Rule::Noclip, 4.2);
    }
}
