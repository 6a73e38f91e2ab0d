//! One of everything that a game server can report.

use surefoot_proto::v1::{
    self as wire, event::Kind, place_body, push, root_motion_source as source,
};
use surefoot_sim::DVec3;

pub(super) fn vector(parts: impl Into<DVec3>) -> wire::Vector {
    let DVec3 { x, y, z } = parts.into();
    wire::Vector { x, y, z }
}

pub(super) fn join(player: &str) -> Kind {
    Kind::Join(wire::Join { player: player.into(), profile: "athlete".into() })
}

pub(super) fn of_every_kind() -> Vec<wire::Event> {
    let event = |kind| wire::Event { slot: 1, server_time: 9.0, kind: Some(kind) };
    interruptions().into_iter().flatten().map(event).collect()
}

/// Groups of events that belong together, in the order that they would happen.
pub(super) fn interruptions() -> Vec<Vec<Kind>> {
    let up = vector([100.0, -20.0, 500.0]);
    let place = Some(vector([40.0, -250.0, 200.0]));
    let pushed = |kind| Kind::Push(wire::Push { kind: Some(kind) });
    let mode = |packed_mode| Kind::ModeChange(wire::ModeChange { packed_mode });
    let grant = |granted| Kind::Grant(wire::Grant { name: "haste".into(), granted });
    let suspension = |suspended| Kind::Suspension(wire::Suspension { suspended });
    let authority = |trusted| Kind::ClientAuthority(wire::ClientAuthority { trusted });
    let spawn = Kind::Spawn(wire::Spawn { location: place, yaw: 30.0, body: 21 });
    let parameters = [("max_walk_speed", 800.0), ("gravity_scale", 0.5), ("capsule_radius", 30.0)]
        .map(|(name, value)| wire::Parameter { name: name.into(), value });
    let velocity = Some(up);
    let outcome =
        wire::MoveOutcome { location: place, velocity, packed_mode: 3, ..Default::default() };
    let forced = |outcome| Kind::ForcedUpdate(wire::ForcedUpdate { delta_time: 0.3, outcome });
    let corrected = |base| {
        let (timestamp, location, packed_mode) = (0.5, place, 3);
        Kind::CorrectionSent(wire::CorrectionSent {
            timestamp,
            location,
            velocity,
            packed_mode,
            base,
        })
    };
    let mut groups = vec![
        vec![Kind::Leave(wire::Leave {}), join("ada"), spawn.clone()],
        vec![Kind::Despawn(wire::Despawn {}), spawn],
        vec![Kind::Teleport(wire::Teleport { location: place }), join("ada")],
        vec![Kind::Launch(wire::Launch { velocity: Some(up) })],
        vec![pushed(push::Kind::Impulse(up)), pushed(push::Kind::VelocityChange(up))],
        vec![pushed(push::Kind::Force(up)), pushed(push::Kind::Velocity(up))],
        vec![Kind::TimeDilation(wire::TimeDilation { factor: 0.5 })],
        vec![suspension(true), suspension(false), Kind::DataDropped(wire::DataDropped {})],
        vec![mode(10), mode(5), mode(23)],
        vec![Kind::Gravity(wire::Gravity { direction: Some(vector([0.1, 1.0, -0.2])) })],
        vec![grant(true), grant(false)],
        vec![Kind::Animation(wire::Animation { translation: place, rotation: TURN })],
        vec![forced(None), forced(Some(outcome))],
        vec![corrected(None), corrected(Some(wire::BodyId { component: 7, bone: 0 }))],
        vec![authority(true), authority(false)],
        vec![Kind::ParameterChange(wire::ParameterChange { parameters: parameters.into() })],
        bodies(),
    ];
    groups.extend(drives().map(root_motion));
    groups
}

const TURN: Option<wire::Quaternion> = Some(wire::Quaternion { x: 0.0, y: 0.0, z: 0.6, w: 0.8 });

fn bodies() -> Vec<Kind> {
    let id = |component| wire::BodyId { component, bone: 0 };
    let placed = |component, location: [f64; 3], role: wire::BodyRole, shape| {
        Kind::PlaceBody(Box::new(wire::PlaceBody {
            id: Some(id(component)),
            location: Some(vector(location)),
            rotation: TURN,
            velocity: Some(vector([50.0, 1.0, 10.0])),
            angular_velocity: Some(vector([0.1, 0.1, 1.0])),
            role: role.into(),
            shape,
            ..Default::default()
        }))
    };
    let capsule =
        place_body::Shape::Capsule(wire::CapsuleShape { radius: 34.0, half_height: 88.0 });
    let cube = place_body::Shape::Box(vector([30.0; 3]));
    vec![
        placed(7, [5.0, -900.0, 1.0], wire::BodyRole::Scenery, None),
        placed(8, [160.0, -880.0, 40.0], wire::BodyRole::Physics, Some(cube)),
        placed(9, [200.0, -930.0, 99.0], wire::BodyRole::Pawn, Some(capsule)),
        placed(
            10,
            [300.0, -900.0, 9.0],
            wire::BodyRole::Scenery,
            Some(place_body::Shape::Like(id(7))),
        ),
        Kind::RemoveBody(wire::RemoveBody { id: Some(id(7)) }),
    ]
}

fn drives() -> [source::Drive; 4] {
    let curve = || [(0.1, 0.2), (1.0, 1.0)].map(|(at, value)| wire::CurveKey { at, value }).into();
    let offset = || vec![wire::OffsetKey { at: 0.5, offset: Some(vector([1.0, 9.0, 30.0])) }];
    let (near, far) = (Some(vector([9.0, -300.0, 95.0])), Some(vector([400.0, -200.0, 150.0])));
    [
        source::Drive::Constant(wire::ConstantDrive { velocity: far, strength: curve() }),
        source::Drive::Radial(wire::RadialDrive {
            centre: near,
            radius: 2000.0,
            strength: 500.0,
            over_distance: curve(),
            over_time: curve(),
            ..Default::default()
        }),
        source::Drive::MoveTo(wire::MoveToDrive {
            start: near,
            end: far,
            restrict_speed: true,
            offset: offset(),
            time_mapping: curve(),
        }),
        source::Drive::Jump(wire::JumpDrive {
            yaw: 10.0,
            distance: 300.0,
            height: 100.0,
            offset: offset(),
            time_mapping: curve(),
            until_removed: true,
        }),
    ]
}

fn root_motion(drive: source::Drive) -> Vec<Kind> {
    let (name, target) = (String::from("leap"), vector([300.0, -100.0, 120.0]));
    let additive = matches!(drive, source::Drive::Radial(_));
    let finish = if additive {
        source::Finish::ClampSpeed(99.0)
    } else {
        source::Finish::SetVelocity(target)
    };
    vec![
        Kind::AddRootMotion(Box::new(wire::RootMotionSource {
            name: name.clone(),
            duration: 0.5,
            delay: 0.01,
            priority: 5,
            additive,
            finish: Some(finish),
            drive: Some(drive),
            ..Default::default()
        })),
        Kind::RetargetRootMotion(wire::RetargetRootMotion {
            name: name.clone(),
            target: Some(target),
        }),
        Kind::RemoveRootMotion(wire::RemoveRootMotion { name }),
    ]
}
