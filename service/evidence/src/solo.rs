//! Judges a clip's one player, step by step.

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_formats::{Action, decode_event, parse_profile};
use surefoot_judge::{
    ClientMove, Incident, Judge, Judgement, PlayerId, Profile, Sight, WorldEvent,
};
use surefoot_sim::{Body, BodyId, Level};

use crate::clip::{Clip, Happening, Step};
use crate::setting::effects;
use crate::{Result, unreadable};

/// Changes to other players' pawns. `None` takes one away.
pub(crate) type PawnChanges = Vec<(BodyId, Option<Body>)>;

pub(crate) struct Solo<'a> {
    pub(crate) judge: Judge,
    player: &'a str,
    profiles: BTreeMap<&'a str, Arc<Profile>>,
    /// The name of the one in use.
    pub(crate) profile: String,
}

impl<'a> Solo<'a> {
    /// At the clip's start.
    pub(crate) fn new(clip: &'a Clip, level: Option<Arc<Level>>) -> Result<Self> {
        let read = |(name, toml): (&'a String, &String)| {
            Ok((&**name, Arc::new(parse_profile(toml).map_err(unreadable)?)))
        };
        let profiles: BTreeMap<_, _> = clip.profiles.iter().map(read).collect::<Result<_>>()?;
        let start = serde_json::from_str(&clip.start).map_err(unreadable)?;
        let profile_of = |_: &str| profiles.get(&*clip.profile).cloned();
        let judge = Judge::resume(level, effects(clip.reports_all_effects), start, profile_of);
        let (player, profile) = (&clip.player, clip.profile.clone());
        Ok(Self { judge: judge.map_err(unreadable)?, player, profiles, profile })
    }

    pub(crate) fn id(&self) -> Option<PlayerId> {
        self.judge.player_id(self.player)
    }

    pub(crate) fn sight(&self) -> Option<Sight<'_>> {
        self.judge.sight(self.id()?)
    }

    /// Gives the judgement, if the step is a move.
    pub(crate) fn take(&mut self, step: &Step) -> Result<Option<Judgement>> {
        self.take_altered(step, |_| {})
    }

    /// As if the client claimed nothing and the server reported nothing, so that only inputs count.
    pub(crate) fn take_unclaimed(&mut self, step: &Step) -> Result<()> {
        self.take_altered(step, |sent| (sent.location, sent.outcome) = (None, None)).map(drop)
    }

    /// The latest state of incident `number`, if that has changed since the last call.
    pub(crate) fn news_of(&mut self, number: u32) -> Option<Incident> {
        self.judge.take_findings().incidents.into_iter().rfind(|it| it.number == number)
    }

    fn take_altered(
        &mut self,
        step: &Step,
        alter: impl FnOnce(&mut ClientMove<'_>),
    ) -> Result<Option<Judgement>> {
        let event = match step.happening.as_ref().ok_or_else(|| unreadable("a step is unknown"))? {
            Happening::Event(event) => decode_event((**event).clone()).map_err(unreadable)?,
            Happening::Freeze(seconds) => {
                self.judge.world_event(&WorldEvent::ServerStall(*seconds));
                return Ok(None);
            }
            Happening::Pawns(json) => {
                for (id, body) in serde_json::from_str::<PawnChanges>(json).map_err(unreadable)? {
                    self.judge.world_event(&WorldEvent::AbsentPawn(id, body));
                }
                return Ok(None);
            }
        };
        match (event.action, self.id()) {
            (Action::Move(mut sent, custom), Some(id)) => {
                alter(&mut sent);
                let judge = |sent: &ClientMove<'_>| self.judge.judge_move(id, sent);
                return Ok(Some(Action::with_custom(&sent, &custom, judge)));
            }
            (Action::Server(event), Some(id)) => self.judge.server_event(id, &event),
            (Action::Leave, Some(id)) => self.judge.leave(id),
            (Action::World(event), _) => self.judge.world_event(&event),
            (Action::Join { profile: Some(name), .. }, _) => {
                let profile = self.profiles.get(&*name).ok_or_else(|| unreadable("no profile"))?;
                self.judge.join(self.player, Arc::clone(profile));
                self.profile = name;
            }
            _ => return Err(unreadable("an event comes before its player has joined")),
        }
        Ok(None)
    }
}
