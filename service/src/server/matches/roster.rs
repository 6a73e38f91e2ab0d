//! Which player is in which slot.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use surefoot_formats::{Action, Event};
use surefoot_judge::PlayerId;

use super::dossier::Dossier;
use super::tally::SheetId;
use crate::server::error::Refusal;
use crate::server::limits;

/// A player who is in the match now.
pub(super) struct Seat {
    pub(super) id: PlayerId,
    pub(super) sheet: SheetId,
    pub(super) occupant: Occupant,
}

/// The part of a seat that a checkpoint keeps.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Occupant {
    pub(super) player: String,
    /// The profile's name, which the match has pinned.
    pub(super) profile: String,
    /// When the player's latest move was, in seconds since the match's start.
    pub(super) elapsed: f64,
    /// When their latest desync was, likewise.
    pub(super) last_desync: f64,
    #[serde(flatten)]
    pub(super) dossier: Dossier,
}

#[derive(Default)]
pub(super) struct Roster {
    pub(super) seats: BTreeMap<u32, Seat>,
    /// How many different players have ever joined.
    pub(super) players_seen: usize,
}

impl Roster {
    pub(super) fn occupant_mut(&mut self, player: &str) -> Option<&mut Occupant> {
        self.seats.values_mut().map(|seat| &mut seat.occupant).find(|it| it.player == player)
    }

    /// Checks that each event's slot will be bound when its turn comes. Changes nothing.
    pub(super) fn check(
        &self,
        events: &[Event],
        has_played: impl Fn(&str) -> bool,
    ) -> Result<(), Refusal> {
        let is_routine = |event: &Event| match event.action {
            Action::Move(..) | Action::Server(_) => self.seats.contains_key(&event.slot),
            Action::World(_) => true,
            _ => false,
        };
        let Some(first) = events.iter().position(|event| !is_routine(event)) else {
            return Ok(());
        };
        let mut rehearsal = Rehearsal::of(self);
        events.iter().enumerate().skip(first).try_for_each(|(index, event)| {
            rehearsal.step(event, &has_played).map_err(|refusal| refusal.in_event(index))
        })
    }
}

/// A copy of the bindings, on which a batch's joins and leaves are tried out.
struct Rehearsal<'a> {
    player_in: HashMap<u32, &'a str>,
    slot_of: HashMap<&'a str, u32>,
    newcomers: HashSet<&'a str>,
    players_seen: usize,
}

impl<'a> Rehearsal<'a> {
    fn of(roster: &'a Roster) -> Self {
        let bindings = roster.seats.iter().map(|(&slot, seat)| (slot, &*seat.occupant.player));
        Self {
            player_in: bindings.clone().collect(),
            slot_of: bindings.map(|(slot, player)| (player, slot)).collect(),
            newcomers: HashSet::new(),
            players_seen: roster.players_seen,
        }
    }

    fn step(&mut self, event: &'a Event, has_played: impl Fn(&str) -> bool) -> Result<(), Refusal> {
        let slot = event.slot;
        match (&event.action, self.player_in.get(&slot).copied()) {
            (Action::Join { player, .. }, None) => self.seat(slot, player, has_played(player)),
            (Action::Join { player, .. }, Some(seated)) if player == seated => Ok(()),
            (Action::Join { .. }, Some(seated)) => Err(Refusal::invalid(
                "slot",
                format_args!("slot {slot} is bound to {seated:?}; send a leave for it first"),
            )),
            (Action::Leave, Some(seated)) => {
                self.player_in.remove(&slot);
                self.slot_of.remove(seated);
                Ok(())
            }
            (Action::World(_), _) | (_, Some(_)) => Ok(()),
            (_, None) => Err(Refusal::invalid(
                "slot",
                format_args!("no player is bound to slot {slot}; send a join for it first"),
            )),
        }
    }

    fn seat(&mut self, slot: u32, player: &'a str, has_played: bool) -> Result<(), Refusal> {
        if let Some(other) = self.slot_of.insert(player, slot) {
            let problem = format!("{player:?} is in slot {other}; send a leave for that first");
            return Err(Refusal::invalid("join.player", problem));
        }
        self.player_in.insert(slot, player);
        if !has_played {
            self.newcomers.insert(player);
        }
        if self.player_in.len() > limits::SLOTS {
            Err(Refusal::over_limit("players in a match at once", limits::SLOTS))
        } else if self.players_seen + self.newcomers.len() > limits::PLAYERS {
            Err(Refusal::over_limit("different players in one match", limits::PLAYERS))
        } else {
            Ok(())
        }
    }
}
