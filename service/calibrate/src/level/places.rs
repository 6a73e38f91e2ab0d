//! Finds where players stand on, are stopped by, or pass through what the level says otherwise of.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use surefoot_sim::{Capsule, Character, DVec3, Input, Level, Mode, Surroundings};

use crate::play::{Claim, GAME_FLAGS, Sample};
use crate::report::{Fault, Place};

/// A level this far out, in cm, is a fault and not a difference in rounding.
const SLACK: f32 = 5.0;
/// Claims in neighbouring cubes of this size, in cm, are one place.
const CELL: f64 = 150.0;
/// Fewer claims than this may be a correction.
const LEAST_CLAIMS: usize = 4;
const MOST_PLACES: usize = 100;
/// More claims than this are thinned, by looking at those a little apart.
const MOST_CLAIMS: usize = 60_000;

type Cell = (Fault, [i64; 3]);
/// A claim's location, and its player.
type Witness = (DVec3, usize);

pub(crate) fn find_places(
    sample: &Sample,
    level: &Arc<Level>,
    character: &Character,
) -> Vec<Place> {
    let mut world = Surroundings::new(level.clone());
    let mut cells = BTreeMap::<Cell, Vec<Witness>>::new();
    let stride = sample.claim_count().div_ceil(MOST_CLAIMS).max(1);
    for clip in &sample.clips {
        for claim in clip.claims.iter().skip(1).step_by(stride) {
            if let Some(fault) = fault_at(claim, &mut world, character) {
                let cell = (claim.location / CELL).floor().to_array().map(|it| it as i64);
                cells.entry((fault, cell)).or_default().push((claim.location, clip.player));
            }
        }
    }

    let mut places = Vec::new();
    while let Some((cell, witnesses)) = cells.pop_first() {
        places.extend(place(cell.0, &gather(cell, witnesses, &mut cells)));
    }
    places.sort_by_key(|place| std::cmp::Reverse(place.claims));
    places.truncate(MOST_PLACES);
    places
}

fn fault_at(claim: &Claim, world: &mut Surroundings, character: &Character) -> Option<Fault> {
    if !matches!(claim.mode, Mode::Walking | Mode::Falling) {
        return None;
    }
    // A claim does not say which capsule it had, so a fault must hold for every one.
    let sizes = character.all_movements().iter().flat_map(|movement| {
        [false, movement.can_crouch].map(|crouched| movement.capsule(claim.location, crouched))
    });
    let smaller = |a: &Capsule, b: &Capsule| a.half_height.total_cmp(&b.half_height);
    let (smallest, largest) = (sizes.clone().min_by(smaller)?, sizes.max_by(smaller)?);

    if passes_through(world, smallest.inflated(-SLACK.min(smallest.radius / 2.0))) {
        return Some(Fault::ExtraCollision);
    }
    if claim.mode != Mode::Walking || claim.is_crowded {
        return None;
    }
    // A perched capsule hangs over an edge, and one that steps down is still above its floor.
    // One with a flat base rests on that base's corner, outside the capsule.
    let movement = &character.settings().movement;
    let corner = if movement.use_flat_base_for_floor_checks { largest.radius / 2.0 } else { 0.0 };
    let slack = 2.0 * SLACK + corner;
    let reach = f64::from(largest.half_height - smallest.half_height + slack);
    let mut has_floor = false;
    world.visit_contacts(smallest, reach, |contact, _| {
        let sinks = f64::from(largest.half_height - smallest.half_height) * contact.normal.z;
        has_floor |= contact.normal.z > 0.05 && contact.gap - sinks < f64::from(slack);
    });
    if !has_floor {
        return Some(Fault::MissingFloor);
    }

    // A ledge or a rule of the game can hold a walker back too.
    let is_free = movement.can_walk_off_ledges && !movement.constrain_to_plane;
    let push = claim.pressing.filter(|_| is_free && !claim.has(Input::CROUCH | GAME_FLAGS))?;
    let mut has_wall = false;
    world.visit_contacts(largest, SLACK.into(), |it, _| has_wall |= it.normal.dot(push) < -0.2);
    (!has_wall).then_some(Fault::MissingWall)
}

/// Whether `capsule` is in something that should have stopped it. The back of a one-sided face holds
/// a capsule one step deep, so only a face whose front is towards the capsule counts.
fn passes_through(world: &mut Surroundings, capsule: Capsule) -> bool {
    let mut overlaps = Vec::new();
    world.visit_contacts(capsule, 0.0, |contact, _| overlaps.push(contact));
    overlaps.iter().any(|contact| {
        world.cast_ray(contact.point + contact.face_normal, -2.0 * contact.face_normal).is_some()
    })
}

/// Takes every cell that is joined to `first` out of `cells`, and gives all their claims.
fn gather(
    first: Cell,
    mut all: Vec<Witness>,
    cells: &mut BTreeMap<Cell, Vec<Witness>>,
) -> Vec<Witness> {
    let mut pending = vec![first];
    while let Some((fault, [x, y, z])) = pending.pop() {
        for way in 0..27 {
            let next = (fault, [x + way % 3 - 1, y + way / 3 % 3 - 1, z + way / 9 - 1]);
            if let Some(witnesses) = cells.remove(&next) {
                all.extend(witnesses);
                pending.push(next);
            }
        }
    }
    all
}

fn place(fault: Fault, witnesses: &[Witness]) -> Option<Place> {
    let claims = Some(witnesses.len()).filter(|&claims| claims >= LEAST_CLAIMS)?;
    let locations = || witnesses.iter().map(|it| it.0);
    let middle = locations().sum::<DVec3>() / claims as f64;
    Some(Place {
        fault,
        location: locations().min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)))?,
        min: locations().reduce(DVec3::min)?,
        max: locations().reduce(DVec3::max)?,
        claims,
        players: BTreeSet::from_iter(witnesses.iter().map(|it| it.1)).len(),
    })
}
