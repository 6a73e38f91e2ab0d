//! Judges a clip's one player, step by step.

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_formats::{Action, decode_event, parse_profile};
use surefoot_judge::{ClientMove, Incident, Judge, Judgement, PlayerId, Sight, WorldEvent};
use surefoot_runner::{Checkpoint, MatchConfig, PlayerState, Runner};
use surefoot_sim::{Body, BodyId, Level};

use crate::clip::{Clip, Step, StepKind};
use crate::{Result, unreadable};

/// Changes to other players' pawns. `None` takes one away.
pub(crate) type PawnChanges = Vec<(BodyId, Option<Body>)>;

/// The player's slot here. A clip does not say which they had at its start.
const SLOT: u32 = 0;

pub(crate) struct Solo<'a> {
    runner: Runner,
    player: &'a str,
}

impl<'a> Solo<'a> {
    /// At the clip's start.
    pub(crate) fn new(clip: &'a Clip, level: Option<Arc<Level>>) -> Result<Self> {
        let mut config = MatchConfig::new(level, clip.reports_all_effects);
        for (name, toml) in &clip.profiles {
            let profile = parse_profile(toml).map_err(unreadable)?;
            config.profiles.insert(name.clone(), Arc::new(profile));
        }
        let (start, player) = (clip.start()?, &*clip.player);
        let state = start.has_player(player).then(|| PlayerState::new(player, &clip.profile, 0.0));
        let slots = BTreeMap::from_iter(state.map(|state| (SLOT, state)));
        let mut runner =
            Runner::resume(config, Checkpoint::new(start, slots)).map_err(unreadable)?;
        // These are from before the clip.
        runner.take_findings();
        Ok(Self { runner, player })
    }

    pub(crate) fn judge(&self) -> &Judge {
        self.runner.judge()
    }

    pub(crate) fn id(&self) -> Option<PlayerId> {
        self.judge().player_id(self.player)
    }

    /// The name of the profile in use. Empty while the player is not in the match.
    pub(crate) fn profile(&self) -> &str {
        self.runner.player(SLOT).map_or("", |player| &player.state.profile)
    }

    pub(crate) fn sight(&self) -> Option<Sight<'_>> {
        self.judge().sight(self.id()?)
    }

    /// Gives the judgement, if the step is a move.
    pub(crate) fn take(&mut self, step: &Step) -> Result<Option<Judgement>> {
        self.take_altered(step, |_| {})
    }

    /// As if the client claimed nothing and the server reported nothing, so that only inputs count.
    pub(crate) fn take_unclaimed(&mut self, step: &Step) -> Result<()> {
        self.take_altered(step, |sent| (sent.location, sent.outcome) = (None, None)).map(drop)
    }

    /// The latest state of each incident that has changed since the last call.
    pub(crate) fn take_incidents(&mut self) -> impl Iterator<Item = Incident> + use<> {
        self.runner.take_findings().incidents.into_values().map(|it| it.incident)
    }

    /// The same for incident `number` alone.
    pub(crate) fn news_of(&mut self, number: u32) -> Option<Incident> {
        self.take_incidents().find(|it| it.number == number)
    }

    fn take_altered(
        &mut self,
        step: &Step,
        alter: impl FnOnce(&mut ClientMove<'_>),
    ) -> Result<Option<Judgement>> {
        let mut event = match step.kind.as_ref().ok_or_else(|| unreadable("a step is unknown"))? {
            StepKind::Event(event) => decode_event((**event).clone()).map_err(unreadable)?,
            StepKind::Freeze(seconds) => {
                self.runner.world_event(&WorldEvent::ServerStall(*seconds));
                return Ok(None);
            }
            StepKind::Pawns(json) => {
                for (id, body) in serde_json::from_str::<PawnChanges>(json).map_err(unreadable)? {
                    self.runner.world_event(&WorldEvent::AbsentPawn(id, body));
                }
                return Ok(None);
            }
        };
        event.slot = SLOT;
        if let Action::Move(sent, _) = &mut event.action {
            alter(sent);
        }
        Ok(self.runner.apply(&event).map_err(unreadable)?.judgement)
    }
}
