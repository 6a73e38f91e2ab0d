//! What the judge finds over many moves: incidents and correction episodes.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, Mode};

use crate::{Cause, Pattern, Rule};

/// Everything found since the last call to [`Judge::take_findings`](crate::Judge::take_findings).
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Findings {
    /// Incidents that began or grew. A later copy with the same player and number replaces an
    /// earlier one.
    pub incidents: Vec<Incident>,
    /// Correction episodes that ended. Each is given once.
    pub episodes: Vec<Episode>,
    /// Notes that began or grew. A later copy with the same player and number replaces an earlier.
    pub notes: Vec<Note>,
}

/// One cause of violations, however many moves it lasted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Incident {
    /// The player's account id.
    pub player: String,
    /// Counts this player's incidents in the match from 0. A replay gives the same numbers.
    pub number: u32,
    /// The rule that was broken.
    pub rule: Rule,
    /// Client timestamp at which it began, in seconds.
    pub from: f32,
    /// Client timestamp of its last violation so far, in seconds. Below `from` after a reset.
    pub to: f32,
    /// How many moves were violations.
    pub moves: u32,
    /// The last believable location before it began, in cm.
    pub location: Option<DVec3>,
    /// The worst value seen, in `unit`. Always finite.
    pub measured: f64,
    /// What the rule allows, in `unit`. Always finite.
    pub limit: f64,
    /// The unit of `measured` and `limit`, such as `cm/s`.
    pub unit: String,
    /// One plain sentence.
    pub summary: String,
    /// Whether its rule is in shadow, so that it counts against nobody.
    #[serde(default)]
    pub shadow: bool,
    /// What it was worth. `None` unless the match reports the server's outcomes.
    #[serde(default)]
    pub advantage: Option<Advantage>,
}

/// What a cheat asked for, and how much of that the game server let it keep.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Advantage {
    /// In `unit`. Always finite.
    pub attempted: f64,
    /// In `unit`, from 0 to `attempted`. 0 if the server corrected all of it.
    pub gained: f64,
    /// `cm`, `s` for time, or `cm/s` for a knockback.
    pub unit: String,
}

/// A pattern that is legal move by move. It is for a person to look at, and accuses nobody.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    /// The player's account id.
    pub player: String,
    /// Counts this player's notes in the match from 0. A replay gives the same numbers.
    pub number: u32,
    /// What was seen.
    pub pattern: Pattern,
    /// Client timestamp of its first occurrence, in seconds.
    pub from: f32,
    /// Client timestamp of its last so far, in seconds. Below `from` after a reset.
    pub to: f32,
    /// How often it occurred.
    pub count: u32,
    /// One plain sentence.
    pub summary: String,
}

/// One honest disagreement between client and server, from first mismatch to agreement.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Episode {
    /// The player's account id.
    pub player: String,
    /// Counts this player's episodes in the match from 0. A replay gives the same numbers.
    pub number: u32,
    /// Its likely cause.
    pub cause: Cause,
    /// Client timestamp of the first mismatch, in seconds.
    pub from: f32,
    /// Client timestamp of the last mismatch, in seconds. Below `from` after a reset.
    pub to: f32,
    /// How many claims disagreed.
    pub moves: u32,
    /// The greatest distance between client and server, in cm.
    pub size: f64,
    /// Where the client was at the first mismatch, in cm.
    pub location: DVec3,
    /// The replay's mode at the first mismatch.
    pub mode: Mode,
    /// Whether the client was seen to snap to the server's position.
    pub snapped: bool,
}
