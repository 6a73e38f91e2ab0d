//! One file's way through the judge. It keeps counts and findings, and nothing for each move.

use std::collections::{BTreeMap, BTreeSet};

use surefoot_judge::{Incident, Note};
use surefoot_runner::{EventError, MatchConfig, Runner};

use super::results::{PlayerResult, Results};
use crate::cli::clock_doubts::ClockDoubts;
use crate::cli::inputs::ReplayEvent;

/// The name under which the runner has the one profile of a move log.
const LOG_PROFILE: &str = "log";

pub(super) struct Session {
    runner: Runner,
    /// By the players' numbers, which are also their slots in the runner.
    players: Vec<Player>,
    /// By player and number, so that one that grew replaces its earlier self.
    incidents: BTreeMap<(String, u32), Incident>,
    notes: BTreeMap<(String, u32), Note>,
}

struct Player {
    result: PlayerResult,
    clock: ClockDoubts,
}

impl Session {
    pub(super) fn new(config: MatchConfig) -> Self {
        let (players, incidents, notes) = Default::default();
        Self { runner: Runner::new(config), players, incidents, notes }
    }

    pub(super) fn follow(&mut self, event: ReplayEvent<'_>) -> Result<(), EventError> {
        match event {
            ReplayEvent::Join { number, player, class, profile } => {
                let class = class.unwrap_or(LOG_PROFILE);
                self.runner.profiles_mut().insert(class.to_owned(), profile.clone());
                self.runner.join(number as u32, player, Some(class), None)?;
                if number == self.players.len() {
                    let (result, clock) = (PlayerResult::new(player), ClockDoubts::default());
                    self.players.push(Player { result, clock });
                }
            }
            ReplayEvent::Leave(number) => self.runner.leave(number as u32)?,
            ReplayEvent::Server(number, event) => {
                self.runner.server_event(number as u32, event, None)?;
            }
            ReplayEvent::World(event) => self.runner.world_event(event),
            ReplayEvent::Move(number, client_move) => {
                let (judgement, _) = self.runner.judge_move(number as u32, client_move)?;
                let player = &mut self.players[number];
                player.result.summary.count(judgement.verdict);
                player.result.claims.observe(client_move, &judgement);
                player.clock.observe(client_move);
            }
        }
        self.collect_findings();
        Ok(())
    }

    pub(super) fn take_warnings(&mut self) -> Vec<String> {
        self.runner.take_warnings()
    }

    pub(super) fn clock_doubts(&self) -> BTreeSet<&'static str> {
        self.players.iter().filter_map(|player| player.clock.warning()).collect()
    }

    /// Episodes are not shown, and would pile up in the runner.
    fn collect_findings(&mut self) {
        let findings = self.runner.take_findings();
        self.incidents.extend(findings.incidents.into_iter().map(|(key, it)| (key, it.incident)));
        self.notes.extend(findings.notes.into_iter().map(|(key, it)| (key, it.note)));
    }

    pub(super) fn finish(mut self) -> Results {
        self.runner.finish();
        self.collect_findings();
        for Player { result, clock } in &mut self.players {
            result.claims.is_mistimed = clock.timestamp_warning().is_some();
        }
        let mut players: Vec<_> = self.players.into_iter().map(|player| player.result).collect();
        for player in &mut players {
            let name = &player.summary.player;
            let own = (name.clone(), 0)..=(name.clone(), u32::MAX);
            self.incidents.range(own.clone()).for_each(|(_, it)| player.add_incident(it.clone()));
            self.notes.range(own).for_each(|(_, note)| player.add_note(note.clone()));
        }
        Results::new(players)
    }
}
