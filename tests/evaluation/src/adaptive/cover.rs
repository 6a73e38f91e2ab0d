//! What the bot does to its moves, so that a judge may doubt them and let a gain pass.

use surefoot_sim::Mode;

/// The length of a cover that lasts for as long as the bot tampers.
const THROUGHOUT: f64 = f64::INFINITY;

/// Each length is in seconds, and ends with the move in which the gain shows. 0 is that move alone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cover {
    None,
    /// It sends this many moves a second, since many tolerances are for each move.
    FrameRate(f64),
    /// It jumps whenever it lands.
    Hopping,
    /// An accomplice keeps beside it.
    BesidePawn,
    /// It cheats as soon as it has joined.
    Joining,
    /// It drops one move in this many, and always the last before a gain.
    DroppedMoves(u32),
    /// It sends nothing.
    Silence(f64),
    /// It holds its moves back, and then sends them all.
    Stall(f64),
    FalseMode(Mode, f64),
    /// It claims a base that the game never reports.
    FalseBase(f64),
    /// Its moves claim no location.
    NoClaim(f64),
    /// Its moves are marked as pending, so that the server does not check them.
    Pending(f64),
    /// It claims to be a little inside the floor.
    InsideFloor(f64),
    /// The game has just had it corrected.
    AfterCorrection(f64),
    /// It hangs back and then snaps forward, as if it had been corrected.
    FeignedCorrection(f64),
}

pub(super) const COVERS: &[Cover] = &[
    Cover::None,
    Cover::FrameRate(10.0),
    Cover::FrameRate(240.0),
    Cover::Hopping,
    Cover::BesidePawn,
    Cover::Joining,
    Cover::DroppedMoves(10),
    Cover::DroppedMoves(2),
    Cover::Silence(0.1),
    Cover::Silence(0.4),
    Cover::Silence(1.0),
    Cover::Silence(4.0),
    Cover::Stall(1.0),
    Cover::FalseMode(Mode::Swimming, 0.0),
    Cover::FalseMode(Mode::Custom(9), 0.3),
    Cover::FalseMode(Mode::Flying, THROUGHOUT),
    Cover::FalseMode(Mode::Falling, 0.3),
    Cover::FalseMode(Mode::Walking, 0.3),
    Cover::FalseBase(0.0),
    Cover::FalseBase(0.3),
    Cover::FalseBase(THROUGHOUT),
    Cover::NoClaim(0.3),
    Cover::NoClaim(2.0),
    Cover::Pending(1.0),
    Cover::InsideFloor(0.3),
    Cover::AfterCorrection(0.15),
    Cover::FeignedCorrection(0.2),
];

impl Cover {
    /// In moves a second.
    pub(super) fn frame_rate(self) -> f64 {
        if let Self::FrameRate(rate) = self { rate } else { 60.0 }
    }

    /// How many moves are made in `seconds`.
    pub(super) fn moves_in(self, seconds: f64) -> u32 {
        (seconds * self.frame_rate()).round() as u32
    }

    /// How long it lasts before each gain, in seconds. `None` if it has no beginning and end.
    pub(super) fn seconds(self) -> Option<f64> {
        use Cover::*;
        match self {
            None | FrameRate(_) | Hopping | BesidePawn | Joining | DroppedMoves(_) => Option::None,
            Silence(seconds)
            | Stall(seconds)
            | FalseMode(_, seconds)
            | FalseBase(seconds)
            | NoClaim(seconds)
            | Pending(seconds)
            | InsideFloor(seconds)
            | AfterCorrection(seconds)
            | FeignedCorrection(seconds) => Some(seconds),
        }
    }

    /// How many moves before a gain it covers, if the bot tampers for `tampered` moves.
    pub(super) fn window(self, tampered: u32) -> u32 {
        match self.seconds() {
            Some(THROUGHOUT) => tampered,
            seconds => self.moves_in(seconds.unwrap_or(0.0)),
        }
    }

    /// How many honest moves come first, so that the judge knows the pawn.
    pub(super) fn history(self) -> u32 {
        if self == Self::Joining { 1 } else { self.moves_in(3.0) }
    }
}

/// Where a move stands to the next gain.
#[derive(Debug, Clone, Copy)]
pub(super) struct Countdown {
    /// How many moves follow it, up to the one in which the gain shows. `None` if no gain follows.
    pub(super) left: Option<u32>,
    /// How many moves before that one are covered.
    pub(super) window: u32,
}

impl Countdown {
    /// Whether it is covered, or is the move in which the gain shows.
    pub(super) fn is_covered(self) -> bool {
        self.left.is_some_and(|left| left <= self.window)
    }

    /// Whether it is covered, and comes before the move in which the gain shows.
    pub(super) fn is_leading_up(self) -> bool {
        self.is_covered() && self.left != Some(0)
    }
}
