//! The kinds of character that bots play. Between them they use every ability and kind of setting.

use surefoot_sim::{
    DVec3, Settings, Smoothing, SprintSettings, Switch, WallRunLaw, WallRunSettings,
};

/// Names of custom move data. The abilities' are their defaults.
pub(crate) const WALL_NORMAL: &str = "wall_normal";
pub(crate) const CLIMB_NORMAL: &str = "climb_normal";
pub(crate) const DASH_DIRECTION: &str = "dash_direction";
pub(crate) const MANTLE_TARGET: &str = "mantle_target";
pub(crate) const GRAPPLE_ANCHOR: &str = "grapple_anchor";
pub(crate) const PRONE: &str = "prone";
/// The grant that makes a scout faster.
pub(crate) const HASTE: &str = "haste";
/// The grant that makes a scout slower.
pub(crate) const STUN: &str = "stun";
/// The flag that makes a scout slower.
pub(crate) const AIM: u8 = 0x04;

/// The character of most cheats and of some honest bots: the engine's defaults, with crouching and
/// the wall run.
pub fn settings() -> Settings {
    let mut settings = Settings::default();
    settings.movement.can_crouch = true;
    settings.abilities.wall_run = Some(WallRunSettings::default());
    settings
}

/// Positions in [`all`].
pub(crate) const RUNNER: usize = 0;
pub(crate) const PARKOUR: usize = 1;
pub(crate) const SCOUT: usize = 2;
pub(crate) const COUNT: usize = 4;

/// Each with the ending of its profile's name. The first is [`settings`].
pub(crate) fn all() -> [(&'static str, Settings); COUNT] {
    [("", settings()), ("-parkour", Settings::parkour()), ("-scout", scout()), ("-rail", rail())]
}

/// The Third Person template, with switches, perching and the other wall run.
fn scout() -> Settings {
    let mut settings = Settings::third_person();
    let movement = &mut settings.movement;
    (movement.can_crouch, movement.crouched_half_height) = (true, 60.0);
    (movement.perch_radius_threshold, movement.jump_max_hold_time) = (10.0, 0.15);
    (movement.stay_based_in_air, movement.buoyancy) = (true, 1.2);
    settings.network.network_smoothing_mode = Smoothing::Linear;

    let (mut run, mut sprint) = (WallRunSettings::default(), SprintSettings::default());
    (run.law, sprint.speed, sprint.stamina, sprint.max_input_angle) =
        (WallRunLaw::Accelerated, 750.0, 2.0, 50.0);
    (settings.abilities.wall_run, settings.abilities.sprint) = (Some(run), Some(sprint));

    let [mut aim, mut haste, mut prone, mut stun] = <[Switch; 4]>::default();
    (aim.flag, aim.movement.max_walk_speed) = (AIM, Some(250.0));
    (haste.grant, haste.movement.max_walk_speed) = (Some(HASTE.to_owned()), Some(700.0));
    (stun.grant, stun.movement.max_walk_speed) = (Some(STUN.to_owned()), Some(150.0));
    (prone.data, prone.movement.max_walk_speed) = (Some(PRONE.to_owned()), Some(100.0));
    (prone.movement.capsule_half_height, prone.movement.crouched_half_height) =
        (Some(42.0), Some(42.0));
    settings.switches.extend(
        [("aim", aim), (HASTE, haste), (PRONE, prone), (STUN, stun)]
            .map(|(name, it)| (name.to_owned(), it)),
    );
    settings
}

/// A side-scroller's character, on a server that gives it some trust.
fn rail() -> Settings {
    let mut settings = Settings::default();
    let movement = &mut settings.movement;
    (movement.constrain_to_plane, movement.plane_constraint_normal) = (true, DVec3::Y);
    (movement.use_flat_base_for_floor_checks, movement.can_walk_off_ledges) = (true, false);
    (movement.jump_max_count, movement.always_check_floor) = (2, false);
    let network = &mut settings.network;
    network.network_smoothing_mode = Smoothing::Disabled;
    (network.movement_time_discrepancy_detection, network.movement_time_discrepancy_resolution) =
        (true, true);
    (network.client_authority_threshold_on_base_change, network.max_falling_correction_leash) =
        (15.0, 30.0);
    settings
}
