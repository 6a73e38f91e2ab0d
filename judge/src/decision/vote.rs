//! The terms in which a residual is weighed: what was measured, how large it was, and in what context.

use crate::label::labelled_enum;

/// One residual as the decision stage saw it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vote {
    /// What its rule measured, such as `jump`. A rule may measure several things.
    pub measure: &'static str,
    /// What else could have caused it.
    pub context: Context,
    /// How far over its limit it was.
    pub size: Size,
}

labelled_enum! {
    /// What can make an honest claim differ from the replay. The last that applies is taken, but a
    /// crowd goes before an effect.
    pub enum Context {
        /// Nothing is missing, and nothing was touched.
        Clear = "clear",
        /// The pawn has just passed a wall, an edge or a slope, or used an ability.
        Contact = "contact",
        /// Moves have just been lost.
        Lossy = "lossy",
        /// Another pawn or a changing body is near, which the client sees late, or it is wedged.
        Crowd = "crowd",
        /// Something that the server did to the pawn may still be on its way to the client.
        Effect = "effect",
        /// The client may just have taken a correction that cannot be replayed exactly.
        Correction = "correction",
        /// The same in a crowd, where the client replays its moves against other pawns.
        CrowdCorrection = "crowd_correction",
        /// Its packets wait for seconds, so that it sees all else late and may miss corrections.
        Delayed = "delayed",
    }
}

labelled_enum! {
    /// A residual against its rule's threshold.
    pub enum Size {
        /// Of a kind that honest play can easily give, however large it is.
        Slight = "slight",
        /// From the threshold on.
        Over = "over",
        /// From twice the threshold on.
        Double = "double",
        /// From four times the threshold on.
        Fourfold = "fourfold",
        /// From ten times the threshold on.
        Tenfold = "tenfold",
        /// Beyond a bound that holds in every context.
        Impossible = "impossible",
    }
}

impl Size {
    /// Of a residual that is this multiple of its threshold.
    pub(crate) fn of(ratio: f64) -> Self {
        match ratio {
            10.0.. => Self::Tenfold,
            4.0.. => Self::Fourfold,
            2.0.. => Self::Double,
            1.0.. => Self::Over,
            _ => Self::Slight,
        }
    }
}

impl Context {
    /// How an incident's sentence ends, if this was the worst context of its votes.
    pub(super) fn phrase(self) -> &'static str {
        match self {
            Self::Clear | Self::Contact => "with no move lost",
            Self::Lossy => "which is more than its lost moves explain",
            Self::Crowd => "which is more than the pawns and obstacles near it explain",
            Self::Effect => "which is more than the server's effects explain",
            Self::Delayed => "which is more than its link's delay explains",
            Self::Correction | Self::CrowdCorrection => {
                "which is more than the server's corrections explain"
            }
        }
    }
}
