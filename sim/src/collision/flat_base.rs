//! Sweeping a box straight down, for characters whose floor checks use a flat base.

use glam::{DVec2, DVec3};
use parry3d_f64::math::Pose;
use parry3d_f64::query::{ShapeCastOptions, cast_shapes};
use parry3d_f64::shape::{self, Cuboid};

use super::cache::{Cache, Solid, SolidKind};
use super::edge::First;
use super::facet::Facet;
use super::impact_face::impact_normal;
use super::zone::Zone;
use super::{Capsule, Contact, Hit, Probe, TOUCH, Touch};
use crate::level::{Bounds, Rod};

/// Half the box's width, as a share of the radius: its corners just reach the capsule's side.
const HALF_WIDTH: f64 = 0.707;

/// A triangle cut by the four sides of the box has at most this many corners.
const MOST_CORNERS: usize = 7;

#[derive(Debug, Clone, Copy)]
pub(super) struct FlatBase {
    centre: DVec3,
    /// The outward direction of one of its sides.
    side: DVec2,
    half_width: f64,
    half_height: f64,
    /// How far it goes down, in cm.
    drop: f64,
}

impl FlatBase {
    pub(super) fn inside(capsule: Capsule, side: DVec2, drop: f64) -> Self {
        let half_width = f64::from(capsule.radius) * HALF_WIDTH;
        let half_height = capsule.half_height.into();
        Self { centre: capsule.centre, side, half_width, half_height, drop }
    }

    pub(super) fn bounds(&self) -> Bounds {
        let reach = DVec2::splat(self.half_width * self.side.abs().element_sum());
        Bounds::around([self.centre, self.centre - DVec3::Z * self.drop])
            .grown(reach.extend(self.half_height) + TOUCH)
    }

    pub(super) fn sweep(&self, cache: &Cache) -> Option<Hit> {
        let (zone, travel) = (Zone::around(&self.bounds(), 0.0), DVec3::Z * -self.drop);
        let mut earliest: Option<(Touch, &Solid)> = None;
        for solid in cache.solids_in(&zone) {
            let mut first = First::before(earliest.map_or(1.0, |(touch, _)| touch.fraction));
            match solid.kind {
                SolidKind::Rod(rod) => self.meet_rod(&rod, &mut first),
                SolidKind::Hull { .. }
                    if cache.buried(&Probe::point(self.centre), solid).is_some() =>
                {
                    first.offer(self.touch(self.centre, DVec3::Z));
                }
                _ => {
                    let one_sided = matches!(solid.kind, SolidKind::Mesh { double_sided: false });
                    for facet in cache.facets_in(solid, &zone) {
                        // The back of a one-sided facet counts only if the box starts in it.
                        let is_back = one_sided && facet.normal.z < 0.0;
                        let counts = |it: &Touch| !is_back || it.fraction * self.drop < -TOUCH;
                        if let Some(touch) = self.meet_facet(facet).filter(counts) {
                            first.offer(touch);
                        }
                    }
                }
            }
            earliest = first.touch.map(|touch| (touch, solid)).or(earliest);
        }
        let (touch, solid) = earliest?;
        let gap = touch.fraction * self.drop;
        Some(if gap < -TOUCH {
            let Touch { point, normal, .. } = touch;
            let overlap = Contact { point, normal, face_normal: normal, gap };
            Hit::inside(self.centre, overlap, solid.obstacle)
        } else {
            let touch = Touch { fraction: touch.fraction.max(0.0), ..touch };
            let face = impact_normal(cache, solid, &touch, travel);
            Hit::new(self.centre, travel, touch, face, solid.obstacle)
        })
    }

    /// The base meeting `point`. The fraction is negative if the point is above the base already.
    fn touch(&self, point: DVec3, normal: DVec3) -> Touch {
        Touch { fraction: (self.centre.z - self.half_height - point.z) / self.drop, point, normal }
    }

    /// The base meets the highest point of the part of the facet that is under it.
    fn meet_facet(&self, facet: &Facet) -> Option<Touch> {
        let mut outline = Outline::of(facet.corners);
        for outward in [self.side, self.side.perp(), -self.side, -self.side.perp()] {
            outline =
                outline.cut(|at| outward.dot((at - self.centre).truncate()) - self.half_width);
        }
        let corners = || outline.corners().iter().copied();
        if corners().all(|corner| corner.z >= self.centre.z + self.half_height) {
            return None;
        }
        let off_axis = |point: DVec3| (point - self.centre).truncate().length_squared();
        let higher = |a: &DVec3, b: &DVec3| {
            a.z.total_cmp(&b.z).then_with(|| off_axis(*b).total_cmp(&off_axis(*a)))
        };
        let top = corners().max_by(higher)?;
        // Only a corner of the box can touch the inside of a sloping face.
        let on_face = off_axis(top) >= 2.0 * self.half_width * self.half_width - TOUCH;
        let face = facet.normal * facet.normal.z.signum();
        Some(self.touch(top, if on_face { face } else { DVec3::Z }))
    }

    fn meet_rod(&self, rod: &Rod, first: &mut First) {
        // In the box's own frame, where the rod's ends are small numbers.
        let [from, to] = rod.ends.map(|end| {
            let offset = end - self.centre;
            DVec2::new(self.side.x, -self.side.y).rotate(offset.truncate()).extend(offset.z)
        });
        let cuboid = Cuboid::new(DVec3::new(self.half_width, self.half_width, self.half_height));
        let hit = cast_shapes(
            &Pose::IDENTITY,
            DVec3::Z * -self.drop,
            &cuboid,
            &Pose::IDENTITY,
            DVec3::ZERO,
            &shape::Capsule::new(from, to, rod.radius),
            ShapeCastOptions::with_max_time_of_impact(1.0),
        );
        let Ok(Some(hit)) = hit else { return };
        let unturned = |vector: DVec3| self.side.rotate(vector.truncate()).extend(vector.z);
        let (point, normal) = (self.centre + unturned(hit.witness2), unturned(hit.normal2));
        first.offer(if hit.time_of_impact > 0.0 {
            Touch { fraction: hit.time_of_impact, point, normal }
        } else {
            self.touch(point, DVec3::Z)
        });
    }
}

/// A convex polygon.
#[derive(Debug, Clone, Copy)]
struct Outline {
    corners: [DVec3; MOST_CORNERS],
    count: usize,
}

impl Outline {
    const EMPTY: Self = Self { corners: [DVec3::ZERO; MOST_CORNERS], count: 0 };

    fn of(triangle: [DVec3; 3]) -> Self {
        let mut outline = Self::EMPTY;
        triangle.into_iter().for_each(|corner| outline.push(corner));
        outline
    }

    fn corners(&self) -> &[DVec3] {
        &self.corners[..self.count]
    }

    fn push(&mut self, corner: DVec3) {
        // Rounding on a sliver could add one more, next to the others.
        if self.count < MOST_CORNERS {
            self.corners[self.count] = corner;
            self.count += 1;
        }
    }

    /// The part where `beyond` is not positive.
    fn cut(&self, beyond: impl Fn(DVec3) -> f64) -> Self {
        let mut kept = Self::EMPTY;
        for (&from, &to) in self.corners().iter().zip(self.corners().iter().cycle().skip(1)) {
            let (before, after) = (beyond(from), beyond(to));
            if before <= 0.0 {
                kept.push(from);
            }
            if (before <= 0.0) != (after <= 0.0) {
                kept.push(from + (to - from) * (before / (before - after)));
            }
        }
        kept
    }
}
