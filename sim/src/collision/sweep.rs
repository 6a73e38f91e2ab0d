//! Sweeping a capsule through the cached solids.

use glam::DVec3;

use super::cache::{Cache, Solid, SolidKind, Zone};
use super::closest::rod_contact;
use super::edge::{First, sweep_rod};
use super::facet::{Approach, Facet};
use super::impact_face::impact_normal;
use super::{Contact, Hit, Probe, TOUCH, Touch, hull};
use crate::level::Bounds;

/// Facets whose edges can wait until the faces, which are cheaper, have shortened the sweep.
const DEFERRED: usize = 16;

/// Hits closer together than this share of the way are one contact, and the first found stands.
const SAME_FRACTION: f64 = 1e-9;

/// Which overlaps at the start of a sweep stop it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overlaps {
    /// All of them.
    Block,
    /// Only those that the sweep is not leaving.
    BlockUnlessLeaving,
}

pub(super) struct Sweep<'a> {
    pub(super) cache: &'a Cache,
    pub(super) probe: Probe,
    pub(super) travel: DVec3,
    /// The share of `travel` that is looked at, and what holds that part.
    pub(super) limit: f64,
    pub(super) bounds: Bounds,
    pub(super) zone: Zone,
    pub(super) overlaps: Overlaps,
}

/// What a sweep meets in one solid.
struct Met {
    first: First,
    deepest: Option<Contact>,
}

impl Sweep<'_> {
    /// The overlap most opposed to the motion if there is any, and otherwise the earliest hit.
    pub(super) fn run(&self) -> Option<Hit> {
        let mut earliest: Option<(Touch, &Solid)> = None;
        let mut overlap: Option<(Contact, &Solid)> = None;
        for solid in self.cache.solids_in(&self.bounds) {
            let limit = earliest.map_or(self.limit, |(touch, _)| touch.fraction - SAME_FRACTION);
            let met = self.meet(solid, limit);
            match met.deepest {
                Some(contact) if self.is_blocked_by(&contact) => {
                    let opposition = |contact: &Contact| -contact.normal.dot(self.travel);
                    if overlap.is_none_or(|(other, _)| opposition(&contact) > opposition(&other)) {
                        overlap = Some((contact, solid));
                    }
                }
                // A convex solid that the probe is leaving cannot be met again.
                Some(_) => {}
                None => earliest = met.first.touch.map(|touch| (touch, solid)).or(earliest),
            }
        }
        if let Some((overlap, solid)) = overlap {
            return Some(Hit::inside(self.probe.centre, overlap, solid.obstacle));
        }
        let (touch, solid) = earliest?;
        let face = impact_normal(self.cache, solid, &touch, self.travel);
        Some(Hit::new(self.probe.centre, self.travel, touch, face, solid.obstacle))
    }

    fn is_blocked_by(&self, overlap: &Contact) -> bool {
        self.overlaps == Overlaps::Block || overlap.normal.dot(self.travel) <= 0.0
    }

    fn meet(&self, solid: &Solid, limit: f64) -> Met {
        let mut met = Met { first: First::before(limit), deepest: None };
        match solid.kind {
            SolidKind::Rod(rod) => {
                if self.starts_clear(rod_contact(&self.probe, &rod), &mut met) {
                    sweep_rod(&self.probe, self.travel, &rod, &mut met.first);
                }
            }
            SolidKind::Hull { .. } => {
                met.deepest = hull::buried(&self.probe, self.cache.facets_of(solid));
                if met.deepest.is_none() {
                    self.meet_facets(solid, &mut met);
                }
            }
            SolidKind::Mesh { .. } => self.meet_facets(solid, &mut met),
        }
        met
    }

    fn meet_facets(&self, solid: &Solid, met: &mut Met) {
        let is_mesh = matches!(solid.kind, SolidKind::Mesh { .. });
        let one_sided = matches!(solid.kind, SolidKind::Mesh { double_sided: false });
        let mut deferred = [None; DEFERRED];
        let mut waiting = 0;
        self.cache.visit_facets(solid, &self.zone, |facet| {
            if one_sided && facet.normal.dot(self.travel) > 0.0 {
                return;
            }
            let earliest = match facet.approach(&self.probe, self.travel, met.first.limit) {
                Approach::Clear => return,
                Approach::Face(touch) => return met.first.offer(touch),
                Approach::Beside(fraction) => fraction,
                Approach::Straddling => {
                    if facet.is_passed_by(&self.probe, self.travel) {
                        return;
                    }
                    let contact = facet.contact(&self.probe);
                    // Leaving one triangle of a mesh must not let the probe through the others.
                    let ignored = is_mesh && contact.gap < 0.0 && !self.is_blocked_by(&contact);
                    if ignored || !self.starts_clear(contact, met) {
                        return;
                    }
                    // Distance to a convex shape is convex in time, so it closes no faster later.
                    let closing = -contact.normal.dot(self.travel);
                    if contact.gap >= closing * met.first.limit {
                        return;
                    }
                    contact.gap / closing
                }
            };
            match deferred.get_mut(waiting) {
                Some(place) => (*place, waiting) = (Some((facet, earliest)), waiting + 1),
                None => self.sweep_border(facet, earliest, &mut met.first),
            }
        });
        for &(facet, earliest) in deferred[..waiting].iter().flatten() {
            self.sweep_border(facet, earliest, &mut met.first);
        }
    }

    fn sweep_border(&self, facet: &Facet, earliest: f64, first: &mut First) {
        if earliest < first.limit - SAME_FRACTION
            && !facet.is_passed_by(&self.probe, self.travel * first.limit)
        {
            facet.sweep_border(&self.probe, self.travel, first);
        }
    }

    /// Notes an overlap or a touch at the start, and says whether there was neither.
    fn starts_clear(&self, contact: Contact, met: &mut Met) -> bool {
        if contact.gap < -TOUCH {
            if met.deepest.is_none_or(|deepest| contact.gap < deepest.gap) {
                met.deepest = Some(contact);
            }
        } else if contact.gap <= TOUCH && contact.normal.dot(self.travel) < -TOUCH / 2.0 {
            met.first.offer(Touch { fraction: 0.0, point: contact.point, normal: contact.normal });
        }
        contact.gap > TOUCH
    }
}
