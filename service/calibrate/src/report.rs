//! What a calibration finds.

use serde::Serialize;
use surefoot_sim::{DVec3, Settings};

/// All that was found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Calibration {
    /// The given settings, with the fitted parameters and the proposed envelopes.
    #[serde(skip)]
    pub settings: Settings,
    /// For each mode that was claimed.
    pub agreement: Vec<ModeAgreement>,
    /// Every parameter that was looked for.
    pub parameters: Vec<Parameter>,
    /// Where the level differs from the game's, with the most claims first.
    pub places: Vec<Place>,
    /// Flags under which the fitted settings do far worse than otherwise.
    pub flags: Vec<UnexplainedFlag>,
    /// The envelopes that were added to `settings`.
    pub envelopes: Vec<ProposedEnvelope>,
}

/// How near replays come to the claims of one mode.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ModeAgreement {
    /// As a move log writes it.
    pub mode: String,
    /// How many claims the sample has in it.
    pub claims: usize,
    /// With the given settings. `None` if the mode could not be replayed.
    pub before: Option<Closeness>,
    /// With the fitted ones.
    pub after: Option<Closeness>,
}

/// How near replays came to some claims.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Closeness {
    /// How many claims were compared.
    pub compared: usize,
    /// The share of them within the engine's threshold, from 0 to 1.
    pub share: f64,
    /// In cm.
    pub median_error: f64,
}

/// What the play says of one key of `[movement]`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Parameter {
    /// The key.
    pub name: &'static str,
    /// Its value in the given settings.
    pub given: f32,
    /// Its value in the fitted ones.
    pub value: f32,
    /// How far the play bears that out.
    pub finding: Finding,
    /// The kind of play that shows it.
    pub shown_by: &'static str,
}

/// How far the play bears out a parameter's value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finding {
    /// The given value is right.
    Confirmed,
    /// The given value is wrong, and the play shows the right one.
    Fitted,
    /// The given value is wrong, but the play allows a range. The value is one from that range.
    Bounded,
    /// Other values would do as well, so the given one stays.
    NotShown,
}

/// One stretch of the level that is not as the game has it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// What players do there.
    pub fault: Fault,
    /// The claim nearest its middle, in cm.
    pub location: DVec3,
    /// The lowest corner of the box around its claims, in cm.
    pub min: DVec3,
    /// The highest.
    pub max: DVec3,
    /// How many claims show it.
    pub claims: usize,
    /// How many players made them.
    pub players: usize,
}

/// What players do that the level does not allow for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// They stand where it has no floor.
    MissingFloor,
    /// They are stopped where it has no wall.
    MissingWall,
    /// They pass through something that it has.
    ExtraCollision,
}

/// A bit of the compressed flags that does something in the game, and not in the settings.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UnexplainedFlag {
    /// The bit.
    pub flag: u8,
    /// The share of claims that agree while it is set, from 0 to 1.
    pub with: f64,
    /// The same while it is not.
    pub without: f64,
}

/// An envelope for a custom mode that the settings did not know.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProposedEnvelope {
    /// Its name under `[envelopes]`.
    pub name: String,
    /// The mode's number.
    pub custom_mode: u8,
    /// How many stays in the mode it rests on.
    pub stays: usize,
    /// Their length in all, in seconds.
    pub seconds: f64,
}
