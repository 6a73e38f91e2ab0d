//! Finding the floor, perching on its edges, and hovering at the right height above it.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Motion;
use crate::collision::{Capsule, Hit};
use crate::level::Obstacle;
use crate::math::{EPSILON, up};

/// Smallest gap between a walking capsule and its floor, in cm.
///
/// The capsule hovers so that a level sweep clears the floor it stands on.
pub(super) const MIN_GAP: f32 = 1.9;
/// Largest gap that is left alone, in cm.
pub(super) const MAX_GAP: f32 = 2.4;
pub(crate) const TARGET_GAP: f32 = (MIN_GAP + MAX_GAP) / 2.0;

/// Width of the capsule's rim, in cm. A contact out there is a wall beside it, not a floor under it.
const RIM: f32 = 0.15;
/// The narrowest probe that perching uses, in cm.
const MIN_PERCH_RADIUS: f32 = 0.11;
const SLACK: f32 = EPSILON as f32;

/// What a floor probe found under the capsule.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Floor {
    /// Whether the character can stand on it.
    pub walkable: bool,
    /// How far the capsule could sink before touching, in cm. Negative if it overlaps.
    pub gap: f32,
    /// Where it would touch, in cm.
    pub impact_point: DVec3,
    /// The normal of the face that it stands on.
    pub impact_normal: DVec3,
    pub(crate) normal: DVec3,
    /// Set if the sweep found nothing walkable, and a ray down the axis did: that ray's gap.
    pub ray_gap: Option<f32>,
    /// False if all that the probe found was an overlap.
    pub(crate) blocking: bool,
    /// What it is.
    #[serde(default, skip_serializing_if = "crate::state::is_default")]
    pub obstacle: Obstacle,
}

impl Floor {
    /// The gap to the surface that holds the character up.
    pub(super) fn distance(&self) -> f32 {
        self.ray_gap.unwrap_or(self.gap)
    }
}

/// A floor, and the rest of the hit that it came from.
#[derive(Debug, Clone, Copy)]
pub(super) struct Probed {
    pub(super) floor: Floor,
    location: DVec3,
    fraction: f32,
    penetration: Option<f32>,
    downward: bool,
}

impl Probed {
    #[inline(always)]
    fn swept(hit: &Hit, gap: f32, walkable: bool) -> Self {
        let &Hit { impact_point, impact_normal, normal, obstacle, .. } = hit;
        let &Hit { location, fraction, penetration, downward, .. } = hit;
        let blocking = !hit.started_inside();
        let floor = Floor {
            walkable,
            gap,
            impact_point,
            impact_normal,
            normal,
            ray_gap: None,
            blocking,
            obstacle,
        };
        Self { floor, location, fraction, penetration, downward }
    }

    pub(super) fn hit(&self) -> Hit {
        let Self { floor, location, fraction, penetration, downward } = *self;
        let Floor { impact_point, impact_normal, normal, obstacle, .. } = floor;
        Hit {
            fraction,
            location,
            impact_point,
            normal,
            impact_normal,
            penetration,
            obstacle,
            downward,
        }
    }

    /// Takes the surface from `inner`, keeping this sweep's gap and contact.
    fn hold_by(&mut self, inner: &Hit, ray_gap: f32) {
        let Hit { impact_normal, normal, obstacle, .. } = *inner;
        let ray_gap = Some(ray_gap);
        self.floor = Floor {
            walkable: true,
            blocking: true,
            impact_normal,
            normal,
            ray_gap,
            obstacle,
            ..self.floor
        };
        self.penetration = None;
    }
}

/// How far below the feet each part of a probe looks, in cm.
#[derive(Debug, Clone, Copy)]
struct Reach {
    sweep: f32,
    ray: f32,
}

/// Whether `hit` is under a capsule of this radius rather than beside it.
pub(super) fn is_inside_rim(hit: &Hit, radius: f32) -> bool {
    off_axis(hit) < f64::from((radius - RIM).max(RIM + SLACK))
}

fn off_axis(hit: &Hit) -> f64 {
    (hit.impact_point - hit.location).truncate().length()
}

impl Motion<'_> {
    /// Whether the character could stand on the face that was hit.
    pub fn is_walkable(&self, hit: &Hit) -> bool {
        let least = hit.obstacle.rules.walkable_floor_z(self.settings.walkable_floor_z);
        let least = f64::from(least).max(EPSILON);
        !hit.started_inside() && hit.impact_normal.z >= least
    }

    /// The floor under the capsule. A hit straight down, if one is in hand, saves a sweep.
    pub(crate) fn find_floor(&mut self, in_hand: Option<&Hit>) -> Option<Floor> {
        self.probe_floor(in_hand).map(|probed| probed.floor)
    }

    pub(super) fn probe_floor(&mut self, in_hand: Option<&Hit>) -> Option<Probed> {
        // A walker looks a little further, so that adjusting its height cannot lose the floor.
        let extra = if self.is_walking() { MAX_GAP + SLACK } else { -MAX_GAP };
        let reach = (self.settings.max_step_height + extra).max(MAX_GAP);
        let capsule = self.capsule();
        let mut found =
            self.probe(capsule, capsule.radius, Reach { sweep: reach, ray: reach }, in_hand);
        if let Some(probed) = &mut found
            && self.settings.perch_radius_threshold > RIM
            && probed.floor.blocking
            && probed.floor.ray_gap.is_none()
            && off_axis(&probed.hit()) > f64::from(self.perch_radius())
        {
            self.perch(probed, reach);
        }
        found
    }

    /// Probes down from `capsule` with a sweep of `radius`, and then with a ray.
    #[inline(always)]
    fn probe(
        &mut self,
        capsule: Capsule,
        radius: f32,
        reach: Reach,
        in_hand: Option<&Hit>,
    ) -> Option<Probed> {
        let deepest = -capsule.radius.max(MAX_GAP);
        let stand_in = in_hand.filter(|hit| hit.downward && is_inside_rim(hit, capsule.radius));
        let mut swept = if let Some(hit) = stand_in {
            Probed::swept(hit, (capsule.centre.z - hit.location.z) as f32, self.is_walkable(hit))
        } else {
            let mut shrink = (capsule.half_height - capsule.radius) * 0.1;
            let mut found = self.sweep_down(capsule, radius, shrink, reach.sweep);
            if found.as_ref().is_some_and(|hit| hit.started_inside() || !is_inside_rim(hit, radius))
            {
                // Shorter and a little thinner, so that a wall alongside is not taken for floor.
                shrink = (capsule.half_height - capsule.radius) * 0.9;
                found = self.sweep_down(capsule, radius - RIM - SLACK, shrink, reach.sweep);
            }
            let hit = found.as_ref()?;
            let gap = (hit.fraction * (reach.sweep + shrink) - shrink).max(deepest);
            Probed::swept(hit, gap, self.is_walkable(hit) && gap <= reach.sweep)
        };
        if !swept.floor.walkable && reach.ray > 0.0 {
            let length = capsule.half_height + reach.ray;
            let ray = self.world.cast_ray(capsule.centre, up(-length));
            if let Some(hit) = ray.filter(|hit| hit.fraction > 0.0 && self.is_walkable(hit)) {
                swept.hold_by(&hit, (hit.fraction * length - capsule.half_height).max(deepest));
            }
        }
        Some(swept)
    }

    /// Sweeps down a capsule whose half height is `shrink` cm less, by as much more than `reach`.
    /// Starting higher lets it find a floor that the real capsule is slightly inside.
    #[inline(always)]
    fn sweep_down(
        &mut self,
        capsule: Capsule,
        radius: f32,
        shrink: f32,
        reach: f32,
    ) -> Option<Hit> {
        let radius = radius.max(0.0);
        let half_height = (capsule.half_height - shrink).max(radius);
        let (probe, length) = (Capsule { radius, half_height, ..capsule }, reach + shrink);
        if self.settings.use_flat_base_for_floor_checks {
            self.world.sweep_flat_base(probe, length.into())
        } else {
            self.world.sweep(probe, up(-length))
        }
    }

    fn perch_radius(&self) -> f32 {
        let radius = self.settings.capsule_radius;
        (radius - self.settings.perch_radius_threshold).clamp(MIN_PERCH_RADIUS, radius)
    }

    /// A contact on the capsule's outer ring holds only if a thinner probe finds floor near enough.
    fn perch(&mut self, outer: &mut Probed, reach: f32) {
        let settings = self.settings;
        let most = reach + if self.is_walking() { settings.perch_additional_height } else { 0.0 };
        let start = if settings.use_flat_base_for_floor_checks {
            self.state.location
        } else {
            outer.location
        };
        let touching = self.capsule().at(start);
        let contact_height = ((outer.floor.impact_point.z - touching.feet()) as f32).max(0.0);
        let reach = Reach { sweep: most + touching.radius, ray: (most - contact_height).max(0.0) };
        let inner = self
            .probe(touching, self.perch_radius(), reach, None)
            .filter(|inner| inner.floor.walkable && contact_height + inner.floor.gap <= most);
        let Some(inner) = inner else {
            outer.floor.walkable = false;
            return;
        };
        // Rising to the usual gap must not take the inner floor out of reach.
        if TARGET_GAP - outer.floor.gap + inner.floor.gap >= most {
            outer.floor.gap = TARGET_GAP;
        }
        if !outer.floor.walkable {
            outer.hold_by(&inner.hit(), outer.floor.gap.max(MIN_GAP));
        }
    }

    /// Brings the gap back into its band. This is also how a walker goes down stairs.
    pub(super) fn adjust_height(&mut self) {
        let Some(floor) = self.state.floor().filter(|floor| floor.walkable) else { return };
        let gap = floor.distance();
        // Lifting off a steep face that the sweep touches would creep up it.
        let beside_steep_face = floor.ray_gap.is_some() && floor.gap < MIN_GAP && gap >= MIN_GAP;
        if beside_steep_face || (MIN_GAP..=MAX_GAP).contains(&gap) {
            return;
        }

        let (mut floor, rise) = (*floor, TARGET_GAP - gap);
        let start = self.state.location.z;
        match self.move_by(up(rise)).filter(|hit| !hit.started_inside()) {
            None => floor.gap += rise,
            Some(_) if rise > 0.0 => floor.gap += (self.state.location.z - start) as f32,
            Some(hit) => {
                floor.gap = (self.state.location.z - hit.location.z) as f32;
                if self.is_walkable(&hit) {
                    floor = Probed::swept(&hit, floor.gap, true).floor;
                }
            }
        }
        self.state.floor = Some(floor);
        self.teleported |= gap < 0.0 || !self.settings.maintain_horizontal_ground_velocity;
    }
}
