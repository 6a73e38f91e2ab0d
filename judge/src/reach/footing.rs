//! What could hold a character up at a claimed place. It goes by geometry, never by the claimed mode.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use surefoot_sim::{
    Capsule, Character, Contact, DVec3, Floor, Mode, MovementSettings, Obstacle, State,
    Surroundings,
};

use crate::tolerance::{CONTACT_SLACK, ROUNDING, SLOPE_SLACK};
use crate::tracks::Claim;

/// Something for each face near a capsule. It allocates only amid unusually fine detail.
pub(crate) type Faces<T> = SmallVec<[T; 32]>;

/// The largest gap at which a capsule stands on something, in cm: the engine's, and our slack.
pub(crate) const STANDING_GAP: f64 = 2.4 + CONTACT_SLACK;

/// A capsule that is deeper in something has not merely touched it, in cm.
const BURIED: f64 = 2.0 * CONTACT_SLACK;
/// A normal that rises less than this belongs to a wall, which holds nothing up.
const WALL_Z: f64 = 0.02;

/// Nothing whose normal rises less is a floor in any game.
const STEEP_Z: f64 = 0.5;

/// Two normals that agree more than this belong to one gently curved face.
const SAME_FACE: f64 = 0.97;

/// Two that agree less than this hold a capsule from two sides: 45°.
const TWO_SIDES: f64 = 0.7;

/// Two contacts whose horizontal normals agree less than this can wedge a capsule between them.
const WEDGE_ALIGNMENT: f64 = 0.3;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Footing {
    /// Something to stand on and jump from, at this height in cm.
    Floor(f64),
    /// A face that slows a fall but is too steep to stand on. It holds the Z of its normal.
    Steep(f64),
    Air,
}

/// Which of its capsules a character has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Posture {
    pub(crate) crouched: bool,
    pub(crate) switches: u8,
}

impl Posture {
    pub(crate) fn of(state: &State) -> Self {
        Self { crouched: state.crouched, switches: state.switches }
    }

    pub(crate) fn capsule(self, character: &Character, location: DVec3) -> Capsule {
        character.movement_with(self.switches).capsule(location, self.crouched)
    }

    /// One for each of the character's capsules but this one's, the tallest first. A short one that
    /// rubs a wall has a floor from a step above it, and so may fit where a taller one stands.
    fn others(self, character: &Character) -> impl Iterator<Item = Self> + use<> {
        let mut found = SmallVec::<[Self; 8]>::from_slice(&[self]);
        for (switches, movement) in (0..=u8::MAX).zip(character.all_movements()) {
            for crouched in [false, movement.can_crouch] {
                let capsule = movement.capsule(DVec3::ZERO, crouched);
                if found.iter().all(|it| it.capsule(character, DVec3::ZERO) != capsule) {
                    found.push(Self { crouched, switches });
                }
            }
        }
        let height = |it: &Self| it.capsule(character, DVec3::ZERO).half_height;
        found[1..].sort_by(|a, b| height(b).total_cmp(&height(a)));
        found.into_iter().skip(1)
    }
}

/// A claimed place, as the geometry has it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stance {
    pub(crate) location: DVec3,
    #[serde(flatten)]
    pub(crate) posture: Posture,
    pub(crate) footing: Footing,
    /// How far the capsule is inside the level, in cm.
    pub(crate) depth: f64,
    /// The same without the level's floors and ceilings. A client can claim to sink into those at no
    /// cost, so the way out of them must take it no further over the ground.
    #[serde(default)]
    pub(crate) depth_aside: f64,
}

/// The walls and overhangs that a capsule touches.
struct Sides {
    /// The least product of two of their normals. A floor counts against an overhang.
    least_alignment: f64,
    has_slant: bool,
}

pub(super) fn is_floor(
    movement: &MovementSettings,
    contact: &Contact,
    obstacle: &Obstacle,
) -> bool {
    let walkable = obstacle.rules.walkable_floor_z(movement.walkable_floor_z);
    contact.face_normal.z >= (f64::from(walkable) - SLOPE_SLACK).max(WALL_Z)
}

/// Whether it is one however the game rounds its slope.
pub(super) fn is_sure_floor(
    movement: &MovementSettings,
    contact: &Contact,
    obstacle: &Obstacle,
) -> bool {
    let walkable = obstacle.rules.walkable_floor_z(movement.walkable_floor_z);
    contact.face_normal.z >= f64::from(walkable) + 2.0 * SLOPE_SLACK
}

/// Whether any of these slanted contacts, each with whether it is a sure floor, could turn a fall
/// sideways. The edge of a floor only ends one, unless the character cannot perch there.
pub(super) fn deflects_fall(movement: &MovementSettings, slants: &[(Contact, bool)]) -> bool {
    let is_under_floor = |side: &Contact| {
        let tops = |it: &Contact| {
            it.gap <= side.gap + ROUNDING
                && (it.point - side.point).dot(side.face_normal).abs() < ROUNDING
        };
        side.face_normal.z.abs() <= WALL_Z
            && slants.iter().any(|(it, is_floor)| *is_floor && tops(it))
    };
    slants.iter().any(|(it, is_floor)| {
        it.normal.z < 0.0
            || movement.perch_radius_threshold > 0.0
            || !(*is_floor || is_under_floor(it))
    })
}

/// Whether anything within `distance` cm could turn aside a pawn that walks, or one that `falls`.
pub(crate) fn is_near_obstacle(
    world: &mut Surroundings,
    capsule: Capsule,
    distance: f64,
    falls: bool,
) -> bool {
    /// It takes a surface whose normal rises less than this.
    const TURNS_WALKER: f64 = 0.9;
    const TURNS_FALL: f64 = 0.999;
    let (normal_z, mut is_near) = (if falls { TURNS_FALL } else { TURNS_WALKER }, false);
    world.visit_contacts(capsule, distance + 2.0 * CONTACT_SLACK, |contact, _| {
        let is_seam = contact.face_normal.z >= normal_z && contact.point.z <= capsule.feet();
        is_near |= contact.normal.z < normal_z && (falls || !is_seam);
    });
    is_near
}

/// How far above its base a pawn may be and still be carried by it, in cm.
pub(crate) fn based_in_air(movement: &MovementSettings) -> f64 {
    if movement.stay_based_in_air { movement.stay_based_in_air_height.into() } else { 0.0 }
}

/// Whether a contact could turn vertical speed into horizontal.
pub(super) fn is_slanted(contact: &Contact, is_floor: bool) -> bool {
    contact.normal.z.abs() > WALL_Z && !(is_floor && contact.normal == contact.face_normal)
}

/// The height of the centre of the capsule's lower cap, in cm. Only what is under it is floor.
pub(super) fn lower_cap(capsule: &Capsule) -> f64 {
    capsule.centre.z - capsule.half_axis()
}

fn level_of(floor: &Floor, capsule: &Capsule) -> f64 {
    let sunk_in = floor.impact_point.z >= lower_cap(capsule);
    if floor.ray_gap.is_some() || sunk_in { capsule.feet() } else { floor.impact_point.z }
}

impl Stance {
    /// For a claim that agrees with `state`, which has looked at the geometry already.
    pub(crate) fn from_replay(character: &Character, state: &State, location: DVec3) -> Self {
        let capsule = character.capsule_of(state).at(location);
        let footing = match state.floor() {
            Some(floor) => Footing::Floor(level_of(floor, &capsule)),
            None if state.mode == Mode::Walking => Footing::Floor(capsule.feet()),
            None => Footing::Air,
        };
        Self { location, posture: Posture::of(state), footing, depth: 0.0, depth_aside: 0.0 }
    }

    /// Looks at a claim with the capsule that fits best, where it may not be the `likely` one.
    pub(crate) fn survey_any(
        character: &Character,
        world: &mut Surroundings,
        claim: &Claim,
        likely: Posture,
    ) -> Self {
        let stands = claim.mode.is_none_or(Mode::is_ground);
        let fit = |stance: &Self| (!stance.is_buried(), !stands || stance.is_on_floor());
        let mut best = Self::survey(character, world, claim.location, likely);
        if fit(&best) == (true, true) {
            return best;
        }
        for posture in likely.others(character) {
            let other = Self::survey(character, world, claim.location, posture);
            if fit(&other) == (true, true) {
                return other;
            }
            if claim.mode.is_none() && fit(&other) > fit(&best) && !other.is_buried() {
                best = other;
            }
        }
        best
    }

    /// Looks at the geometry around a claim.
    pub(crate) fn survey(
        character: &Character,
        world: &mut Surroundings,
        location: DVec3,
        posture: Posture,
    ) -> Self {
        let (capsule, movement) =
            (posture.capsule(character, location), character.movement_with(posture.switches));
        let (mut contacts, mut depth_aside) = (Faces::new(), 0.0_f64);
        world.visit_contacts(capsule, STANDING_GAP, |contact, obstacle| {
            let is_floor = is_floor(movement, &contact, obstacle);
            contacts.push((contact, is_floor));
            let is_ceiling = -contact.face_normal.z >= movement.walkable_floor_z.into();
            if !(is_floor || is_ceiling) || obstacle.body.is_some() {
                depth_aside = depth_aside.max(-contact.gap);
            }
        });
        let depth = contacts.iter().map(|(contact, _)| -contact.gap).fold(0.0, f64::max);
        let footing =
            match character.floor_with(world, location, posture.crouched, posture.switches) {
                Some(floor) if floor.walkable && f64::from(floor.gap) <= STANDING_GAP => {
                    Footing::Floor(level_of(&floor, &capsule))
                }
                // With its axis inside the level, nothing is known of what it stands on.
                _ if depth >= f64::from(capsule.radius) => Footing::Floor(capsule.feet()),
                _ => match footing_among(&capsule, &contacts) {
                    Footing::Air if movement.use_flat_base_for_floor_checks => {
                        footing_at_rim(world, &capsule)
                    }
                    footing => footing,
                },
            };
        Self { location, posture, footing, depth, depth_aside }
    }

    pub(crate) fn is_buried(&self) -> bool {
        self.depth > BURIED
    }

    /// Whether it is buried otherwise than by sinking a little into a floor or a ceiling.
    pub(crate) fn is_inside(&self, character: &Character) -> bool {
        self.is_buried() && (self.depth_aside > BURIED || self.has_axis_inside(character))
    }

    /// Whether it is buried so deep that no way can be told to lead to it.
    pub(crate) fn has_axis_inside(&self, character: &Character) -> bool {
        self.depth >= self.capsule(character).radius.into()
    }

    /// Whether it is buried in more than pawns and bodies, which the client sees elsewhere.
    pub(crate) fn is_in_level(&self, character: &Character, world: &mut Surroundings) -> bool {
        let mut is_inside = false;
        world.visit_contacts(self.capsule(character), 0.0, |contact, obstacle| {
            is_inside |= obstacle.body.is_none() && -contact.gap > BURIED;
        });
        is_inside
    }

    /// Whether it is pressed into a corner or a crevice. The engine can stick there, or land, on
    /// differences too small to replay.
    pub(crate) fn is_pinched(&self, character: &Character, world: &mut Surroundings) -> bool {
        self.sides(character, world).least_alignment < SAME_FACE
    }

    /// The same between faces that hold it from two sides. Upright walls do so alike in every game,
    /// unless its rounding `is_coarse`.
    pub(crate) fn is_wedged(
        &self,
        character: &Character,
        world: &mut Surroundings,
        is_coarse: bool,
    ) -> bool {
        let sides = self.sides(character, world);
        sides.least_alignment < TWO_SIDES && (sides.has_slant || is_coarse)
    }

    /// Whether it touches a face that is too steep for a floor, and yet no upright wall.
    pub(crate) fn touches_slant(&self, character: &Character, world: &mut Surroundings) -> bool {
        self.sides(character, world).has_slant
    }

    fn sides(&self, character: &Character, world: &mut Surroundings) -> Sides {
        let (mut first, mut least_alignment, mut has_slant) = (None, 1.0_f64, false);
        world.visit_contacts(
            self.capsule(character),
            CONTACT_SLACK,
            |Contact { normal, face_normal, .. }, _| {
                if normal.z < STEEP_Z {
                    least_alignment = least_alignment.min(first.get_or_insert(normal).dot(normal));
                    has_slant |= face_normal.z.abs() > WALL_Z;
                }
                if normal.z < -STEEP_Z && self.is_on_floor() {
                    least_alignment = least_alignment.min(normal.z);
                }
            },
        );
        Sides { least_alignment, has_slant }
    }

    pub(crate) fn is_on_floor(&self) -> bool {
        matches!(self.footing, Footing::Floor(_))
    }

    pub(crate) fn capsule(&self, character: &Character) -> Capsule {
        self.posture.capsule(character, self.location)
    }
}

/// The corners of a flat base stand out beyond the capsule, and can rest on what it does not touch.
fn footing_at_rim(world: &mut Surroundings, capsule: &Capsule) -> Footing {
    let centre = capsule.centre.with_z(capsule.feet());
    let (ball, mut footing) =
        (Capsule { centre, half_height: capsule.radius, ..*capsule }, Footing::Air);
    world.visit_contacts(ball, STANDING_GAP, |contact, _| {
        let is_at_rim = contact.normal.z.abs() < STEEP_Z && -contact.gap < STANDING_GAP;
        if is_at_rim && contact.face_normal.z > WALL_Z {
            footing = Footing::Steep(contact.face_normal.z);
        }
    });
    footing
}

/// Catches what the engine's own probe can decide either way: the very edge of a ledge, and a
/// capsule that has come to rest between steep faces. Each contact says whether it is a floor.
fn footing_among(capsule: &Capsule, contacts: &[(Contact, bool)]) -> Footing {
    // A capsule that is sunk into a ledge touches its top from inside, and does not stand on it.
    let below = || {
        contacts.iter().filter(|(it, _)| it.normal.z > WALL_Z && it.point.z < lower_cap(capsule))
    };
    let sideways = |contact: &Contact| contact.normal.truncate().normalize_or_zero();
    let is_wedged = |one: &Contact| {
        contacts.iter().any(|(other, _)| sideways(one).dot(sideways(other)) < WEDGE_ALIGNMENT)
    };
    if let Some((edge, _)) = below().find(|(_, is_floor)| *is_floor) {
        Footing::Floor(edge.point.z)
    } else if below().any(|(contact, _)| is_wedged(contact)) {
        Footing::Floor(capsule.feet())
    } else {
        below()
            .map(|(contact, _)| contact.normal.z)
            .reduce(f64::max)
            .map_or(Footing::Air, Footing::Steep)
    }
}
