//! One match's way through its judge.

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_formats::{Action, Event};
use surefoot_judge::{
    ClientMove, Findings, Judge, Judgement, PlayerId, Profile, ServerEvent, WorldEvent,
};

use crate::{EventError, MatchClock, MatchConfig, PlayerState, Slots, TimedEpisode, TimedFindings};

/// Runs one match. The same events give the same verdicts, findings and times, however they are
/// split into batches and whenever the findings are taken.
#[derive(Debug)]
pub struct Runner {
    pub(crate) config: MatchConfig,
    pub(crate) judge: Judge,
    pub(crate) clock: MatchClock,
    pub(crate) slots: Slots<Player>,
    pub(crate) findings: TimedFindings,
}

/// A player who is in the match.
#[derive(Debug)]
#[non_exhaustive]
pub struct Player {
    /// It stays theirs if they leave and return.
    pub id: PlayerId,
    /// Their name, profile and times.
    pub state: PlayerState,
}

/// What became of an event.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Applied {
    /// Its match time. A leave and a world event have the latest so far.
    pub time: f64,
    /// If it was a move.
    pub judgement: Option<Judgement>,
}

impl Runner {
    /// At the match's start.
    pub fn new(config: MatchConfig) -> Self {
        let judge = Judge::new(config.level.clone(), config.effects);
        let (clock, slots, findings) = Default::default();
        Self { config, judge, clock, slots, findings }
    }

    /// What the match is played with.
    pub fn config(&self) -> &MatchConfig {
        &self.config
    }

    /// The profiles that later joins may name. One that a player has must stay as it is.
    pub fn profiles_mut(&mut self) -> &mut BTreeMap<String, Arc<Profile>> {
        &mut self.config.profiles
    }

    /// To look at. Only events change it.
    pub fn judge(&self) -> &Judge {
        &self.judge
    }

    /// Who is in a slot.
    pub fn player(&self, slot: u32) -> Result<&Player, EventError> {
        self.slots.get(slot)
    }

    /// How many players are in the match.
    pub fn players(&self) -> usize {
        self.slots.len()
    }

    /// The furthest match time of any event.
    pub fn now(&self) -> f64 {
        self.clock.latest()
    }

    /// Takes the match's next event.
    pub fn apply(&mut self, event: &Event) -> Result<Applied, EventError> {
        let &Event { slot, server_time, ref action, .. } = event;
        let time = match action {
            Action::Move(bare, custom) => {
                let judge = |whole: &ClientMove<'_>| self.judge_move(slot, whole);
                let (judgement, time) = Action::with_custom(bare, custom, judge)?;
                return Ok(Applied { time, judgement: Some(judgement) });
            }
            Action::Join { player, profile } => {
                self.join(slot, player, profile.as_deref(), server_time)?
            }
            Action::Server(event) => self.server_event(slot, event, server_time)?,
            Action::Leave => {
                self.leave(slot)?;
                self.now()
            }
            Action::World(event) => {
                self.world_event(event);
                self.now()
            }
            _ => return Err(EventError::UnknownKind),
        };
        Ok(Applied { time, judgement: None })
    }

    /// Binds a slot, or changes the profile of the player who has it. Gives the match time.
    pub fn join(
        &mut self,
        slot: u32,
        player: &str,
        profile: Option<&str>,
        server_time: Option<f64>,
    ) -> Result<f64, EventError> {
        let Self { config, judge, clock, slots, .. } = self;
        let name = profile.unwrap_or(&config.default_profile);
        let profile =
            config.profile(name).ok_or_else(|| EventError::UnknownProfile(name.into()))?;
        slots.check_binding(slot, player)?;

        let (id, now) = (judge.join(player, profile), clock.observe(server_time, clock.latest()));
        let newcomer = || Player { id, state: PlayerState::new(player, name, now) };
        name.clone_into(&mut slots.bind(slot, player, newcomer)?.state.profile);
        Ok(now)
    }

    /// Closes the findings of the player in a slot, and frees it.
    pub fn leave(&mut self, slot: u32) -> Result<(), EventError> {
        self.judge.leave(self.slots.get(slot)?.id);
        self.collect_findings(None);
        self.slots.unbind(slot).map(drop)
    }

    /// Judges the next move of the player in a slot. Also gives its match time.
    pub fn judge_move(
        &mut self,
        slot: u32,
        received: &ClientMove<'_>,
    ) -> Result<(Judgement, f64), EventError> {
        let Player { id, state } = self.slots.get_mut(slot)?;
        let judgement = self.judge.judge_move(*id, received);
        let estimate = state.last_move + f64::from(judgement.played);
        let now = self.clock.observe(received.server_time, estimate);
        state.observe(received, &judgement, now);
        self.collect_findings(Some(&judgement));
        Ok((judgement, now))
    }

    /// Takes note of what the server did to the pawn in a slot. Gives the match time.
    pub fn server_event(
        &mut self,
        slot: u32,
        event: &ServerEvent,
        server_time: Option<f64>,
    ) -> Result<f64, EventError> {
        let Player { id, state } = self.slots.get(slot)?;
        let now = self.clock.observe(server_time, state.last_move);
        self.judge.server_event(*id, event);
        self.collect_findings(None);
        Ok(now)
    }

    /// Takes note of something that concerns every player.
    pub fn world_event(&mut self, event: &WorldEvent) {
        self.judge.world_event(event);
    }

    /// Closes every open incident and episode, at the end of the match.
    pub fn finish(&mut self) {
        self.judge.finish();
        self.collect_findings(None);
    }

    /// What has been found since the last call.
    pub fn take_findings(&mut self) -> TimedFindings {
        std::mem::take(&mut self.findings)
    }

    /// What the game's developers should know, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.judge.take_warnings()
    }

    /// The judge knows only the clients' timestamps, so its findings are taken after each event,
    /// while their time is known and their player still has a slot.
    pub(crate) fn collect_findings(&mut self, latest: Option<&Judgement>) {
        let Findings { incidents, episodes, notes, .. } = self.judge.take_findings();
        for incident in incidents {
            let Some(player) = self.slots.of_player(&incident.player) else { continue };
            self.findings.add_incident(player.state.time_incident(incident, latest));
        }
        for episode in episodes {
            let Some(player) = self.slots.of_player(&episode.player) else { continue };
            let ended = player.state.end_of(&episode);
            self.findings.episodes.push(TimedEpisode { episode, player: player.id, ended });
        }
        for note in notes {
            let Some(player) = self.slots.of_player(&note.player) else { continue };
            self.findings.add_note(player.state.time_note(note));
        }
    }
}
