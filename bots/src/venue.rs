//! What all the bots of a match share.

use std::sync::Arc;

use rand::RngExt;
use surefoot_sim::{
    Character, DVec3, Level, MovementOverrides, Settings, SettingsError, State, Surroundings,
};

use crate::spots::standing_spots;
use crate::{Layer, Physics, Plan, PlanError, Random, Server};

#[derive(Debug)]
pub(crate) struct Venue {
    pub(crate) level: Arc<Level>,
    /// Never empty.
    pub(crate) spots: Vec<DVec3>,
    pub(crate) is_eventful: bool,
    pub(crate) layer: Layer,
    pub(crate) server: Server,
    physics: Physics,
    /// With their profiles' names.
    classes: Vec<(String, Character)>,
    /// The position in `classes` of each slot's.
    class_of: Vec<usize>,
}

/// Changes what decides borderline contacts by up to 1 cm, or half a degree.
fn detune(Settings { movement, .. }: &mut Settings, random: &mut Random) {
    movement.capsule_radius -= random.random_range(0.0..0.5);
    movement.max_step_height += random.random_range(-1.0..1.0);
    movement.walkable_floor_z += random.random_range(-0.006..0.006);
    movement.edge_landing_needs_sweep = random.random();
}

/// `character` with another top speed, or on a server that adopts whatever its client claims.
pub(crate) fn varied(character: &Character, walk_speed: Option<f32>, trusts: bool) -> Character {
    let mut settings = character.settings().clone();
    settings.network.ignore_client_movement_error_checks_and_correction = trusts;
    settings.network.server_accept_client_authoritative_position = trusts;
    let mut overrides = MovementOverrides::default();
    overrides.max_walk_speed = walk_speed;
    Character::new(settings)
        .and_then(|it| it.overridden(&overrides))
        .unwrap_or_else(|_| character.clone())
}

impl Venue {
    pub(crate) fn new(
        plan: &Plan,
        world: &mut Surroundings,
        random: &mut Random,
    ) -> Result<Self, PlanError> {
        let classes = (plan.profiles().into_iter())
            .map(|(name, mut settings)| {
                if plan.physics == Physics::Borderline {
                    detune(&mut settings, random);
                }
                Ok((name, Character::new(settings)?))
            })
            .collect::<Result<Vec<_>, SettingsError>>()?;
        let spots = standing_spots(&classes[0].1, world, random);
        if spots.is_empty() {
            return Err(PlanError::NoPlaceToStand);
        }
        let honest =
            (0..plan.honest).map(|nth| if plan.eventful { nth % classes.len() } else { 0 });
        Ok(Self {
            level: plan.level.clone(),
            spots,
            is_eventful: plan.eventful,
            layer: plan.layer,
            server: plan.server,
            physics: plan.physics,
            class_of: plan.all_exploits().map(|exploit| exploit.class()).chain(honest).collect(),
            classes,
        })
    }

    pub(crate) fn profile_of(&self, slot: u32) -> &str {
        &self.classes[self.class_of[slot as usize]].0
    }

    pub(crate) fn character_of(&self, slot: u32) -> &Character {
        &self.classes[self.class_of[slot as usize]].1
    }

    /// Keeps no more of a position than the game does.
    pub(crate) fn round(&self, state: &mut State) {
        if self.physics == Physics::F32 {
            state.location = state.location.as_vec3().as_dvec3();
        }
    }
}
