//! The built-in abilities besides the wall run, and a game's own.

use approx::assert_abs_diff_eq;
use surefoot_sim::{Ability, Character, DVec3, Effect, Input, Mode, Motion, Settings};

use crate::scene::{
    IDLE, Player, RADIUS, RATES, STANDING, Scene, assert_near, highest, run, with_flags,
};

const CLIMB: u8 = 0x20;
const DASH: u8 = 0x40;
const SPRINT: u8 = 0x80;
const HEIGHT: f64 = 1000.0;

fn parkour(scene: Scene) -> Scene {
    scene.with(|it| *it = Settings::parkour())
}

#[test]
fn a_climb_goes_along_the_wall_at_the_inputs_share_of_its_speed_and_presses_in() {
    let mut player =
        parkour(Scene::flat().ledge(59.0, 2000.0)).spawn_at(DVec3::Z * HEIGHT, Mode::Falling);
    assert_eq!(player.step(with_flags(run(IDLE), CLIMB)).mode, Mode::Custom(2));
    player.hold(Input::new(DVec3::new(0.0, 0.3, 0.4) * 2048.0, CLIMB), 1.0);
    assert_near(player.at(), [59.0 - RADIUS, 75.0, HEIGHT + 100.0], 0.5);
    assert_eq!(player.held(), Some(-DVec3::X));
    assert_eq!(player.step(run(IDLE)).mode, Mode::Falling);
}

#[test]
fn a_climb_needs_a_real_wall_ahead_whatever_normal_is_claimed_and_ends_at_its_top() {
    let climbs = |x, yaw| {
        let mut player =
            parkour(Scene::flat().ledge(x, 300.0)).spawn().naming("climb_normal", -DVec3::X);
        (player.step(with_flags(run(IDLE), CLIMB).facing(yaw)).mode == Mode::Custom(2))
            .then_some(player)
    };
    assert!(climbs(61.0, 0.0).is_none() && climbs(50.0, 180.0).is_none());
    let mut player = climbs(40.0, 0.0).unwrap();
    let moves = player.until(with_flags(run(DVec3::Z), CLIMB), |state| state.mode == Mode::Falling);
    assert_eq!(moves, ((300.0 - STANDING) / 250.0 * 60.0) as usize + 2);
}

#[test]
fn a_climber_does_not_turn_towards_the_input() {
    let mut player = parkour(Scene::flat().ledge(40.0, 300.0))
        .tuned(|it| it.orient_rotation_to_movement = true)
        .spawn();
    assert_eq!(player.hold(with_flags(run(DVec3::Y), CLIMB), 0.5)[29].rotation.yaw, 0.0);
}

#[test]
fn a_dash_covers_its_speed_times_its_duration_at_any_frame_rate() {
    for rate in RATES {
        let scene =
            parkour(Scene::flat()).with(|it| it.abilities.dash.as_mut().unwrap().exit_speed = 0.0);
        let mut player =
            scene.spawn().at_rate(rate).naming("dash_direction", DVec3::new(0.0, -3.0, 9.0));
        player.hold(with_flags(run(IDLE), DASH), 3.0);
        assert_near(player.at(), [0.0, -1500.0 * 0.2, STANDING], 0.01);
        assert!(player.is_walking());
    }
}

#[test]
fn dashes_follow_the_input_and_spend_charges_that_come_back_in_turn() {
    let scene = parkour(Scene::flat()).with(|it| it.abilities.dash.as_mut().unwrap().charges = 2);
    let mut player = scene.spawn();
    // A press every 0.3 s: two saved charges, and then one for each second.
    let dashed = [(); 8].map(|()| {
        let dashed = player.step(with_flags(run(DVec3::Y), DASH)).velocity.y > 1499.0;
        player.hold(run(IDLE), 0.3 - player.frame);
        dashed
    });
    assert_eq!(dashed, [true, true, false, false, true, false, false, true]);
}

#[test]
fn a_sprint_can_need_a_grant_forward_input_and_stamina() {
    let scene = parkour(Scene::flat()).with(|it| {
        let sprint = it.abilities.sprint.as_mut().unwrap();
        (sprint.grant, sprint.max_input_angle, sprint.stamina) = (Some("boots".into()), 45.0, 2.0);
    });
    let mut player = scene.spawn();
    let speed_after = |player: &mut Player, way, flags, seconds| {
        player.hold(with_flags(run(way), flags).facing(0.0), seconds);
        player.speed().round()
    };
    assert_eq!(speed_after(&mut player, DVec3::X, SPRINT, 1.0), 600.0);
    player.apply(Effect::Grant { name: "boots".into(), granted: true });
    assert_eq!(speed_after(&mut player, DVec3::Y, SPRINT, 1.0), 600.0);
    assert_eq!(speed_after(&mut player, DVec3::X, SPRINT, 1.9), 900.0);
    assert_eq!(speed_after(&mut player, DVec3::X, SPRINT, 0.6), 600.0);
    // Half a second has come back by now, and another half does here.
    speed_after(&mut player, DVec3::X, 0, 0.5);
    assert_eq!(speed_after(&mut player, DVec3::X, SPRINT, 0.9), 900.0);
    assert_eq!(speed_after(&mut player, DVec3::X, SPRINT, 0.3), 600.0);
}

fn sliding() -> Input {
    with_flags(run(IDLE), Input::CROUCH)
}

#[test]
fn a_slide_adds_its_boost_decays_under_low_friction_and_ends_in_a_crouch() {
    assert!(
        parkour(Scene::flat()).spawn().moving(DVec3::X * 690.0).hold(sliding(), 0.3)[17].velocity.x
            < 1.0
    );

    // dv/dt = −0.5·v − 200 from 1100 gives v = 1500·e^(−t/2) − 400, which is 300 after 1.524 s.
    let mut player = parkour(Scene::flat()).spawn().at_rate(500.0).moving(DVec3::X * 900.0);
    player.hold(sliding(), 1.0);
    assert_abs_diff_eq!(player.speed(), 1500.0 * (-0.5_f64).exp() - 400.0, epsilon = 0.5);
    assert!(player.is_walking() && player.held().is_some());
    player.hold(with_flags(run(DVec3::X), Input::CROUCH), 0.55);
    assert!(player.held().is_none() && player.state.crouched);
}

#[test]
fn a_slide_gains_on_a_slope_and_a_jump_out_of_it_launches() {
    let scene = parkour(Scene::default().slope(-4000.0, 30.0)).with(|it| {
        let slide = it.abilities.slide.as_mut().unwrap();
        (slide.friction, slide.braking_deceleration) = (0.0, 0.0);
    });
    let top = DVec3::Z * (4000.0 * 30_f64.to_radians().tan() + 95.41);
    let mut player = scene.spawn_at(top, Mode::Walking).moving(DVec3::X * -800.0);
    player.hold(sliding(), 1.0);
    let speed = 1000.0 + 980.0 * 0.5 * 0.75_f64.sqrt();
    assert_abs_diff_eq!(player.speed(), speed, epsilon = 0.1);
    let launched = player.step(with_flags(run(IDLE), Input::JUMP));
    assert_near(launched.velocity, [-speed - 100.0, 0.0, 420.0 - 980.0 / 60.0], 0.1);
}

#[test]
fn a_double_jump_can_turn_the_run_to_the_input() {
    for (redirect, expected) in [(true, [0.0, 600.0]), (false, [600.0, 0.0])] {
        let scene = parkour(Scene::flat()).with(|it| {
            (it.movement.air_control, it.abilities.double_jump.as_mut().unwrap().redirect) =
                (0.0, redirect);
        });
        let mut player = scene.spawn().moving(DVec3::X * 600.0);
        let jump = with_flags(run(DVec3::Y), Input::JUMP);
        assert_eq!(player.step(jump).velocity.x, 600.0);
        player.hold(run(IDLE), 0.3);
        assert_near(
            player.step(jump).velocity,
            [expected[0], expected[1], 420.0 - 980.0 / 60.0],
            1e-3,
        );
        player.hold(run(IDLE), 0.5);
        assert!(player.step(jump).velocity.z < 0.0);
    }
}

#[test]
fn a_mantle_goes_up_and_across_at_its_speed_and_ends_standing_on_the_target() {
    let mut player = parkour(Scene::flat().ledge(50.0, 155.0))
        .spawn()
        .naming("mantle_target", DVec3::new(100.0, 0.0, 158.0));
    let path = player.hold(run(IDLE), 1.0);
    assert_near(path[14].location, [0.0, 0.0, STANDING + 100.0], 1e-3);
    assert_eq!(
        path.iter().filter(|state| state.mode == Mode::Custom(4)).count(),
        (255.0 / 400.0 * 60.0) as usize
    );
    assert_near(player.at(), [100.0, 0.0, 155.0 + STANDING], 1e-3);
    assert!(player.is_walking());
}

#[test]
fn a_mantle_needs_reach_height_a_walkable_top_and_a_clear_path() {
    let starts = |scene: Scene, x, z| {
        let mut player = parkour(scene).spawn().naming("mantle_target", DVec3::new(x, 0.0, z));
        player.step(run(IDLE)).mode == Mode::Custom(4)
    };
    let ledge = |height| Scene::flat().ledge(50.0, height);
    assert!(starts(ledge(195.0), 115.0, 195.0));
    assert!(!starts(ledge(195.0), 125.0, 195.0));
    assert!(!starts(ledge(210.0), 100.0, 210.0));
    assert!(!starts(ledge(150.0), 100.0, 165.0));
    assert!(!starts(Scene::flat().slope(50.0, 60.0), 100.0, 86.6));
    assert!(!starts(ledge(150.0).block([-50.0, -50.0, 300.0], [0.0, 50.0, 310.0]), 100.0, 150.0));
}

fn under_a_roof(anchor_height: f64) -> Player {
    let scene = parkour(
        Scene::flat().block([-500.0, -500.0, anchor_height], [500.0, 500.0, anchor_height + 50.0]),
    );
    scene.spawn().naming("grapple_anchor", DVec3::Z * anchor_height)
}

#[test]
fn a_grapple_pulls_against_gravity_up_to_its_speed_and_lets_go_near_the_anchor() {
    let mut player = under_a_roof(2400.0);
    let path = player.hold(run(IDLE), 0.5);
    assert!(path.iter().all(|state| state.mode == Mode::Falling));
    assert_abs_diff_eq!(player.state.velocity.z, (3000.0 - 980.0) * 0.5, epsilon = 1e-2);
    player.hold(run(IDLE), 0.5);
    assert_abs_diff_eq!(player.state.velocity.z, 1500.0 - 980.0 / 60.0, epsilon = 1e-2);
    player.until(run(IDLE), |state| state.location.z > 2400.0 - 150.0);
    player.step(run(IDLE));
    assert_eq!(player.held(), None);
}

#[test]
fn a_grapples_anchor_must_be_real_in_range_and_in_sight() {
    let in_sight_of = |mut player: Player| highest(&player.hold(run(IDLE), 0.2)) > STANDING + 1.0;
    assert!(in_sight_of(under_a_roof(2580.0)));
    assert!(!in_sight_of(under_a_roof(2600.0)));
    assert!(!in_sight_of(under_a_roof(2000.0).naming("grapple_anchor", DVec3::Z * 1980.0)));
    assert!(!in_sight_of(under_a_roof(2000.0).naming("grapple_anchor", DVec3::Z * 2050.0)));
}

#[test]
fn abilities_that_cannot_work_together_are_refused_by_key() {
    let refusal = |change: fn(&mut Settings)| {
        let mut settings = Settings::parkour();
        change(&mut settings);
        Character::new(settings).unwrap_err().key
    };
    assert_eq!(
        refusal(|it| it.abilities.dash.as_mut().unwrap().custom_mode = 1),
        "abilities.dash.custom_mode"
    );
    assert_eq!(
        refusal(|it| it.abilities.climb.as_mut().unwrap().flag = 0x01),
        "abilities.climb.flag"
    );
    assert_eq!(refusal(|it| it.movement.can_crouch = false), "movement.can_crouch");
}

#[test]
fn a_mode_with_no_ability_falls() {
    let mut player = Scene::flat().spawn_at(DVec3::Z * HEIGHT, Mode::Custom(9));
    assert_eq!(player.step(run(IDLE)).mode, Mode::Falling);
}

/// Rises at 100 cm/s while its flag is held.
#[derive(Debug)]
struct Lift;

impl Ability for Lift {
    fn name(&self) -> &str {
        "lift"
    }

    fn custom_mode(&self) -> Option<u8> {
        Some(7)
    }

    fn before_physics(&self, motion: &mut Motion<'_>, _: f32) {
        motion.set_mode(if motion.input().has(0x20) { Mode::Custom(7) } else { Mode::Falling });
    }

    fn physics(&self, motion: &mut Motion<'_>, seconds: f32) -> f32 {
        motion.move_by(DVec3::Z * 100.0 * f64::from(seconds));
        0.0
    }
}

#[test]
fn a_games_own_ability_runs_beside_the_built_in_ones() {
    let mut player = parkour(Scene::flat()).spawn_at(DVec3::Z * HEIGHT, Mode::Falling);
    player.character = player.character.with_ability(Lift).unwrap();
    player.hold(with_flags(run(IDLE), 0x20), 1.0);
    assert_abs_diff_eq!(player.at().z, HEIGHT + 100.0, epsilon = 1e-3);
}

#[test]
fn neither_a_run_of_jump_flags_nor_a_dash_gives_more_jumps_than_the_count() {
    let mut player = parkour(Scene::flat()).spawn();
    // The second flag spends the second jump at once, which adds one move's rise to the first.
    let path = player.hold(with_flags(run(IDLE), Input::JUMP), 0.8);
    assert_abs_diff_eq!(
        highest(&path) - STANDING,
        90.0 + 420.0 / 60.0 - 490.0 / 3600.0,
        epsilon = 0.02
    );

    for (restores_jumps, rises) in [(false, false), (true, true)] {
        let scene = parkour(Scene::flat())
            .with(|it| it.abilities.dash.as_mut().unwrap().restores_jumps = restores_jumps);
        let mut player = scene.spawn_at(DVec3::Z * HEIGHT, Mode::Falling);
        player.step(with_flags(run(IDLE), Input::JUMP));
        player.hold(with_flags(run(IDLE), DASH), 0.3);
        assert_eq!(player.step(with_flags(run(IDLE), Input::JUMP)).velocity.z > 0.0, rises);
    }
}

#[test]
fn a_shallow_grapple_skims_the_floor_without_landing_and_outlasts_a_forced_update() {
    let mut player = parkour(Scene::flat().ledge(2000.0, 300.0))
        .spawn()
        .naming("grapple_anchor", DVec3::new(2000.0, 0.0, 88.0));
    assert!(player.hold(run(IDLE), 0.4).iter().all(|state| state.mode == Mode::Falling));
    assert_abs_diff_eq!(player.speed(), 3000.0 * 0.4, epsilon = 0.1);
    player.character.force_step(&mut player.world, &mut player.state, &run(IDLE), 0.05);
    assert!(player.held().is_some());
}

#[test]
fn a_mantle_lets_go_of_a_ledge_that_a_teleport_has_left_behind() {
    let scene = parkour(Scene::flat().ledge(50.0, 155.0));
    let mut player = scene.spawn().naming("mantle_target", DVec3::new(100.0, 0.0, 155.0));
    player.hold(run(IDLE), 0.1);
    player.apply(surefoot_sim::Effect::Teleport(DVec3::new(-900.0, 0.0, 400.0)));
    player.hold(run(IDLE), 2.0);
    assert_near(player.at(), [-900.0, 0.0, STANDING], 0.3);
}
