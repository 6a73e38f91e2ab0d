//! What the native forms hold beyond fixed shapes: terrain, bodies, rules, volumes and navigation.

use surefoot_formats::{
    Axes, FormatError, ImportOptions, LevelFormat, decode_level, encode_level, parse_level,
};
use surefoot_sim::{BodyId, DQuat, DVec3, Level, LevelSource, Pose, Shape, SlopeOverride};

use crate::assert_says;

const HARBOUR: &str = include_str!("harbour.json");
/// Written by the first release. Databases hold levels like it, so it must never be made again.
const HARBOUR_V1: &[u8] = include_bytes!("harbour-v1.sflevel");

fn read(text: &str, axes: Axes) -> Result<LevelSource, FormatError> {
    let options = ImportOptions::new(Some(axes), 1.0);
    parse_level(text.as_bytes(), LevelFormat::NativeJson, &options).map(|level| level.source)
}

#[test]
fn every_key_reaches_the_level() {
    let source = read(HARBOUR, Axes::Unreal).unwrap();
    let Shape::Heightfield { columns: 3, heights, holes, .. } = &source.shapes[0] else { panic!() };
    assert_eq!((heights[5], &holes[..]), (16.0, &[[1, 0]][..]));
    let rules =
        source.instances.iter().map(|it| (it.rules.slope, it.rules.can_step_up, it.rules.can_grip));
    let (steeper, unwalkable) =
        (Some(SlopeOverride::Increase(55.0)), Some(SlopeOverride::Unwalkable));
    assert!(rules.eq([(steeper, true, true), (None, false, true), (unwalkable, true, false)]));
    assert_eq!((source.volumes[0].priority, source.navigation.len()), (-3, 1));

    let level = Level::new(&source).unwrap();
    let turned = Pose {
        location: DVec3::new(500.0, 0.0, 50.0),
        rotation: DQuat::from_xyzw(0.0, 0.0, 1.0, 0.0),
    };
    assert_eq!(level.body(7.into()).unwrap().pose, turned);
    assert_eq!(
        level.body(BodyId { component: 8, bone: 2 }).unwrap().pose,
        Pose::at(DVec3::X * 600.0)
    );
    let water = level.medium_at(DVec3::new(199.0, 900.0, 49.0));
    assert_eq!(
        (water.is_water, water.fluid_friction, water.terminal_velocity),
        (true, Some(0.5), None)
    );
    assert!(!level.medium_at(DVec3::new(201.0, 900.0, 0.0)).is_water);
}

#[test]
fn the_binary_form_holds_it_all_and_has_not_changed() {
    let source = read(HARBOUR, Axes::Unreal).unwrap();
    assert_eq!(encode_level(&source).unwrap(), HARBOUR_V1);
    assert_eq!(decode_level(HARBOUR_V1).unwrap(), source);
    let fine = read(&HARBOUR.replace("0.5, 8", "0.1, 800"), Axes::Unreal).unwrap();
    assert_eq!(decode_level(&encode_level(&fine).unwrap()).unwrap(), fine);
}

#[test]
fn no_damage_to_the_binary_form_is_a_panic() {
    for at in 0..HARBOUR_V1.len() {
        assert!(decode_level(&HARBOUR_V1[..at]).is_err());
        for byte in [0x00, 0x7f, 0xff] {
            let mut damaged = HARBOUR_V1.to_vec();
            damaged[at] = byte;
            _ = decode_level(&damaged).map(|source| Level::new(&source));
        }
    }
}

#[test]
fn other_axes_move_volumes_terrain_and_bodies_alike() {
    let level = Level::new(&read(HARBOUR, Axes::YUpMetres).unwrap()).unwrap();
    assert!(level.medium_at(DVec3::new(0.0, 0.0, 90_000.0)).is_water);
    assert_eq!(level.body(7.into()).unwrap().pose.location, DVec3::new(50_000.0, 5000.0, 0.0));
    assert_eq!(level.bounds().max.z, 40_000.0);
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (good, bad, message) in [
        ("[2, 2, 2]", "[2, 2]", "heights: it must be 2 or more rows of the same length"),
        ("[[1, 0]]", "[[2, 0]]", "holes[0]: it must be one of the [2, 2] cells"),
        ("[100, 200]", "[100, 0]", "spacing"),
        ("55", "95", "line 9: instances[0].walkable_slope: it must be"),
        ("\"body\": 7", "\"body\": 0", "instances[1].body: it must be the game's number"),
        ("\"body\": 7", "\"body\": 7.5", "a whole number"),
        ("[{\"body\": 8", "[{\"body\": 9", "bodies[0].body: it must be the body of an instance"),
        ("[{\"shape\": \"crate\"", "[{\"shape\": \"paths\"", "a volume must be a box"),
        ("[{\"shape\": \"paths\"", "[{\"shape\": \"crate\"", "navigation needs a mesh"),
        ("\"fluid_friction\": 0.5", "\"fluid_friction\": -1", "between 0 and 100000"),
    ] {
        assert_says(read(&HARBOUR.replacen(good, bad, 1), Axes::Unreal), message);
    }
}
