//! What all the bots of a match share.

use std::sync::Arc;

use rand::RngExt;
use surefoot_sim::{Character, DVec3, Settings, SettingsError, State};

use crate::own_movement::OwnMovement;
use crate::{Physics, Plan, PlanError, Random, SpawnPoints};

#[derive(Debug)]
pub(crate) struct MatchSetup {
    pub(crate) plan: Plan,
    /// Never empty.
    pub(crate) spots: Arc<[DVec3]>,
    pub(crate) own_movement: Option<OwnMovement>,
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

/// A character of a game that may have movement of its own.
pub(crate) fn character(
    settings: Settings,
    own_movement: Option<OwnMovement>,
) -> Result<Character, SettingsError> {
    own_movement.into_iter().try_fold(Character::new(settings)?, |it, own| own.added_to(it))
}

impl MatchSetup {
    pub(crate) fn new(plan: Plan, random: &mut Random) -> Result<Self, PlanError> {
        let own_movement =
            (plan.physics == Physics::OwnMovement).then(|| OwnMovement::random(random));
        let classes = (plan.profiles().into_iter())
            .map(|(name, mut settings)| {
                if plan.physics == Physics::Borderline {
                    detune(&mut settings, random);
                }
                Ok((name, character(settings, own_movement)?))
            })
            .collect::<Result<Vec<_>, SettingsError>>()?;
        let SpawnPoints(spots) = match &plan.spawn_points {
            Some(given) => given.clone(),
            None => SpawnPoints::find(&plan.level, plan.seed)?,
        };
        if spots.is_empty() {
            return Err(PlanError::NoPlaceToStand);
        }
        let honest = (0..plan.honest).map(|nth| nth % plan.honest_classes());
        let class_of = plan.all_cheats().map(|it| it.exploit.class()).chain(honest).collect();
        Ok(Self { plan, spots, own_movement, classes, class_of })
    }

    pub(crate) fn profile_of(&self, slot: u32) -> &str {
        &self.classes[self.class_of[slot as usize]].0
    }

    pub(crate) fn character_of(&self, slot: u32) -> &Character {
        &self.classes[self.class_of[slot as usize]].1
    }

    /// The character of `slot` with some settings changed, unless the simulation refuses them.
    pub(crate) fn varied(&self, slot: u32, change: impl FnOnce(&mut Settings)) -> Character {
        let usual = self.character_of(slot);
        let mut settings = usual.settings().clone();
        change(&mut settings);
        character(settings, self.own_movement).unwrap_or_else(|_| usual.clone())
    }

    /// Keeps no more of a position than the game does.
    pub(crate) fn round(&self, state: &mut State) {
        if self.plan.physics == Physics::F32 {
            state.location = state.location.as_vec3().as_dvec3();
        }
    }
}
