//! What a movement rule is shown of one claim.

use surefoot_sim::{Character, Mode, RuleSettings, ServerOutcome, State};

use crate::ClientMove;
use crate::link::Delays;
use crate::pawn::Pace;
use crate::reach::{MoveSegment, MovementLimits, Search, Trail};
use crate::tracks::Comparison;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Observation<'a> {
    pub(crate) character: &'a Character,
    pub(crate) limits: &'a MovementLimits,
    /// What the character could do until lately.
    pub(crate) lost_limits: Option<MovementLimits>,
    pub(crate) delays: &'a Delays,
    pub(crate) sent: &'a ClientMove<'a>,
    pub(crate) segment: &'a MoveSegment,
    pub(crate) comparison: &'a Comparison,
    /// The client's track, and the nearest place that a correction leads to.
    pub(crate) replayed: &'a State,
    pub(crate) anchor: &'a State,
    /// This segment, and the two before it.
    pub(crate) paces: [Pace; 3],
    /// Whether its claims alone show it to be in free fall.
    pub(crate) is_on_arc: bool,
    pub(crate) trail: &'a Trail,
    /// Since the last claim arrived. Unlike a timestamp, a client cannot make this up.
    pub(crate) real_seconds: f64,
    pub(crate) last_mode: Mode,
    /// The mode that the client claims or acts out, and the one that it really has.
    pub(crate) claimed_mode: Mode,
    pub(crate) mode: Mode,
    /// Whether it named a mode that it has no way into. `claimed_mode` is then what it acts out.
    pub(crate) has_false_mode: bool,
    /// The server's outcome, if it got to that by itself.
    pub(crate) own_outcome: Option<&'a ServerOutcome>,
    pub(crate) is_adopted: bool,
    /// Whether the server has ignored the claim or got somewhere else, so that it gains nothing.
    pub(crate) is_refused: bool,
    /// False while the server's own steps show that the profile does not describe the game.
    pub(crate) is_modelled: bool,
    /// Whether a correction may be on its way that would move it.
    pub(crate) may_be_corrected: bool,
    /// Whether it has broken with its course a little, as it would for one.
    pub(crate) is_perhaps_corrected: bool,
    /// Whether the client has taken a correction, and is just where that leads.
    pub(crate) is_at_anchor: bool,
    pub(crate) leap: Option<Leap>,
    pub(crate) disturbances: Disturbances,
}

/// A claim that breaks with its course while a correction may be in flight. Lengths are in cm.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Leap {
    /// Whether it leads towards an anchor.
    pub(crate) approaches: bool,
    /// How far it is from what is in reach of every anchor, and how much further than the last claim.
    pub(crate) from_anchors: f64,
    pub(crate) further: f64,
    /// How far it is ahead of the best legal run too.
    pub(crate) lead: f64,
}

/// What has lately happened that the replay may not show as the client saw it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Disturbances {
    /// Whether moves may have been lost within a correction's time, and surely were just now.
    pub(crate) is_lossy: bool,
    pub(crate) has_lost_moves: bool,
    /// By root motion, flight, water, or physics with no bounds.
    pub(crate) is_driven: bool,
    /// By a launch, a push or a moving base.
    pub(crate) is_pushed: bool,
    /// Whether nothing has been near that client and server could have met differently.
    pub(crate) is_in_the_open: bool,
    /// Whether the server may have moved the pawn in steps that were not reported.
    pub(crate) has_unseen_steps: bool,
    /// Whether another pawn or a body that may move is near, and whether it is such a body.
    pub(crate) is_in_crowd: bool,
    pub(crate) is_near_body: bool,
    /// Whether a wall, an edge or a slope may just have left it another velocity than the replay.
    pub(crate) has_touched: bool,
    /// Whether this claim or one just before it was in the frame of a body that can move.
    pub(crate) is_carried: bool,
    pub(crate) has_effect: bool,
    pub(crate) has_root_motion: bool,
    /// Within a correction's time, and just now.
    pub(crate) has_ability: bool,
    pub(crate) is_in_ability: bool,
    /// Whether a grant or a setting has changed so lately that the client may not know.
    pub(crate) rights_in_flight: bool,
}

impl Observation<'_> {
    /// Whether the replay has done the same, in the mode that the client claims.
    pub(super) fn is_as_replayed(&self) -> bool {
        self.comparison.agrees()
            && !self.comparison.passage.is_overruled
            && self.replayed.mode == self.claimed_mode
    }

    /// Whether the server, running the same move by itself, is in another mode than the client claims.
    pub(super) fn is_mode_refused(&self) -> bool {
        self.own_outcome.is_some_and(|it| it.mode != self.claimed_mode)
    }

    /// Whether the client may have been put here, so that its last claim is not where it came from.
    pub(super) fn is_displaced(&self) -> bool {
        self.is_at_anchor || self.leap.is_some()
    }

    /// Whether something besides its legs may move it, or its legs may not be the replay's.
    pub(super) fn is_helped(&self) -> bool {
        let Disturbances { is_driven, is_pushed, has_ability, rights_in_flight, .. } =
            self.disturbances;
        is_driven || is_pushed || has_ability || rights_in_flight
    }

    /// The highest that it could be without a new foothold, corrected or not, in cm.
    pub(super) fn ceiling(&self) -> f64 {
        self.trail.ceiling().max(self.segment.ceiling).max(self.limits.ceiling_of(self.anchor))
    }

    /// The search for a way from the last claim to this one.
    pub(super) fn search(&self) -> Search<'_> {
        let (segment, lately) = (self.segment, self.disturbances);
        Search {
            from: segment.from.capsule(self.character),
            to: segment.to.capsule(self.character),
            length: segment.allowed_run,
            seconds: segment.seconds,
            ceiling: self.ceiling(),
            may_fly: lately.is_driven || lately.is_pushed || lately.is_in_crowd,
            corridor: None,
            budget: self.real_seconds,
        }
    }

    pub(super) fn rules(&self) -> &RuleSettings {
        &self.character.settings().rules
    }
}
