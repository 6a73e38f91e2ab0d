//! Bodies that move, appear and vanish, bases, and other pawns.

use approx::assert_abs_diff_eq;
use surefoot_sim::{
    Bodies, Body, BodyId, BodyRole, BodyShape, DVec3, Input, Mode, MovementSettings, Pose, Rotator,
};

use crate::scene::{IDLE, Player, RADIUS, STANDING, Scene, assert_near, run, with_flags};

const DECK: u32 = 7;

/// A deck of the level whose top is at z = 0, high over the ground.
fn deck() -> Scene {
    Scene::default()
        .block([-1e4, -1e4, -2000.0], [1e4, 1e4, -1900.0])
        .block([-500.0, -500.0, -50.0], [500.0, 500.0, 0.0])
        .where_last(|it| it.body = Some(DECK.into()))
}

/// Moves the deck at `velocity` and turns it at `spin` degrees a second, for `moves`.
fn ride(player: &mut Player, velocity: DVec3, spin: f32, moves: u16, input: Input) {
    for _ in 0..moves {
        let mut body = player.bodies.get(player.world.level(), DECK.into()).unwrap();
        body.pose.location += velocity / 60.0;
        body.pose.rotation = Rotator::facing(spin / 60.0).to_quat() * body.pose.rotation;
        (body.velocity, body.angular_velocity) = (velocity, DVec3::Z * f64::from(spin));
        player.place(DECK, body);
        player.step(input);
    }
}

fn on_deck(tune: impl FnOnce(&mut MovementSettings)) -> Player {
    deck().tuned(tune).spawn_at(DVec3::new(200.0, 0.0, STANDING), Mode::Walking)
}

fn jump() -> Input {
    with_flags(run(IDLE), Input::JUMP)
}

#[test]
fn a_base_carries_and_turns_its_rider_without_giving_it_velocity() {
    for (ignore_base_rotation, yaw) in [(false, 90.0), (true, 0.0)] {
        let mut player = on_deck(|it| it.ignore_base_rotation = ignore_base_rotation);
        ride(&mut player, DVec3::new(500.0, 0.0, 300.0), 90.0, 60, run(IDLE));
        assert_near(player.at(), [500.0, 200.0, 300.0 + STANDING], 1e-3);
        assert_abs_diff_eq!(player.state.rotation.yaw, yaw, epsilon = 1e-3);
        assert_eq!((player.state.velocity, player.state.base()), (DVec3::ZERO, Some(DECK.into())));
    }
}

#[test]
fn walking_on_a_base_adds_to_its_motion_and_a_wall_scrapes_the_rider_off() {
    let mut player = deck().spawn_at(DVec3::new(-300.0, 0.0, STANDING), Mode::Walking);
    ride(&mut player, DVec3::Y * 500.0, 0.0, 60, run(DVec3::X));
    assert_near(player.at(), [217.04, 500.0, STANDING], 0.01);

    let mut player = deck().block([100.0, -900.0, 10.0], [120.0, 900.0, 300.0]).spawn();
    ride(&mut player, DVec3::new(300.0, 300.0, 0.0), 0.0, 60, run(IDLE));
    assert_near(player.at(), [100.0 - RADIUS, 100.0 - RADIUS, STANDING], 0.6);
}

#[test]
fn leaving_a_base_keeps_its_linear_and_tangential_velocity_as_the_flags_say() {
    let leaving = |tune: fn(&mut MovementSettings)| {
        let mut player = on_deck(tune);
        ride(&mut player, DVec3::new(100.0, 0.0, 50.0), 90.0, 59, run(IDLE));
        ride(&mut player, DVec3::new(100.0, 0.0, 50.0), 90.0, 1, jump());
        player.state.velocity + DVec3::Z * 980.0 / 60.0
    };
    // A quarter turn on, the rider is 200 cm along +Y from the axis, and going along −X.
    let tangential = 200.0 * std::f64::consts::FRAC_PI_2;
    assert_near(leaving(|_| {}), [100.0 - tangential, 0.0, 470.0], 0.01);
    assert_near(leaving(|it| it.impart_base_angular_velocity = false), [100.0, 0.0, 470.0], 0.01);
    assert_near(
        leaving(|it| (it.impart_base_velocity_x, it.impart_base_velocity_z) = (false, false)),
        [0.0, 0.0, 420.0],
        0.01,
    );
}

#[test]
fn staying_based_in_the_air_carries_a_jump_until_the_base_is_no_longer_below() {
    let mut player = on_deck(|it| it.stay_based_in_air = true);
    ride(&mut player, DVec3::Y * 600.0, 0.0, 1, jump());
    ride(&mut player, DVec3::Y * 600.0, 0.0, 29, run(IDLE));
    assert_eq!((player.state.mode, player.speed()), (Mode::Falling, 0.0));
    assert_abs_diff_eq!(player.at().y, 300.0, epsilon = 1e-6);

    player.state.velocity = DVec3::new(2000.0, 0.0, 500.0);
    ride(&mut player, DVec3::Y * 600.0, 0.0, 20, run(IDLE));
    assert_eq!((player.state.base(), player.state.velocity.y), (None, 600.0));
}

#[test]
fn each_bone_carries_its_own_rider_who_passes_through_the_others_meanwhile() {
    let slab = |at: DVec3| Body::new(BodyShape::Box(DVec3::new(100.0, 100.0, 10.0)), Pose::at(at));
    let [hand, arm] = [1, 2].map(|bone| BodyId { component: 9, bone });
    let mut player = Scene::default().ledge(5000.0, 1.0).spawn_at(DVec3::Z * 100.0, Mode::Falling);
    player.place(hand, slab(DVec3::Z * -10.0));
    player.place(arm, slab(DVec3::new(300.0, 0.0, 90.0)));
    assert_eq!(player.hold(run(IDLE), 0.5)[29].base(), Some(hand));
    player.place(hand, slab(DVec3::new(600.0, 0.0, -10.0)));
    assert_near(player.step(run(IDLE)).location, [600.0, 0.0, STANDING], 0.25);
}

#[test]
fn a_floor_that_vanishes_drops_even_a_guarded_walker_and_a_copy_that_appears_catches_it() {
    let mut player = on_deck(|it| it.can_walk_off_ledges = false);
    player.bodies.remove(player.world.level(), DECK.into());
    assert_eq!(player.step(run(DVec3::Y)).mode, Mode::Falling);
    player.place(8, Body::new(BodyShape::Like(DECK.into()), Pose::at(DVec3::Z * -325.0)));
    assert_eq!(player.hold(run(IDLE), 1.5)[89].base(), Some(8.into()));
    assert_abs_diff_eq!(player.at().z, STANDING - 300.0, epsilon = 0.25);
}

#[test]
fn a_match_can_place_only_so_many_bodies() {
    let (world, mut bodies) = (Scene::flat().world(), Bodies::default());
    let body = Body::new(BodyShape::Box(DVec3::ONE), Pose::default());
    let mut place = |id: usize| bodies.place(world.level(), (id as u32).into(), body).is_ok();
    assert!((1..=Bodies::MOST).all(&mut place) && !place(Bodies::MOST + 1) && place(1));
}

fn among_pawns(mut player: Player, other: DVec3) -> Player {
    let mut state = player.state.clone();
    state.location = other;
    player.place(2, player.character.body_of(&state));
    player.world.set_own_body(Some(1.into()));
    player.place(1, player.character.body_of(&player.state));
    player
}

#[test]
fn two_capsules_of_radius_35_stop_as_far_apart_as_in_unreal_5_8() {
    let other = DVec3::new(300.0, 0.0, STANDING);
    let mut player = among_pawns(Scene::flat().tuned(|it| it.capsule_radius = 35.0).spawn(), other);
    player.hold(run(DVec3::X), 2.0);
    assert_abs_diff_eq!(player.at().distance(other), 70.100, epsilon = 0.001);

    player.world.set_own_body(None);
    assert!(player.hold(run(DVec3::X), 1.0)[59].location.x > 500.0);
}

#[test]
fn a_pawn_throws_off_whoever_lands_on_it() {
    let falling = Scene::flat().spawn_at(DVec3::new(5.0, 0.0, 300.0), Mode::Falling);
    let mut player = among_pawns(falling, DVec3::Z * STANDING);
    player.until(run(IDLE), |state| state.velocity.z > 0.0);
    assert!(player.outcome.left_to_chance && player.state.mode == Mode::Falling);
    assert_near(player.state.velocity, [0.85 * 600.0, 0.0, 210.0 - 980.0 / 120.0], 980.0 / 120.0);
}

#[test]
fn the_push_out_of_a_pawn_has_its_own_limit() {
    for (limit, x) in [(100.0, 10.0 - 2.0 * RADIUS - 0.125), (5.0, -5.0)] {
        let scene = Scene::flat().tuned(|it| it.max_depenetration_with_pawn = limit);
        let mut player = among_pawns(
            scene.spawn_at(DVec3::Z * 500.0, Mode::Flying),
            DVec3::new(10.0, 0.0, 500.0),
        );
        assert_abs_diff_eq!(
            player.step(Input::new(DVec3::X * -10.0, 0)).location.x,
            x,
            epsilon = 0.01
        );
    }
}

#[test]
fn a_body_under_physics_gives_a_faller_its_own_speed_at_the_contact() {
    for (role, speed) in [(BodyRole::Physics, -250.0), (BodyRole::Scenery, 0.0)] {
        let mut player =
            Scene::flat().spawn_at(DVec3::Z * 900.0, Mode::Falling).moving(DVec3::X * 600.0);
        let mut wall =
            Body::new(BodyShape::Box(DVec3::splat(200.0)), Pose::at(DVec3::new(240.0, 0.0, 900.0)));
        (wall.role, wall.velocity) = (role, DVec3::new(-250.0, 70.0, 0.0));
        player.place(3, wall);
        assert_near(player.step(run(IDLE)).velocity.with_z(0.0), [speed, 0.0, 0.0], 1e-3);
    }
}
