//! Moving the capsule: stopping short of hits, and getting out of overlaps.

use glam::DVec3;

use super::Motion;
use crate::collision::{Hit, Overlaps};
use crate::math::{EPSILON, EngineVector};

/// A displacement no longer than this does nothing, in cm.
const SHORTEST_SWEEP: f64 = 4.0 * EPSILON;

/// Added to every push out of an overlap, in cm.
const DEPENETRATION_MARGIN: f32 = 0.125;

/// Room that must be free around the capsule to place it without a sweep, in cm.
const OVERLAP_INFLATION: f32 = 0.1;

/// How far before a hit a sweep of `length` cm stops, in cm.
fn pull_back(length: f64) -> f64 {
    (0.1 * length).clamp(0.1, 1.0) + 0.001 * length
}

/// The share of a sweep that was free.
pub(super) fn free_share(hit: Option<Hit>) -> f32 {
    hit.map_or(1.0, |hit| hit.fraction)
}

impl Motion<'_> {
    /// Moves the capsule by `travel` cm, stopping just short of what it hits. If it starts inside
    /// something, it is pushed out first.
    pub fn move_by(&mut self, travel: DVec3) -> Option<Hit> {
        let hit = self.sweep_to(travel, Overlaps::Block);
        if hit.as_ref().is_some_and(|hit| hit.started_inside() && self.depenetrate(hit, travel)) {
            return self.move_plainly(travel);
        }
        hit
    }

    /// Moves without depenetration, ignoring overlaps that the move leaves.
    pub(super) fn move_plainly(&mut self, travel: DVec3) -> Option<Hit> {
        self.sweep_to(travel, Overlaps::BlockUnlessLeaving)
    }

    /// The part of `vector` that lies in the plane that movement is kept to, if there is one.
    pub(super) fn constrained(&self, vector: DVec3) -> DVec3 {
        let normal = self.settings.plane_normal();
        normal.map_or(vector, |normal| vector.on_plane(self.world.frame().local(normal)))
    }

    fn sweep_to(&mut self, travel: DVec3, overlaps: Overlaps) -> Option<Hit> {
        let travel = self.constrained(travel);
        if travel.length_squared() <= SHORTEST_SWEEP * SHORTEST_SWEEP {
            return None;
        }
        let mut found = self.world.sweep_with(self.capsule(), travel, overlaps);
        let Some(hit) = &mut found else {
            self.state.location += travel;
            return None;
        };
        self.outcome.collided = true;
        let length = travel.length();
        hit.fraction = (hit.fraction - (pull_back(length) / length) as f32).max(0.0);
        if f64::from(hit.fraction) * length <= SHORTEST_SWEEP {
            hit.fraction = 0.0;
        }
        self.state.location += travel.times(hit.fraction);
        found
    }

    /// Tries to get out of `overlap`, met while about to move by `intended`. True if it moved.
    pub(super) fn depenetrate(&mut self, overlap: &Hit, intended: DVec3) -> bool {
        let push = self.push_out_of(overlap);
        if push == DVec3::ZERO {
            return false;
        }
        let start = self.state.location;
        if self.world.overlaps(self.capsule().at(start + push).inflated(OVERLAP_INFLATION)) {
            let second = self.move_plainly(push).filter(Hit::started_inside);
            let second_push = second.map(|second| self.push_out_of(&second));
            let alternatives = [
                second_push.filter(|&second| second != push).map(|second| push + second),
                (intended != DVec3::ZERO).then(|| push + intended),
                (intended.dot(push) > 0.0).then_some(intended),
            ];
            for travel in alternatives.into_iter().flatten() {
                if self.state.location == start {
                    self.move_plainly(travel);
                }
            }
        } else {
            self.state.location += push;
        }
        let moved = self.state.location != start;
        self.teleported |= moved;
        self.outcome.depenetrated |= moved;
        moved
    }

    fn push_out_of(&self, overlap: &Hit) -> DVec3 {
        let depth =
            overlap.penetration.filter(|&depth| depth > 0.0).unwrap_or(DEPENETRATION_MARGIN);
        let push = overlap.normal.times(depth + DEPENETRATION_MARGIN);
        let settings = self.settings;
        let longest = match (overlap.obstacle.is_pawn, self.is_proxy) {
            (false, false) => settings.max_depenetration_with_geometry,
            (true, false) => settings.max_depenetration_with_pawn,
            (false, true) => settings.max_depenetration_with_geometry_as_proxy,
            (true, true) => settings.max_depenetration_with_pawn_as_proxy,
        };
        self.constrained(push).limited_to(longest.into())
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn pull_back_is_a_tenth_of_the_sweep_within_limits() {
        for (length, expected) in [(0.5, 0.1005), (5.0, 0.505), (10.0, 1.01), (100.0, 1.1)] {
            assert_abs_diff_eq!(pull_back(length), expected, epsilon = 1e-12);
        }
    }
}
