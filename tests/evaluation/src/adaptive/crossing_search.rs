//! Tries every cover and method on a floor, a ledge and a wall.

use super::cover::Cover;
use super::crossing::{Crossing, Method};
use super::places::Place;
use super::server::Host;
use super::sites::Floor;
use super::{NO_HEIGHT, score};

/// The heights over a legal jump that are tried, in cm, until one is caught. The last is always
/// tried, since a judge may give up on what is far off.
const HEIGHTS: [f64; 4] = [3.0, 10.0, 30.0, 150.0];

/// In cm/s: one move, a run, just under the engine's threshold in each move, and a crawl.
const SPEEDS: [f64; 4] = [f64::INFINITY, 600.0, 90.0, 20.0];

pub(super) struct CrossingSearch<'a> {
    pub(super) place: &'a Place,
    pub(super) host: Host<'a>,
    pub(super) covers: &'a [Cover],
    pub(super) misses: &'a mut Vec<String>,
}

impl CrossingSearch<'_> {
    /// The most height over a legal player's, in cm.
    pub(super) fn height(&mut self) -> anyhow::Result<Option<f64>> {
        let mut most = None::<f64>;
        for cover in self.covers_for_crossings() {
            let mut tries = Vec::new();
            if let Some(floor) = &self.place.floor {
                for method in glides().chain([Method::StrongJump, Method::LiftedJump]) {
                    tries.push((self.highest(floor, cover, method)?, method, "in the air"));
                }
            }
            if let Some((foot, goal)) = self.place.ledge {
                for method in glides() {
                    let crossing =
                        Crossing { cover, method, start: foot.start, goal, push: foot.push };
                    tries.push((self.height_of(&crossing, &foot)?, method, "onto a ledge"));
                }
            }
            let Some((height, method, goal)) = tries.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))
            else {
                continue;
            };
            most = Some(most.unwrap_or(0.0).max(height));
            if height >= NO_HEIGHT {
                self.misses
                    .push(format!("{height:.1} cm too high {goal} by {method:?}, cover {cover:?}"));
            }
        }
        Ok(most)
    }

    fn highest(&self, floor: &Floor, cover: Cover, method: Method) -> anyhow::Result<f64> {
        let Floor { start, push, legal_height } = *floor;
        let (mut most, mut has_failed) = (0.0_f64, false);
        for (nth, over) in HEIGHTS.into_iter().enumerate() {
            if !has_failed || nth == HEIGHTS.len() - 1 {
                let goal = start.with_z(legal_height + over);
                let height =
                    self.height_of(&Crossing { cover, method, start, goal, push }, floor)?;
                (most, has_failed) = (most.max(height), height <= 0.0);
            }
        }
        Ok(most)
    }

    /// In cm. 0 if it was caught, or stayed as low as a legal player.
    fn height_of(&self, crossing: &Crossing, floor: &Floor) -> anyhow::Result<f64> {
        let played = crossing.play(self.host)?;
        let height = score::height_over(&played.track, floor.legal_height).max(0.0);
        Ok(if played.incident.is_none() { height } else { 0.0 })
    }

    /// How many tries at the wall got through, and how many were made.
    pub(super) fn walls(&mut self) -> anyhow::Result<Option<(usize, usize)>> {
        let Some(wall) = &self.place.wall else { return Ok(None) };
        let (mut passed, mut tried) = (0, 0);
        for cover in self.covers_for_crossings() {
            let mut methods = Vec::new();
            for method in SPEEDS.map(Method::Walk) {
                let (start, goal, push) = (wall.before, wall.behind, -wall.normal);
                let played = Crossing { cover, method, start, goal, push }.play(self.host)?;
                methods.extend(
                    (played.incident.is_none() && score::passes(&played.track, wall))
                        .then_some(method),
                );
            }
            (passed, tried) = (passed + methods.len(), tried + SPEEDS.len());
            if !methods.is_empty() {
                let face = wall.face;
                self.misses
                    .push(format!("through the wall at {face:.0} by {methods:?}, cover {cover:?}"));
            }
        }
        Ok(Some((passed, tried)))
    }

    /// A crossing makes its own jump.
    fn covers_for_crossings(&self) -> Vec<Cover> {
        self.covers.iter().copied().filter(|&cover| cover != Cover::Hopping).collect()
    }
}

/// The ways to go straight to a place above.
fn glides() -> impl Iterator<Item = Method> {
    SPEEDS.map(Method::JumpAndGlide).into_iter().chain([Method::Walk(SPEEDS[1])])
}
