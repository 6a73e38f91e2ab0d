//! What the judge says of one move.

use crate::label::labelled_enum;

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
}

/// The four things that a move can be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The replay agrees within the engine's threshold.
    Clean,
    /// The replay differs, but honest play explains it.
    Desync(Cause),
    /// No legal input could have done it.
    Violation(Rule),
    /// Context is missing, so nothing is said for or against the player.
    Unverified(Reason),
}

labelled_enum! {
    /// A rule that a move can break.
    pub enum Rule {
        /// Moving faster than the character can.
        Speed = "speed",
        /// Covering, in one move, a distance far out of reach.
        Teleport = "teleport",
        /// Staying higher than gravity allows.
        Flight = "flight",
        /// Walking up a ledge that is too high, or a slope that is too steep.
        StepUp = "step_up",
        /// A wall run with no wall, a forged normal, or at the wrong time.
        WallRun = "wall_run",
        /// Flying without leave, falling on the floor, or standing on a base that is far away.
        Mode = "mode",
        /// A client clock that runs ahead of real time.
        Clock = "clock",
        /// A timestamp that no clock can show.
        Timestamp = "timestamp",
        /// Input or a claim that no client can produce.
        Input = "input",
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
        /// The player is inside the level's collision, which is probably not the game's.
        InsideGeometry = "inside_geometry",
        /// The player claims a mode that the profile does not simulate, or the server did not set.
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
    }
}
