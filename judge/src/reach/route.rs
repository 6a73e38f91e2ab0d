//! What a character could have touched between two claims.

use surefoot_sim::{Capsule, Character, Contact, Surroundings};

use super::footing::{
    Faces, Footing, STANDING_GAP, Stance, deflects_fall, is_floor, is_slanted, is_sure_floor,
    lower_cap,
};
use super::limits::MovementLimits;
use crate::tolerance::{CONTACT_SLACK, ROUNDING};

/// The widest search around a claim, in cm. It bounds the work, whatever the client claims.
pub(super) const WIDEST_SEARCH: f64 = 400.0;

/// On a face with a lesser gradient, the nearest point is also the nearest as seen from above.
const LEVEL: f64 = 0.1;

/// A walkable face near the route. All values are heights, in cm.
#[derive(Debug, Clone, Copy)]
struct Rung {
    lowest: f64,
    highest: f64,
    /// Of the centre of a character that stands on it.
    standing: f64,
}

/// The highest that stepping could have got.
#[derive(Debug, Clone, Copy)]
pub(super) struct Climb {
    /// The height of the centre of a character that stands there, in cm.
    pub(super) standing: f64,
    /// How far above that floor the next one is, in cm, if there is one that is too high.
    pub(super) ledge: Option<f64>,
}

/// The surfaces near the two ends of a segment.
#[derive(Debug, Default)]
pub(super) struct Route {
    /// From the lowest up.
    rungs: Faces<Rung>,
    /// The highest place under the second claim that a jump could have left from, as a centre.
    pub(super) take_off: Option<f64>,
    /// Whether there is an edge or a slope on the way.
    pub(super) slanted: bool,
    /// Whether one could have turned a fall sideways, and not only ended it.
    pub(super) deflects: bool,
    /// Whether one faces down, and so could have done the same to a jump.
    pub(super) overhangs: bool,
    /// Whether a wall run could have begun on the way.
    pub(super) runnable: bool,
}

impl Route {
    /// `detour` and `rise` are the furthest that it could have been beside an end and below it, in cm.
    pub(super) fn survey(
        character: &Character,
        limits: &MovementLimits,
        world: &mut Surroundings,
        [from, to]: [&Stance; 2],
        detour: f64,
        rise: f64,
    ) -> Self {
        let margin = (detour + rise + STANDING_GAP).min(WIDEST_SEARCH);
        let ceiling = lower_cap(&to.capsule(character)) + CONTACT_SLACK;
        let mut route = Self::default();
        for stance in [from, to] {
            let upright = Capsule { half_height: limits.half_height, ..stance.capsule(character) };
            let movement = character.movement_with(stance.posture.switches);
            let (mut slants, mut floors) = (Faces::new(), Faces::new());
            // The corners of a flat base stand out beyond the capsule's round one.
            let is_flat = movement.use_flat_base_for_floor_checks;
            let corner = if is_flat { f64::from(upright.radius) / 2.0 } else { 0.0 };
            world.visit_contacts(
                stance.capsule(character),
                margin + corner,
                |contact, obstacle| {
                    let is_floor = is_floor(movement, &contact, obstacle);
                    if is_slanted(&contact, is_floor) {
                        slants.push((contact, is_sure_floor(movement, &contact, obstacle)));
                    } else if is_floor {
                        floors.push(contact);
                    }
                    if let Some(rung) =
                        is_floor.then(|| Rung::new(&contact, &upright, detour, is_flat)).flatten()
                    {
                        route.rungs.push(rung);
                        if rung.lowest <= ceiling && route.take_off < Some(rung.standing) {
                            route.take_off = Some(rung.standing);
                        }
                    }
                },
            );
            // An edge in the plane of a face that is squarely under the capsule is only a seam.
            let is_seam = |edge: &Contact| {
                floors.iter().any(|face| {
                    edge.face_normal.dot(face.normal) > 0.999
                        && (edge.point - face.point).dot(face.normal).abs() < ROUNDING
                })
            };
            slants.retain(|(edge, _)| !is_seam(edge));
            route.slanted |= !slants.is_empty();
            route.deflects |= deflects_fall(movement, &slants);
            route.overhangs |= slants.iter().any(|(it, _)| it.normal.z < 0.0);
        }
        if let Some(wall_run) = &character.settings().abilities.wall_run {
            let centre = Capsule { centre: to.location, radius: 0.0, half_height: 0.0 };
            let reach = f64::from(wall_run.reach) + margin;
            world.visit_contacts(centre, reach, |wall, _| {
                route.runnable |= wall_run.is_wall(wall.face_normal)
            });
        }
        route.rungs.sort_by(|a, b| a.lowest.total_cmp(&b.lowest));
        route
    }

    /// Steps from rung to rung, starting on the floor of `from` or landing up to `rise` cm higher.
    pub(super) fn climb(
        &self,
        character: &Character,
        limits: &MovementLimits,
        from: &Stance,
        rise: f64,
    ) -> Option<Climb> {
        let step = limits.step_height + CONTACT_SLACK;
        let mut level = match from.footing {
            Footing::Floor(level) => level,
            _ => f64::NEG_INFINITY,
        };
        let mut standing = None;
        // An edge level with the cap's centre is beside the capsule, so a landing is a little lower.
        let landing = lower_cap(&from.capsule(character)) + rise.max(0.0) - CONTACT_SLACK;
        for rung in &self.rungs {
            if rung.lowest > landing.max(level + step) {
                let ledge = Some(rung.lowest - level).filter(|height| height.is_finite());
                return Some(Climb { standing: standing.unwrap_or(from.location.z), ledge });
            }
            level = level.max(rung.highest);
            standing = Some(standing.map_or(rung.standing, |other: f64| other.max(rung.standing)));
        }
        standing.map(|standing| Climb { standing, ledge: None })
    }
}

impl Rung {
    /// `None` if the face stays beside a capsule that goes `detour` cm towards it.
    fn new(contact: &Contact, upright: &Capsule, detour: f64, has_flat_base: bool) -> Option<Self> {
        let (normal, radius) = (contact.face_normal, f64::from(upright.radius));
        let (aside, detour) = ((upright.centre - contact.point).truncate(), detour + CONTACT_SLACK);
        let gradient = normal.truncate().length() / normal.z;
        let spread = detour * gradient;
        // The lower cap's centre rests no higher than it would on the face's whole plane.
        let mut cap = spread + (radius - normal.truncate().dot(aside)) / normal.z;
        if has_flat_base {
            cap += radius * (1.0 + gradient - 1.0 / normal.z);
        } else if gradient < LEVEL {
            let overhang = (aside.length() - detour).max(0.0);
            let on_edge =
                (overhang < radius).then(|| (radius * radius - overhang * overhang).sqrt())?;
            cap = cap.min(on_edge + spread + radius * gradient);
        }
        let height = contact.point.z;
        let standing = height + cap + upright.half_axis() + STANDING_GAP;
        Some(Self { lowest: height - spread, highest: height + spread, standing })
    }
}
