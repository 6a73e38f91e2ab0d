//! Follows the bodies and pawns around a clip's player, for drawing.

use std::collections::{BTreeMap, BTreeSet};

use surefoot_proto::v1::{self as wire, event::Kind};
use surefoot_sim::{Bodies, Body, BodyId, BodyRole, DVec3, Level};

use crate::clip::Clip;
use crate::frames::{Geometry, to_wire};
use crate::regions::{self, Regions};

/// A body is drawn while it is this near the player's path, in cm.
const SHOWN_WITHIN: f64 = 2_500.0;

/// The shortest time between two poses of a body, in seconds.
const POSE_INTERVAL: f32 = 1.0 / 30.0;

/// So that a replay fits a gRPC client's usual 4 MiB, even in a crowd.
const MOST_POSES: usize = 12_000;
const MOST_TRIANGLES_EACH: usize = 1_000;
const MOST_TRIANGLES: usize = 15_000;

/// A body this near the capsule's centre may be touching it, in cm, beyond the capsule's half height.
const TOUCHING: f64 = 30.0;

/// The bodies that the clip's events name, or whose shape they borrow.
pub(crate) fn named_in(clip: &Clip) -> BTreeSet<BodyId> {
    let named = clip.steps.iter().filter_map(|step| step.event()?.kind.as_ref());
    let named = named.flat_map(|kind| match kind {
        Kind::Move(sent) => [sent.base, None],
        Kind::CorrectionSent(sent) => [sent.base, None],
        Kind::RemoveBody(sent) => [sent.id, None],
        Kind::PlaceBody(sent) => match sent.shape {
            Some(wire::place_body::Shape::Like(model)) => [sent.id, Some(model)],
            _ => [sent.id, None],
        },
        _ => [None; 2],
    });
    named.flatten().map(|id| BodyId { component: id.component, bone: id.bone }).collect()
}

/// The bodies at one moment.
pub(crate) struct Moment {
    pub(crate) time: f32,
    pub(crate) near: Vec<(BodyId, Body)>,
}

/// Every body within sight of `at` but the player's own, and whether one may be touching them.
pub(crate) fn near(
    (level, bodies): (&Level, &Bodies),
    own: Option<BodyId>,
    (at, half_height): (DVec3, f32),
) -> (Vec<(BodyId, Body)>, bool) {
    let mut is_touched = false;
    let ids = BTreeSet::from_iter(level.body_ids().chain(bodies.placed_ids()));
    let near = ids.into_iter().filter(|&id| Some(id) != own).filter_map(|id| {
        let distance = bodies.bounds_of(level, id)?.distance_to(at);
        is_touched |= distance <= f64::from(half_height) + TOUCHING;
        Some((id, bodies.get(level, id)?)).filter(|_| distance <= SHOWN_WITHIN)
    });
    (near.collect(), is_touched)
}

/// A track for each body and each shape that it takes, as a pawn does when it crouches.
pub(crate) fn tracks(level: &Level, moments: &[Moment], pack: Geometry) -> Vec<wire::BodyTrack> {
    let sightings: usize = moments.iter().map(|moment| moment.near.len()).sum();
    let seconds = moments.first().zip(moments.last()).map_or(0.0, |(a, b)| b.time - a.time);
    let crowd = sightings as f32 / moments.len().max(1) as f32;
    let interval = POSE_INTERVAL.max(seconds * crowd / MOST_POSES as f32);

    let (mut tracks, mut triangles) = (Vec::<wire::BodyTrack>::new(), 0);
    let mut shown: BTreeMap<BodyId, (usize, Body)> = BTreeMap::new();
    let mut due = f32::NEG_INFINITY;
    for &Moment { time, ref near } in moments {
        if time < due {
            continue;
        }
        due = time + 0.9 * interval;
        shown.retain(|id, (track, was)| {
            let stays = near.iter().any(|(other, body)| other == id && body.shape == was.shape);
            tracks[*track]
                .poses
                .extend((!stays).then(|| wire::BodyPose { time, ..Default::default() }));
            stays
        });
        for &(id, body) in near {
            let track = match shown.get(&id) {
                Some((_, was)) if was.pose == body.pose => continue,
                Some(&(track, _)) => track,
                None if triangles > MOST_TRIANGLES => continue,
                None => {
                    let corners = body.triangles(level);
                    triangles += corners.len().min(MOST_TRIANGLES_EACH);
                    let shape = Some(pack(&corners, MOST_TRIANGLES_EACH));
                    let pawn = body.role == BodyRole::Pawn;
                    tracks.push(wire::BodyTrack { shape, pawn, poses: Vec::new() });
                    tracks.len() - 1
                }
            };
            let [x, y, z, w] = body.pose.rotation.to_array();
            let (location, rotation) =
                (to_wire(body.pose.location), wire::Quaternion { x, y, z, w });
            let pose = wire::BodyPose { time, location: Some(location), rotation: Some(rotation) };
            tracks[track].poses.push(pose);
            shown.insert(id, (track, body));
        }
    }
    tracks
}

/// The level's triangles around some places, each once.
pub(crate) fn collision(level: &Level, places: impl Iterator<Item = DVec3>) -> Vec<[DVec3; 3]> {
    let mut path = Regions::default();
    places.for_each(|place| path.add(regions::point(place)));
    let (mut triangles, mut seen) = (Vec::new(), BTreeSet::new());
    for region in path.grown(SHOWN_WITHIN * 0.6) {
        level.triangles_in(region, |corners| {
            if seen.insert(corners.map(|corner| corner.to_array().map(f64::to_bits))) {
                triangles.push(corners);
            }
        });
    }
    triangles
}
