//! Replays a stretch of a whole match, and notes what reaches the players who are accused.
//!
//! The live judge keeps nothing for this but a checkpoint now and then and the batches since, so
//! that honest play pays almost nothing for evidence.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use prost::Message;
use surefoot_formats::{Action, Event, decode_event};
use surefoot_judge::WorldEvent;
use surefoot_proto::v1::{self as wire, event::Kind};
use surefoot_runner::{Checkpoint, MatchConfig, Runner};
use surefoot_sim::{BodyId, Bounds};

use crate::take::Take;
use crate::trimming::{Cut, trim};
use crate::{Result, unreadable};

/// Something that happened to the world, which a clip keeps if it could matter to its player.
pub(crate) struct Change {
    /// Counts the stretch's events.
    pub(crate) order: usize,
    pub(crate) event: wire::Event,
    /// The body and its bounds before and after. `None` if the change concerns everybody.
    pub(crate) body: Option<(BodyId, [Option<Bounds>; 2])>,
}

/// Work in progress on the clips of one stretch. It goes on in small steps, so that it can share a
/// thread with live matches.
pub struct Extraction {
    runner: Runner,
    batches: VecDeque<Arc<Vec<u8>>>,
    events: std::vec::IntoIter<wire::Event>,
    order: usize,
    changes: Vec<Change>,
    takes: BTreeMap<String, Take>,
    /// The incidents that have no clip yet, by player and number.
    wanted: BTreeSet<(String, u32)>,
    cuts: Vec<Cut>,
}

impl Extraction {
    /// `batches` are the encoded `MoveBatch`es after `start`, and the `wanted` incidents began in them.
    pub fn new(
        config: MatchConfig,
        start: &Checkpoint,
        batches: Vec<Arc<Vec<u8>>>,
        wanted: BTreeSet<(String, u32)>,
    ) -> Result<Self> {
        let runner = Runner::resume(config, start.clone()).map_err(unreadable)?;
        let take = |player: &String| {
            let state = start.slots.values().find(|it| it.name == *player);
            let profile = state.map_or("", |it| &it.profile);
            (player.clone(), Take::new(runner.judge().checkpoint_of(player), profile))
        };
        let accused = BTreeSet::from_iter(wanted.iter().map(|(player, _)| player));
        let takes = accused.into_iter().map(take).collect();
        let (events, order, changes, cuts) = Default::default();
        let batches = batches.into();
        Ok(Self { runner, batches, events, order, changes, takes, wanted, cuts })
    }

    /// Replays one event, or cuts one clip. Says whether there is more to do.
    pub fn advance(&mut self) -> Result<bool> {
        if let Some(event) = self.events.next() {
            self.order += 1;
            self.apply(event)?;
        } else if let Some(batch) = self.batches.pop_front() {
            self.events =
                wire::MoveBatch::decode(&batch[..]).map_err(unreadable)?.events.into_iter();
        } else if let Some((player, number)) = self.wanted.pop_first() {
            let take = self.takes.get(&player).ok_or_else(|| unreadable("a player has no take"))?;
            let whole = take.to_clip(self.runner.config(), &player, number, &self.changes)?;
            self.cuts.push(trim(&whole, number, self.runner.config().level.clone())?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The clips that have been cut.
    pub fn finish(self) -> Vec<Cut> {
        self.cuts
    }

    fn apply(&mut self, mut sent: wire::Event) -> Result<()> {
        // A clip does not have the match's default profile.
        if let Some(Kind::Join(join)) = &mut sent.kind
            && join.profile.is_empty()
        {
            join.profile.clone_from(&self.runner.config().default_profile);
        }
        let event = decode_event(sent.clone()).map_err(unreadable)?;
        let name = match &event.action {
            Action::World(change) => {
                self.change_world(change, sent);
                return Ok(());
            }
            Action::Join { player, .. } => player,
            _ => &self.runner.player(event.slot).map_err(unreadable)?.state.name,
        };
        let accused = self.takes.contains_key(name).then(|| name.clone());
        self.note_stall(&event);

        let judge = self.runner.judge();
        let mut take = accused.and_then(|name| Some((self.takes.get_mut(&name)?, name)));
        if let Some((take, name)) = &mut take {
            take.look_before(judge, judge.player_id(name));
        }
        let judgement = self.runner.apply(&event).map_err(unreadable)?.judgement;
        let incidents = self.runner.take_findings().incidents;

        let Some((take, name)) = take else { return Ok(()) };
        let judge = self.runner.judge();
        let base = if let Action::Move(sent, _) = &event.action { sent.base } else { None };
        if let Some(id) = judge.player_id(&name) {
            take.note_pawns(self.order, judge, id, base)?;
        }
        take.note_event(self.order, sent, judgement.map(|it| it.verdict));
        if judgement.is_some() {
            let own = incidents.into_keys().filter(|(player, _)| *player == name);
            own.for_each(|(_, number)| take.note_breach(number));
        }
        Ok(())
    }

    /// Anybody's move can show that the server froze, which concerns all of the accused.
    fn note_stall(&mut self, event: &Event) {
        if let (Action::Move(sent, _), Ok(player)) = (&event.action, self.runner.player(event.slot))
            && let Some(seconds) = self.runner.judge().stall_ended_by(player.id, sent.server_time)
        {
            self.takes.values_mut().for_each(|take| take.note_freeze(self.order, seconds));
        }
    }

    fn change_world(&mut self, change: &WorldEvent, event: wire::Event) {
        let id = match *change {
            WorldEvent::PlaceBody(id, _) | WorldEvent::RemoveBody(id) => Some(id),
            _ => None,
        };
        let bounds = |runner: &Runner| {
            runner.judge().bodies().bounds_of(runner.config().level.as_ref()?, id?)
        };
        self.runner.take_warnings();
        let before = bounds(&self.runner);
        self.runner.world_event(change);
        // A body that cannot be placed changes how everybody is judged.
        let is_local = self.runner.take_warnings().is_empty();
        let body = id.filter(|_| is_local).map(|id| (id, [before, bounds(&self.runner)]));
        self.changes.push(Change { order: self.order, event, body });
    }
}
