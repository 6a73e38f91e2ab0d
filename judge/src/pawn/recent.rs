//! What has lately happened to a pawn that may still show in its client's claims.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, CustomData, Mode, State, WallRunLaw};

use crate::allowance::IN_FLIGHT;
use crate::{Cause, ClientMove};

/// For how many more seconds each of these may show.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Recent {
    pub(super) loss: f32,
    pub(super) effect: f32,
    pub(super) profile_change: f32,
    pub(super) grant: f32,
    /// A start in mid-run, before which a correction may have been sent.
    pub(super) join: f32,
    /// The rest are situations that the reach test has no bounds for. A body that changed nearby.
    pub(super) base: f32,
    pub(super) pawn: f32,
    pub(super) root_motion: f32,
    pub(super) ability: f32,
    /// A push, another mode than walking and falling, custom gravity or a switched capsule.
    pub(super) other_physics: f32,
}

impl Recent {
    pub(super) fn age(&mut self, seconds: f32) {
        let Self {
            loss,
            effect,
            profile_change,
            grant,
            join,
            base,
            pawn,
            root_motion,
            ability,
            other_physics,
        } = self;
        for left in [
            loss,
            effect,
            profile_change,
            grant,
            join,
            base,
            pawn,
            root_motion,
            ability,
            other_physics,
        ] {
            *left = (*left - seconds).max(0.0);
        }
    }

    /// Whether only the replay can tell what is legal.
    pub(super) fn lacks_envelope(&self) -> bool {
        self.base + self.pawn + self.ability > 0.0 || self.may_go_anywhere()
    }

    /// Whether not even a far leap is out of the question.
    pub(super) fn may_go_anywhere(&self) -> bool {
        self.root_motion + self.other_physics > 0.0
    }

    pub(super) fn cause(&self) -> Option<Cause> {
        let causes = [
            (self.root_motion, Cause::RootMotion),
            (self.effect, Cause::ServerImpulse),
            (self.profile_change.max(self.grant), Cause::ParameterChange),
            (self.loss, Cause::PacketLoss),
            (self.pawn, Cause::PawnContact),
            (self.base, Cause::Base),
            (self.ability, Cause::Ability),
        ];
        causes.into_iter().find(|&(left, _)| left > 0.0).map(|(_, cause)| cause)
    }

    /// Notes what one of the replay's lines is doing.
    pub(super) fn observe_line(&mut self, character: &Character, line: &State) {
        let (own, usual) = (character.movement(line), &character.settings().movement);
        let is_reshaped = character.capsule_of(line)
            != character.capsule(line.location, line.crouched)
            || (own.max_step_height, own.walkable_floor_z, own.gravity())
                != (usual.max_step_height, usual.walkable_floor_z, usual.gravity());
        let is_free =
            matches!(line.mode, Mode::Flying | Mode::Swimming | Mode::NavWalking | Mode::None);
        let uses_ability =
            character.active_abilities(line).any(|(name, _)| !has_envelope(character, name));
        renew(&mut self.other_physics, is_reshaped || is_free || line.custom_gravity().is_some());
        renew(&mut self.root_motion, line.has_root_motion());
        renew(&mut self.ability, uses_ability);
    }

    /// Notes what the client asks for, which it may be granted where neither line is. `hidden` says
    /// that whole abilities could have passed in moves that were lost.
    pub(super) fn observe_wishes(
        &mut self,
        character: &Character,
        sent: &ClientMove<'_>,
        hidden: bool,
    ) {
        let abilities = &character.settings().abilities;
        let flagged = |flag: u8| hidden || sent.input.has(flag);
        let named = |name: &str| hidden || CustomData::find_vector(sent.custom, name).is_some();
        let accelerated =
            abilities.wall_run.as_ref().filter(|run| run.law != WallRunLaw::FixedSpeed);
        let wishes = accelerated.is_some_and(|it| flagged(it.flag))
            || abilities.climb.as_ref().is_some_and(|it| flagged(it.flag))
            || abilities.dash.as_ref().is_some_and(|it| flagged(it.flag))
            || abilities.slide.as_ref().is_some_and(|it| flagged(it.flag))
            || abilities.mantle.as_ref().is_some_and(|it| named(&it.target_data))
            || abilities.grapple.as_ref().is_some_and(|it| named(&it.anchor_data));
        renew(&mut self.ability, wishes);
        renew(&mut self.base, sent.base.is_some());
    }
}

pub(super) fn renew(left: &mut f32, happens: bool) {
    if happens {
        *left = IN_FLIGHT;
    }
}

fn has_envelope(character: &Character, ability: &str) -> bool {
    let law = character.settings().abilities.wall_run.as_ref().map(|run| run.law);
    ability == "sprint" || (ability == "wall_run" && law == Some(WallRunLaw::FixedSpeed))
}
