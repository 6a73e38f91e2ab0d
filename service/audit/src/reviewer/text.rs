//! The reviewer's edition for a terminal, in the words that `surefoot check` uses too.

use std::fmt;

use super::{Note, Report};
use crate::parts::{Table, list_incidents, one_line};
use crate::sections;
use crate::wording::{counted, duration, how_many};

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = &self.summary;
        writeln!(out, "Audit report on {}\n{}", one_line(&summary.player), self.overview())?;

        match self.incident_count {
            0 if summary.is_mostly_unverified() => {
                writeln!(out, "No incidents, but most moves could not be verified")?;
            }
            0 => writeln!(out, "No incidents")?,
            all => writeln!(out, "{}", how_many(summary.incidents.len(), all, "incident"))?,
        }
        list_incidents(out, &summary.incidents)?;
        if !self.in_favour.is_empty() {
            sections::in_favour(&self.in_favour).fmt(out)?;
        }
        if self.risk.score > 0.0 {
            write!(out, "\nRisk\n{}", self.risk.table())?;
        }
        self.list_what_does_not_count(out)?;

        if !self.corrections.is_empty() {
            let table = self.corrections.table_of_causes();
            write!(out, "\nCorrections that honest play explains\n{table}")?;
        }
        if let Some(peers) = &self.peers {
            writeln!(out, "\nCorrections beside peers\n  {peers}")?;
        }
        if !self.steps.is_empty() {
            self.history().fmt(out)?;
        }
        sections::matches(&self.matches).map_or(Ok(()), |matches| matches.fmt(out))
    }
}

impl Report {
    fn list_what_does_not_count(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.held_incident_count > 0 {
            let held = how_many(self.held_incidents.len(), self.held_incident_count, "incident");
            writeln!(out, "\n{held} held back, since the fault may be Surefoot's")?;
        }
        for fault in &self.faults {
            write!(out, "{fault}")?;
            let held = self.held_incidents.iter().filter(|held| held.held_by == fault.id);
            list_incidents(out, &Vec::from_iter(held.map(|held| held.incident.clone())))?;
        }
        if self.shadow_incident_count > 0 {
            let shadows =
                how_many(self.shadow_incidents.len(), self.shadow_incident_count, "incident");
            writeln!(out, "\n{shadows} in shadow, counting against nobody")?;
            list_incidents(out, &self.shadow_incidents)?;
        }
        if self.note_count > 0 {
            let mut table = Table::new(b"<<").indented();
            for Note { pattern, from, to, summary, match_id, .. } in &self.notes {
                let when = format!("{from:.2} s to {to:.2} s on the client's clock, in {match_id}");
                table.row([pattern, summary]);
                table.row(["", &when]);
            }
            write!(
                out,
                "\n{} for review\n{table}",
                how_many(self.notes.len(), self.note_count, "note")
            )?;
        }
        Ok(())
    }

    fn overview(&self) -> Table<2> {
        let summary = &self.summary;
        let [clean, desync, violation, unverified] = summary.verdicts.cells();
        let verdicts = format!(
            "{clean} clean, {desync} desync, {violation} violation, {unverified} unverified"
        );
        let played = format!("{} in {}", counted(summary.moves, "move"), duration(self.play_time));

        let mut table = Table::new(b"<<").indented();
        table.row(["Period", &self.period.to_string()]);
        table.row(["Played", &played]);
        table.row(["Verdicts", &verdicts]);
        table.row(["Verified", &format!("{:.1}% of moves", self.verified_share * 100.0)]);
        if !summary.unverified.is_empty() {
            table.row(["Unverified", &summary.unverified_reasons()]);
        }
        table.row(["Risk", &format!("{:.2}", self.risk.score)]);
        if let Some(case) = &self.case {
            let state = case.state.to_string();
            table.row(["Case", if case.is_dormant { "out of the review queue" } else { &state }]);
        }
        table
    }
}
