//! Events from the wire. Bots send the good ones through here in the judge's tests.

use surefoot_formats::{Action, decode_event};
use surefoot_judge::{ServerEvent, WorldEvent};
use surefoot_proto::v1::{event::Kind, root_motion_source::Drive, *};
use surefoot_sim::{BodyShape, DVec3, Mode, SlopeOverride};

const NAN: Vector = Vector { x: f64::NAN, y: 0.0, z: 0.0 };
const ORIGIN: Option<Vector> = Some(Vector { x: 0.0, y: 0.0, z: 0.0 });

fn decode(kind: Kind) -> Result<Action, String> {
    let event = Event { kind: Some(kind), ..Default::default() };
    decode_event(event).map(|event| event.action).map_err(|error| error.to_string())
}

fn body(change: impl FnOnce(&mut PlaceBody)) -> Kind {
    let mut sent = PlaceBody {
        id: Some(BodyId { component: 3, bone: 1 }),
        location: ORIGIN,
        ..Default::default()
    };
    change(&mut sent);
    Kind::PlaceBody(Box::new(sent))
}

fn source(drive: Option<Drive>) -> Kind {
    Kind::AddRootMotion(Box::new(RootMotionSource { drive, ..Default::default() }))
}

fn constant(strength: Vec<CurveKey>) -> Kind {
    source(Some(Drive::Constant(ConstantDrive { velocity: ORIGIN, strength })))
}

fn outcome(change: impl FnOnce(&mut MoveOutcome)) -> Option<MoveOutcome> {
    let mut sent = MoveOutcome { location: ORIGIN, packed_mode: 1, ..Default::default() };
    change(&mut sent);
    Some(sent)
}

fn moved(outcome: Option<MoveOutcome>) -> Kind {
    Kind::Move(Move { outcome: outcome.map(Into::into), ..Default::default() })
}

fn forced(outcome: Option<MoveOutcome>) -> Kind {
    Kind::ForcedUpdate(ForcedUpdate { delta_time: 0.25, outcome })
}

fn correction(change: impl FnOnce(&mut CorrectionSent)) -> Kind {
    let mut sent = CorrectionSent { location: ORIGIN, packed_mode: 3, ..Default::default() };
    change(&mut sent);
    Kind::CorrectionSent(sent)
}

#[test]
fn an_outcome_says_that_its_claim_was_adopted_only_if_the_sender_does() {
    for adopted in [None, Some(false), Some(true)] {
        let Ok(Action::Move(sent, _)) = decode(moved(outcome(|it| it.adopted = adopted))) else {
            panic!("refused with {adopted:?}");
        };
        assert_eq!(sent.outcome.unwrap().adopted, adopted);
    }
}

#[test]
fn a_forced_update_may_have_an_outcome_which_answers_no_claim() {
    let read = |sent| match decode(forced(sent)) {
        Ok(Action::Server(ServerEvent::ForcedUpdate { seconds: 0.25, outcome })) => outcome,
        other => panic!("{other:?}"),
    };
    assert_eq!(read(None), None);
    let velocity = Some(Vector { x: 600.0, y: 0.0, z: 0.0 });
    let sent = outcome(|it| (it.velocity, it.corrected, it.adopted) = (velocity, true, Some(true)));
    let read = read(sent).unwrap();
    assert_eq!((read.velocity, read.mode), (DVec3::X * 600.0, Mode::Walking));
    assert_eq!((read.corrected, read.adopted), (false, Some(false)));
}

#[test]
fn a_sent_correction_arrives_whole_whatever_timestamp_the_client_gave() {
    let sent = correction(|it| {
        it.timestamp = 1.5;
        it.location = Some(Vector { x: 1.0, y: 2.0, z: 3.0 });
        it.velocity = Some(Vector { x: 4.0, y: 5.0, z: 6.0 });
        it.base = Some(BodyId { component: 7, bone: 0 });
    });
    let expected = ServerEvent::CorrectionSent {
        timestamp: 1.5,
        location: DVec3::new(1.0, 2.0, 3.0),
        velocity: DVec3::new(4.0, 5.0, 6.0),
        mode: Mode::Falling,
        base: Some(7.into()),
    };
    assert_eq!(decode(sent), Ok(Action::Server(expected)));

    let odd =
        decode(correction(|it| (it.timestamp, it.base) = (f32::NAN, Some(BodyId::default()))));
    assert!(matches!(odd, Ok(Action::Server(ServerEvent::CorrectionSent { base: None, .. }))));
}

#[test]
fn a_body_has_the_levels_shape_unless_it_brings_its_own() {
    let placed = |kind| match decode(kind) {
        Ok(Action::World(WorldEvent::PlaceBody(id, body))) => (id, body),
        other => panic!("{other:?}"),
    };
    let (id, moved) = placed(body(|_| {}));
    assert_eq!((id.component, id.bone, moved.shape), (3, 1, BodyShape::Like(id)));
    let (_, barrier) = placed(body(|it| {
        it.shape = Some(place_body::Shape::Box(Vector { x: 1.0, y: 2.0, z: 3.0 }));
        (it.no_step_up, it.unwalkable) = (true, true);
    }));
    assert_eq!(barrier.shape, BodyShape::Box(DVec3::new(1.0, 2.0, 3.0)));
    assert_eq!(
        (barrier.rules.can_step_up, barrier.rules.slope),
        (false, Some(SlopeOverride::Unwalkable))
    );
}

#[test]
fn what_no_server_could_have_done_is_refused_by_field() {
    let squat = place_body::Shape::Capsule(CapsuleShape { radius: 40.0, half_height: 30.0 });
    let key = |value| CurveKey { at: 0.0, value };
    for (kind, message) in [
        (Kind::Push(Push { kind: None }), "push.kind: is missing"),
        (Kind::Push(Push { kind: Some(push::Kind::Force(NAN)) }), "push.force: NaN"),
        (Kind::ModeChange(ModeChange { packed_mode: 7 }), "7 is no mode"),
        (Kind::Gravity(Gravity { direction: ORIGIN }), "gravity.direction: has no length"),
        (Kind::Grant(Grant::default()), "grant.name: is empty"),
        (
            Kind::Animation(Animation { translation: None, rotation: Some(Quaternion::default()) }),
            "has length 0",
        ),
        (
            Kind::ForcedUpdate(ForcedUpdate { delta_time: -1.0, outcome: None }),
            "forced_update.delta_time",
        ),
        (forced(outcome(|it| it.location = None)), "forced_update.outcome.location: is missing"),
        (forced(outcome(|it| it.packed_mode = 7)), "forced_update.outcome.packed_mode: 7"),
        (moved(outcome(|it| it.velocity = Some(NAN))), "move.outcome.velocity: NaN"),
        (correction(|it| it.location = None), "correction_sent.location: is missing"),
        (correction(|it| it.velocity = Some(NAN)), "correction_sent.velocity: NaN"),
        (correction(|it| it.packed_mode = 256), "correction_sent.packed_mode: 256"),
        (Kind::RemoveBody(RemoveBody { id: Some(BodyId::default()) }), "count from 1"),
        (body(|it| it.shape = Some(squat)), "place_body.capsule.half_height"),
        (body(|it| it.velocity = Some(NAN)), "place_body.velocity"),
        (body(|it| it.role = 9), "9 is no BodyRole"),
        (source(None), "add_root_motion.drive: is missing"),
        (source(Some(Drive::Jump(JumpDrive::default()))), "add_root_motion.duration: 0.0"),
        (constant(vec![key(f64::INFINITY)]), "add_root_motion.constant.strength: inf"),
        (constant(vec![key(1.0); 65]), "more than 64 keys"),
    ] {
        let said = decode(kind).unwrap_err();
        assert!(said.contains(message), "{said:?} lacks {message:?}");
    }
}
