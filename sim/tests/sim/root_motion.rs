//! Animation root motion and root motion sources.

use std::sync::Arc;

use approx::assert_abs_diff_eq;
use surefoot_sim::{
    Body, BodyShape, Curve, DVec3, Drive, Effect, Finish, Input, Mode, Pose, RootMotionSource,
    Rotator,
};

use crate::scene::{
    IDLE, Player, RADIUS, RATES, STANDING, Scene, assert_near, highest, run, with_flags,
};

fn constant(velocity: DVec3) -> Drive {
    Drive::Constant { velocity, strength: Curve::default() }
}

fn move_to(end: DVec3, restrict_speed: bool) -> Drive {
    let (start, offset, time_mapping) = (DVec3::Z * STANDING, Curve::default(), Curve::default());
    Drive::MoveTo { start, end: end + start, restrict_speed, offset, time_mapping }
}

fn start(
    player: &mut Player,
    drive: Drive,
    duration: f32,
    change: impl FnOnce(&mut RootMotionSource),
) {
    let mut source = RootMotionSource::new("it", drive, duration);
    change(&mut source);
    player.apply(Effect::AddRootMotion(Arc::new(source)));
}

fn additive(source: &mut RootMotionSource) {
    source.additive = true;
}

fn animate(player: &mut Player, translation: DVec3, yaw: f32, input: Input) {
    player
        .apply(Effect::Animation { translation, rotation: Rotator::facing(yaw).to_quat() })
        .step(input);
}

fn afloat() -> Player {
    Scene::flat().tuned(|it| it.fluid_friction = 0.0).spawn_at(DVec3::Z * STANDING, Mode::Flying)
}

#[test]
fn an_animation_replaces_input_sources_and_turning_but_not_collision() {
    let mut player =
        Scene::flat().ledge(400.0, 300.0).tuned(|it| it.orient_rotation_to_movement = true).spawn();
    start(&mut player, constant(DVec3::Y * 500.0), -1.0, additive);
    (0..30).for_each(|_| animate(&mut player, DVec3::new(10.0, 0.0, 3.0), 2.0, run(-DVec3::Y)));
    assert_near(player.at(), [300.0, 0.0, STANDING], 1e-3);
    assert_abs_diff_eq!(player.state.rotation.yaw, 60.0, epsilon = 1e-3);
    (0..30).for_each(|_| animate(&mut player, DVec3::X * 10.0, 0.0, run(IDLE)));
    assert_abs_diff_eq!(player.at().x, 400.0 - RADIUS, epsilon = 1.1);
}

#[test]
fn a_falling_animation_leaves_the_vertical_to_gravity() {
    let mut player = Scene::flat().spawn_at(DVec3::Z * 1000.0, Mode::Falling);
    (0..60).for_each(|_| animate(&mut player, DVec3::new(5.0, 0.0, 50.0), 0.0, run(IDLE)));
    assert_near(player.at(), [300.0, 0.0, 1000.0 - 490.0], 1e-2);
}

#[test]
fn an_additive_force_lasts_and_adds_as_in_unreal_5_8() {
    for (duration, moves) in [(0.05, 3), (0.25, 15)] {
        let mut player =
            Scene::flat().tuned(|it| it.max_walk_speed = 380.0).spawn().moving(DVec3::X * 380.0);
        start(&mut player, constant(DVec3::X * 1850.0), duration, additive);
        let path = player.hold(run(DVec3::X), 0.5);
        assert_eq!(
            path.iter().take_while(|state| (state.velocity.x - 2230.0).abs() < 0.01).count(),
            moves
        );
    }
}

#[test]
fn the_highest_override_wins_and_additive_sources_go_on_top() {
    let mut player = Scene::flat().spawn();
    start(&mut player, constant(DVec3::X * 100.0), 1.0, |it| it.priority = 5);
    start(&mut player, constant(DVec3::X * 200.0), 0.49, |it| it.priority = 9);
    start(&mut player, constant(DVec3::X * 900.0), 1.0, |it| it.priority = 5);
    start(&mut player, constant(DVec3::Y * 30.0), 1.0, additive);
    start(&mut player, constant(DVec3::Y * 40.0), 1.0, additive);
    player.hold(run(-DVec3::X), 1.0);
    assert_near(player.at(), [100.0 + 50.0, 70.0, STANDING], 1e-3);
}

#[test]
fn an_endless_source_goes_on_until_it_is_removed_by_name_and_then_finishes_by_its_rule() {
    for (finish, left) in [
        (Finish::Maintain, [300.0, 400.0, 600.0]),
        (Finish::Clamp(100.0), [60.0, 80.0, 100.0]),
        (Finish::Set(DVec3::X * -7.0), [-7.0, 0.0, 0.0]),
    ] {
        for is_additive in [false, true] {
            let mut player = afloat();
            start(&mut player, constant(DVec3::new(300.0, 400.0, 600.0)), -1.0, |it| {
                (it.finish, it.additive) = (finish, is_additive)
            });
            player.apply(Effect::RemoveRootMotion("another".into())).hold(run(IDLE), 10.0);
            assert_near(player.at(), [3000.0, 4000.0, 6000.0 + STANDING], 0.01);
            player.apply(Effect::RemoveRootMotion("it".into()));
            assert_near(player.hold(run(IDLE), 0.5)[29].velocity, left, 1e-3);
            assert!(!player.state.has_root_motion());
        }
    }
}

#[test]
fn an_impulse_under_an_additive_source_outlasts_the_sub_step() {
    let mut player = afloat();
    start(&mut player, constant(DVec3::X * 100.0), -1.0, additive);
    player.step(run(IDLE));
    player.apply(Effect::VelocityChange(DVec3::Y * 50.0));
    assert_near(player.hold(run(IDLE), 0.5)[29].velocity, [100.0, 50.0, 0.0], 1e-3);
}

#[test]
fn a_source_lifts_a_walker_only_above_one_moves_gravity_unless_it_is_sensitive() {
    for (rise, sensitive, mode) in
        [(16.0, false, Mode::Walking), (17.0, false, Mode::Falling), (1.0, true, Mode::Falling)]
    {
        let mut player = Scene::flat().spawn();
        start(&mut player, constant(DVec3::Z * rise), 1.0, |it| it.sensitive_lift_off = sensitive);
        assert_eq!(player.step(run(IDLE)).mode, mode);
    }
}

#[test]
fn a_source_can_be_local_leave_z_alone_start_late_end_mid_move_and_follow_a_curve() {
    let mut player = Scene::flat().spawn_at(DVec3::Z * 1000.0, Mode::Falling);
    start(&mut player, constant(DVec3::new(100.0, 0.0, 500.0)), 2.0, |it| {
        (it.local_space, it.ignore_z) = (true, true)
    });
    player.hold(run(IDLE).facing(90.0), 1.0);
    assert_near(player.at(), [0.0, 100.0, 510.0], 0.01);

    let mut player = afloat();
    let brief = |it: &mut RootMotionSource| {
        (it.delay, it.whole_last_move, it.finish) = (0.11, false, Finish::Set(DVec3::ZERO))
    };
    start(&mut player, constant(DVec3::X * 1000.0), 0.123, brief);
    assert_abs_diff_eq!(player.hold(run(IDLE), 1.0)[59].location.x, 123.0, epsilon = 0.01);

    let mut player = afloat().at_rate(1000.0);
    let strength = Curve::new(vec![(1.0, 0.0), (0.0, 1.0), (0.5, 1.0)]);
    start(&mut player, Drive::Constant { velocity: DVec3::X * 100.0, strength }, 2.0, |_| {});
    player.hold(run(IDLE), 2.0);
    assert_abs_diff_eq!(player.at().x, 100.0 + 50.0, epsilon = 0.1);
}

#[test]
fn a_radial_source_acts_inside_its_radius_with_its_curves_added() {
    let velocity = |distance: f64, strength, direction| {
        let (over_distance, over_time) =
            (Curve::new(vec![(0.0, 1.0), (1.0, 0.5)]), Curve::new(vec![(0.0, 0.75)]));
        let centre = DVec3::new(0.6 * distance, 0.0, STANDING + 0.8 * distance);
        let mut player = afloat();
        start(
            &mut player,
            Drive::Radial {
                centre,
                radius: 1000.0,
                strength,
                direction,
                horizontal: true,
                over_distance,
                over_time,
            },
            1.0,
            |_| {},
        );
        player.step(run(IDLE)).velocity
    };
    assert_near(velocity(500.0, 400.0, None), [0.6 * 400.0 * (0.75 + 0.75 - 1.0), 0.0, 0.0], 1e-3);
    assert_near(velocity(500.0, -400.0, Some(DVec3::Y)), [0.0, -200.0, 0.0], 1e-3);
    assert_near(velocity(1001.0, 400.0, None), [0.0; 3], 0.0);
}

#[test]
fn a_move_to_arrives_on_time_and_catches_up_unless_it_is_restricted() {
    for (restricted, end) in [(false, 600.0), (true, 100.0 - RADIUS + 300.0)] {
        let mut player = Scene::flat().spawn();
        player.place(1, Body::new(BodyShape::Box(DVec3::splat(200.0)), Pose::at(DVec3::X * 300.0)));
        start(&mut player, move_to(DVec3::X * 600.0, restricted), 1.0, |_| {});
        player.hold(run(IDLE), 0.5);
        player.bodies.remove(player.world.level(), 1.into());
        player.hold(run(IDLE), 0.5);
        assert_abs_diff_eq!(player.at().x, end, epsilon = 1.1);
    }
}

#[test]
fn a_dynamic_move_to_follows_its_target_its_time_mapping_and_its_offset() {
    let mut drive = move_to(DVec3::Y * 400.0, false);
    let Drive::MoveTo { offset, time_mapping, .. } = &mut drive else { panic!() };
    *time_mapping = Curve::new(vec![(0.0, 0.0), (0.25, 0.5), (1.0, 1.0)]);
    *offset = Curve::new(vec![
        (0.0, DVec3::ZERO),
        (0.5, DVec3::new(0.0, 50.0, 70.0)),
        (1.0, DVec3::ZERO),
    ]);
    let mut player = afloat();
    start(&mut player, drive, 1.0, |_| {});
    // The right of a path along +Y is −X.
    assert_near(player.hold(run(IDLE), 0.25)[14].location, [-50.0, 200.0, STANDING + 70.0], 1e-2);
    player.apply(Effect::RetargetRootMotion { name: "it".into(), target: DVec3::splat(300.0) });
    assert_near(player.hold(run(IDLE), 0.75)[44].location, [300.0; 3], 1e-2);
}

#[test]
fn a_jump_source_makes_its_arc_at_any_frame_rate() {
    for rate in RATES {
        let (offset, time_mapping) = (Curve::default(), Curve::default());
        let drive = Drive::Jump {
            yaw: 90.0,
            distance: 600.0,
            height: 200.0,
            offset,
            time_mapping,
            until_removed: false,
        };
        let mut player = afloat().at_rate(rate);
        start(&mut player, drive, 1.0, |_| {});
        let path = player.hold(run(IDLE), 1.0);
        assert_abs_diff_eq!(highest(&path), STANDING + 200.0, epsilon = 0.01);
        assert_near(player.at(), [0.0, 600.0, STANDING], 0.01);
    }
}

#[test]
fn a_former_bases_velocity_is_dropped_kept_or_halved_under_an_override() {
    for (half_life, left) in [(0.0, 0.0), (-1.0, 400.0), (0.25, 100.0)] {
        let scene = Scene::flat().where_last(|it| it.body = Some(1.into()));
        let mut player =
            scene.tuned(|it| it.former_base_velocity_decay_half_life = half_life).spawn();
        let mut belt = player.world.level().body(1.into()).unwrap();
        belt.velocity = DVec3::X * 400.0;
        player.place(1, belt);
        start(&mut player, constant(DVec3::Z * 50.0), 1.0, |_| {});
        assert_abs_diff_eq!(
            player.hold(with_flags(run(IDLE), Input::JUMP), 0.5)[29].velocity.x,
            left,
            epsilon = 0.01
        );
    }
}
