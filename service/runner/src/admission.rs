//! Tries a batch's joins and leaves out beforehand, so that it can be refused whole.

use std::collections::HashSet;

use surefoot_formats::{Action, Event};

use crate::{EventError, Runner};

/// How many players a match may have.
#[derive(Debug, Clone, Copy)]
pub struct PlayerLimits {
    /// At one time.
    pub at_once: usize,
    /// Different ones, in the whole match.
    pub in_all: usize,
}

impl Runner {
    /// Checks that each event will find its slot as it needs it, and gives the index of the first
    /// that will not. It changes nothing, and does not look at profiles.
    pub fn check(&self, events: &[Event], limits: PlayerLimits) -> Result<(), (usize, EventError)> {
        let is_routine = |event: &Event| match event.action {
            Action::Move(..) | Action::Server(_) => self.slots.get(event.slot).is_ok(),
            Action::World(_) => true,
            _ => false,
        };
        let Some(first) = events.iter().position(|event| !is_routine(event)) else {
            return Ok(());
        };
        let (mut slots, mut newcomers) = (self.slots.bindings(), HashSet::new());
        for (index, event) in events.iter().enumerate().skip(first) {
            let checked = match &event.action {
                Action::Join { player, .. } => {
                    if self.judge.player_id(player).is_none() {
                        newcomers.insert(player);
                    }
                    let bound = slots.bind(event.slot, player, || ()).map(drop);
                    let in_all = self.judge.players_seen() + newcomers.len();
                    bound.and_then(|()| limits.check(slots.len(), in_all))
                }
                Action::Leave => slots.unbind(event.slot),
                Action::Move(..) | Action::Server(_) => slots.get(event.slot).copied(),
                Action::World(_) => Ok(()),
                _ => Err(EventError::UnknownKind),
            };
            checked.map_err(|error| (index, error))?;
        }
        Ok(())
    }
}

impl PlayerLimits {
    fn check(self, at_once: usize, in_all: usize) -> Result<(), EventError> {
        let (what, limit) = if at_once > self.at_once {
            ("players in a match at once", self.at_once)
        } else if in_all > self.in_all {
            ("different players in one match", self.in_all)
        } else {
            return Ok(());
        };
        Err(EventError::OverLimit { what, limit })
    }
}
