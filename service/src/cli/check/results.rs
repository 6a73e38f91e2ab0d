//! What `check` prints.

use std::fmt;

use serde::Serialize;
use surefoot_audit::parts::{Incident, PlayerSummary, Table, count, counted, list_incidents};
use surefoot_judge::Pattern;

use super::claims::Claims;
use crate::cli::terminal::one_line;

#[derive(Serialize)]
pub(super) struct Results {
    players: Vec<PlayerResult>,
    /// The players who have no incident, but of whom too little was checked to say so.
    pub(super) not_verified: Vec<String>,
}

impl Results {
    pub(super) fn new(players: Vec<PlayerResult>) -> Self {
        let in_doubt =
            players.iter().filter(|it| it.is_in_doubt() && it.summary.incidents.is_empty());
        Self { not_verified: in_doubt.map(|it| it.summary.player.clone()).collect(), players }
    }

    /// A warning about each player of whom little was checked, or little agreed.
    pub(super) fn doubts(&self) -> impl Iterator<Item = String> {
        (self.players.iter())
            .filter_map(|it| if it.is_in_doubt() { Some(it.doubt()) } else { it.disagreement() })
    }

    pub(super) fn mark_level(&mut self, is_approximate: bool) {
        for PlayerResult { summary, shadow_incidents, .. } in &mut self.players {
            let all = summary.incidents.iter_mut().chain(shadow_incidents);
            all.for_each(|incident| incident.approximate_level = is_approximate);
        }
    }

    pub(super) fn summaries(&self) -> impl Iterator<Item = &PlayerSummary> {
        self.players.iter().map(|player| &player.summary)
    }
}

#[derive(Serialize)]
pub(super) struct PlayerResult {
    #[serde(flatten)]
    pub(super) summary: PlayerSummary,
    /// Of rules that are in shadow. They count against nobody.
    shadow_incidents: Vec<Incident>,
    notes: Vec<Note>,
    #[serde(skip)]
    pub(super) claims: Claims,
}

#[derive(Serialize)]
struct Note {
    pattern: Pattern,
    from: f32,
    to: f32,
    count: u32,
    summary: String,
}

impl PlayerResult {
    pub(super) fn new(player: &str) -> Self {
        let summary = PlayerSummary { player: player.to_owned(), ..Default::default() };
        Self { summary, shadow_incidents: Vec::new(), notes: Vec::new(), claims: Claims::default() }
    }

    fn is_in_doubt(&self) -> bool {
        self.summary.is_mostly_unverified() || self.claims.are_too_few()
    }

    fn doubt(&self) -> String {
        let (player, name) = (&self.summary, one_line(&self.summary.player));
        let finding = if player.is_mostly_unverified() {
            format!(
                "only {} of {} by {name} could be verified: {}",
                count(player.moves - player.verdicts.unverified),
                counted(player.moves, "move"),
                player.unverified_reasons()
            )
        } else {
            format!("few claims by {name} could be checked")
        };
        match self.claims.remedy() {
            Some(remedy) => format!("{finding}; {remedy}"),
            None => finding,
        }
    }

    fn disagreement(&self) -> Option<String> {
        let PlayerSummary { player, moves, verdicts, incidents, .. } = &self.summary;
        (incidents.is_empty() && verdicts.desync > moves / 2).then(|| {
            format!(
                "{} of {} by {} differ from the replay: the level or the profile may not be the \
                 game's, which `surefoot calibrate` shows, or the server may be undoing a cheat",
                count(verdicts.desync),
                counted(*moves, "move"),
                one_line(player)
            )
        })
    }

    pub(super) fn add_incident(&mut self, found: surefoot_judge::Incident) {
        let list =
            if found.shadow { &mut self.shadow_incidents } else { &mut self.summary.incidents };
        list.push(found.into());
    }

    pub(super) fn add_note(&mut self, found: surefoot_judge::Note) {
        let surefoot_judge::Note { pattern, from, to, count, summary, .. } = found;
        self.notes.push(Note { pattern, from, to, count, summary });
    }

    /// Such as "2 incidents, 1 note".
    fn in_short(&self) -> String {
        let mut parts = vec![match self.summary.incidents.len() {
            0 if self.is_in_doubt() => "not verified".to_owned(),
            0 if self.shadow_incidents.is_empty() && self.notes.is_empty() => {
                "nothing found".to_owned()
            }
            0 => "no incident".to_owned(),
            incidents => counted(incidents as u64, "incident"),
        }];
        let (shadows, notes) = (self.shadow_incidents.len() as u64, self.notes.len() as u64);
        parts.extend((shadows > 0).then(|| format!("{} in shadow", count(shadows))));
        parts.extend((notes > 0).then(|| counted(notes, "note")));
        parts.join(", ")
    }

    fn list_findings(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = one_line(&self.summary.player);
        if !self.summary.incidents.is_empty() {
            writeln!(out, "\nIncidents of {name}")?;
            list_incidents(out, &self.summary.incidents)?;
        }
        if !self.shadow_incidents.is_empty() {
            writeln!(out, "\nShadow incidents of {name}, which count against nobody")?;
            list_incidents(out, &self.shadow_incidents)?;
        }
        if !self.notes.is_empty() {
            let mut table = Table::new(b"<<").indented();
            for Note { pattern, from, to, summary, .. } in &self.notes {
                table.row([pattern.label(), summary]);
                table.row(["", &format!("{from:.2} s to {to:.2} s on the client's clock")]);
            }
            write!(out, "\nNotes on {name}, for review\n{table}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(b"<>>>>><");
        table.row(["Player", "Moves", "Clean", "Desync", "Violation", "Unverified", "Result"]);
        let mut reasons = Table::new(b"<<").indented();
        for found in &self.players {
            let (player, result) = (&found.summary, found.in_short());
            let [clean, desync, violation, unverified] = &player.verdicts.cells();
            let moves = count(player.moves);
            table.row([&player.player, &moves, clean, desync, violation, unverified, &result]);
            if !player.unverified.is_empty() {
                reasons.row([&player.player, &player.unverified_reasons()]);
            }
        }
        write!(out, "{table}")?;

        if self.summaries().any(|player| !player.unverified.is_empty()) {
            write!(out, "\nWhy moves were unverified\n{reasons}")?;
        }
        self.players.iter().try_for_each(|player| player.list_findings(out))
    }
}
