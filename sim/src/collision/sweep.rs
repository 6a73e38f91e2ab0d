//! Sweeping a capsule through the cached solids.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::cache::{Cache, Solid, SolidKind};
use super::closest::rod_contact;
use super::edge::{First, sweep_rod};
use super::facet::{Approach, Facet};
use super::impact_face::impact_normal;
use super::zone::Zone;
use super::{Contact, Hit, Probe, TOUCH, Touch};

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
    pub(super) zone: &'a Zone,
    pub(super) overlaps: Overlaps,
}

/// What a sweep meets in one solid.
struct Met {
    first: First,
    deepest: Option<Contact>,
}

impl Met {
    fn note_overlap(&mut self, contact: Contact) {
        if self.deepest.is_none_or(|deepest| contact.gap < deepest.gap) {
            self.deepest = Some(contact);
        }
    }
}

/// What stops a sweep.
pub(super) enum Stop<'a> {
    Overlap(Contact, &'a Solid),
    Touch(Touch, &'a Solid),
}

impl<'a> Sweep<'a> {
    /// The overlap most opposed to the motion if there is any, and otherwise the earliest touch.
    #[inline(always)]
    pub(super) fn run(&self) -> Option<Stop<'a>> {
        let (mut stop, mut limit) = (None, self.limit);
        for solid in self.cache.solids_in(self.zone) {
            let mut met = Met { first: First::before(limit), deepest: None };
            self.meet(solid, &mut met);
            let opposition = |contact: &Contact| -contact.normal.dot(self.travel);
            match (&met.deepest, &met.first.touch, &stop) {
                // A convex solid that the probe is leaving cannot be met again.
                (Some(contact), ..) if !self.is_blocked_by(contact) => {}
                (Some(contact), _, Some(Stop::Overlap(other, _)))
                    if opposition(contact) <= opposition(other) => {}
                (Some(contact), ..) => stop = Some(Stop::Overlap(*contact, solid)),
                (None, None, _) | (.., Some(Stop::Overlap(..))) => {}
                (None, Some(touch), _) => {
                    limit = touch.fraction - SAME_FRACTION;
                    stop = Some(Stop::Touch(*touch, solid));
                }
            }
        }
        stop
    }

    #[inline(always)]
    pub(super) fn hit(&self, stop: &Stop<'_>) -> Hit {
        match *stop {
            Stop::Overlap(overlap, solid) => {
                Hit::inside(self.probe.centre, overlap, solid.obstacle)
            }
            Stop::Touch(touch, solid) => {
                let face = impact_normal(self.cache, solid, &touch, self.travel);
                Hit::new(self.probe.centre, self.travel, touch, face, solid.obstacle)
            }
        }
    }

    fn is_blocked_by(&self, overlap: &Contact) -> bool {
        self.overlaps == Overlaps::Block || overlap.normal.dot(self.travel) <= 0.0
    }

    #[inline(always)]
    fn meet(&self, solid: &Solid, met: &mut Met) {
        if let SolidKind::Rod(rod) = &solid.kind {
            if self.starts_clear(rod_contact(&self.probe, rod), met) {
                sweep_rod(&self.probe, self.travel, rod, &mut met.first);
            }
        } else if matches!(solid.kind, SolidKind::Hull { .. })
            && let Some(buried) = self.cache.buried(&self.probe, solid)
        {
            met.deepest = Some(buried);
        } else {
            self.meet_facets(solid, met);
        }
    }

    #[inline(always)]
    fn meet_facets(&self, solid: &Solid, met: &mut Met) {
        let is_mesh = matches!(solid.kind, SolidKind::Mesh { .. });
        let one_sided = matches!(solid.kind, SolidKind::Mesh { double_sided: false });
        let mut deferred = ArrayVec::<_, DEFERRED>::new();
        for facet in self.cache.facets_in(solid, self.zone) {
            if one_sided && facet.normal.dot(self.travel) > 0.0 {
                self.meet_back(facet, met);
                continue;
            }
            let earliest = match facet.approach(&self.probe, self.travel, met.first.limit) {
                Approach::Clear => None,
                Approach::Face(touch) => {
                    met.first.offer(touch);
                    None
                }
                Approach::Beside(fraction) => Some(fraction),
                Approach::Straddling if facet.is_passed_by(&self.probe, self.travel) => None,
                Approach::Straddling => self.meet_straddled(facet, is_mesh, met),
            };
            if let Some(earliest) = earliest
                && deferred.try_push((facet, earliest)).is_err()
            {
                self.sweep_border(facet, earliest, &mut met.first);
            }
        }
        for &(facet, earliest) in &deferred {
            self.sweep_border(facet, earliest, &mut met.first);
        }
    }

    /// A sweep along the normal of a one-sided facet ignores it only if it starts clear of it.
    #[inline(always)]
    fn meet_back(&self, facet: &Facet, met: &mut Met) {
        if matches!(facet.approach(&self.probe, DVec3::ZERO, 0.0), Approach::Straddling)
            && !facet.is_passed_by(&self.probe, DVec3::ZERO)
        {
            let contact = facet.contact(&self.probe);
            if contact.gap < -TOUCH && self.is_blocked_by(&contact) {
                met.note_overlap(contact);
            }
        }
    }

    /// The earliest that the probe could meet the border of a facet whose plane it is in.
    fn meet_straddled(&self, facet: &Facet, is_mesh: bool, met: &mut Met) -> Option<f64> {
        let contact = facet.contact(&self.probe);
        // Leaving one triangle of a mesh must not let the probe through the others.
        let ignored = is_mesh && contact.gap < 0.0 && !self.is_blocked_by(&contact);
        if ignored || !self.starts_clear(contact, met) {
            return None;
        }
        // Distance to a convex shape is convex in time, so it closes no faster later.
        let closing = -contact.normal.dot(self.travel);
        (contact.gap < closing * met.first.limit).then(|| contact.gap / closing)
    }

    #[inline(always)]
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
            met.note_overlap(contact);
        } else if contact.gap <= TOUCH && contact.normal.dot(self.travel) < -TOUCH / 2.0 {
            met.first.offer(Touch { fraction: 0.0, point: contact.point, normal: contact.normal });
        }
        contact.gap > TOUCH
    }
}
