//! Which player is in which slot.

use std::collections::{BTreeMap, HashMap};

use crate::EventError;

/// A slot holds one player, and a player holds one slot. `T` is what is kept of each.
#[derive(Debug)]
pub struct Slots<T> {
    bound: BTreeMap<u32, (String, T)>,
    by_player: HashMap<String, u32>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { bound: BTreeMap::new(), by_player: HashMap::new() }
    }
}

impl<T> Slots<T> {
    /// Binds `slot` to `player` with the value that `new` gives. If it is theirs already, it keeps
    /// the value that it has.
    pub fn bind(
        &mut self,
        slot: u32,
        player: &str,
        new: impl FnOnce() -> T,
    ) -> Result<&mut T, EventError> {
        self.check_binding(slot, player)?;
        let (_, value) = self.bound.entry(slot).or_insert_with(|| {
            self.by_player.insert(player.to_owned(), slot);
            (player.to_owned(), new())
        });
        Ok(value)
    }

    /// Frees a slot.
    pub fn unbind(&mut self, slot: u32) -> Result<T, EventError> {
        let (player, value) = self.bound.remove(&slot).ok_or(EventError::UnboundSlot(slot))?;
        self.by_player.remove(&player);
        Ok(value)
    }

    /// What is kept of the player in a slot.
    pub fn get(&self, slot: u32) -> Result<&T, EventError> {
        self.bound.get(&slot).map(|(_, value)| value).ok_or(EventError::UnboundSlot(slot))
    }

    /// The slot that a player holds.
    pub fn slot_of(&self, player: &str) -> Option<u32> {
        self.by_player.get(player).copied()
    }

    pub(crate) fn check_binding(&self, slot: u32, player: &str) -> Result<(), EventError> {
        match (self.bound.get(&slot), self.slot_of(player)) {
            (Some((other, _)), _) if other != player => {
                Err(EventError::SlotTaken(slot, other.clone()))
            }
            (None, Some(other)) => Err(EventError::InAnotherSlot(player.to_owned(), other)),
            _ => Ok(()),
        }
    }

    pub(crate) fn get_mut(&mut self, slot: u32) -> Result<&mut T, EventError> {
        self.bound.get_mut(&slot).map(|(_, value)| value).ok_or(EventError::UnboundSlot(slot))
    }

    pub(crate) fn of_player(&mut self, player: &str) -> Option<&mut T> {
        self.get_mut(self.slot_of(player)?).ok()
    }

    pub(crate) fn len(&self) -> usize {
        self.bound.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        self.bound.iter().map(|(&slot, (_, value))| (slot, value))
    }

    /// A copy of the bindings alone.
    pub(crate) fn bindings(&self) -> Slots<()> {
        let bound = self.bound.iter().map(|(&slot, (player, _))| (slot, (player.clone(), ())));
        Slots { bound: bound.collect(), by_player: self.by_player.clone() }
    }
}
