//! Settings that switch on a flag, a grant or custom data.

use surefoot_sim::{Character, CustomData, CustomValue, DVec3, Effect, Settings, Switch};

use crate::scene::{IDLE, STANDING, Scene, assert_near, run, with_flags};

fn switch(change: impl FnOnce(&mut Switch)) -> Switch {
    let mut switch = Switch::default();
    change(&mut switch);
    switch
}

fn with_switches(settings: &mut Settings) {
    settings.movement.can_crouch = true;
    let aim =
        switch(|it| (it.flag, it.priority, it.movement.max_walk_speed) = (0x04, 1, Some(200.0)));
    let haste =
        switch(|it| (it.grant, it.movement.max_walk_speed) = (Some("haste".into()), Some(900.0)));
    let prone = switch(|it| {
        (it.data, it.equals) = (Some("stance".into()), Some(2.0));
        (it.movement.capsule_half_height, it.movement.max_walk_speed) = (Some(34.0), Some(100.0));
    });
    settings.switches.extend([
        ("aim".into(), aim),
        ("haste".into(), haste),
        ("prone".into(), prone),
    ]);
}

fn stance(number: f64) -> Vec<CustomData<'static>> {
    vec![CustomData { name: "stance", value: CustomValue::Number(number) }]
}

#[test]
fn the_switch_with_the_highest_priority_sets_the_speed() {
    let mut player = Scene::flat().with(with_switches).spawn();
    let mut speeds = Vec::new();
    for (granted, flags) in [(false, 0), (true, 0), (true, 0x04), (false, 0)] {
        player.apply(Effect::Grant { name: "haste".into(), granted });
        player.hold(with_flags(run(DVec3::X), flags), 1.0);
        speeds.push(player.speed().round());
    }
    assert_eq!(speeds, [600.0, 900.0, 200.0, 600.0]);
}

#[test]
fn going_prone_keeps_the_feet_and_lasts_until_there_is_room_to_rise() {
    let scene = Scene::flat().block([100.0, -500.0, 75.0], [300.0, 500.0, 90.0]);
    let mut player = scene.with(with_switches).spawn();
    player.custom = stance(1.0);
    assert_near(player.step(run(IDLE)).location, [0.0, 0.0, STANDING], 1e-4);
    player.custom = stance(2.0);
    assert_near(player.step(run(IDLE)).location, [0.0, 0.0, 34.0 + 2.15], 1e-4);

    player.until(run(DVec3::X), |state| state.location.x > 150.0);
    player.custom = stance(0.0);
    player.until(run(DVec3::X), |state| state.location.z > 50.0);
    assert_near(player.at(), [300.0 + 34.0, 0.0, STANDING], 4.0);
}

#[test]
fn a_switch_needs_a_condition_and_possible_settings() {
    let refusal = |switch| {
        let mut settings = Settings::default();
        settings.switches.insert("odd".into(), switch);
        Character::new(settings).unwrap_err().key
    };
    assert_eq!(refusal(Switch::default()), "switches.odd.flag");
    assert_eq!(refusal(switch(|it| it.data = Some(String::new()))), "switches.odd.data");
    let squat = switch(|it| (it.flag, it.movement.capsule_half_height) = (4, Some(20.0)));
    assert_eq!(refusal(squat), "switches.odd.movement.capsule_half_height");
}
