//! Dates what the judge has found, and files it.

use surefoot_judge::{Incident, Judgement};

use super::Replay;
use crate::server::limits;
use crate::server::matches::roster::Occupant;
use crate::server::metrics::Metrics;
use crate::server::store::{Circumstances, EpisodeRow, IncidentRow, NoteRow};

impl Replay {
    /// `breach` is the slot and judgement of the latest move, if that broke a rule.
    pub(super) fn collect_findings(&mut self, breach: Option<(u32, &Judgement)>) {
        let findings = self.judge.take_findings();
        let latest = self.clock.latest();
        for episode in findings.episodes {
            self.metrics.corrections.add(episode.cause.label(), 1);
            let occupant = self.roster.occupant_mut(&episode.player);
            let elapsed = occupant.map_or(latest, |occupant| occupant.last_desync);
            self.tally.add_episode(EpisodeRow { ended_at: self.clock.time_at(elapsed), episode });
        }
        for incident in findings.incidents {
            let breach = breach.filter(|(slot, _)| {
                self.roster.seats.get(slot).is_some_and(|it| it.occupant.player == incident.player)
            });
            let key = (incident.player.clone(), incident.number);
            let row = self.file(incident, breach.map(|(_, judgement)| judgement));
            self.incidents.insert(key, row);
        }
        for note in findings.notes {
            let began_at = match self.roster.occupant_mut(&note.player) {
                Some(occupant) => {
                    occupant.dossier.date(&note, self.clock.time_at(occupant.elapsed))
                }
                None => self.clock.time_at(latest),
            };
            self.notes.insert((note.player.clone(), note.number), NoteRow { began_at, note });
        }
    }

    /// `breach` is the player's latest move, if that has just broken a rule.
    fn file(&mut self, incident: Incident, breach: Option<&Judgement>) -> IncidentRow {
        let Some(occupant) = self.roster.occupant_mut(&incident.player) else {
            let began_at = self.clock.time_at(self.clock.latest());
            return IncidentRow { began_at, incident, circumstances: Circumstances::default() };
        };
        let Occupant { dossier, profile, elapsed, .. } = occupant;
        let now = self.clock.time_at(*elapsed);
        if dossier.is_new(&incident) {
            let Metrics { incidents, shadow_incidents, .. } = &*self.metrics;
            let begun = if incident.shadow { shadow_incidents } else { incidents };
            begun.add(incident.rule.label(), 1);
            if incident.number < limits::CLIPS {
                self.footage.note_incident(&incident.player, incident.number, now);
            }
        }
        let breach = breach.map(|judgement| (judgement, *elapsed));
        let (began_at, circumstances) = dossier.file(&incident, profile, now, breach);
        IncidentRow { began_at, incident, circumstances }
    }
}
