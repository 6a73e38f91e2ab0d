//! Corrections that may still be on their way to a client, each replayed as the client would.
//!
//! While the server only runs the client's moves, every correction leads to where its own pawn is.
//! So an anchor is kept only from just before it does something else: an effect, a forced update, or
//! a move that it cuts short.

use serde::{Deserialize, Serialize};
use surefoot_sim::{DVec3, State};

/// Each costs a step in every move.
const MOST_ANCHORS: usize = 4;

/// The engine sends corrections about this far apart, in seconds.
const SPACING: f32 = 0.1;

/// From the oldest.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Anchors(Vec<Anchor>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Anchor {
    state: State,
    /// In seconds.
    age: f32,
    /// Whether the server has adopted a claim since. Its pawn is then wherever the client is, so
    /// no claim shows that a later correction has arrived.
    #[serde(default)]
    is_overtaken: bool,
}

impl Anchors {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the server could have sent another correction since the last.
    pub(super) fn is_due(&self) -> bool {
        self.0.last().is_none_or(|last| last.age >= SPACING)
    }

    pub(super) fn push(&mut self, state: State) {
        // The one that leads to nearly the same place is the least missed.
        if let Some((place, _)) =
            self.nearest(state.location).filter(|_| self.0.len() == MOST_ANCHORS)
        {
            self.0.remove(place);
        }
        self.0.push(Anchor { state, age: 0.0, is_overtaken: false });
    }

    /// Lets `seconds` pass. A correction has arrived, or never will, once it is `lifetime` old.
    pub(super) fn age(&mut self, seconds: f32, lifetime: f32) {
        self.0.retain_mut(|anchor| {
            anchor.age += seconds;
            anchor.age <= lifetime
        });
    }

    pub(super) fn states(&mut self) -> impl Iterator<Item = &mut State> {
        self.0.iter_mut().map(|anchor| &mut anchor.state)
    }

    /// The one nearest to `location`, with its place among them.
    pub(super) fn nearest(&self, location: DVec3) -> Option<(usize, &State)> {
        let distance = |state: &State| state.location.distance_squared(location);
        let states = self.0.iter().map(|anchor| &anchor.state).enumerate();
        states.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))
    }

    /// The distance from `location` to the furthest, in cm.
    pub(super) fn range_from(&self, location: DVec3) -> f64 {
        self.0.iter().map(|it| it.state.location.distance(location)).fold(0.0, f64::max)
    }

    pub(super) fn note_adoption(&mut self) {
        self.0.iter_mut().for_each(|anchor| anchor.is_overtaken = true);
    }

    /// The client has taken the correction in this place, and ignores those before it from now on.
    /// The overtaken ones stay.
    pub(super) fn drop_before(&mut self, place: usize) {
        self.0.extract_if(..place, |anchor| !anchor.is_overtaken).for_each(drop);
    }

    /// The same for one that leads to the server's track.
    pub(super) fn drop_earlier(&mut self) {
        self.drop_before(self.0.len());
    }
}
