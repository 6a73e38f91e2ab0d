//! One file's way through the judge. It keeps counts and findings, and nothing for each move.

use std::collections::{BTreeMap, BTreeSet};

use surefoot_judge::{Incident, Judge, Note, PlayerId};

use super::results::{PlayerResult, Results};
use crate::cli::clock_doubts::ClockDoubts;
use crate::cli::inputs::Cue;

/// Findings pile up in the judge until they are taken. Taking them visits every player, so with
/// more players than this it waits for as many moves.
const MOVES_BETWEEN_COLLECTIONS: usize = 4096;

pub(super) struct Session {
    judge: Judge,
    /// Since findings were last taken.
    moves: usize,
    /// By the players' numbers.
    seats: Vec<Seat>,
    /// By player and number, so that one that grew replaces its earlier self.
    incidents: BTreeMap<(String, u32), Incident>,
    notes: BTreeMap<(String, u32), Note>,
}

struct Seat {
    id: PlayerId,
    result: PlayerResult,
    clock: ClockDoubts,
}

impl Session {
    pub(super) fn new(judge: Judge) -> Self {
        let (moves, seats, incidents, notes) = Default::default();
        Self { judge, moves, seats, incidents, notes }
    }

    pub(super) fn follow(&mut self, cue: Cue<'_>) {
        match cue {
            Cue::Join { number, player, profile, .. } => {
                let id = self.judge.join(player, profile.clone());
                if number == self.seats.len() {
                    let (result, clock) = (PlayerResult::new(player), ClockDoubts::default());
                    self.seats.push(Seat { id, result, clock });
                }
            }
            Cue::Leave(number) => self.judge.leave(self.seats[number].id),
            Cue::Server(number, event) => self.judge.server_event(self.seats[number].id, event),
            Cue::World(event) => self.judge.world_event(event),
            Cue::Move(number, client_move) => {
                let seat = &mut self.seats[number];
                let judgement = self.judge.judge_move(seat.id, client_move);
                seat.result.summary.count(judgement.verdict);
                seat.result.claims.observe(client_move, &judgement);
                seat.clock.observe(client_move);
                self.moves += 1;
                if self.moves >= MOVES_BETWEEN_COLLECTIONS.max(self.seats.len()) {
                    self.collect_findings();
                }
            }
        }
    }

    pub(super) fn take_warnings(&mut self) -> Vec<String> {
        self.judge.take_warnings()
    }

    pub(super) fn clock_doubts(&self) -> BTreeSet<&'static str> {
        self.seats.iter().filter_map(|seat| seat.clock.warning()).collect()
    }

    fn collect_findings(&mut self) {
        self.moves = 0;
        let findings = self.judge.take_findings();
        let incidents = findings.incidents.into_iter();
        self.incidents.extend(incidents.map(|it| ((it.player.clone(), it.number), it)));
        let notes = findings.notes.into_iter();
        self.notes.extend(notes.map(|it| ((it.player.clone(), it.number), it)));
    }

    pub(super) fn finish(mut self) -> Results {
        self.judge.finish();
        self.collect_findings();
        for Seat { result, clock, .. } in &mut self.seats {
            result.claims.is_mistimed = clock.timestamp_warning().is_some();
        }
        let mut players: Vec<_> = self.seats.into_iter().map(|seat| seat.result).collect();
        for player in &mut players {
            let name = &player.summary.player;
            let own = (name.clone(), 0)..=(name.clone(), u32::MAX);
            self.incidents.range(own.clone()).for_each(|(_, it)| player.add_incident(it.clone()));
            self.notes.range(own).for_each(|(_, note)| player.add_note(note.clone()));
        }
        Results::new(players)
    }
}
