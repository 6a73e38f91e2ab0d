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
pub(crate) type SavedPlayer = (Record, Option<Box<Tracking>>);

#[derive(Debug, Default)]
pub(crate) struct Players {
    /// By id. `None` for who has left.
    all: Vec<Option<Box<Player>>>,
    ids: HashMap<String, PlayerId>,
    /// In rising order.
    present: Vec<PlayerId>,
    /// Those whose record may have news since the last report, in rising order.
    unreported: Vec<PlayerId>,
    /// All that is kept of those who have left. For the others it is out of date.
    saved: SavedPlayers,
}

impl Players {
    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn id_of(&self, name: &str) -> Option<PlayerId> {
        self.ids.get(name).copied()
    }

    pub(crate) fn session(&self, id: PlayerId) -> Option<&Session> {
        self.all.get(id.0)?.as_ref()?.session.as_deref()
    }

    pub(crate) fn present(&self) -> &[PlayerId] {
        &self.present
    }

    pub(crate) fn add(&mut self, player: Player) -> PlayerId {
        let id = PlayerId(self.all.len());
        self.ids.insert(player.record.name.clone(), id);
        self.saved.push((player.record, None));
        self.all.push(None);
        if let Some(session) = player.session {
            self.enter(id, *session);
        }
        id
    }

    /// Lets in a player who is not present.
    pub(crate) fn enter(&mut self, id: PlayerId, session: Session) {
        let record = self.saved.get(id).0.clone();
        self.all[id.0] = Some(Box::new(Player { record, session: Some(Box::new(session)) }));
        insert_sorted(&mut self.present, id);
        insert_sorted(&mut self.unreported, id);
    }

    /// Closes their findings into `out`.
    pub(crate) fn leave(&mut self, id: PlayerId, out: &mut Findings) {
        let Some(mut player) = self.all.get_mut(id.0).and_then(Option::take) else { return };
        self.present.retain(|&other| other != id);
        self.unreported.retain(|&other| other != id);
        player.record.close(out);
        self.saved.set(id, (player.record, None));
    }

    /// A player who is in the match, to be changed.
    pub(crate) fn open(&mut self, id: PlayerId) -> Option<(&mut Session, &mut Record)> {
        let Player { record, session } = self.all.get_mut(id.0)?.as_deref_mut()?;
        insert_sorted(&mut self.unreported, id);
        Some((session.as_deref_mut()?, record))
    }

    pub(crate) fn for_each_session(&mut self, mut act: impl FnMut(&mut Session)) {
        for id in &self.present {
            if let Some(session) = self.all[id.0].as_mut().and_then(|it| it.session.as_mut()) {
                act(session);
            }
        }
    }

    pub(crate) fn close_records(&mut self, out: &mut Findings) {
        for id in &self.present {
            self.all[id.0].iter_mut().for_each(|player| player.record.close(out));
        }
    }

    /// Hands out the open incidents that have changed.
    pub(crate) fn report(&mut self, out: &mut Findings) {
        for id in self.unreported.drain(..) {
            self.all[id.0].iter_mut().for_each(|player| player.record.report(out));
        }
    }

    pub(crate) fn save(&self) -> SavedPlayers {
        let mut saved = self.saved.clone();
        for &id in &self.present {
            saved.set(id, self.save_one(id));
        }
        saved
    }

    pub(crate) fn save_one(&self, id: PlayerId) -> SavedPlayer {
        match self.all[id.0].as_deref().map(Player::saved) {
            Some((record, tracking)) => (record, tracking.map(Box::new)),
            None => self.saved.get(id).clone(),
        }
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

    fn get(&self, id: PlayerId) -> &SavedPlayer {
        &self.0[id.0 / PAGE][id.0 % PAGE]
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
