//! What play shows against a level: the capsule's size, the step height, and the level's own faults.

mod capsule;
mod placement;
mod places;
mod steps;

use surefoot_sim::{DVec3, Input, Mode};

pub(crate) use self::capsule::fit_capsule;
pub use self::placement::{Placement, rank_placements};
pub(crate) use self::places::find_places;
pub(crate) use self::steps::fit_step_height;
use crate::arena::FLOOR_GAP;
use crate::numbers::spread;
use crate::play::{Claim, GAME_FLAGS, Sample};

/// Claims of walkers who stand upright, spread over the ground that they cover.
fn standing(sample: &Sample, most: usize) -> Vec<&Claim> {
    let upright = |it: &&Claim| it.mode == Mode::Walking && !it.has(Input::CROUCH);
    let plain = apart(sample.claims().filter(upright).filter(|it| !it.has(GAME_FLAGS)), most);
    if plain.is_empty() { apart(sample.claims().filter(upright), most) } else { plain }
}

/// At most `most` of `claims`, with no more than one for standing still.
fn apart<'a>(claims: impl Iterator<Item = &'a Claim>, most: usize) -> Vec<&'a Claim> {
    /// In cm.
    const APART: f64 = 20.0;
    let mut claims: Vec<_> = claims.collect();
    claims.dedup_by(|next, last| next.location.distance(last.location) < APART);
    spread(&claims, most)
}

/// The half-height of a capsule that hovers with its centre `drop` cm above a plane.
fn half_height_over(drop: f64, normal: DVec3, radius: f64) -> f64 {
    drop - FLOOR_GAP - radius * (1.0 / normal.z.abs().max(0.1) - 1.0)
}
