//! What has lately happened to a pawn that may still show in its client's claims.

use serde::{Deserialize, Serialize};

use crate::Cause;
use crate::allowance::{CATCHING_UP, IN_FLIGHT};

/// What happened within this long belongs to the same packet, in seconds.
const JUST_NOW: f32 = 0.02;

/// For how long after an edge or a slope its effect may take to show, in seconds.
const GRAZE_SHOWS_WITHIN: f32 = 0.15;

/// Declares the timers once, and ages them together.
macro_rules! timers {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        /// For how many more seconds each of these may show.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub(super) struct Recent {
            $($(#[$doc])* pub(super) $name: f32,)+
        }

        impl Recent {
            pub(super) fn age(&mut self, seconds: f32) {
                $(self.$name = if self.$name > seconds { self.$name - seconds } else { 0.0 };)+
            }
        }
    };
}

timers! {
    loss,
    /// One that no combining of frames could look like.
    sure_loss,
    /// A stride that was well over the top speed.
    haste,
    effect,
    /// A correction that the server has reported.
    correction,
    /// One that may have been sent just before the server began to trust the client.
    last_correction,
    /// A claim that leapt, as a corrected one does.
    leap,
    /// One that was taken for a correction, or was excused.
    tossed,
    /// Lost moves that parted a blameless client from its server, or had it corrected.
    misled,
    /// A breach that the last resort let pass, and with it those that follow at once.
    reprieve,
    /// A mismatch near an edge or a slope.
    rough,
    /// The same for one that was in the air, and may have touched it.
    graze,
    /// A contact at which the replay was out, and the client gained nothing.
    unsettled,
    /// A change of profile that no bounds can span, such as another capsule.
    profile_change,
    /// A change of grants or settings.
    grant,
    /// A start on a clock that had been running, before which a correction may have been sent.
    late_start,
    /// A body that changed nearby.
    base,
    pawn,
    root_motion,
    /// Flight or water.
    free_motion,
    /// Flight that the server has ended. Only a correction tells the client, and those can be lost.
    lapsed_flight,
    ability,
    /// A move that asked for one, or lost moves that could have.
    wish,
    /// The last two have no bounds. An ability with no envelope, or one whose mode is not claimed.
    unbounded_ability,
    /// Custom gravity, NavWalking, no mode at all, or a pawn for a base.
    other_physics,
}

impl Recent {
    /// The server has heard nothing for long enough to move the pawn on by itself.
    pub(super) fn note_silence(&mut self) {
        (self.loss, self.sure_loss) = (IN_FLIGHT + CATCHING_UP, IN_FLIGHT + CATCHING_UP);
    }

    /// The server has missed the pawn's first moves, and is about to correct it.
    pub(super) fn note_lost_start(&mut self) {
        (self.late_start, self.loss) = (IN_FLIGHT, IN_FLIGHT);
    }

    /// Whether the server may still be correcting what it did in a silence.
    pub(super) fn follows_silence(&self) -> bool {
        self.sure_loss > IN_FLIGHT
    }

    /// Whether the client has only run, jumped and fallen, and was heard all the while.
    pub(super) fn is_uneventful(&self) -> bool {
        self.effect + self.grant + self.ability + self.wish + self.tossed == 0.0
            && !(self.follows_silence() || self.has_company() || self.is_driven())
    }

    /// Whether only the replay can tell what is legal.
    pub(super) fn lacks_envelope(&self) -> bool {
        self.unbounded_ability + self.other_physics > 0.0
    }

    pub(super) fn has_just_grazed(&self) -> bool {
        self.graze > IN_FLIGHT - GRAZE_SHOWS_WITHIN
    }

    pub(super) fn is_just_unsettled(&self) -> bool {
        self.unsettled > IN_FLIGHT - GRAZE_SHOWS_WITHIN
    }

    pub(super) fn has_company(&self) -> bool {
        self.base + self.pawn > 0.0
    }

    /// Whether something else than walking and falling may be moving the client.
    pub(super) fn is_driven(&self) -> bool {
        self.root_motion + self.free_motion > 0.0 || self.lacks_envelope()
    }

    /// The cause of a mismatch that nothing else explains.
    pub(super) fn last_resort(&self) -> Cause {
        if self.loss > 0.0 { Cause::PacketLoss } else { Cause::Unknown }
    }

    pub(super) fn cause(&self) -> Option<Cause> {
        let causes = [
            (self.root_motion, Cause::RootMotion),
            (self.effect, Cause::ServerImpulse),
            (self.profile_change.max(self.grant), Cause::ParameterChange),
            // A long move may be frames that were combined, so it counts only for its own claim.
            (self.sure_loss.max(self.loss - IN_FLIGHT + JUST_NOW), Cause::PacketLoss),
            (self.pawn, Cause::PawnContact),
            (self.base, Cause::Base),
            (self.ability, Cause::Ability),
        ];
        causes.into_iter().find(|&(left, _)| left > 0.0).map(|(_, cause)| cause)
    }
}

pub(super) fn renew(left: &mut f32, happens: bool) {
    if happens {
        *left = left.max(IN_FLIGHT);
    }
}
