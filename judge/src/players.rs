//! Everybody who has been in a match, kept so that routine work visits only those who are in it.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use crate::player::{Player, Session, Tracking};
use crate::record::Record;
use crate::{Findings, PlayerId};

/// Entries in a page of [`SavedPlayers`]. A change copies the pointers of one page.
const PAGE: usize = 64;

/// One player's part of a checkpoint. Who has left has no tracking.
pub(crate) type SavedPlayer = (Record, Option<Tracking>);

#[derive(Debug, Default)]
pub(crate) struct Players {
    /// By id.
    all: Vec<Player>,
    ids: HashMap<String, PlayerId>,
    /// In rising order.
    present: Vec<PlayerId>,
    /// Those whose record may have news since the last report, in rising order.
    unreported: Vec<PlayerId>,
    /// Up to date for those who have left.
    saved: SavedPlayers,
}

impl Players {
    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn id_of(&self, name: &str) -> Option<PlayerId> {
        self.ids.get(name).copied()
    }

    pub(crate) fn get(&self, id: PlayerId) -> Option<&Player> {
        self.all.get(id.0)
    }

    pub(crate) fn session(&self, id: PlayerId) -> Option<&Session> {
        self.get(id)?.session.as_deref()
    }

    pub(crate) fn present(&self) -> &[PlayerId] {
        &self.present
    }

    pub(crate) fn add(&mut self, player: Player) -> PlayerId {
        let id = PlayerId(self.all.len());
        self.ids.insert(player.record.name.clone(), id);
        self.saved.push((player.record.clone(), None));
        if player.session.is_some() {
            self.present.push(id);
            self.unreported.push(id);
        }
        self.all.push(player);
        id
    }

    pub(crate) fn enter(&mut self, id: PlayerId, session: Session) {
        self.all[id.0].session = Some(Box::new(session));
        insert_sorted(&mut self.present, id);
    }

    /// Closes their findings into `out`.
    pub(crate) fn leave(&mut self, id: PlayerId, out: &mut Findings) {
        let Ok(place) = self.present.binary_search(&id) else { return };
        self.present.remove(place);
        let player = &mut self.all[id.0];
        player.session = None;
        player.record.close(out);
        self.saved.set(id, player.saved());
    }

    /// A player who is in the match, to be changed.
    pub(crate) fn open(&mut self, id: PlayerId) -> Option<(&mut Session, &mut Record)> {
        let Player { record, session } = self.all.get_mut(id.0)?;
        let session = session.as_deref_mut()?;
        insert_sorted(&mut self.unreported, id);
        Some((session, record))
    }

    pub(crate) fn for_each_session(&mut self, mut act: impl FnMut(&mut Session)) {
        for id in &self.present {
            self.all[id.0].session.as_deref_mut().into_iter().for_each(&mut act);
        }
    }

    pub(crate) fn close_records(&mut self, out: &mut Findings) {
        for id in &self.present {
            self.all[id.0].record.close(out);
        }
    }

    /// Hands out the open incidents that have changed.
    pub(crate) fn report(&mut self, out: &mut Findings) {
        for id in self.unreported.drain(..) {
            self.all[id.0].record.report(out);
        }
    }

    pub(crate) fn save(&self) -> SavedPlayers {
        let mut saved = self.saved.clone();
        for &id in &self.present {
            saved.set(id, self.all[id.0].saved());
        }
        saved
    }
}

fn insert_sorted(ids: &mut Vec<PlayerId>, id: PlayerId) {
    if let Err(place) = ids.binary_search(&id) {
        ids.insert(place, id);
    }
}

/// A checkpoint's players by id, stored as a plain list. In memory it has pages that checkpoints
/// share, so that taking one copies nobody who has left.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(from = "Vec<SavedPlayer>")]
pub(crate) struct SavedPlayers(Vec<Arc<Vec<Arc<SavedPlayer>>>>);

impl SavedPlayers {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &SavedPlayer> {
        self.0.iter().flat_map(|page| page.iter().map(Arc::as_ref))
    }

    fn push(&mut self, player: SavedPlayer) {
        match self.0.last_mut().filter(|page| page.len() < PAGE) {
            Some(page) => Arc::make_mut(page).push(Arc::new(player)),
            None => self.0.push(Arc::new(vec![Arc::new(player)])),
        }
    }

    fn set(&mut self, id: PlayerId, player: SavedPlayer) {
        Arc::make_mut(&mut self.0[id.0 / PAGE])[id.0 % PAGE] = Arc::new(player);
    }
}

impl From<Vec<SavedPlayer>> for SavedPlayers {
    fn from(players: Vec<SavedPlayer>) -> Self {
        let mut saved = Self::default();
        players.into_iter().for_each(|player| saved.push(player));
        saved
    }
}

impl Serialize for SavedPlayers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
