//! What the judge says of one move.

use surefoot_sim::{DVec3, Mode};

use crate::label::labelled_enum;
use crate::solo::Headway;
use crate::{Context, Rule, Vote};

/// The judge's answer to one move.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Judgement {
    /// What the move was.
    pub verdict: Verdict,
    /// Distance from the claim to the replay, in cm. 0 if there was nothing to compare.
    pub error: f32,
    /// Play time that the move adds, in seconds of the client's clock.
    pub played: f32,
    /// The claim in world space, in cm, if one was checked.
    pub location: Option<DVec3>,
    /// How the server's outcome compares with the reference. `None` if there was no outcome, or it
    /// says nothing of the game's physics, as when the server adopted the claim.
    pub agreement: Option<Agreement>,
    /// What could have made an honest claim differ from the replay, if one was checked.
    pub context: Option<Context>,
    /// The first residuals that the rules measured in the move.
    pub votes: [Option<Vote>; 3],
    /// The highest of the player's scores, as a share of that which makes an incident.
    pub score: f32,
    /// The way from the last claim, beside what was in reach.
    pub headway: Option<Headway>,
    /// Whether moves before it were surely lost.
    pub follows_loss: bool,
}

impl Judgement {
    pub(crate) fn new(verdict: Verdict) -> Self {
        let (error, played, location, agreement, context, votes, score, headway, follows_loss) =
            Default::default();
        Self {
            verdict,
            error,
            played,
            location,
            agreement,
            context,
            votes,
            score,
            headway,
            follows_loss,
        }
    }
}

/// One move as the game server ran it, held against the reference from the same start.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Agreement {
    /// Whether both ended in one mode, within the engine's threshold of each other.
    pub agrees: bool,
    /// Distance between the two, in cm.
    pub error: f32,
    /// The mode that the server ended in.
    pub mode: Mode,
    /// Whether the server's pawn stood where the level has no floor or no room for it.
    pub is_off_level: bool,
}

/// The four things that a move can be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The replay agrees within the engine's threshold.
    Clean,
    /// The replay differs, and that is no incident.
    Desync(Cause),
    /// It breaks a rule, by itself or with the moves before it.
    Violation(Rule),
    /// Context is missing, so nothing is said for or against the player.
    Unverified(Reason),
}

labelled_enum! {
    /// What a [`Note`](crate::Note) is about.
    pub enum Pattern {
        /// Repeated stalls, each followed by a burst, on a link that is otherwise clean.
        LagSwitch = "lag_switch",
        /// More jumps in the very first move after landing than a person manages.
        PerfectJumps = "perfect_jumps",
    }
}

labelled_enum! {
    /// The likely cause of an honest mismatch.
    pub enum Cause {
        /// Moves never reached the server.
        PacketLoss = "packet_loss",
        /// The server launched or moved the pawn, and the client had not heard yet.
        ServerImpulse = "server_impulse",
        /// The character's settings changed at different moments on the two sides.
        ParameterChange = "parameter_change",
        /// A body moved, appeared or vanished, and the client saw that later than the server.
        Base = "base",
        /// Another pawn was near, and the client saw it elsewhere than the server had it.
        PawnContact = "pawn_contact",
        /// Root motion began or ended at different moments on the two sides.
        RootMotion = "root_motion",
        /// The game's version of an ability differs from the reference.
        Ability = "ability",
        /// A contact with the level went another way.
        Geometry = "geometry",
        /// None of the above.
        Unknown = "unknown",
    }
}

labelled_enum! {
    /// Why a move could not be verified.
    pub enum Reason {
        /// The move claims no location.
        NoClaim = "no_claim",
        /// The player was first seen just now, so their position or velocity is not yet known.
        Joining = "joining",
        /// The match has no level.
        NoLevel = "no_level",
        /// The player is beyond the level's horizontal bounds.
        OutsideLevel = "outside_level",
        /// The player is inside the level's collision, which is probably not the game's, or stuck in it.
        InsideGeometry = "inside_geometry",
        /// The player claims a mode that the profile does not describe, or the server did not set.
        UnknownMode = "unknown_mode",
        /// The player claims a base whose pose the match has not given.
        UnknownBase = "unknown_base",
        /// The replay differs, in a situation for which the most that is possible is not known.
        NoEnvelope = "no_envelope",
        /// So many moves are missing that the route between two claims is unknown.
        Gap = "gap",
        /// The player's profile has just changed, and the client may not know yet.
        ProfileChanged = "profile_changed",
        /// The server said that something else moves the pawn.
        Suspended = "suspended",
        /// A server effect could explain the move, and the match does not report them all.
        EffectsUnreported = "effects_unreported",
        /// The move breaks a rule that the profile has set to off or to shadow.
        RuleNotOn = "rule_not_on",
    }
}
