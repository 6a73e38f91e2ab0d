//! What a rule measures.

use crate::Rule;
use crate::cusum::Origin;
use crate::decision::{Context, Size, Vote};

/// Something in a move that is over a limit. Whether it counts is for the decision stage to say.
#[derive(Debug, Clone)]
pub(crate) struct Residual {
    pub(crate) rule: Rule,
    /// The name of its row of weights. It is the rule's unless that measures several things.
    pub(crate) measure: &'static str,
    pub(crate) size: Size,
    /// The worst since its origin, as far back as a correction can show.
    pub(crate) context: Context,
    /// If the server's pawn has not gone along with the claim, so that it gained nothing: the seconds
    /// that the correction may take to show.
    pub(crate) undone_in: Option<f32>,
    /// Whether an edge that the game has a little otherwise would give it again at the same place.
    pub(crate) is_at_edge: bool,
    /// The seconds since the start of a free fall that holds all of it, if a pawn, an effect or a
    /// correction may have begun that. However far it goes, it is one event.
    pub(crate) one_arc: Option<f32>,
    pub(crate) origin: Origin,
    pub(crate) measured: f64,
    pub(crate) limit: f64,
    pub(crate) unit: &'static str,
    pub(crate) summary: String,
    /// Whether something that a server can do to a pawn would look the same.
    pub(crate) effect_could_explain: bool,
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

impl Residual {
    /// `figures` are what was measured, the limit, and the unit of both.
    #[cold]
    pub(crate) fn new(
        rule: Rule,
        size: Size,
        origin: Origin,
        figures: (f64, f64, &'static str),
        summary: String,
    ) -> Self {
        let (measured, limit, unit) = figures;
        Self {
            rule,
            measure: rule.label(),
            size,
            context: Context::Clear,
            undone_in: None,
            is_at_edge: false,
            one_arc: None,
            origin,
            measured,
            limit,
            unit,
            summary,
            effect_could_explain: true,
            is_in_false_mode: false,
            worth: None,
        }
    }

    pub(crate) fn vote(&self) -> Vote {
        Vote { measure: self.measure, context: self.context, size: self.size }
    }

    pub(crate) fn of_measure(self, measure: &'static str) -> Self {
        Self { measure, ..self }
    }

    pub(crate) fn at_edge(self, is_at_edge: bool) -> Self {
        Self { is_at_edge, ..self }
    }

    /// Nothing that a server does could look like this.
    pub(crate) fn beyond_effects(self) -> Self {
        Self { effect_could_explain: false, ..self }
    }

    pub(crate) fn in_false_mode(self) -> Self {
        Self { is_in_false_mode: true, ..self }
    }

    /// Gives it to the rule of the false mode that it was gained in.
    pub(crate) fn blame_mode(&mut self, rule: Rule, summary: String) {
        (self.rule, self.summary, self.is_in_false_mode, self.worth) = (rule, summary, true, None);
    }

    pub(crate) fn worth(self, attempted: f64, gained: Option<f64>) -> Self {
        Self { worth: Some(Worth { attempted, gained }), ..self }
    }
}
