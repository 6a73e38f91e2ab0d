//! What a rule finds.

use crate::Rule;
use crate::overdraft::Origin;

/// A rule broken by one move.
#[derive(Debug, Clone)]
pub(crate) struct Breach {
    pub(crate) rule: Rule,
    pub(crate) origin: Origin,
    pub(crate) measured: f64,
    pub(crate) limit: f64,
    pub(crate) unit: &'static str,
    pub(crate) summary: String,
    /// Whether something that a server can do to a pawn would look the same.
    pub(crate) effect_could_explain: bool,
    /// Whether it is one of speed or height in a custom mode, and not one of rights or surfaces.
    pub(crate) outruns_envelope: bool,
    /// Whether the mode itself is the offence. The replay may have followed the client into it, so
    /// the advantage is the whole way gone.
    pub(crate) is_in_false_mode: bool,
    /// What it was worth in `unit`, where the distance from the replay does not say.
    pub(crate) worth: Option<Worth>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Worth {
    pub(crate) attempted: f64,
    /// `None` leaves it to the server's outcomes.
    pub(crate) gained: Option<f64>,
}

impl Breach {
    /// `figures` are what was measured, the limit, and the unit of both.
    #[cold]
    pub(crate) fn new(
        rule: Rule,
        origin: Origin,
        figures: (f64, f64, &'static str),
        summary: String,
    ) -> Self {
        let (measured, limit, unit) = figures;
        Self {
            rule,
            origin,
            measured,
            limit,
            unit,
            summary,
            effect_could_explain: true,
            outruns_envelope: false,
            is_in_false_mode: false,
            worth: None,
        }
    }

    /// Nothing that a server does could look like this.
    pub(crate) fn beyond_effects(self) -> Self {
        Self { effect_could_explain: false, ..self }
    }

    pub(crate) fn in_false_mode(self) -> Self {
        Self { is_in_false_mode: true, ..self }
    }

    pub(crate) fn worth(self, attempted: f64, gained: Option<f64>) -> Self {
        Self { worth: Some(Worth { attempted, gained }), ..self }
    }
}
