//! Replays a stretch of a whole match, and notes what reaches the players who are accused.
//!
//! The live judge keeps nothing for this but a checkpoint now and then and the batches since, so
//! that honest play pays almost nothing for evidence.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use prost::Message;
use surefoot_formats::{Action, decode_event};
use surefoot_judge::{Checkpoint, ClientMove, Judge, PlayerId, Reason, Verdict, WorldEvent};
use surefoot_proto::v1::{self as wire, event::Kind};
use surefoot_sim::{BodyId, Bounds};

use crate::setting::Setting;
use crate::take::Take;
use crate::trimming::{Cut, trim};
use crate::{Result, unreadable};

/// A match between two batches.
pub struct Mark {
    /// The judge's state.
    pub judge: Checkpoint,
    /// Who is in it, by slot.
    pub seats: BTreeMap<u32, Seated>,
}

/// A player in a slot.
#[derive(Clone)]
pub struct Seated {
    /// Their account id.
    pub player: String,
    /// Their profile's name.
    pub profile: String,
}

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
    setting: Setting,
    judge: Judge,
    slots: BTreeMap<u32, (String, PlayerId)>,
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
    /// `batches` are the encoded `MoveBatch`es after `mark`, and the `wanted` incidents began in them.
    pub fn new(
        setting: Setting,
        mark: &Mark,
        batches: Vec<Arc<Vec<u8>>>,
        wanted: BTreeSet<(String, u32)>,
    ) -> Result<Self> {
        let profile_names: BTreeMap<_, _> =
            mark.seats.values().map(|seat| (&*seat.player, &*seat.profile)).collect();
        let judge = setting.resume_judge(mark.judge.clone(), &profile_names).map_err(unreadable)?;
        let slots = (mark.seats.iter())
            .filter_map(|(&slot, it)| {
                Some((slot, (it.player.clone(), judge.player_id(&it.player)?)))
            })
            .collect();
        let take = |player: &String| {
            let profile = profile_names.get(&**player).copied().unwrap_or_default();
            (player.clone(), Take::new(judge.checkpoint_of(player), profile))
        };
        let accused = BTreeSet::from_iter(wanted.iter().map(|(player, _)| player));
        let takes = accused.into_iter().map(take).collect();
        let (events, order, changes, cuts) = Default::default();
        let batches = batches.into();
        Ok(Self { setting, judge, slots, batches, events, order, changes, takes, wanted, cuts })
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
            let whole = take.to_clip(&self.setting, &player, number, &self.changes)?;
            self.cuts.push(trim(&whole, number, self.setting.level.clone())?);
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
        if let Some(Kind::Join(join)) = &mut sent.kind {
            if join.profile.is_empty() {
                join.profile.clone_from(&self.setting.default_profile);
            }
            let profile = self.setting.profile(&join.profile);
            let profile = profile.ok_or_else(|| unreadable("a profile is missing"))?;
            let id = self.judge.join(&join.player, profile);
            self.slots.insert(sent.slot, (join.player.clone(), id));
        }
        let (slot, action) = (sent.slot, decode_event(sent.clone()).map_err(unreadable)?.action);
        if let Action::World(change) = &action {
            self.change_world(change, sent);
            return Ok(());
        }
        let (player, id) = self.slots.get(&slot).ok_or_else(|| unreadable("a slot is empty"))?;
        if let Action::Move(sent, _) = &action
            && let Some(seconds) = self.judge.stall_ended_by(*id, sent.server_time)
        {
            self.takes.values_mut().for_each(|take| take.note_freeze(self.order, seconds));
        }
        let mut take = self.takes.get_mut(player);
        take.iter_mut().for_each(|take| take.look_before(&self.judge, *id));

        let (mut verdict, mut base) = (None, None);
        match &action {
            Action::Move(sent, custom) => {
                let judge = |sent: &ClientMove<'_>| self.judge.judge_move(*id, sent);
                verdict = Some(Action::with_custom(sent, custom, judge).verdict);
                base = sent.base;
            }
            Action::Server(event) => self.judge.server_event(*id, event),
            Action::Leave => self.judge.leave(*id),
            _ => {}
        }
        let Some(take) = take else { return Ok(()) };
        take.note_pawns(self.order, &self.judge, *id, base)?;
        take.note_event(self.order, sent, verdict);
        if let Some(
            Verdict::Violation(_)
            | Verdict::Unverified(Reason::RuleNotOn | Reason::EffectsUnreported),
        ) = verdict
        {
            let found = self.judge.take_findings().incidents;
            found
                .iter()
                .filter(|it| it.player == *player)
                .for_each(|it| take.note_breach(it.number));
        }
        Ok(())
    }

    fn change_world(&mut self, change: &WorldEvent, event: wire::Event) {
        let id = match *change {
            WorldEvent::PlaceBody(id, _) | WorldEvent::RemoveBody(id) => Some(id),
            _ => None,
        };
        let level = self.setting.level.as_deref();
        let bounds = |judge: &Judge| judge.bodies().bounds_of(level?, id?);
        self.judge.take_warnings();
        let before = bounds(&self.judge);
        self.judge.world_event(change);
        // A body that cannot be placed changes how everybody is judged.
        let is_local = self.judge.take_warnings().is_empty();
        let body = id.filter(|_| is_local).map(|id| (id, [before, bounds(&self.judge)]));
        self.changes.push(Change { order: self.order, event, body });
    }
}
