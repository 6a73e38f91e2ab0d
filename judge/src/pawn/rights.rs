//! What the server lets a pawn do: its present powers, and those that it has only just lost.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, State};

use crate::reach::Powers;

/// Changes within this long of each other are kept as one, in seconds, which bounds their number.
const MERGED_WITHIN: f32 = 0.25;

/// For how long after its deadline a lost power is still named as the cause of a breach, in seconds.
const REMEMBERED: f32 = 5.0;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Rights {
    /// It follows from the profile and the grants, and is kept only to save time.
    #[serde(skip)]
    present: Option<Powers>,
    /// Room for the same with what has lapsed, so that both can be lent.
    #[serde(skip)]
    widened: Powers,
    /// From the oldest.
    lapsed: Vec<Lapse>,
}

impl PartialEq for Rights {
    fn eq(&self, other: &Self) -> bool {
        self.lapsed == other.lapsed
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Lapse {
    powers: Powers,
    /// Seconds since the first change that it holds, and since the last.
    opened: f32,
    age: f32,
}

impl Rights {
    /// The grants or the settings are about to change from these.
    pub(super) fn lapse(&mut self, character: &Character, state: &State) {
        let powers = self.present.take().unwrap_or_else(|| Powers::of(character, state));
        match self.lapsed.last_mut().filter(|last| last.opened < MERGED_WITHIN) {
            Some(last) => (last.powers, last.age) = (last.powers.or(powers), 0.0),
            None => self.lapsed.push(Lapse { powers, opened: 0.0, age: 0.0 }),
        }
    }

    pub(super) fn age(&mut self, seconds: f32, patience: f32) {
        self.lapsed.retain_mut(|lapse| {
            (lapse.opened, lapse.age) = (lapse.opened + seconds, lapse.age + seconds);
            lapse.age <= patience + REMEMBERED
        });
    }

    /// With whatever the client may not know to be gone.
    #[inline(always)]
    pub(super) fn powers(
        &mut self,
        character: &Character,
        state: &State,
        patience: f32,
    ) -> &Powers {
        let present = self.present.get_or_insert_with(|| Powers::of(character, state));
        if self.lapsed.is_empty() {
            return present;
        }
        let in_flight = self.lapsed.iter().filter(|it| it.age <= patience);
        self.widened = in_flight.fold(*present, |all, it| all.or(it.powers));
        &self.widened
    }

    pub(super) fn are_in_flight(&self, patience: f32) -> bool {
        self.lapsed.last().is_some_and(|last| last.age <= patience)
    }

    pub(super) fn lost(&self) -> Option<Powers> {
        self.lapsed.iter().map(|lapse| lapse.powers).reduce(Powers::or)
    }
}
