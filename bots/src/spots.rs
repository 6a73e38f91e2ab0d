//! Finds places to stand in a level that nothing is known about.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use surefoot_sim::{Character, DVec3, Level, Mode, SettingsError, Surroundings, heading};

use crate::{Random, classes};

/// Vertical lines that are tried.
const COLUMNS: usize = 1500;
/// Surfaces that are tried along one line, from the top down.
const STOREYS: usize = 12;
/// How far to look for walls, in cm.
const SIGHT: f64 = 6000.0;
/// A spot with a wall closer than this on most sides is a crevice, in cm.
const ELBOW_ROOM: f64 = 150.0;
const DIRECTIONS: u8 = 8;

/// The places of a level where bots spawn. Finding them costs more than a short match does, so
/// matches on one level can share them.
#[derive(Debug, Clone)]
pub struct SpawnPoints(pub(crate) Arc<[DVec3]>);

impl SpawnPoints {
    /// Searches `level` at places that follow from `seed`.
    pub fn find(level: &Arc<Level>, seed: u64) -> Result<Self, SettingsError> {
        let (character, mut world) =
            (Character::new(classes::settings())?, Surroundings::new(level.clone()));
        Ok(Self(standing_spots(&character, &mut world, &mut Random::seed_from_u64(seed)).into()))
    }

    /// The centre of a standing capsule at each, in cm.
    pub fn locations(&self) -> &[DVec3] {
        &self.0
    }

    /// The same places in a level that has been moved by `offset`, in cm.
    #[must_use]
    pub fn moved(&self, offset: DVec3) -> Self {
        Self(self.0.iter().map(|&spot| spot + offset).collect())
    }
}

/// Capsule centres of a character standing free on a walkable floor.
///
/// Triangles block on both sides, so a roof is as walkable as a hall. The more enclosed half is
/// kept, which is where a game would have its players.
fn standing_spots(
    character: &Character,
    world: &mut Surroundings,
    random: &mut Random,
) -> Vec<DVec3> {
    let bounds = world.level().bounds();
    let mut spots = Vec::new();
    for _ in 0..COLUMNS {
        let share = DVec3::new(random.random(), random.random(), 1.0);
        let mut top = bounds.min + (bounds.max - bounds.min) * share + DVec3::Z;
        for _ in 0..STOREYS {
            let Some(hit) = world.cast_ray(top, DVec3::Z * (bounds.min.z - 1.0 - top.z)) else {
                break;
            };
            top = hit.impact_point - DVec3::Z;
            if hit.started_inside() {
                break;
            }
            let spot = stand_on(character, world, hit.impact_point);
            spots.extend(spot.and_then(|spot| Some((enclosure(world, spot)?, spot))));
        }
    }
    spots.sort_by_key(|&(walls, _)| std::cmp::Reverse(walls));
    let median = spots.get(spots.len() / 2).map_or(0, |&(walls, _)| walls);
    spots.into_iter().filter(|&(walls, _)| walls >= median).map(|(_, spot)| spot).collect()
}

fn stand_on(character: &Character, world: &mut Surroundings, ground: DVec3) -> Option<DVec3> {
    let capsule = character.capsule(ground, false);
    // On the steepest walkable slope the round bottom touches 0.41 radii above the axis's foot.
    let clear = ground + DVec3::Z * f64::from(capsule.half_height + capsule.radius / 2.0);
    if world.overlaps(capsule.at(clear)) {
        return None;
    }
    let state = character.spawn(world, clear, Mode::Walking);
    state
        .floor()
        .is_some_and(|floor| floor.walkable && floor.obstacle.body.is_none())
        .then_some(state.location)
}

/// In how many directions there is a wall. `None` if there is no room to move.
fn enclosure(world: &mut Surroundings, spot: DVec3) -> Option<usize> {
    let distances: Vec<_> = (0..DIRECTIONS)
        .map(|turn| heading(360.0 * f32::from(turn) / f32::from(DIRECTIONS)) * SIGHT)
        .filter_map(|sight| Some(f64::from(world.cast_ray(spot, sight)?.fraction) * SIGHT))
        .collect();
    let cramped = distances.iter().filter(|&&distance| distance < ELBOW_ROOM).count();
    (cramped <= usize::from(DIRECTIONS) / 2).then_some(distances.len())
}
