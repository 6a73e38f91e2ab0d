//! Using whichever abilities and switches a character has, beyond the wall run.

use rand::RngExt;
use rand::seq::IndexedRandom;
use surefoot_sim::{
    Character, CustomData, CustomValue, DVec3, Mode, Rotator, State, Surroundings, heading,
};

use crate::Random;
use crate::classes::{AIM, DASH_DIRECTION, GRAPPLE_ANCHOR, MANTLE_TARGET, PRONE};
use crate::own_movement::{self, LADDER, ZIPLINE};
use crate::packet::Controls;

/// How far beyond the capsule's side a ledge is grabbed, in cm.
const GRAB_DEPTH: f64 = 50.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Trick {
    /// Holds these flags.
    Hold(u8),
    /// Sprints with the first flag, and holds the second as well once it is fast enough.
    Slide(u8, u8),
    /// With its flag and direction.
    Dash(u8, DVec3),
    /// Runs at walls with the climb's flag, if there is one, and mantles whatever it can.
    Scale(u8),
    /// With its anchor.
    Grapple(DVec3),
    Prone,
}

impl Trick {
    /// One that the character can do, if there is any.
    pub(crate) fn choose(
        character: &Character,
        world: &mut Surroundings,
        state: &State,
        random: &mut Random,
    ) -> Option<Self> {
        let (abilities, switches) =
            (&character.settings().abilities, &character.settings().switches);
        let sprint = abilities.sprint.as_ref().map(|it| it.flag);
        let yaw = random.random_range(0.0..360.0);
        let anchor = abilities.grapple.as_ref().and_then(|grapple| {
            let view = Rotator { pitch: random.random_range(0.0..40.0), yaw, roll: 0.0 }.forward();
            world.cast_ray(state.location, view * f64::from(grapple.range))
        });
        let tricks = [
            sprint.map(Self::Hold),
            sprint
                .zip(abilities.slide.as_ref())
                .map(|(sprint, slide)| Self::Slide(sprint, slide.flag)),
            abilities.dash.as_ref().map(|dash| Self::Dash(dash.flag, heading(yaw))),
            abilities.climb.as_ref().map(|climb| Self::Scale(climb.flag)),
            anchor.map(|hit| Self::Grapple(hit.impact_point)),
            switches.contains_key("aim").then_some(Self::Hold(AIM)),
            switches.contains_key("prone").then_some(Self::Prone),
            own_movement::is_part_of(character).then_some(Self::Hold(LADDER)),
            own_movement::is_part_of(character).then_some(Self::Hold(ZIPLINE)),
        ];
        tricks.into_iter().flatten().collect::<Vec<_>>().choose(random).copied()
    }

    /// Adds to the controls of a player who is running the way they face.
    pub(crate) fn play(
        self,
        character: &Character,
        world: &mut Surroundings,
        state: &State,
        controls: &mut Controls,
    ) {
        let Controls { input, custom } = controls;
        let mut name =
            |name, vector| custom.push(CustomData { name, value: CustomValue::Vector(vector) });
        match self {
            Self::Hold(flags) => input.flags |= flags,
            Self::Slide(sprint, slide) => {
                let is_fast = state.crouched || state.velocity.truncate().length() > 850.0;
                input.flags |= if is_fast { slide } else { sprint };
            }
            Self::Dash(flag, direction) => {
                input.flags |= flag;
                name(DASH_DIRECTION, direction);
            }
            Self::Scale(flag) => {
                input.flags |= flag;
                ledge_ahead(character, world, state)
                    .into_iter()
                    .for_each(|top| name(MANTLE_TARGET, top));
                if matches!(state.mode, Mode::Custom(_)) {
                    input.acceleration = DVec3::Z * input.acceleration.length();
                }
            }
            Self::Grapple(anchor) => name(GRAPPLE_ANCHOR, anchor),
            Self::Prone => custom.push(CustomData { name: PRONE, value: CustomValue::Number(1.0) }),
        }
    }
}

fn ledge_ahead(character: &Character, world: &mut Surroundings, state: &State) -> Option<DVec3> {
    let mantle = character.settings().abilities.mantle.as_ref()?;
    let capsule = character.capsule_of(state);
    let ahead =
        state.location + heading(state.rotation.yaw) * (f64::from(capsule.radius) + GRAB_DEPTH);
    let above = ahead.with_z(capsule.feet() + f64::from(mantle.max_height));
    let top = world.cast_ray(above, DVec3::Z * f64::from(mantle.min_height - mantle.max_height));
    top.filter(|hit| !hit.started_inside()).map(|hit| hit.impact_point)
}
